"""Judges, runs and judgments."""

import asyncio
import time
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from sqlmodel import Session, col, select

from monitor.core.cases import GoldNotes
from monitor.core.version import Version
from monitor.judges.criteria import criteria_of, judges_named
from monitor.labels.gold import cases_set_aside
from monitor.replica.context import Context
from monitor.runs.cancel import BatchNotCancelledError, cancel_run
from monitor.store.gold import load_fields
from monitor.store.gold_rows import origins
from monitor.store.judges import load_version
from monitor.store.judgments import Only, list_judgments
from monitor.store.spend import spend_of
from monitor.store.tables import IN_HISTORY, OPEN, JudgeNotes, Run, State
from monitor.triggers.gold_review import NothingToAcceptError, accept_gold
from monitor.triggers.manual import request_with_siblings
from monitor.web.inputs import Ctx, CtxForParents, Offset, PageSize, RunId
from monitor.web.schemas import JudgeJson, JudgmentJson, Page, RunJson

MAX_PAGE = 10_000
MAX_WAIT_SECONDS = 3600
_CHECK_EVERY_SECONDS = 0.05

router = APIRouter(prefix="/api/v1")


@router.get("/judges")
def list_judges(ctx: Ctx, limit: PageSize = MAX_PAGE, offset: Offset = 0) -> Page[JudgeJson]:
    """Every judge, by name."""
    now, spend = ctx.db.now(), ctx.standings.spend()
    standings = ctx.standings.all()[offset : offset + limit]
    return Page(items=[JudgeJson.of(each, spend.get(each.name), now) for each in standings])


@router.get("/judges/{name}")
def get_judge(ctx: Ctx, name: str) -> JudgeJson:
    """A judge's status, its reasons and its last complete run."""
    standing, now = ctx.standings.one(name), ctx.db.now()
    with ctx.db.read() as session:
        return JudgeJson.of(standing, spend_of(session, name, now), now)


@router.get("/judges/{name}/gold-notes")
def get_gold_notes(ctx: Ctx, name: str) -> GoldNotes:
    """How label words were read, the rows set aside or disputed, and the human ceiling."""
    standing = ctx.standings.one(name)
    with ctx.db.read() as session:
        if (row := session.get(JudgeNotes, name)) is None or standing.version is None:
            return GoldNotes()
        others = cases_set_aside(session, name, standing.version)
        return row.notes.model_copy(update={"set_aside": [*row.notes.set_aside, *others]})


@router.post("/judges/{name}/gold/accept", status_code=202)
def accept_gold_edit(ctx: CtxForParents, name: str, response: Response) -> RunJson | Page[RunJson]:
    """Accept the gold edit under review, and queue its run. 409 if none is.

    For a judge with criteria, it is accepted for each that waits, and their runs are the `items`.
    """
    judges = judges_named(ctx.standings, name)
    waiting = [each for each in judges if each.judge.gold_review or each.lost_evidence]
    runs = [accept_or_refuse(ctx, each.name, "a caller of the API") for each in waiting or judges]
    response.headers["Location"] = f"/api/v1/runs/{runs[0].id}"
    return _answer_for(ctx, name, runs)


def accept_or_refuse(ctx: Context, name: str, by: str, seen: str | None = None) -> Run:
    """`accept_gold`, with 404 for a judge that is not in the config and 409 if no edit waits."""
    ctx.standings.one(name)
    try:
        return accept_gold(ctx, name, by, seen)
    except NothingToAcceptError as error:
        raise HTTPException(409, str(error)) from None


@router.post(
    "/judges/{name}/recalibrate",
    status_code=202,
    responses={
        200: {"model": RunJson | Page[RunJson], "description": "The run ended within `wait`."}
    },
)
async def recalibrate(
    ctx: CtxForParents,
    name: str,
    request: Request,
    response: Response,
    wait: Annotated[float, Query(ge=0, le=MAX_WAIT_SECONDS, description="Seconds.")] = 0,
    over_cap: Annotated[bool, Query(description="Run even if that passes the cost cap.")] = False,
) -> RunJson | Page[RunJson]:
    """Queue a run, or join the one that is queued. One that a limit holds back has `deferred`.

    Criteria are recalibrated together. Their judge's own name gives all their runs, as `items`.
    """
    judges = await run_in_threadpool(judges_named, ctx.standings, name)
    first = next((each for each in judges if each.version), judges[0])
    request.app.state.recalibrations.admit(first.name)
    runs = await run_in_threadpool(
        request_with_siblings, ctx, first.name, "requested through the API", over_cap=over_cap
    )
    deadline = time.monotonic() + wait
    while time.monotonic() < deadline and not request.app.state.daemon.stopping:
        await asyncio.sleep(_CHECK_EVERY_SECONDS)
        limits = await run_in_threadpool(_limits_of_open_runs, ctx, runs)
        if not limits:
            response.status_code = 200
        if all(limits):
            break
    response.headers["Location"] = f"/api/v1/runs/{runs[0].id}"
    return await run_in_threadpool(_answer_for, ctx, name, runs)


