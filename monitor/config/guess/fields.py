"""Which columns the judge should see. One that might give the label away is left out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from monitor.config.guess.columns import Column, gives_away, named, repeats
from monitor.core.placeholders import parse_text
from monitor.core.records import MISSING, path_of

_ANSWER = named(
    "answer response output completion candidate reply generation summary translation prediction"
    " solution hypothesis chosen rejected conversation"
)
_INPUT = named(
    "question query prompt input instruction context document passage article claim statement"
    " sentence premise text content message dialog(?:ue)? transcript history task problem request"
    " reference expected truth knowledge evidence code review email ticket"
)
_OPINION = named(
    r"[ck]omm?ent\w* note remark\w* reason\w* rationale explanation critique feedback why"
    r" justification analysis assessment revis\w+ corrected correction edited fixed improved"
    r" rewrit\w+ suggest\w+ verdict label\w* score rating grade\w* judge\w* annotat\w+ rater"
    r" reviewer evaluat\w+ eval error issue critic begr\w+ bemerkung\w* (?:expert|human).review"
    " total.prediction"
)
_BOOKKEEPING = named(
    "id idx index uuid key url time timestamp date at name model split file metadata meta unnamed"
)
_WINNERS = (
    *(("chosen", "rejected"), ("preferred", "rejected"), ("preferred", "dispreferred")),
    *(("accepted", "rejected"), ("winner", "loser"), ("winning", "losing"), ("better", "worse")),
    ("good", "bad"),
)
_SIDES = (("a", "b"), ("1", "2"), ("0", "1"), ("left", "right"), ("first", "second"))


class ColumnPair(NamedTuple):
    """Two columns that may be the answers which a pairwise judge compares."""

    first: Column
    second: Column
    first_wins: bool
    """Their names say that the first is the better one, as with chosen and rejected."""

    @property
    def names(self) -> tuple[str, str]:
        return self.first.name, self.second.name

    def is_repeated_in(self, column: Column) -> bool:
        """Whether the column is mostly a copy of either one."""
        return repeats(column, self.first) or repeats(column, self.second)

    @property
    def named_as_answers(self) -> bool:
        """Whether they are named as two answers, unlike `sentence1` and `sentence2`."""
        return self.first_wins or bool(_ANSWER.search(self.first.title))


def find_pair(columns: Sequence[Column]) -> ColumnPair | None:
    """Two columns whose names differ only as `answer_a` and `answer_b`, or chosen and rejected."""
    usable = {
        column.title: column
        for column in columns
        if _can_show(column) and _is_neutral(column)
        if column.is_prose or _ANSWER.fullmatch(_head_word(column))
    }
    pairs = []
    for title, column in usable.items():
        for one, two in (*_WINNERS, *_SIDES):
            other = re.sub(rf"\b{one}\b", two, title)
            if other != title and other in usable:
                pairs.append(ColumnPair(column, usable[other], first_wins=(one, two) in _WINNERS))
    return max(pairs, key=lambda pair: (pair.named_as_answers, pair.first.length), default=None)


def shown_columns(columns: Sequence[Column], labels: Sequence[Column], enough: int) -> list[Column]:
    """The columns that the judge should see.

    They are those named as a judge's input and, with fewer than `enough`, any text to the left of
    the label.
    """
    taken = {label.name for label in labels}
    usable = [c for c in columns if c.name not in taken and _can_show(c, labels)]
    safe = [
        column
        for column in usable
        if _is_neutral(column) and not any(gives_away(column, label) for label in labels[:1])
    ]
    shown = [c for c in safe if _ANSWER.fullmatch(_head_word(c)) or _INPUT.fullmatch(_head_word(c))]
    if len(shown) < enough:
        names = [column.name for column in columns]
        label_at = min(map(names.index, taken), default=len(names))
        prose = [column for column in safe if column.is_prose]
        left = [column for column in prose if names.index(column.name) < label_at]
        chosen = {column.name for column in [*shown, *left] or prose}
        shown = [column for column in safe if column.name in chosen]
    # A file whose only text is called "comment" is about comments.
    only = [c for c in usable if c.is_prose and not _BOOKKEEPING.fullmatch(_head_word(c))]
    return shown or (only if len(only) == 1 else [])


def _is_neutral(column: Column) -> bool:
    """Whether its name suggests neither somebody's opinion nor bookkeeping."""
    return not _OPINION.search(column.title) and not _BOOKKEEPING.fullmatch(_head_word(column))


def _head_word(column: Column) -> str:
    """The word that says what it is: a `question_id` is an id, and `answer_b` an answer."""
    words = [word for word in column.title.split() if not word.isdigit() and word not in ("a", "b")]
    return words[-1] if words else column.title


def _can_show(column: Column, labels: Sequence[Column] = ()) -> bool:
    """Whether a placeholder can name it, and every labelled row has it."""
    placeholders = parse_text(f"{{{{{column.name}}}}}", "mustache").columns
    can_be_named = list(map(path_of, placeholders)) == [path_of(column.name)]
    holds_a_label = any(label.name.startswith(f"{column.name}.") for label in labels)
    if column.in_list or not any(column.texts) or not can_be_named or holds_a_label:
        return False
    rows_without_it = [row for row, value in enumerate(column.values) if value is MISSING]
    if not labels:
        return not rows_without_it
    return not any(label.texts[row] for row in rows_without_it for label in labels)
