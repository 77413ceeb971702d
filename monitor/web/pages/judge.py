"""One judge: where it stands, how it got there, and what a person can accept of that."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from fastapi import Request, Response
from sqlmodel import Session

from monitor.core.cases import GoldNotes
from monitor.core.phrases import counted, money
from monitor.judges.criteria import criteria_of
from monitor.judges.standing import Standing
from monitor.labels.gold import cases_set_aside
from monitor.replica.context import Context
from monitor.store import history
from monitor.store.judgments import Only
from monitor.store.spend import spend_of, spent_under_cap
from monitor.store.tables import JudgeNotes, Run, State
from monitor.triggers.manual import why_over_cap
from monitor.web.api import accept_or_refuse
from monitor.web.causes import accept_causes
from monitor.web.inputs import Ctx, Offset
from monitor.web.pages import cases
from monitor.web.pages.changes import changes_between
from monitor.web.pages.diagnosis import diagnose, lacking_topics, last_shift, next_steps
from monitor.web.pages.figures import charted, checks_by_name, figures_in_use
from monitor.web.pages.overview import overview_of
from monitor.web.pages.rendering import page_router, redirect, render
from monitor.web.pages.users import CurrentUser, FormFields

router = page_router()

_RUNS_PER_PAGE = 30
_EXAMPLES = 3


@router.get("/judges/{name}")
def judge_page(request: Request, ctx: Ctx, name: str, before: Offset = 0) -> Response:
    standing = ctx.standings.one(name, removed_too=True)
    version, config = standing.version, standing.config
    last, measured = standing.last, standing.last_version
    listing = _page_of_runs(ctx, standing, before)
    if not standing.judge.active:  # Old alerts still link here.
        return render(
            request, "removed.html", HTTPStatus.GONE, name=name, has_gold=bool(version), **listing
        )
    criteria = criteria_of(ctx.standings, standing.judge.criterion_of)
    with ctx.db.read() as session:
        earlier = version and history.version_before(session, name, version.hash)
        notes = session.get(JudgeNotes, name)
        # The standing's own copy of a running run lags behind its progress.
        pending = [session.get_one(Run, r.id) for r in (standing.running, standing.queued) if r]
        counts, examples = {}, []
        if last and measured:
            counts = cases.counts(session, last, measured)
            examples = cases.listed(session, last, measured, "all", 0, _EXAMPLES)
        unusable = cases_set_aside(session, name, version) if version else []
        spending = _spending(session, standing, criteria, ctx.db.now())
    row = overview_of(standing, ctx.db.now())
    return render(
        request,
        "judge.html",
        name=name,
        row=row,
        diagnosis=diagnose(standing, row.trust, ctx.db.now()),
        steps=next_steps(standing, row.trust),
        charted=charted(measured, config.thresholds) if measured and config else {},
        topics=lacking_topics(standing),
        shift=last_shift(standing),
        pending=pending,
        earlier=earlier,
        changes=changes_between(earlier, version) if earlier and version else [],
        notes=notes.notes if notes else GoldNotes(),
        unusable=unusable,
        views=cases.VIEWS,
        counts=_worth_a_link(counts, last),
        examples=[case for case in examples if case.is_wrong],
        spending=spending,
        criteria=criteria,
        over_cap=why_over_cap(ctx, name),
        **listing,
    )


@router.post("/judges/{name}/gold/accept")
def accept_gold_edit(
    request: Request, ctx: Ctx, name: str, user: CurrentUser, form: FormFields
) -> Response:
    accept_or_refuse(ctx, name, user.name, seen=form.get("file_gold"))
    return redirect(request, f"/judges/{name}")


@router.post("/judges/{name}/causes/accept")
def accept_cause(
    request: Request, ctx: Ctx, name: str, user: CurrentUser, form: FormFields
) -> Response:
    accept_causes(ctx, name, user.name, seen=form.get("run"))
    return redirect(request, f"/judges/{name}")


def _page_of_runs(ctx: Context, standing: Standing, before: int) -> dict[str, Any]:
    """What the table of runs and the charts show. Their thresholds are today's."""
    with ctx.db.read() as session:
        runs, older = history.past_runs(session, standing.name, before, _RUNS_PER_PAGE)
    thresholds = standing.config.thresholds if standing.config else None
    defined = [run.figures.model_dump(exclude_none=True) for run in runs if run.figures]
    return {
        "runs": runs,
        "complete": [run for run in reversed(runs) if run.state == State.COMPLETE],
        "run_checks": {run.id: checks_by_name(run.figures, thresholds) for run in runs},
        "run_columns": [*figures_in_use(defined), "invalid_rate"],
        "before": before,
        "older": older,
    }


def _worth_a_link(counts: dict[Only, int], last: Run | None) -> dict[Only, int]:
    """The views to offer beside the worst cases. There, "Critical 12" reads as 12 missed."""
    missed_critical = last and last.summary and last.summary.critical_missed
    left_out = ("all",) if missed_critical else ("all", "critical")
    return {view: count for view, count in counts.items() if count and view not in left_out}


def _spending(session: Session, standing: Standing, criteria: list[Standing], now: datetime) -> str:
    """This month's calls, cost and cap. Criteria count together, as one pays for the others."""
    spends = [spend_of(session, each.name, now) for each in criteria or [standing]]
    calls = counted(sum(spend.calls for spend in spends), "call")
    is_priced = all(spend.cost_usd is not None for spend in spends)
    cost = money(spent_under_cap(session, standing.judge, now) if is_priced else None)
    cap = standing.config.max_monthly_cost_usd if standing.config else None
    of_cap = "" if cap is None else f" of {money(cap)}"
    whose = ", for all the criteria," if criteria else ""
    return f"this month{whose} {calls}, {cost}{of_cap}"
