"""Which columns the judge should see. One that might give the label away is left out."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from monitor.config.guess.columns import Column, named
from monitor.core.placeholders import parse_text
from monitor.core.records import MISSING, path_of, within
from monitor.core.sides import unswapped_twins

ANSWER = named(
    "answer response output completion candidate reply generation summary translation prediction"
    " solution hypothesis chosen rejected conversation antwort"
)
_REFERENCE = named("reference ref gold golden expected ideal correct true truth target")
INPUT = named(
    "question query prompt input instruction context document passage article claim statement"
    " sentence premise text content message dialog(?:ue)? transcript history task problem request"
    " reference expected truth knowledge evidence code review email ticket source frage"
)
_OPINION = named(
    r"[ck]omm?ent\w* note remark\w* reason\w* rationale explanation critique feedback why"
    r" justification analysis assessment revis\w+ corrected correction edited fixed improved"
    r" rewrit\w+ suggest\w+ verdict label\w* score rating grade\w* judge\w* annotat\w+ rater"
    r" reviewer evaluat\w+ eval error issue critic begr\w+ bemerkung\w* (?:expert|human).review"
)
_BOOKKEEPING = named(
    "id idx index uuid key url time timestamp date at name model split file metadata meta unnamed"
)
_WINNERS = (
    *(("chosen", "rejected"), ("preferred", "rejected"), ("preferred", "dispreferred")),
    *(("accepted", "rejected"), ("winner", "loser"), ("better", "worse"), ("good", "bad")),
)
_SIDES = (("a", "b"), ("left", "right"), ("first", "second"), ("0", "1"), ("1", "2"))


class ColumnPair(NamedTuple):
    """Two columns that may be the answers which a pairwise judge compares."""

    first: Column
    second: Column
    first_wins: bool = False
    """Their names say that the first is the better one, as with chosen and rejected."""

    @property
    def names(self) -> tuple[str, str]:
        return self.first.name, self.second.name

    @property
    def named_as_answers(self) -> bool:
        """Whether they are named as two answers, unlike `sentence1` and `sentence2`."""
        return self.first_wins or bool(ANSWER.search(self.first.title))

    def holds(self, column: Column) -> bool:
        """Whether the column is one of the two, or mostly a copy that would not trade places."""
        if column.name in self.names:
            return True
        rows = zip(column.texts, self.first.texts, self.second.texts, strict=True)
        return sum(text in answers for text, *answers in rows if text) > 0.9 * len(column.texts)


def find_pair(columns: Sequence[Column]) -> ColumnPair | None:
    """Two columns whose names differ only as `answer_a` and `answer_b`, or chosen and rejected."""
    usable = {c.title: c for c in _texts(columns, labels=()) if _is_neutral(c)}
    pairs = []
    # Numbers also count turns, as in `q1` and `q2`, so other marks of a side come first.
    for one, two in (*_WINNERS, *_SIDES):
        for title, column in usable.items():
            other = re.sub(rf"\b{one}\b", two, title)
            if other != title and other in usable:
                pairs.append(ColumnPair(column, usable[other], first_wins=(one, two) in _WINNERS))
    return max(pairs, key=lambda pair: pair.named_as_answers, default=None)


def other_parts(
    pair: ColumnPair, columns: Sequence[Column], labels: Sequence[Column]
) -> list[ColumnPair]:
    """The texts that belong to the same two sides, such as the second turn of each."""
    usable = {c.name: c for c in _texts(columns, labels) if _is_neutral(c) and c not in labels}
    twins = unswapped_twins(pair.names, list(usable))
    return [ColumnPair(usable[first], usable[second]) for first, second in twins]


def shown_columns(columns: Sequence[Column], labels: Sequence[Column], enough: int) -> list[Column]:
    """Those named as a judge's input and, with fewer than `enough`, any text left of the label."""
    texts = _texts(columns, labels)
    safe = [c for c in texts if _is_neutral(c) and not (labels and _gives_away(c, labels[0]))]
    shown = list(filter(_is_named, safe))
    if len(shown) < enough:
        left = columns[: min(map(columns.index, labels), default=len(columns))]
        shown = [column for column in safe if column in shown or column in left]
    # A file whose only text is called "comment" is about comments.
    return shown or (texts if len(texts) == 1 else [])


def possible_answers(
    columns: Sequence[Column], labels: Sequence[Column], shown: Sequence[Column]
) -> list[Column]:
    """The columns that may each be the text to grade. None where the shown ones settle that."""
    answers = [column for column in shown if _is_answer(column)]
    if answers:
        heads = {column.head_word for column in answers}
        are_rivals = len(answers) > 1 and len(heads) == 1 and answers[0].title not in heads
        return answers if are_rivals else []
    hidden = [column for column in _texts(columns, labels) if column not in shown]
    likely = [column for column in hidden if _is_neutral(column) or _is_answer(column)]
    if likely or not shown:
        return likely or hidden
    # A question or a reference calls for an answer, whatever its column is named.
    prose = [c for c in columns if c.is_prose and c not in shown and _can_show(c, labels)]
    if any(_REFERENCE.search(column.title) for column in shown):
        return prose or list(shown)
    only_a_question = [column.head_word for column in shown] == ["question"]
    return [c for c in prose if c.head_word != "id"] if only_a_question else []


def _texts(columns: Sequence[Column], labels: Sequence[Column]) -> list[Column]:
    """The columns that could be shown, and hold text or are named as if they did."""
    return [
        column
        for column in columns
        if _can_show(column, labels) and not _BOOKKEEPING.fullmatch(column.head_word)
        if column.is_prose or (_is_named(column) and not column.title.startswith("total "))
    ]


def _is_named(column: Column) -> bool:
    return bool(ANSWER.fullmatch(column.head_word) or INPUT.fullmatch(column.head_word))


def _is_answer(column: Column) -> bool:
    return bool(ANSWER.fullmatch(column.head_word)) and not _REFERENCE.search(column.title)


def _is_neutral(column: Column) -> bool:
    may_be_a_verdict = column.title == "prediction" and column.is_categorical
    return not (_OPINION.search(column.title) or may_be_a_verdict)


def _gives_away(column: Column, label: Column) -> bool:
    """Whether the label can be told from the column's being filled, as with notes on fails."""
    filled: dict[str, list[bool]] = defaultdict(list)
    for text, word in zip(column.texts, label.texts, strict=True):
        filled[word].append(bool(text))
    shares = [sum(each) / len(each) for word, each in filled.items() if word and len(each) > 2]
    return bool(shares) and max(shares) - min(shares) > 0.6


def _can_show(column: Column, labels: Sequence[Column]) -> bool:
    """Whether a placeholder can name it, it holds no label, and every labelled row has it."""
    placeholders = parse_text(f"{{{{{column.name}}}}}", "mustache").columns
    can_be_named = list(map(path_of, placeholders)) == [path_of(column.name)]
    holds_a_label = any(within(label.name, column.name) for label in labels)
    if column.in_list or not any(column.texts) or not can_be_named or holds_a_label:
        return False
    rows_without_it = [row for row, value in enumerate(column.values) if value is MISSING]
    if not labels:
        return not rows_without_it
    return not any(label.texts[row] for row in rows_without_it for label in labels)
