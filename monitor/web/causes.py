"""Let a person accept what changed a judge."""

from fastapi import APIRouter

from monitor.replica.context import Context
from monitor.store.judges import lock_judge
from monitor.telemetry.logs import log
from monitor.web.inputs import Ctx

router = APIRouter(prefix="/api/v1")


@router.post("/judges/{name}/causes/accept", status_code=204)
def accept_judge_as_it_is(ctx: Ctx, name: str) -> None:
    """Accept the judge's regressions and changes of model. Its status stays as it is."""
    accept_causes(ctx, name, "a caller of the API")


def accept_causes(ctx: Context, name: str, by: str, seen: str | None = None) -> None:
    """End the judge's causes: all, or only the one found by the run that the person has `seen`."""
    ctx.standings.one(name)
    with ctx.db.write() as session:
        judge = lock_judge(session, name)
        judge.causes = [each for each in judge.causes if seen not in (None, str(each.run_id))]
    log.info("causes accepted", judge=name, by=by, run=seen)
