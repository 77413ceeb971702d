"""Read a judge's gold files into cases. All of it blocks."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import PurePath
from typing import NamedTuple

from monitor.config.gold import GoldConfig
from monitor.config.values import Source, listed
from monitor.core.cases import Case, GoldSet, Origin
from monitor.core.errors import InputError
from monitor.core.gold import words_to_show
from monitor.core.gold_edit import DECIDE_THE_FIELDS, VersionCases, gives_the_same_fields
from monitor.core.gold_rows import FileRow, merged_cases
from monitor.core.placeholders import expression_fix, is_expression
from monitor.core.problems import Problems
from monitor.core.provider_kinds import PROVIDER_KINDS
from monitor.core.recorded import recorded_cases
from monitor.core.records import (
    MISSING,
    Record,
    Unreadable,
    as_text,
    column_names,
    find,
    matches,
    unpacked,
)
from monitor.core.sides import sides_of
from monitor.core.text import did_you_mean, shorten
from monitor.core.version import Version
from monitor.sources.fetch import read_bytes
from monitor.sources.marks import MARK
from monitor.sources.rows import RowReader
from monitor.sources.tables.read import read_table
from monitor.sources.tables.table import MAX_BYTES, MAX_ROWS, GoldTable

_SAMPLE_ROWS = 200
"""How many records are asked for the names of their columns."""
_LIKE_LABELS = re.compile("label|human|rater|annotat|expert", re.IGNORECASE)


class GoldFiles(NamedTuple):
    """All that a judge's gold files hold."""

    gold: GoldSet
    unlabelled: list[Case]
    """The rows that the label queue can offer. Their `label` is empty."""
    origins: dict[str, Origin]
    """By id, where each case and unlabelled row is."""
    caveats: list[str]
    """Guesses about the files that their owner should confirm."""


def load_gold(config: GoldConfig, version: Version) -> GoldSet:
    """The gold set of `read_gold_files` alone."""
    return read_gold_files(config, version).gold


def read_gold_files(
    config: GoldConfig, version: Version, contents: Mapping[Source, bytes] | None = None
) -> GoldFiles:
    """Merge the files, or their given `contents`. Raises one InputError with all their problems."""
    reading = _Reading(config, version, contents)
    if config.verdict:
        rows = recorded_cases(reading.rows(), version, config.values, by_rater=bool(config.rater))
    else:
        rows = merged_cases(reading.rows(), version)
    gold = rows.gold
    gold.notes.words = words_to_show(version, reading.reader.words)
    if reading.reader.words and not (gold.cases or rows.unlabelled):
        aside = [f" {each.where}: {each.reason}." for each in gold.notes.set_aside[:3]]
        raise InputError(
            f"{', '.join(map(str, config.path))}: No row makes a labelled case.{''.join(aside)} "
            "Add labelled rows, or check gold.label and gold.values."
        )
    if not gold.notes.words:  # In a log, rows only wait for their labels.
        gold.notes.set_aside = [each for each in gold.notes.set_aside if each.reason != "no label"]
    return GoldFiles(gold, rows.unlabelled, rows.origins, reading.caveats)


def read_as_before(config: GoldConfig, version: Version, old: Version) -> VersionCases | None:
    """The files' cases with the columns of an older version, to tell what was edited in them.

    None if the versions show the same columns, or the files no longer have the old ones.
    """
    if gives_the_same_fields(old, version) or bool(old.answers) != bool(version.answers):
        return None
    old_fields = old.model_dump(include={*DECIDE_THE_FIELDS, "answers"})
    as_before = Version(**version.model_dump() | old_fields)
    try:
        return VersionCases(as_before, load_gold(config, as_before).cases)
    except InputError:
        return None


def gold_columns(config: GoldConfig) -> list[str]:
    """The names of the first file's columns, nested ones dotted, but for recorded verdicts."""
    if not config.path:
        return []
    labels = () if config.first_wins else config.label
    verdicts = [config.verdict] if config.verdict else []
    wanted = [*labels, *verdicts, *chain(*sides_of(config.answers))]
    _, records = sample_of(config, wanted, _SAMPLE_ROWS)
    return [name for name in columns_of(records) if not matches([name], verdicts)]


def column_values(config: GoldConfig, columns: Sequence[str]) -> dict[str, Counter[str]]:
    """How often each value is in these columns of the first file. A cell may list several."""
    _, records = sample_of(config, columns, MAX_ROWS)
    if not records:
        raise InputError(f"{config.path[0]}: It has no rows. Add one for each case.")
    values = {}
    for column in columns:
        cells = [find(record, column) for record in records]
        if all(cell is MISSING for cell in cells):
            hint = did_you_mean(column, columns_of(records[:_SAMPLE_ROWS])[:100])
            raise InputError(f'{config.path[0]}: There is no column "{column}". {hint}')
        values[column] = _counted_values(cells)
    return values


def _counted_values(cells: list[object]) -> Counter[str]:
    """How often each value occurs. An unreadable one is left for the reading that names its row."""
    texts = Counter(cell for cell in cells if isinstance(cell, str))
    others = [(cell, 1) for cell in cells if not (isinstance(cell, str) or cell is MISSING)]
    counts: Counter[str] = Counter()
    for cell, rows in (*texts.items(), *others):
        for value in listed(unpacked(cell)):
            with suppress(InputError):
                counts[as_text(value)] += rows
    return counts


