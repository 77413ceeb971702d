"""Read and write a judge's canary, and the judgments that it starts from."""

from collections.abc import Iterable

from sqlalchemy.orm.attributes import flag_modified
from sqlmodel import Session, col, select

from monitor.canary.stats.panel import Answer
from monitor.canary.stats.signals import Sample
from monitor.canary.tables import Watch
from monitor.core.cases import Slot
from monitor.store.tables import Judgment

_ENOUGH = 4000


def load_watch(session: Session, judge: str, version: str | None) -> Watch | None:
    """The judge's watch, if it is of this version. Call `save_watch` after changing it."""
    watch = session.get(Watch, judge)
    return watch if watch and watch.version == version else None


def save_watch(watch: Watch) -> None:
    """The documents are changed in place, which the session cannot see."""
    flag_modified(watch, "canary")
    flag_modified(watch, "names")


def load_answers(
    session: Session, run_id: int, case_ids: Iterable[str] | None = None
) -> dict[Slot, Answer]:
    """A run's judgments of some cases. Without any, a bounded sample: case ids are hashes."""
    query = select(Judgment).where(Judgment.run_id == run_id)
    if case_ids is not None:
        query = query.where(col(Judgment.case_id).in_(case_ids))
    wanted = ("case_id", "swapped", "label", *Sample._fields)
    rows = session.connection().execute(
        query.with_only_columns(*(getattr(Judgment, name) for name in wanted))
        .order_by(col(Judgment.case_id), col(Judgment.swapped))
        .limit(_ENOUGH)
    )
    return {(case, swapped): Answer(label, Sample(*rest)) for case, swapped, label, *rest in rows}
