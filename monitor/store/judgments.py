"""Read a run's judgments, and the replies that they refer to."""

from typing import Any, Literal, NamedTuple, Self

import sqlalchemy as sa
from sqlmodel import Session, col, func, select

from monitor.core.cases import QuestionKey
from monitor.core.kinds.base import JudgeKind
from monitor.core.outcome import Outcome
from monitor.store.tables import BASE_ID, Judgment, Run, StoredReply

Only = Literal[
    "all", "false_pass", "false_fail", "disagreement", "flip", "invalid", "critical", "changed"
]

# Spelled as in the partial indexes: SQLite would not match them to "IS 1".
_TRUE: Any = sa.literal_column("true")
_FILTERS: dict[Only, sa.ColumnElement[bool]] = {
    "all": sa.true(),
    "false_pass": col(Judgment.outcome) == Outcome.FALSE_PASS,
    "false_fail": col(Judgment.outcome) == Outcome.FALSE_FAIL,
    "disagreement": col(Judgment.outcome) <= Outcome.DISAGREES,
    "flip": col(Judgment.flipped).is_(_TRUE),
    "invalid": col(Judgment.outcome) == Outcome.INVALID,
    "critical": col(Judgment.critical).is_(_TRUE),
    "changed": col(Judgment.was).is_not(None),
}
TURNED_AWAY = ("failed", "too_long", "refused")
"""The reasons for an invalid reply where the provider or model would not judge the case."""
READING_ORDER = ("outcome", "position", "run_id", "swapped")
"""The columns that put false passes first."""


class JudgmentView(NamedTuple):
    """A judgment together with its reply, as it counts in one run."""

    outcome: int
    position: int
    run_id: int
    swapped: bool
    case_id: str
    label: str
    verdict: str | None
    invalid: str | None
    number: float | None
    critical: bool
    flipped: bool
    was: str | None
    """The verdict of the run before, where it differs."""
    reused: bool
    """An earlier run paid for the reply."""
    reply: str | None
    """None once the run has passed `keep_replies`."""
    served_model: str | None
    fingerprint: str | None
    input_tokens: int | None
    output_tokens: int | None
    latency: float | None

    def in_file_order(self, kind: JudgeKind) -> Self:
        """A copy whose classes name the answers as the gold file lists them, not as presented."""
        if not self.swapped:
            return self
        return self._replace(
            label=kind.mirror_label(self.label),
            verdict=self.verdict and kind.mirror_label(self.verdict),
            was=self.was and kind.mirror_label(self.was),
        )


def belongs_to(run_id: Any, base_run_id: Any) -> sa.ColumnElement[bool]:
    """The condition that a judgment is one of a run's. The arguments may be columns."""
    return sa.and_(
        col(Judgment.base_run_id) == base_run_id,
        col(Judgment.run_id) <= run_id,
        col(Judgment.dropped_by).is_(None) | (col(Judgment.dropped_by) > run_id),
    )


def in_run(run_id: int, only: Only = "all") -> sa.ColumnElement[bool]:
    """The condition that a judgment is one of this run's, and passes the filter."""
    base = select(BASE_ID).where(Run.id == run_id)
    condition = belongs_to(run_id, base.scalar_subquery()) & _FILTERS[only]
    # A shared judgment changed, if at all, in the run that made it.
    return condition & (col(Judgment.run_id) == run_id) if only == "changed" else condition


def select_in_reading_order(run_id: int, only: Only = "all") -> sa.Select[Any]:
    order = [getattr(Judgment, name) for name in READING_ORDER]
    return sa.select(Judgment).where(in_run(run_id, only)).order_by(*order)


def with_replies(session: Session, run_id: int, judgments: sa.Select[Any]) -> list[JudgmentView]:
    """Run a query for some of a run's judgments, and add their replies. In reading order."""
    chosen = judgments.subquery()
    keeps_text = select(~col(Run.pruned)).where(Run.id == run_id).scalar_subquery()
    derived = {
        "was": sa.case((chosen.c.run_id == run_id, chosen.c.was)),
        "reused": col(StoredReply.run_id) != run_id,
        "reply": sa.case((keeps_text, col(StoredReply.text))),
    }
    columns = {name: getattr(StoredReply, name) for name in StoredReply.model_fields}
    columns |= dict(chosen.c.items()) | derived
    query = (
        sa.select(*(columns[name] for name in JudgmentView._fields))
        .join_from(chosen, StoredReply, chosen.c.reply_id == StoredReply.id)
        .order_by(*(chosen.c[name] for name in READING_ORDER))
    )
    return [JudgmentView(*row) for row in session.connection().execute(query)]


def list_judgments(
    session: Session, run_id: int, only: Only = "all", limit: int = 100, offset: int = 0
) -> list[JudgmentView]:
    """One page of a run's judgments, false passes first."""
    page = select_in_reading_order(run_id, only).limit(limit).offset(offset)
    return with_replies(session, run_id, page)


def load_verdicts(session: Session, run_id: int) -> dict[QuestionKey, str | None]:
    query = select(Judgment.case_id, Judgment.swapped, Judgment.verdict).where(in_run(run_id))
    return {(case, swapped): verdict for case, swapped, verdict in session.exec(query)}


def any_answered(session: Session, run_id: int) -> QuestionKey | None:
    """Any question of the run that the provider did not turn away."""
    answered = col(Judgment.invalid).is_(None) | col(Judgment.invalid).not_in(TURNED_AWAY)
    query = select(Judgment.case_id, Judgment.swapped).where(in_run(run_id), answered)
    row = session.exec(query.limit(1)).first()
    return (row[0], row[1]) if row else None


def count_invalid_reasons(session: Session, run_id: int) -> dict[str, int]:
    """How many of a run's replies are invalid for each reason, the commonest first."""
    query = select(Judgment.invalid, func.count()).group_by(col(Judgment.invalid))
    rows = session.exec(query.where(in_run(run_id, "invalid")))
    return {str(reason): count for reason, count in sorted(rows, key=lambda row: -row[1])}


def first_invalid_reply(session: Session, run_id: int, reason: str) -> str:
    """The text of the run's first reply that is invalid for this reason."""
    first = select_in_reading_order(run_id, "invalid").where(col(Judgment.invalid) == reason)
    [judgment] = with_replies(session, run_id, first.limit(1))
    return judgment.reply or ""