def sample_of(
    config: GoldConfig, wanted: Sequence[str], rows: int
) -> tuple[GoldTable, list[Record]]:
    """The first file, and the readable records among its first rows."""
    source = config.path[0]
    content = read_bytes(source, MAX_BYTES)
    try:
        table = read_table(content, config, wanted)
        records = [row for _, row in islice(table.rows, rows) if not isinstance(row, Unreadable)]
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return table, records


def columns_of(records: Sequence[Record]) -> list[str]:
    """The names of the records' columns, nested ones dotted, in the order first seen."""
    names = dict.fromkeys(name for record in records for name in column_names(record))
    return [name for name in names if name not in ("", MARK)]


def short_name(source: Source, config: GoldConfig) -> str:
    """A gold file's name, or its whole path if another file has the same name."""
    names = [PurePath(str(each)).name for each in config.path]
    name = PurePath(str(source)).name
    return name if names.count(name) == 1 else str(source)


def _names_the_columns(version: Version) -> str:
    if version.rubric or PROVIDER_KINDS[version.provider_kind].takes_prompt:
        return "the rubric"
    return f"the function {version.function}" if version.function else "fields"


class _Reading:
    """One pass over a gold set's files, which goes on past a problem to find the rest."""

    def __init__(
        self, config: GoldConfig, version: Version, contents: Mapping[Source, bytes] | None
    ) -> None:
        self._contents = contents
        self._config = config
        self._version = version
        self._problems = Problems()
        self._column_names: dict[str, None] = {}
        self.reader = RowReader(config, version)
        self.caveats: list[str] = []

    def rows(self) -> Iterator[FileRow]:
        """The rows of every file. After the last, raises InputError if there was any problem."""
        found: set[str] = set()
        all_read = True
        for source in dict.fromkeys(self._config.path):
            try:
                yield from self._rows_of(source)
                found |= self.reader.found
            except InputError as error:
                all_read = False
                named = str(error) if str(source) in str(error) else f"{source}: {error}"
                self._problems.add(named)
        if all_read and self._column_names:
            for column, key in self.reader.optional.items():
                if column not in found and not (key == "gold.label" and self._is_log()):
                    self._no_column(", ".join(map(str, self._config.path)), column, key)
        self._problems.raise_any()

    def _rows_of(self, source: Source) -> Iterator[FileRow]:
        reader = self.reader
        file = str(source)
        name = short_name(source, self._config)
        wanted = [*self._version.columns, *reader.optional]
        table = read_table(self._content(source), self._config, wanted)
        if table.caveat:
            self.caveats.append(f"{file}: {table.caveat}")
        reader.start_file(has_cells=table.has_cells)
        sample: list[Record] = []
        lacking: dict[str, list[str]] = {}
        for place, record in table.rows:
            if isinstance(record, Unreadable):
                self._problems.add(record.problem, file, place)
                continue
            if len(sample) < _SAMPLE_ROWS:
                sample.append(record)
            row, problems = reader.read(record, name, place)
            origin = Origin(name, place, reader.own_id(record))
            verdict = reader.verdict(record)
            for problem in problems:
                self._problems.add(problem, file, place)
            if row.votes and len(row.fields) < len(self._version.columns):
                for column in set(self._version.columns) - set(row.fields):
                    lacking.setdefault(column, []).append(place)
            yield FileRow(row, origin, verdict)
        reader.check_one_question()
        if sample:
            self._column_names |= dict.fromkeys(columns_of(sample) or ["(none)"])
            self._check_columns(file, lacking)

    def _check_columns(self, file: str, lacking: dict[str, list[str]]) -> None:
        """Note a problem if a file lacks a label, or a column that the judge sees.

        `lacking` has, for each such column, the places of the labelled rows without it.
        """
        for column in self._version.columns:
            if column not in self.reader.found:
                self._no_column(file, column, _names_the_columns(self._version))
                continue
            for place in lacking.get(column, ()):
                self._problems.add(f'It has no "{column}". Add it, even if empty.', file, place)
        if self._config.verdict and self._config.verdict not in self.reader.found:
            self._no_column(file, self._config.verdict, "gold.verdict")
        if self._config.first_wins or not self.reader.found.isdisjoint(self._config.label):
            return
        if self._is_log():
            self.caveats.append(
                f"{file}: It has no label column, so its rows go to the label queue. "
                "If it does have labels, name their column in gold.label."
            )
            return
        for column in self._config.label:
            self._no_column(file, column, "gold.label")

    def _is_log(self) -> bool:
        """Whether a file may lack labels: the config names no column, and none looks like one."""
        if self._config.label != GoldConfig().label:
            return False
        unused = self._column_names.keys() - self._version.columns
        return not any(map(_LIKE_LABELS.search, unused))

    def _no_column(self, file: str, column: str, named_by: str) -> None:
        hint = did_you_mean(column, [shorten(name, 80) for name in islice(self._column_names, 100)])
        if column in self._version.columns and is_expression(column):
            hint = f"{expression_fix(column, self._version.placeholders)}. {hint}"
        elif named_by == "the rubric":
            hint += " If it is no column, give its value in constants."
        self._problems.add(f'{file}: There is no column "{column}", which {named_by} names. {hint}')

    def _content(self, source: Source) -> bytes:
        return self._contents[source] if self._contents else read_bytes(source, MAX_BYTES)
