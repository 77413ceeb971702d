"""Move all that is stored for a judge to another name, which may have a history of its own."""

from datetime import datetime

import sqlalchemy as sa
from sqlmodel import Session, SQLModel, select

from monitor.canary.queries import lease_name as canary_lease
from monitor.runs import lifecycle
from monitor.store.judges import lock_judge, new_judge
from monitor.store.leases import revoke
from monitor.store.tables import Judge, Spend
from monitor.telemetry.logs import log
from monitor.traffic.assignment import lease_name as traffic_lease
from monitor.traffic.tables import TrafficState
from monitor.traffic.windows import open_window

_OWN_COLUMNS = {"name", "revision"}


def free_name(session: Session, name: str) -> Judge:
    """Have a former name lead nowhere else again, and return it locked, as an empty judge."""
    session.get_one(Judge, name).renamed_to = None
    session.flush()
    return lock_judge(session, name)


def take_over(session: Session, judge: Judge, former: Judge, now: datetime) -> None:
    """Give the judge everything of `former`, whose name leads to it from now on. Lock both first.

    Runs, labels and traffic are joined. What a judge has only one of, such as its last run or its
    canary, is the former's, unless the judge has completed a run under its own name.
    """
    kept, other = (judge, former) if judge.last_run_id else (former, judge)
    lifecycle.call_off_all(session, other, now, because="the judge was renamed")
    for each in (judge, former):
        revoke(session, canary_lease(each.name))
        revoke(session, traffic_lease(each))
    _add_spend(session, kept, other)
    _combine_traffic(session, kept, other)
    _combine_rows(judge, former, kept, other)
    _leave_as_former_name(former, judge, now)
    session.flush()
    for table in tables_by_judge():
        _delete_duplicates(session, table, kept, other)
        session.exec(table.update().where(table.c.judge == former.name).values(judge=judge.name))
    log.info("judge renamed", judge=judge.name, former=former.name)


def tables_by_judge() -> list[sa.Table]:
    """Every table whose rows belong to a judge by name."""
    return [table for table in SQLModel.metadata.sorted_tables if "judge" in table.c]


def _delete_duplicates(session: Session, table: sa.Table, kept: Judge, other: Judge) -> None:
    """Delete the other's rows that would have the same primary key as one of the kept."""
    key = [column.name for column in table.primary_key]
    if "judge" not in key:
        return
    twin = table.alias()
    same_key = [twin.c[column] == table.c[column] for column in key if column != "judge"]
    has_twin = sa.exists().where(twin.c.judge == kept.name, *same_key)
    session.exec(table.delete().where(table.c.judge == other.name, has_twin))


def _add_spend(session: Session, kept: Judge, other: Judge) -> None:
    """Count both names' calls in each month in which both have some."""
    for spend in session.exec(select(Spend).where(Spend.judge == other.name)).all():
        if total := session.get(Spend, (spend.month, kept.name)):
            total.calls += spend.calls
            total.unpriced_calls += spend.unpriced_calls
            total.priced_usd += spend.priced_usd


def _combine_traffic(session: Session, kept: Judge, other: Judge) -> None:
    """Keep the fuller of two open windows, and have retention cover the text of both names."""
    windows = [window for each in (kept, other) if (window := open_window(session, each.name))]
    if len(windows) > 1:
        session.delete(min(windows, key=lambda window: window.records))
    state, other_state = session.get(TrafficState, kept.name), session.get(TrafficState, other.name)
    if state and other_state:
        times = filter(None, (state.oldest_text_at, other_state.oldest_text_at))
        state.oldest_text_at = min(times, default=None)


def _combine_rows(judge: Judge, former: Judge, kept: Judge, other: Judge) -> None:
    combined = {
        "held": judge.held.after(former.held),
        "label_edits": judge.label_edits + former.label_edits,
        "created_at": min(judge.created_at, former.created_at),
        "traffic": kept.traffic or other.traffic,
    }
    judge.sqlmodel_update(_state_of(kept) | combined)


def _leave_as_former_name(former: Judge, judge: Judge, now: datetime) -> None:
    empty = new_judge(former.name, now)
    leads_on = {"active": False, "renamed_to": judge.name, "criterion_of": former.criterion_of}
    former.sqlmodel_update(_state_of(empty) | leads_on)


def _state_of(judge: Judge) -> dict[str, object]:
    return {column: getattr(judge, column) for column in Judge.model_fields.keys() - _OWN_COLUMNS}
