"""Have a judge's next window analysed, and store the findings with any run that they queue."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, TypeVar

from sqlmodel import Session, col, delete

from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.core.text import shorten
from monitor.core.triggers import Trigger
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs.lifecycle import enqueue
from monitor.store.database import StorageError
from monitor.store.judges import lock_judge
from monitor.store.leases import LeaseLostError, release
from monitor.store.tables import Judge
from monitor.telemetry.logs import log
from monitor.traffic.assignment import Assignment, take_assignment
from monitor.traffic.embedding import VectorBuyer, release_vectors
from monitor.traffic.findings import Findings, ShiftTest
from monitor.traffic.pass_rate import update_pass_rate
from monitor.traffic.queueing import draw_queue
from monitor.traffic.retention import note_oldest_text
from monitor.traffic.tables import GoldWeights, Quotation, TrafficWindow
from monitor.traffic.windows import (
    drop_windows,
    mark_compared,
    state_of,
    update_status,
)

if TYPE_CHECKING:
    from monitor.traffic.analysis import Analysis

T = TypeVar("T")

_LONGEST_WAIT_SECONDS = 900
_ANALYSIS_THREAD = ThreadPoolExecutor(1, "traffic")
"""One at a time, so that many windows closing together take no more memory than one.

It also stores the findings, since what one thread has freed is not reused by another.
"""


async def update_findings(ctx: Context, name: str) -> None:
    """Analyse the judge's next window, if this replica gets it. A failure is tried again later."""
    assignment = await asyncio.to_thread(take_assignment, ctx, name)
    if assignment is None:
        return
    with suppress(LeaseLostError):
        try:
            await _analyse(ctx, assignment)
        except (LeaseLostError, StorageError):
            raise
        except Exception as error:
            problem = f"Traffic cannot be compared: {shorten(redact(str(error)), 300)}"
            unexpected = not isinstance(error, ProviderError | InputError)
            log.error("traffic not compared", judge=name, error=problem, exc_info=unexpected)
            await asyncio.to_thread(_postpone, ctx, assignment, problem)


async def _analyse(ctx: Context, assignment: Assignment) -> None:
    """Analyse the window, and store the findings."""

    def load() -> "Analysis":
        from monitor.traffic.analysis import Analysis  # It brings scikit-learn, which is large.

        return Analysis(ctx.db, assignment)

    def finish(analysis: "Analysis") -> None:
        _record(ctx, assignment, analysis.run())

    model = assignment.config.embeddings
    if model is None:
        await _in_turn(lambda: finish(load()))
        return
    analysis = await _in_turn(load)
    texts = await _in_turn(analysis.texts_to_embed)
    analysis.add_vectors(await VectorBuyer(ctx, assignment, model).vectors_of(texts))
    await _in_turn(lambda: finish(analysis))


async def _in_turn(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(_ANALYSIS_THREAD.submit(work))


@contextmanager
def _finishing(ctx: Context, assignment: Assignment) -> Iterator[tuple[Session, Judge]]:
    """Open the transaction that ends an assignment. Raises LeaseLostError if it was taken over."""
    with ctx.db.write() as session:
        judge = lock_judge(session, assignment.window.judge)
        if not release(session, assignment.lease):
            raise LeaseLostError
        yield session, judge


def _postpone(ctx: Context, assignment: Assignment, problem: str) -> None:
    with _finishing(ctx, assignment) as (session, judge):
        state = state_of(session, judge)
        state.failures += 1
        wait = min(2**state.failures, _LONGEST_WAIT_SECONDS)
        state.retry_at = ctx.db.now() + timedelta(seconds=wait)
        update_status(judge, problem=problem)


def _record(ctx: Context, assignment: Assignment, findings: Findings | None) -> None:
    window = assignment.window
    with _finishing(ctx, assignment) as (session, judge):
        release_vectors(session, judge, window)
        if findings is None and not window.compared:
            drop_windows(session, [window.id])
            return
        state = state_of(session, judge)
        state.coverage_inputs = assignment.coverage_inputs
        state.failures = 0
        state.retry_at = None
        update_status(judge, problem=None)
        if findings is None:
            return
        _store_findings(session, judge, assignment, findings, ctx.db.now())
    if test := findings.shift_test:
        log.info("window closed", judge=judge.name, records=window.records, shift=test.shift)
        ctx.wake_worker()


def _store_findings(
    session: Session, judge: Judge, assignment: Assignment, findings: Findings, now: datetime
) -> None:
    state_of(session, judge).gap_window = findings.gap_window
    update_status(
        judge,
        uncovered=findings.uncovered,
        why_unknown=findings.why_unknown,
        uncovered_topics=findings.topics,
    )
    if findings.shift_test:
        _store_shift_test(session, judge, assignment.window, findings.shift_test, now)
    draw_queue(
        session, judge, assignment.gold, assignment.window, findings.sample, findings.in_areas, now
    )
    session.exec(delete(GoldWeights).where(col(GoldWeights.judge) == judge.name))
    if findings.weights:
        session.add(findings.weights)
    note_oldest_text(session, judge)
    update_pass_rate(session, judge)


def _store_shift_test(
    session: Session, judge: Judge, window: TrafficWindow, test: ShiftTest, now: datetime
) -> None:
    """Mark the window as compared. A shift queues a run."""
    mark_compared(session, window, test.remembered, test.profiles, test.era_openers)
    update_status(judge, closed_at=window.closed_at)
    if test.shift is None:
        return
    evidence = f"{test.shift}. {test.quotes.text}" if test.quotes else test.shift
    run = enqueue(session, judge, Trigger(kind="traffic_shift", evidence=evidence), now)
    update_status(judge, shifted_at=now, shift=evidence)
    if test.quotes:
        quotation = Quotation(
            judge=judge.name,
            run_id=run.id,
            received_at=test.quotes.received_at,
            quoting=evidence,
            plain=test.shift,
        )
        session.add(quotation)
