"""Find a judge's runs. Only `runs` changes them."""

from sqlmodel import Session, func, select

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
