"""The advice of a run, for as long as it applies."""

from monitor.core.advice.advise import advise
from monitor.core.advice.models import Advice
from monitor.judges.standing import Standing
from monitor.store.tables import Run


def advice_on(run: Run, standing: Standing) -> Advice | None:
    """None unless this is the judge's last complete run, and of the version in force.

    Also None for a run that a release with no advice stored.
    """
    judge, version, config = standing.judge, standing.version, standing.config
    clues = run.summary.clues if run.summary else None
    is_last = run.id >= (judge.last_run_id or 0)  # It may have completed since `standing` was read.
    is_current = is_last and judge.active and run.version == judge.version
    if not (clues and is_current and version and config):
        return None
    advice = advise(clues, version.judge_kind, config.thresholds)
    if advice.second_look:
        advice.second_look = advice.second_look.model_copy(deep=True)  # Standings share their runs.
        for label in advice.second_look.labels:
            label.page = f"/judges/{judge.name}/cases/{label.case_id}"
    return advice
