"""Keep a judge's causes up to date as its runs complete."""

from collections.abc import Mapping

from monitor.core.causes import Cause, CauseKind
from monitor.core.summary import Change, Figures
from monitor.core.version import Version
from monitor.store.tables import Judge, Run

SinceBaselines = Mapping[int, Change | None]
"""How a run differs from the baseline of each regression, by that baseline's id."""


def update_causes(
    judge: Judge, run: Run, previous: Run, version: Version, since: SinceBaselines
) -> None:
    """End the causes that this run's new replies put an end to, and add the one that it found."""
    earlier = (_after(cause, run, version, since) for cause in judge.causes)
    judge.causes = [cause for cause in earlier if cause]
    if run.regressed or run.model_changed:
        judge.causes = [*judge.causes, _found_by(run, previous, version)]


def _after(cause: Cause, run: Run, version: Version, since: SinceBaselines) -> Cause | None:
    """What is left of a cause: its regression, its change of model, both or nothing."""
    is_worse = cause.regression_holds(since.get(cause.baseline_id))
    if cause.kind != "model_change":
        return cause if is_worse else None
    still_serves = cause.model == version.model and not run.model_changed
    if still_serves:
        return cause if is_worse else cause.model_copy(update={"regression": None})
    return cause.model_copy(update={"kind": "unknown"}) if is_worse else None


def _found_by(run: Run, previous: Run, version: Version) -> Cause:
    assert run.finished_at
    assert previous.summary
    old, new = previous.served_model, run.served_model
    return Cause(
        kind=_kind_of(run, version),
        run_id=run.id,
        at=run.finished_at,
        baseline_id=previous.id,
        before=Figures.model_validate(dict(previous.summary)),
        regression=run.change if run.regressed else None,
        improved=run.change is not None and run.change.outcome == "better",
        model=version.model,
        renamed=(old, new) if old and new and old != new else None,
    )


def _kind_of(run: Run, version: Version) -> CauseKind:
    if run.model_changed:
        return "model_change"
    if "rubric_change" in run.kinds:
        return "rubric_change"
    if "settings_change" in run.kinds:
        return "settings_change"
    return "new_verdicts" if version.is_recorded else "unknown"
