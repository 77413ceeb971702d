"""Choose the window that needs analysing next, and take the judge's traffic lease for it."""

from dataclasses import dataclass
from datetime import datetime

from monitor.config.traffic import TrafficConfig
from monitor.core.text import digest
from monitor.core.version import Version
from monitor.replica.context import Context
from monitor.store.judges import load_version, lock_judge
from monitor.store.tables import Judge, Lease
from monitor.traffic.tables import TrafficWindow
from monitor.traffic.windows import state_of, windows_of

_COVERAGE_METHOD = 5
"""Raise this when the method changes, and stored figures are measured again."""


@dataclass(frozen=True)
class Assignment:
    """One window to analyse, with all that the result will depend on."""

    lease: Lease
    coverage_inputs: str
    config: TrafficConfig
    version: Version
    gold: str | None
    window: TrafficWindow
    """The oldest that waits to be compared, or else the last compared."""
    compared: list[TrafficWindow]
    """The windows that are remembered, oldest first."""
    shifted_at: datetime | None
    gap_window: int | None


def lease_name(judge: Judge) -> str:
    """A judge's criteria take turns, so that each can use the vectors that another has bought."""
    return f"traffic {judge.criterion_of or judge.name}"


def coverage_inputs(judge: Judge) -> str:
    """A hash of what coverage and the label queue depend on, besides the window."""
    model = judge.config.traffic.embeddings if judge.config else None
    embeddings = model.model_dump() if model else None
    return digest([_COVERAGE_METHOD, judge.gold, judge.label_edits, embeddings])


def take_assignment(ctx: Context, judge_name: str) -> Assignment | None:
    """The judge's next analysis, or None if there is none or another replica is at it."""
    with ctx.db.write() as session:
        judge = lock_judge(session, judge_name)
        windows = windows_of(session, judge_name)
        closed = [window for window in windows if window.closed_at]
        if not (judge.config and judge.version and closed):
            return None
        waiting = [window for window in closed if not window.compared]
        inputs = coverage_inputs(judge)
        state = state_of(session, judge)
        if not waiting and state.coverage_inputs == inputs:
            return None
        lease = ctx.leases.take(session, lease_name(judge))
        if lease is None:
            return None
        return Assignment(
            lease=lease,
            coverage_inputs=inputs,
            config=judge.config.traffic,
            version=load_version(session, judge.version),
            gold=judge.gold,
            window=waiting[0] if waiting else closed[-1],
            compared=[window for window in closed if window.compared],
            shifted_at=judge.traffic.shifted_at if judge.traffic else None,
            gap_window=state.gap_window,
        )
