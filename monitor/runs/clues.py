"""Read what is stored about a finishing run, and find its clues."""

from collections import defaultdict
from collections.abc import Sequence

from sqlmodel import Session, col, select

from monitor.config.judge import Thresholds
from monitor.core.advice.clues import find_clues
from monitor.core.advice.models import Clues
from monitor.core.advice.second_look import LabelHistory
from monitor.core.cases import Verdicts
from monitor.core.comparison import Measured
from monitor.core.figure import Figure
from monitor.core.gold import SKIP
from monitor.core.kinds.base import JudgeKind
from monitor.core.raters import dispute_among
from monitor.store.gold_rows import origins
from monitor.store.judgments import in_run
from monitor.store.labels import Label
from monitor.store.tables import Judge, JudgeNotes, Judgment, Run


def clues_of(
    session: Session,
    run: Run,
    measured: Measured,
    kappa: Figure | None,
    earlier: Sequence[Verdicts],
) -> Clues:
    """The clues of a run whose every question has its judgment. `earlier` are its pool's."""
    config = session.get_one(Judge, run.judge).config
    thresholds = config.thresholds if config else Thresholds()
    spent = session.get_one(Run, run.id)
    clues = find_clues(
        measured,
        kappa,
        thresholds.max_false_positive_rate,
        numbers_behind=_numbers_behind(session, run, measured),
        history=_history(session, run.judge, measured.version.judge_kind, earlier),
        cost_per_call=spent.cost_usd / spent.calls if spent.cost_usd and spent.calls else None,
    )
    if clues.second_look:
        labels = {label.case_id: label for label in clues.second_look.labels}
        for case_id, origin in origins(session, run.judge, labels).items():
            labels[case_id].own_id = origin.own_id
    return clues


def _numbers_behind(session: Session, run: Run, measured: Measured) -> list[float | None]:
    """Each case's number. Empty unless the verdicts hide one."""
    if not measured.version.judge_kind.cuts_a_number:
        return []
    query = select(Judgment.case_id, Judgment.number).where(in_run(run.id))
    numbers = dict(session.exec(query).all())
    return [numbers.get(case.id) for case in measured.cases]


def _history(
    session: Session, judge_name: str, kind: JudgeKind, earlier: Sequence[Verdicts]
) -> LabelHistory:
    """The disputes in the gold files and in the label queue, and what has been checked since."""
    given = select(Label.item, Label.label, Label.was).where(
        Label.judge == judge_name, ~col(Label.replaced), ~col(Label.lapsed), Label.label != SKIP
    )
    votes = defaultdict(list)
    checked = set()
    for item, label, was in session.exec(given):
        if was is not None:
            checked.add(item)
        elif label and kind.is_class(label):
            votes[item].append(label)
    in_queue = {item: dispute_among(kind, labels) for item, labels in votes.items()}
    stored = session.get(JudgeNotes, judge_name)
    disputes = in_queue | (stored.notes.disputes if stored else {})
    return LabelHistory({item: text for item, text in disputes.items() if text}, checked, earlier)
