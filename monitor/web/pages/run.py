"""One run: why it ran, what it found, and the cases behind the figures."""

from fastapi import Request, Response

from monitor.config.judge import Thresholds
from monitor.core.comparison import comparable
from monitor.core.confusion import confusion_grid
from monitor.core.provider_kinds import PROVIDER_KINDS
from monitor.judges.advice import advice_on
from monitor.runs.gold_diff import gold_edit_since
from monitor.store.gold_rows import origins
from monitor.store.judges import load_version
from monitor.store.judgments import Only
from monitor.store.tables import Run
from monitor.web.api import find_run
from monitor.web.inputs import Ctx, Offset, RunId
from monitor.web.pages import cases
from monitor.web.pages.advice import labels_to_check
from monitor.web.pages.changes import changes_between
from monitor.web.pages.diagnosis import diagnose_run
from monitor.web.pages.figures import checks_by_name
from monitor.web.pages.rendering import page_router, redirect, render

router = page_router()

_CASES_PER_PAGE = 25


@router.get("/judges/{name}/advice")
def latest_advice(request: Request, ctx: Ctx, name: str) -> Response:
    """Lead to the last complete run's advice, since each correction makes a newer run."""
    judge = ctx.standings.one(name).judge
    if judge.last_run_id is None:
        return redirect(request, f"/judges/{judge.name}")
    return redirect(request, f"/runs/{judge.last_run_id}#advice")


@router.get("/runs/{run_id}")
def run_page(
    request: Request,
    ctx: Ctx,
    run_id: RunId,
    show: Only = "all",
    offset: Offset = 0,
    edits_offset: Offset = 0,
) -> Response:
    with ctx.db.read() as session:
        run, version = find_run(session, run_id)
        previous = session.get(Run, run.previous_id) if run.previous_id else None
        earlier = load_version(session, previous.version) if previous else version
        gold_moved = run.gold_diff and not run.gold_diff.is_empty
        edit = gold_edit_since(session, previous, run) if previous and gold_moved else None
        edited = edit.cases if edit else None
        places = origins(session, run.judge, [each.case.id for each in edited]) if edited else {}
        counts = cases.counts(session, run, version, show)
        listed = cases.listed(session, run, version, show, offset, _CASES_PER_PAGE)
    standing = ctx.standings.one(run.judge, removed_too=True)
    trust = standing.trust_of(run, version)
    advice = advice_on(run, standing)
    today = standing.config.thresholds if standing.config else None
    thresholds = run.thresholds_then or today
    return render(
        request,
        "run.html",
        run=run,
        judge=standing.judge,
        version=version,
        confusion=confusion_grid(version.judge_kind, run.summary.confusion if run.summary else {}),
        changes=changes_between(earlier, version),
        is_comparable=comparable(earlier, version),
        trust=trust,
        diagnosis=diagnose_run(run, trust) if trust else None,
        checks_of=lambda figures: checks_by_name(figures, thresholds),
        moved_thresholds=_moved(run.thresholds_then, today),
        advice=advice,
        to_check=labels_to_check(ctx.db, run, advice),
        edited=edited,
        origins=places,
        edits_offset=edits_offset,
        takes_prompt=PROVIDER_KINDS[version.provider_kind].takes_prompt,
        views=cases.VIEWS,
        counts=counts,
        show=show,
        cases=listed,
        offset=offset,
        step=_CASES_PER_PAGE,
    )


def _moved(then: Thresholds | None, today: Thresholds | None) -> list[tuple[str, object, object]]:
    """Each threshold that has changed, with its old and its new value."""
    if then is None or today is None:
        return []
    values = ((name, old, getattr(today, name)) for name, old in then)
    return [(name, old, new) for name, old, new in values if old != new]
