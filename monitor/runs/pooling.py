"""Pool a run with the recent ones that measured the same judge."""

from collections import Counter
from collections.abc import Container
from datetime import timedelta

import sqlalchemy as sa
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from monitor.core.cases import QuestionKey, Verdicts
from monitor.core.track_record import TrackRecord
from monitor.store.gold import load_members, with_texts
from monitor.store.judges import load_version
from monitor.store.judgments import in_run, load_verdicts
from monitor.store.tables import BASE_ID, Judge, Judgment, Run, State, StoredVersion

MOST_RUNS = 12
_MOST_JUDGMENTS = 300_000
_FEWEST_RUNS = 3
"""The size of a pool of runs so large that fewer would hold `_MOST_JUDGMENTS`."""
_RECENT = timedelta(days=100)


def earlier_verdicts(session: Session, run: Run, judgments: int) -> list[Verdicts]:
    """The verdicts of the recent runs like this one, which has so many, newest first.

    The gold set need not be the same: a case keeps its verdicts for as long as it stays.
    Recorded verdicts have no earlier ones: each export stands alone.
    """
    if load_version(session, run.version).is_recorded:
        return []
    size = min(MOST_RUNS, max(_FEWEST_RUNS, _MOST_JUDGMENTS // max(judgments, 1)))
    members = _earlier_runs(session, run, size)
    return [] if members is None else [*_verdicts_of(session, run, members)[: size - 1]]


def is_news_to_pool(session: Session, run: Run) -> bool:
    """Whether the run's replies have yet to be held against the pool that it would join."""
    if not run.reuses_replies:
        return True
    previous = session.exec(_newest_first(_alike(session, run)).limit(1)).first()
    return previous is not None and previous.version != run.version


def track_record(session: Session, run: Run, only: Container[str] | None = None) -> TrackRecord:
    """The verdicts behind a complete run's status, for all its cases or `only` those with an id."""
    members = [each for each in load_members(session, run.gold) if only is None or each.id in only]
    verdicts = load_verdicts(session, run.id)
    earlier = earlier_verdicts(session, run, len(verdicts)) if run.pooled else []
    version = load_version(session, run.version)
    return TrackRecord(version, with_texts(session, members), verdicts, earlier)


def _alike(session: Session, run: Run) -> list[sa.ColumnElement[bool]]:
    """The conditions for a complete run before this one, of its version but for whitespace."""
    before = [col(Run.judge) == run.judge, col(Run.state) == State.COMPLETE, col(Run.id) < run.id]
    used = col(StoredVersion.hash).in_(select(Run.version).where(*before))
    wording = load_version(session, run.version).without_whitespace()
    versions = [
        each.hash
        for each in session.exec(select(StoredVersion).where(used))
        if each.version.without_whitespace() == wording
    ]
    return [*before, col(Run.version).in_(versions), col(Run.read_with) == run.read_with]


def _newest_first(conditions: list[sa.ColumnElement[bool]]) -> SelectOfScalar[Run]:
    return select(Run).where(*conditions).order_by(col(Run.id).desc())


def _earlier_runs(session: Session, run: Run, size: int) -> SelectOfScalar[int] | None:
    """A query for the ids of the other runs in a pool of this size, or None if there are none.

    A pool goes back to the last run of the version that stood alone, whatever versions came
    between. Runs that share their replies have one `checked_at`, and take one place in it.
    """
    checked_at = run.checked_at or run.started_at
    assert checked_at
    alike = _alike(session, run)
    newest_first = _newest_first(alike)
    previous = session.exec(newest_first.limit(1)).first()
    if previous is None or previous.served_model != run.served_model:
        return None
    first = session.exec(newest_first.where(col(Run.pooled).is_(None)).limit(1)).first()
    first = first or previous  # Those before it were read by another release.
    alike += [first.base_id <= BASE_ID, col(Run.checked_at) >= checked_at - _RECENT]
    # `first` may share replies from before a run with other whitespace, from which it differs.
    alike.append((col(Run.version) == first.version) | (col(Run.id) > first.id))

    # The model may have changed while another version was in force.
    if model_changed_at := session.get_one(Judge, run.judge).model_changed_at:
        alike.append(col(Run.checked_at) >= model_changed_at)

    places = size if run.reuses_replies else size - 1
    checks = select(Run.checked_at).where(*alike).distinct().order_by(col(Run.checked_at).desc())
    recent = session.exec(checks.limit(places)).all()
    return select(Run.id).where(*alike, col(Run.checked_at).in_(recent)) if recent else None


def _verdicts_of(
    session: Session, run: Run, members: SelectOfScalar[int]
) -> list[dict[QuestionKey, str | None]]:
    """Each question's previous verdict, then each one's verdict before that, and so on.

    A reply counts once however many runs share it, and not at all if this run has it too.
    """
    judgments = select(Judgment.reply_id, Judgment.case_id, Judgment.swapped, Judgment.verdict)
    of_members = judgments.where(col(Judgment.run_id).in_(members))
    others = of_members.except_(judgments.where(in_run(run.id)))
    earlier: list[dict[QuestionKey, str | None]] = []
    seen: Counter[QuestionKey] = Counter()
    newest_first = others.order_by(sa.desc("reply_id"))
    for _, case_id, swapped, verdict in session.connection().execute(newest_first):
        question = (case_id, swapped)
        if seen[question] == len(earlier):
            earlier.append({})
        earlier[seen[question]][question] = verdict
        seen[question] += 1
    return earlier
