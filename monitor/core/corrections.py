"""How far corrected labels have moved a run's cases toward the judge's own verdicts.

People tend to look again only where the judge disagrees with them, so corrections flatter it.
"""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from monitor.core.cases import Case, Verdicts
from monitor.core.kinds.base import JudgeKind
from monitor.core.phrases import counted


class Corrections(BaseModel):
    """The labels that people changed with the earlier label in sight."""

    labels: int
    toward_judge: int
    """Those that are now closer to the judge's verdict."""
    taken_out: int
    """Cases that are no longer scored, as the change split their vote or withdrew their label."""

    def __str__(self) -> str:
        parts = []
        if self.labels:
            corrected = counted(self.labels, "label")
            parts.append(f"{corrected} corrected, {self.toward_judge:,} moved toward the judge")
        if self.taken_out:
            parts.append(f"{counted(self.taken_out, 'case')} taken out by a split or a withdrawal")
        return "; ".join(parts)


def count_corrections(
    kind: JudgeKind, cases: Iterable[Case], verdicts: Verdicts, first_labels: Mapping[str, str]
) -> Corrections | None:
    """Hold the cases against the first label of each that was changed. None if all are as then."""
    scored = [case for case in cases if case.id in first_labels]
    corrected = [case for case in scored if case.label != first_labels[case.id]]
    taken_out = len(first_labels) - len(scored)
    if not (corrected or taken_out):
        return None

    def distance(case: Case, label: str) -> float:
        return sum(
            _distance(kind, kind.presented_label(label, swapped), verdicts[case.id, swapped])
            for swapped in kind.orders
        )

    toward_judge = sum(
        distance(case, case.label) < distance(case, first_labels[case.id]) for case in corrected
    )
    return Corrections(labels=len(corrected), toward_judge=toward_judge, taken_out=taken_out)


def _distance(kind: JudgeKind, label: str, verdict: str | None) -> float:
    if verdict is None:
        return 0
    if kind.is_ordered:
        return abs(float(label) - float(verdict))
    return float(not kind.agrees(label, verdict))
