"""End a run: with its figures, or with the cause of its failure."""

from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import Session, col, select, update

from monitor.canary.completion import settle
from monitor.config.secrets import redact
from monitor.core.cases import Slot, Verdicts, mirror_label
from monitor.core.comparison import Comparison, Measured, compare
from monitor.core.summarise import summarise
from monitor.core.summary import Summary
from monitor.core.text import shorten
from monitor.runs.job import Job
from monitor.runs.lifecycle import end, holding, last_complete
from monitor.store.database import Database
from monitor.store.gold import chunks, load_cases
from monitor.store.judges import load_version
from monitor.store.judgments import FILTERS, count_invalid_reasons, load_verdicts
from monitor.store.tables import Judge, Judgment, Run, State
from monitor.traffic.weighting import weighted_figures

KAPPAS_KEPT = 24
LONGEST_BACK_OFF = timedelta(hours=6)

_MARK = update(Judgment).where(
    col(Judgment.run_id) == bindparam("run"),
    col(Judgment.position) == bindparam("at"),
    col(Judgment.swapped) == bindparam("order"),
)


def complete(job: Job) -> Run:
    """Every question must have its judgment."""
    db = job.db
    with db.read() as session:
        verdicts = load_verdicts(session, job.run.id)
        summary = _summary(session, job, verdicts)
        previous = last_complete(session, session.get_one(Judge, job.run.judge))
        comparison = _comparison(session, job, verdicts, previous) if previous else None
    weighted = weighted_figures(db, job.run, job.version, job.cases, verdicts)
    _mark(job, verdicts, comparison.was if comparison else {})

    with holding(db, job.run) as (session, judge, run):
        now, reused = db.now(), run.checked_at is not None
        end(run, State.COMPLETE, now)
        run.summary, run.weighted = summary, weighted
        run.cause = run.error = run.batch = None
        run.checked_at = run.checked_at or now
        run.cost_usd = run.cost_usd if run.calls else 0
        if previous:
            run.previous_id, run.change = previous.id, comparison.change if comparison else None
            # Old replies agree with themselves, which must not end the alert about them.
            worse = run.change is not None and run.change.outcome == "worse"
            run.regressed = previous.regressed if reused else worse
        settle(session, judge, run, previous)
        if not reused and not _doubted_since(judge, run):
            judge.model_doubted_at = None
        failed = session.get(Run, judge.failed_run_id or 0)
        if failed and (not reused or failed.kinds <= run.kinds):
            judge.failed_run_id = None
        judge.last_run_id = run.id
        judge.kappas = [*judge.kappas, summary.kappa.value if summary.kappa else None][
            -KAPPAS_KEPT:
        ]
    return run


def fail(db: Database, claimed: Run, cause: str, message: str, retry_in: timedelta | None) -> Run:
    """Keep the judgments for the next try, which waits twice as long after each failure."""
    with holding(db, claimed) as (_, judge, run):
        end(run, State.FAILED, now := db.now())
        run.cause, run.error = cause, redact(f"{cause}: {message.removeprefix(f'{cause}: ')}")
        if retry_in:
            run.due_at = now + min(retry_in * 2 ** min(run.failures, 16), LONGEST_BACK_OFF)
        run.failures += 1
        judge.failed_run_id = run.id
    return run


def _doubted_since(judge: Judge, run: Run) -> bool:
    return bool(
        judge.model_doubted_at and run.started_at and judge.model_doubted_at > run.started_at
    )


def _summary(session: Session, job: Job, verdicts: Verdicts) -> Summary:
    summary = summarise(job.version, job.cases, verdicts)
    summary.invalid_reasons = count_invalid_reasons(session, job.run.id)
    if commonest := next(iter(summary.invalid_reasons), None):
        example = select(Judgment.reply).where(
            Judgment.run_id == job.run.id, FILTERS["invalid"], Judgment.invalid == commonest
        )
        first = example.order_by(col(Judgment.position), col(Judgment.swapped)).limit(1)
        summary.invalid_example = shorten(session.exec(first).one() or "")
    return summary


def _comparison(session: Session, job: Job, verdicts: Verdicts, previous: Run) -> Comparison | None:
    before = Measured(
        load_version(session, previous.version),
        job.cases if previous.gold == job.run.gold else load_cases(session, previous.gold),
        load_verdicts(session, previous.id),
    )
    return compare(before, Measured(job.version, job.cases, verdicts))


def _mark(job: Job, verdicts: Verdicts, was: dict[Slot, str]) -> None:
    """Flag flips and changed verdicts on their rows, so that pages can filter by them."""
    marks = []
    for position, case in enumerate(job.cases):
        straight, crossed = verdicts[case.id, False], verdicts.get((case.id, True))
        flipped = bool(straight and crossed and straight != mirror_label(crossed))
        for swapped in job.version.orders:
            if (earlier := was.get((case.id, swapped))) or flipped:
                key = {"run": job.run.id, "at": position, "order": swapped}
                marks.append(key | {"flipped": flipped, "was": earlier})
    for chunk in chunks(marks):
        with holding(job.db, job.run) as (session, _, _):
            session.connection().execute(_MARK, chunk)
