"""The labels most worth a second look: those with more against them than one verdict.

Correcting only what the judge disputes can only raise its figures. So the list also has as many
labels that the judge agrees with.
"""

from collections.abc import Container, Mapping, Sequence
from functools import cache, partial
from heapq import nsmallest
from typing import NamedTuple

from monitor.core.advice.models import LabelToCheck, SecondLook
from monitor.core.cases import Case, Verdicts
from monitor.core.comparison import Measured
from monitor.core.figure import Figure
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import counted
from monitor.core.scale import number_text
from monitor.core.summarise import is_right

_MOST_OF_EACH = 5
_FAR = 0.75
"""The share of the scale between a label and a number that flatly contradicts it."""
_KAPPA_WORTH_HEARING = 0.4
"""A judge with less is so often wrong that its word alone casts no doubt on a label."""


class LabelHistory(NamedTuple):
    """What is known of a run's labels besides that run's verdicts."""

    disputes: Mapping[str, str] = {}
    """By case id, how its raters were split, such as "2 for pass, 1 for fail"."""
    checked: Container[str] = ()
    """The cases that a person has looked at again already."""
    earlier: Sequence[Verdicts] = ()
    """The verdicts of recent runs of the same judge."""


class _Record(NamedTuple):
    """All that speaks for and against one label."""

    case: Case
    dispute: str | None
    replies: int
    against: int
    """The replies whose verdict is wrong by this label."""
    number: float | None
    gap: float
    """From the label to that number, as a share of the scale."""

    @property
    def is_always_contradicted(self) -> bool:
        return self.against == self.replies

    @property
    def rank(self) -> tuple[bool, float, int, str]:
        """A sort key, the most doubtful first. Ids are hashes, so they break ties at random."""
        return not self.dispute, -self.gap, -self.against, self.case.id


def second_look(
    measured: Measured,
    numbers: Sequence[float | None],
    kappa: Figure | None,
    history: LabelHistory,
) -> SecondLook | None:
    """None if no label has more against it than one verdict. `numbers` may be empty."""
    kind = measured.version.judge_kind
    is_worth_hearing = kappa is not None and kappa.value >= _KAPPA_WORTH_HEARING
    can_insist = bool(kind.can_flip or numbers or history.earlier)
    if not (history.disputes or (is_worth_hearing and can_insist)):
        return None

    def is_doubtful(record: _Record) -> bool:
        insists = record.gap >= _FAR or record.against > 1
        has_support = bool(record.dispute) or (is_worth_hearing and insists)
        return record.is_always_contradicted and has_support

    records = _records(measured, numbers, history)
    doubtful = nsmallest(_MOST_OF_EACH, filter(is_doubtful, records), key=lambda each: each.rank)
    if not doubtful:
        return None
    agreed = (each for each in records if not each.against)
    controls = nsmallest(len(doubtful), agreed, key=lambda each: (not each.dispute, each.case.id))
    return SecondLook(
        sentence=_sentence(len(doubtful), len(controls)),
        labels=[_to_check(kind, each) for each in (*doubtful, *controls)],
    )


def _records(
    measured: Measured, numbers: Sequence[float | None], history: LabelHistory
) -> list[_Record]:
    """One for each case that has a verdict in every order, and has not been checked."""
    version, cases, verdicts = measured
    kind = version.judge_kind
    agrees = cache(partial(is_right, kind))
    records = []
    for case, number in zip(cases, numbers or [None] * len(cases), strict=True):
        keys = [(case.id, swapped) for swapped in kind.orders]
        if case.id in history.checked or any(verdicts[key] is None for key in keys):
            continue
        rights = [
            agrees(kind.presented_label(case.label, key[1]), verdict)
            for run in (verdicts, *history.earlier)
            for key in keys
            if (verdict := run.get(key))
        ]
        gap = 0 if number is None or all(rights) else _gap(kind, case.label, number)
        dispute = history.disputes.get(case.id)
        records.append(_Record(case, dispute, len(rights), rights.count(False), number, gap))
    return records


def _gap(kind: JudgeKind, label: str, number: float) -> float:
    """From a label to a number, as a share of the scale. A pass or fail is one end of it."""
    scale = kind.verdict_forms.scale
    assert scale
    end = scale.high if kind.passes(label) else scale.low
    labelled = float(label) if kind.label_scale else end
    return abs(labelled - number) / (scale.high - scale.low)


def _to_check(kind: JudgeKind, record: _Record) -> LabelToCheck:
    why = "the judge contradicts it" if record.against else "the judge agrees"
    if record.against > 1:
        why += f" in {record.against} of {record.replies} replies"
    if record.against and record.number is not None:
        why += f", giving {number_text(record.number, 3)}"
    if record.dispute:
        why = f"raters were split ({record.dispute}), and {why}"
    label = kind.answer_title(record.case.label)
    return LabelToCheck(
        case_id=record.case.id, label=label, why=why, contradicted=bool(record.against)
    )


def _sentence(doubtful: int, controls: int) -> str:
    balance = f", and at {controls} that it agrees with" if controls else ""
    return (
        f"Look again at {counted(doubtful, 'label')} that the judge contradicts{balance}, and "
        "correct any that is wrong. Correcting only what the judge disputes makes it look better "
        "than it is."
    )
