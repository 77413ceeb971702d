"""Every judge, worst first."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from fastapi import Request, Response

from monitor.core.ranking import worst_first
from monitor.core.thresholds import ThresholdCheck
from monitor.core.trust import STATUSES, Trust
from monitor.judges.standing import Standing
from monitor.web.inputs import Ctx, Offset
from monitor.web.pages.diagnosis import diagnose
from monitor.web.pages.figures import checks_by_name, figures_in_use
from monitor.web.pages.rendering import page_router, render

router = page_router()

_JUDGES_PER_PAGE = 100
_ROUTINE_TRIGGERS = ("schedule", "first_run", "manual", "model_change")
"""These go without saying. A confirmed change of model is a cause, and has its own line."""


class JudgeOverview(NamedTuple):
    """A judge's status and checks, as the overview and the top of its page show them."""

    standing: Standing
    trust: Trust
    team: str
    checks: dict[str, ThresholdCheck]


def overview_of(standing: Standing, now: datetime) -> JudgeOverview:
    config = standing.config
    last = standing.last
    if config is None:
        return JudgeOverview(standing, standing.trust(now), "", {})
    return JudgeOverview(
        standing,
        standing.trust(now),
        config.alert_labels.get("team", ""),
        checks_by_name(last.summary if last else None, config.thresholds),
    )


@router.get("/")
def overview(
    request: Request, ctx: Ctx, team: str = "", status: str = "", q: str = "", offset: Offset = 0
) -> Response:
    now = ctx.db.now()
    searched = q.strip().casefold()
    judges = [overview_of(standing, now) for standing in ctx.standings.all()]
    judges.sort(key=lambda row: worst_first(row.trust.status, row.checks))
    of_team = [row for row in judges if team in ("", row.team)]
    found = [row for row in of_team if searched in row.standing.name.casefold()]
    rows = [row for row in found if status in ("", row.trust.status)]
    shown = [
        (row, diagnose(row.standing, row.trust, now), _activity(row.standing))
        for row in rows[offset : offset + _JUDGES_PER_PAGE]
    ]
    return render(
        request,
        "overview.html",
        rows=rows,
        shown=shown,
        headline=figures_in_use([row.checks for row in judges]),
        counts=Counter(row.trust.status for row in found),
        statuses=STATUSES,
        teams=sorted({row.team for row in judges} - {""}),
        chosen={"team": team, "status": status, "q": q},
        judges=len(judges),
        offset=offset,
        step=_JUDGES_PER_PAGE,
    )


def _activity(standing: Standing) -> str | None:
    """The run that is coming, or else what set off the last one."""
    if standing.running:
        return "running now"
    if standing.queued:
        return "run deferred" if standing.queued.deferred else "run queued"
    trigger = standing.last.triggers[-1].kind if standing.last else None
    if trigger is None or trigger in _ROUTINE_TRIGGERS:
        return None
    return "after an upgrade" if trigger == "upgrade" else f"after a {trigger.replace('_', ' ')}"
