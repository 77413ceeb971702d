"""Keep the corrected pass rate in step with the last window, the last run and the audit."""

from sqlmodel import Session

from monitor.core.figure import Figure
from monitor.core.text import digest
from monitor.store.judges import load_version
from monitor.store.runs import last_complete
from monitor.store.tables import Judge
from monitor.traffic.stats.pass_rate import corrected_pass_rate
from monitor.traffic.windows import state_of, update_status, windows_of


def pass_rate_inputs(judge: Judge) -> str:
    """A hash of what the rate depends on, besides the window."""
    return digest([judge.last_run_id, judge.version, _is_covered(judge), str(judge.production)])


def update_pass_rate(session: Session, judge: Judge) -> None:
    """Take the audit's rate, or with no audit correct production's by the gold set's errors."""
    state_of(session, judge).pass_rate_inputs = pass_rate_inputs(judge)
    if judge.traffic:
        rate = judge.production.pass_rate if judge.production else _rate(session, judge)
        update_status(judge, corrected_pass_rate=rate)


def _is_covered(judge: Judge) -> bool:
    """Whether the gold set covers the traffic, as far as anything shows."""
    if judge.traffic and judge.traffic.why_unknown:
        return False
    if judge.queue and judge.queue.has_unsound_area:
        return False  # The gold files' error rates are not those of that area.
    if judge.config is None or judge.traffic is None or judge.traffic.uncovered is None:
        return True
    return judge.traffic.uncovered <= judge.config.traffic.max_uncovered


def _rate(session: Session, judge: Judge) -> Figure | None:
    run = last_complete(session, judge)
    if run is None or run.version != judge.version or not _is_covered(judge):
        return None
    counts = run.summary.sampled_passes if run.summary else None
    compared = [window for window in windows_of(session, judge.name) if window.compared]
    if not (counts and compared):
        return None
    return corrected_pass_rate(load_version(session, run.version), compared[-1].verdicts, counts)
