"""Read one record of a gold file as its config describes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from monitor.config.gold import GoldConfig
from monitor.core.annotations import question_columns, submitted_labels
from monitor.core.cases import Fields
from monitor.core.errors import InputError
from monitor.core.fields import field_of, is_blank
from monitor.core.gold import LabelWords, is_marked, label_word
from monitor.core.human_ceiling import Votes
from monitor.core.kinds.base import JudgeKind
from monitor.core.raters import LabelledRow, is_filler
from monitor.core.records import MISSING, Record, as_text, find, unpacked
from monitor.core.text import shorten
from monitor.core.version import Version
from monitor.sources.marks import EXPORTED, MARK, QUEUED, SWAPPED, Marks, unmarked

_LONGEST_ID = 200


class RowReader:
    """Reads the records of a gold set's files, and notes the columns and labels that it meets."""

    def __init__(self, config: GoldConfig, version: Version) -> None:
        self._config = config
        self._version = version
        self._kind = version.judge_kind
        self._judge_names = config.judge_names
        self._label_words = LabelWords(version, config.values)
        self._label_columns = () if config.first_wins else config.label
        self._vote_columns = [*self._label_columns, *filter(None, [config.rater])]
        self._known_votes: dict[tuple[Any, ...], Votes] = {}
        self._known_slices: dict[tuple[str, ...], dict[str, str]] = {}
        self._problems: list[str] = []
        self._has_cells = True
        self._questions: dict[str, dict[str, None]] = defaultdict(dict)
        self.optional = (
            dict.fromkeys(config.slices, "gold.slices")
            | ({config.critical: "gold.critical"} if config.critical else {})
            | ({config.id: "gold.id"} if config.id else {})
            | ({config.verdict: "gold.verdict"} if config.verdict else {})
            | ({config.rater: "gold.rater"} if config.rater else {})
            | dict.fromkeys(self._label_columns, "gold.label")
        )
        """The columns that a row may lack, each with the key that names it."""
        self.found: set[str] = set()
        """The columns that some record of the present file had."""
        self.words: dict[str, str] = {}
        """Each label as it was written, with what it means."""

    def start_file(self, *, has_cells: bool = True) -> None:
        """Forget which columns the file before had. `has_cells` is as in `GoldTable`."""
        self._has_cells = has_cells
        self.found = set()
        self._known_votes = {}
        self._questions.clear()

    def check_one_question(self) -> None:
        """Raise InputError if a label column of the present file mixed several questions."""
        for column, questions in self._questions.items():
            if len(questions) > 1:
                options = " or ".join(f'label = "{each}"' for each in questions)
                raise InputError(
                    f'"{column}" holds the answers to {len(questions)} questions. '
                    f"Choose one in the gold table: {options}."
                )

    def read(self, record: Record, file: str, place: str) -> tuple[LabelledRow, list[str]]:
        """The row, without the fields that the record lacks, and what is wrong with it."""
        config = self._config
        self._problems = []
        record, marks = unmarked(record)
        fields = {}
        for column in self._version.columns:
            text = self._field(record, column)
            if text is not None or config.verdict:  # A recorded judge needs none of them.
                fields[column] = text or ""
        if not marks.count_for(self._judge_names):
            return LabelledRow(file, place, fields, (), kept_for=marks.judges), []
        lacks = [column for column in marks.lacks if column in fields and is_blank(fields[column])]
        if lacks:
            return LabelledRow(file, place, fields, (), lacks=lacks[0]), []
        exported = EXPORTED in marks.words
        if config.first_wins:
            fields, votes = _first_wins(fields, self._kind, marks.words)
        elif is_filler(fields) and not (exported or config.verdict):
            votes = ()
        else:
            votes = self._remembered_votes(record)
        critical = self._is_critical(record)
        slices = self._slices(record)
        from_queue = QUEUED in marks.words
        row = LabelledRow(
            file, place, fields, votes, critical, slices, exported, from_queue, marks.origin
        )
        if marks.settled:
            row = row._replace(settled=self._settled(marks, votes))
        return row, self._problems

    def _settled(self, marks: Marks, votes: Votes) -> Votes:
        """The vote with which a row overrules all the others on its case, if it does."""
        label = marks.settled_for(self._judge_names)
        if label is None:
            return ()
        if label and not self._kind.is_class(label):
            self._problems.append(f'"{label}" in "{MARK}" is not a class. Delete that mark.')
            return ()
        return (("", label),) if label else votes

    def own_id(self, record: Record) -> str | None:
        """The team's name for the record that was read last, if it has one."""
        text = self._cell(record, self._config.id)
        return shorten(text, _LONGEST_ID) if text else None

    def verdict(self, record: Record) -> str | None:
        """The recorded verdict of the record that was read last. None without `gold.verdict`."""
        if self._config.verdict is None:
            return None
        return self._cell(record, self._config.verdict) or ""

    def _cell(self, record: Record, column: str | None) -> str | None:
        return self._text(unmarked(record)[0], column) if column else None

    def _field(self, record: Record, column: str) -> str | None:
        """What the judge sees of a column, or None if it needs one that the record lacks."""
        try:
            value = find(record, column)
            if value is not MISSING:
                self.found.add(column)
            return field_of(self._version, column, value, is_cell=self._has_cells)
        except InputError as error:
            self.found.add(column)
            if not self._config.verdict:  # Beside a recorded verdict, a field is only shown.
                self._problems.append(str(error))
            return ""

    def _text(self, record: Record, column: str) -> str | None:
        """A column's text, or None if the record has no such column."""
        try:
            if (value := find(record, column)) is MISSING:
                return None
            text = as_text(value)
        except InputError as error:
            self._problems.append(str(error))
            text = ""
        self.found.add(column)
        return text

    def _slices(self, record: Record) -> dict[str, str]:
        """The slices that are not blank. Equal ones share a dict, to save a large file memory."""
        columns = self._config.slices
        values = tuple([(self._text(record, column) or "").strip() for column in columns])
        if values not in self._known_slices:
            self._known_slices[values] = {c: v for c, v in zip(columns, values, strict=True) if v}
        return self._known_slices[values]

    def _is_critical(self, record: Record) -> bool:
        text = self._text(record, self._config.critical) if self._config.critical else None
        try:
            return is_marked(text) if text else False
        except InputError as error:
            self._problems.append(str(error))
            return False

    def _remembered_votes(self, record: Record) -> Votes:
        """The record's votes. A large file has few combinations of labels, so each is read once."""
        try:
            cells = tuple([submitted_labels(record, column) for column in self._vote_columns])
            if (votes := self._known_votes.get(cells)) is not None:
                return votes
        except (InputError, TypeError):  # A list cannot be a key.
            return self._votes(record)
        votes = self._votes(record)
        if not self._problems:
            self._known_votes[cells] = votes
        return votes

    def _votes(self, record: Record) -> Votes:
        rater_cell = self._text(record, self._config.rater) if self._config.rater else None
        row_rater = (rater_cell or "").strip()
        votes = []
        for column in self._label_columns:
            try:
                for rater, value in self._cells(record, column):
                    if label := self._class_of(value):
                        votes.append((rater or row_rater, label))
            except InputError as error:
                self.found.add(column)
                self._problems.append(f'In column "{column}": {error}')
        return tuple(votes)

    def _cells(self, record: Record, column: str) -> Iterator[tuple[str, Any]]:
        """Each rater's label in a column, which holds one or a list of them."""
        if (value := submitted_labels(record, column)) is MISSING:
            return
        self.found.add(column)
        questions = self._questions[column]
        questions |= dict.fromkeys(question_columns(record, column))
        if len(questions) > 1:
            return  # The file is refused as a whole, and not row by row.
        column_rater = column if len(self._label_columns) > 1 else ""
        listed = unpacked(value)
        if not isinstance(listed, list) or self._is_word(value):
            yield column_rater, value
            return
        for index, item in enumerate(listed):
            rater = f"{column}[{index}]" if len(listed) > 1 else column_rater
            yield rater, _choice(item)

    def _is_word(self, value: Any) -> bool:
        return isinstance(value, str) and label_word(value) in self._label_words.classes

    def _class_of(self, value: Any) -> str:
        """The class that a label means, or an empty string for a blank."""
        text = as_text(value).strip()
        if text not in self.words and label_word(text):
            self.words[text] = self._label_words.read(value)
        return self.words.get(text, "")


def _choice(item: Any) -> Any:
    """A rater's one choice, out of the lists that annotation tools wrap it in.

    Their answers to other questions are None in those lists.
    """
    while isinstance(item, list):
        given = [each for each in item if each is not None]
        if len(given) > 1:
            break
        item = given[0] if given else None
    return item


def _first_wins(fields: Fields, kind: JudgeKind, marks: Sequence[str]) -> tuple[Fields, Votes]:
    """The fields and vote of a row whose winner comes first, with an export's swap undone."""
    first, second = kind.answer_classes
    if SWAPPED in marks and all(name in fields for name in kind.swapped_columns):
        return kind.mirror_fields(fields), (("", second),)
    if not marks and not any(fields.get(name, "").strip() for name in kind.swapped_columns):
        return fields, ()
    # An export marks a row in which neither answer won with its class.
    label = next((mark for mark in marks if mark in kind.all_classes), first)
    return fields, (("", label),)
