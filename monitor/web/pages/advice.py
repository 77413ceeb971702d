"""What the run page needs to show advice: the curve's lines, and the labels' cases."""

from typing import NamedTuple

from monitor.core.advice.models import Advice, LabelToCheck, PassMark
from monitor.core.cases import Fields
from monitor.labels.history import labels_of
from monitor.store.database import Database
from monitor.store.gold import load_fields
from monitor.store.tables import Run


class ShownLabel(NamedTuple):
    label: LabelToCheck
    fields: Fields
    is_checked: bool
    """A person has corrected or confirmed it since the run."""


class CurvePlot(NamedTuple):
    """Positions in percent: marks from the left, and rates down from the top."""

    false_passes: str
    """The points of a line."""
    false_fails: str
    limit: float
    xs: dict[float, float]
    """By mark."""


def labels_to_check(db: Database, run: Run, advice: Advice | None) -> list[ShownLabel]:
    if advice is None or advice.second_look is None:
        return []
    listed = advice.second_look.labels
    ids = [each.case_id for each in listed]
    with db.read() as session:
        fields, given = load_fields(session, ids), labels_of(session, run.judge, ids)
    checked = {name for name, labels in given.items() if any(label.was for label in labels)}
    return [ShownLabel(each, fields[each.case_id], each.case_id in checked) for each in listed]


def curve_plot(advice: PassMark) -> CurvePlot:
    curve, marks = advice.curve, advice.curve.marks
    lowest, span = marks[0].mark, marks[-1].mark - marks[0].mark or 1
    xs = {each.mark: round(100 * (each.mark - lowest) / span, 1) for each in marks}

    def line(errors: list[int], cases: int) -> str:
        points = zip(xs.values(), errors, strict=True)
        return " ".join(f"{x},{_height(count / cases)}" for x, count in points)

    return CurvePlot(
        false_passes=line([each.false_passes for each in marks], curve.human_fails),
        false_fails=line([each.false_fails for each in marks], curve.human_passes),
        limit=_height(advice.limit),
        xs=xs,
    )


def _height(rate: float) -> float:
    return round(100 * (1 - rate), 1)
