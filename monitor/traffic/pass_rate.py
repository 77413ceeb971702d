"""Keep the corrected pass rate in step with the last window and the last run."""

from sqlmodel import Session

from monitor.core.figure import Figure
from monitor.core.text import digest
from monitor.runs.lifecycle import last_complete
from monitor.store.judges import load_version
from monitor.store.tables import Judge
from monitor.traffic.stats.pass_rate import corrected_pass_rate
from monitor.traffic.windows import report, windows_of, work_of


def pass_rate_inputs(judge: Judge) -> str:
    """A hash of what the rate depends on, besides the window."""
    return digest([judge.last_run_id, judge.version, _is_covered(judge)])


def update_pass_rate(session: Session, judge: Judge) -> None:
    work_of(session, judge).pass_rate_of = pass_rate_inputs(judge)
    if judge.traffic:
        report(judge, corrected_pass_rate=_rate(session, judge))


def _is_covered(judge: Judge) -> bool:
    uncovered = judge.traffic.uncovered if judge.traffic else None
    return not (judge.config and uncovered and uncovered > judge.config.traffic.max_uncovered)


def _rate(session: Session, judge: Judge) -> Figure | None:
    run = last_complete(session, judge)
    counts = run.summary.sampled_passes if run and run.summary else None
    compared = [window for window in windows_of(session, judge.name) if window.compared]
    if not (run and counts and compared and run.version == judge.version and _is_covered(judge)):
        return None
    return corrected_pass_rate(load_version(session, run.version), compared[-1].verdicts, counts)
