"""Claim a judge's traffic, have it studied, and record the findings with any run they queue."""

import asyncio
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, TypeVar

from sqlmodel import Session, col, delete

from monitor.config.judge import TrafficConfig
from monitor.config.secrets import redact
from monitor.core.errors import InputError
from monitor.core.text import digest, shorten
from monitor.core.triggers import Trigger
from monitor.core.version import Version
from monitor.labels.queries import queue_is_begun, replace_queue
from monitor.providers.errors import ProviderError
from monitor.replica.context import Context
from monitor.runs.lifecycle import ClaimLostError, enqueue
from monitor.store.database import StorageError
from monitor.store.gold import chunks
from monitor.store.judges import load_version, lock_judge
from monitor.store.replicas import alive
from monitor.store.tables import Judge
from monitor.telemetry.logs import log
from monitor.traffic.pass_rate import update_pass_rate
from monitor.traffic.retention import note_oldest_text
from monitor.traffic.tables import GoldWeights, Quotation, TrafficWindow, TrafficWork
from monitor.traffic.windows import drop_windows, report, save_comparison, windows_of, work_of

if TYPE_CHECKING:
    from monitor.traffic.analysis import Comparison, Findings, Study

T = TypeVar("T")

_LONGEST_WAIT_SECONDS = 900
_TEXTS_AT_ONCE = 500
_STUDIES = ThreadPoolExecutor(1, "traffic")
"""One at a time, so that many windows closing together take no more memory than one."""


@dataclass(frozen=True)
class _Job:
    claim: str
    inputs: str
    config: TrafficConfig
    version: Version
    gold: str
    window: TrafficWindow
    """The oldest that waits to be compared, or else the last compared."""
    references: list[int]


def coverage_inputs(judge: Judge, work: TrafficWork) -> str:
    """A hash of what coverage and the label queue depend on, besides the window."""
    model = judge.config.traffic.embeddings if judge.config else None
    return digest([judge.gold, work.labels, model and model.model_dump()])


async def study_traffic(ctx: Context, name: str) -> None:
    if (job := await asyncio.to_thread(_claim, ctx, name)) is None:
        return
    with suppress(ClaimLostError):
        try:
            findings = await _study(ctx, job)
            await asyncio.to_thread(_record, ctx, job, findings)
        except (ClaimLostError, StorageError):
            raise
        except Exception as error:
            problem = f"Traffic cannot be compared: {shorten(redact(str(error)), 300)}"
            unexpected = not isinstance(error, ProviderError | InputError)
            log.error("traffic not compared", judge=name, error=problem, exc_info=unexpected)
            await asyncio.to_thread(_postpone, ctx, job, problem)


def _claim(ctx: Context, name: str) -> _Job | None:
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        work, windows = work_of(session, judge), windows_of(session, name)
        inputs, closed = coverage_inputs(judge, work), [w for w in windows if w.closed_at]
        waiting = [window for window in closed if not window.compared]
        if (
            not (judge.config and judge.version and judge.gold and closed)
            or (not waiting and work.coverage_of == inputs)
            or work.worker in alive(ctx.db, session, ctx.settings.claim_timeout) - {ctx.replica}
        ):
            return None
        claim = secrets.token_hex(8)
        work.worker, work.claim = ctx.replica, claim
        return _Job(
            claim,
            inputs,
            judge.config.traffic,
            load_version(session, judge.version),
            judge.gold,
            waiting[0] if waiting else closed[-1],
            [window.id for window in windows if window.reference],
        )


async def _study(ctx: Context, job: _Job) -> "Findings | None":
    def load() -> "Study":
        from monitor.traffic.analysis import Study

        return Study(ctx.db, job.config, job.version, job.gold, job.window, job.references)

    if (model := job.config.embeddings) is None:
        return await _in_turn(lambda: load().run())
    study = await _in_turn(load)
    texts = await _in_turn(study.texts_to_embed)
    for keys in chunks(list(texts), _TEXTS_AT_ONCE):
        provider = ctx.providers.get(model.provider)
        vectors = await provider.embed(model.model, [texts[key] for key in keys])
        await asyncio.to_thread(study.add_vectors, dict(zip(keys, vectors, strict=True)))
    return await _in_turn(study.run)


async def _in_turn(work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(_STUDIES.submit(work))


@contextmanager
def _releasing(ctx: Context, job: _Job) -> Iterator[tuple[Session, Judge, TrafficWork]]:
    with ctx.db.write() as session:
        judge = lock_judge(session, job.window.judge)
        work = work_of(session, judge)
        if work.claim != job.claim:
            raise ClaimLostError
        work.worker = work.claim = None
        yield session, judge, work


def _postpone(ctx: Context, job: _Job, problem: str) -> None:
    with _releasing(ctx, job) as (_, judge, work):
        work.failures += 1
        wait = min(2**work.failures, _LONGEST_WAIT_SECONDS)
        work.retry_at = ctx.db.now() + timedelta(seconds=wait)
        report(judge, problem=problem)


def _record(ctx: Context, job: _Job, findings: "Findings | None") -> None:
    with _releasing(ctx, job) as (session, judge, work):
        now = ctx.db.now()
        if findings is None and not job.window.compared:
            drop_windows(session, [job.window.id])
            return
        work.coverage_of, work.failures, work.retry_at = job.inputs, 0, None
        report(judge, problem=None)
        if findings is None:
            return
        work.gap_window = findings.shown_by
        report(judge, uncovered=findings.uncovered)
        if findings.comparison:
            _record_comparison(session, judge, job.window, findings.comparison, now)
        # Whoever is working through the queue may finish it, though the gap has closed.
        begun = queue_is_begun(session, judge.name, job.version.columns)
        if findings.comparison or findings.queue or not begun:
            replace_queue(session, judge, findings.queue, now)
        session.exec(delete(GoldWeights).where(col(GoldWeights.judge) == judge.name))
        session.add_all(filter(None, [findings.weights]))
        note_oldest_text(session, judge)
        update_pass_rate(session, judge)
    if found := findings.comparison:
        shift = found.shift and found.shift.findings
        log.info("window closed", judge=judge.name, records=job.window.records, shift=shift)
        ctx.wake_worker()


def _record_comparison(
    session: Session, judge: Judge, window: TrafficWindow, found: "Comparison", now: datetime
) -> None:
    save_comparison(
        session,
        work_of(session, judge),
        window.id,
        found.profile,
        reference=found.restart or found.shift is not None,
        restart=found.restart,
    )
    report(judge, closed_at=window.closed_at)
    if found.shift is None:
        return
    plain, quotes = found.shift
    evidence = f"{plain}. {quotes}" if quotes else plain
    run = enqueue(session, judge, Trigger(kind="traffic_shift", evidence=evidence), now)
    report(judge, shifted_at=now, shift=evidence)
    if quotes:
        session.add(
            Quotation(
                judge=judge.name,
                run_id=run.id,
                received_at=found.received_at,
                quoting=evidence,
                plain=plain,
            )
        )
