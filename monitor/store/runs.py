"""Find a judge's runs. Only `runs` changes them."""

from datetime import datetime

from sqlmodel import Session, col, func, select

from monitor.store.tables import PENDING, Judge, Run, State


def pending_run(session: Session, judge_name: str, state: State) -> Run | None:
    """The judge's run that is queued, or running, or failed and waiting for another try."""
    query = select(Run).where(Run.judge == judge_name, Run.state == state, PENDING)
    return session.exec(query).first()


def last_complete(session: Session, judge: Judge) -> Run | None:
    return session.get(Run, judge.last_run_id) if judge.last_run_id else None


def newest_run_is_complete(session: Session, judge: Judge) -> bool:
    newest = session.exec(select(func.max(Run.id)).where(Run.judge == judge.name)).one()
    return newest is not None and newest == judge.last_run_id


def versions_run_since(session: Session, judge_name: str, since: datetime) -> set[str]:
    """The versions of the judge's runs that have ended since then."""
    ended = select(Run.version).where(Run.judge == judge_name, col(Run.finished_at) > since)
    return set(session.exec(ended.distinct()))