def _answer_for(ctx: Context, name: str, runs: list[Run]) -> RunJson | Page[RunJson]:
    """All the runs if the name is that of a judge with criteria, or else the first."""
    if criteria_of(ctx.standings, name):
        return Page(items=[get_run(ctx, run.id) for run in runs])
    return get_run(ctx, runs[0].id)


@router.get("/judges/{name}/runs")
def list_runs(
    ctx: CtxForParents, name: str, limit: PageSize = 100, offset: Offset = 0
) -> Page[RunJson]:
    """A judge's runs, or those of all its criteria, newest first."""
    judges = criteria_of(ctx.standings, name) or [ctx.standings.one(name, removed_too=True)]
    standings = {each.name: each for each in judges}
    query = (
        select(Run).where(col(Run.judge).in_(standings), IN_HISTORY).order_by(col(Run.id).desc())
    )
    with ctx.db.read() as session:
        runs = session.exec(query.limit(min(limit, MAX_PAGE)).offset(offset)).all()
        versions = {each: load_version(session, each) for each in {run.version for run in runs}}
    return Page(
        items=[RunJson.of(run, versions[run.version], standings[run.judge]) for run in runs]
    )


@router.get("/runs/{id}")
def get_run(ctx: Ctx, id: RunId) -> RunJson:
    """A run with its triggers and figures."""
    with ctx.db.read() as session:
        run, version = find_run(session, id)
    return RunJson.of(run, version, ctx.standings.one(run.judge, removed_too=True))


@router.post("/runs/{id}/cancel")
async def cancel(ctx: Ctx, id: RunId) -> RunJson:
    """Stop a run's calls and batches, with its judge's other criteria. 409 if it has ended.

    If more than a request caused it, the check is still owed: `successor_id` waits a day.
    """
    await cancel_by(ctx, id, "a caller of the API")
    run = await run_in_threadpool(get_run, ctx, id)
    if run.state != State.CANCELLED:
        raise HTTPException(409, f"Run {id} has ended already: it is {run.state}.")
    return run


async def cancel_by(ctx: Context, run_id: int, by: str) -> None:
    """`cancel_run`, with 404 if there is no such run and 502 if its batch goes on."""

    def find() -> Run:
        with ctx.db.read() as session:
            return find_run(session, run_id)[0]

    try:
        await cancel_run(ctx, await run_in_threadpool(find), by)
    except BatchNotCancelledError as error:
        raise HTTPException(502, str(error)) from None


@router.get("/runs/{id}/version")
def get_run_version(ctx: Ctx, id: RunId) -> dict[str, Any]:
    """The frozen version that a run measured, with its texts."""
    with ctx.db.read() as session:
        return find_run(session, id)[1].model_dump()


@router.get("/runs/{id}/judgments")
def get_judgments(
    ctx: Ctx, id: RunId, only: Only = "all", limit: PageSize = 100, offset: Offset = 0
) -> Page[JudgmentJson]:
    """A run's judgments, false passes first."""
    with ctx.db.read() as session:
        run, version = find_run(session, id)
        judgments = list_judgments(session, id, only, min(limit, MAX_PAGE), offset)
        cases = load_fields(session, {judgment.case_id for judgment in judgments})
        found = origins(session, run.judge, cases)
    kind = version.judge_kind
    items = [
        JudgmentJson.of(each, cases[each.case_id], kind, found.get(each.case_id))
        for each in judgments
    ]
    return Page(items=items)


def find_run(session: Session, run_id: int) -> tuple[Run, Version]:
    """A run with the version that it measures, or a 404."""
    if (run := session.get(Run, run_id)) is None:
        raise HTTPException(404, f"There is no run {run_id}.")
    return run, load_version(session, run.version)


def _limits_of_open_runs(ctx: Context, runs: list[Run]) -> list[str | None]:
    """For each of the runs that has not ended, the limit that holds it back, if one does."""
    still_open = (col(Run.id).in_(run.id for run in runs), col(Run.state).in_(OPEN))
    with ctx.db.read() as session:
        return list(session.exec(select(Run.deferred).where(*still_open)))
