"""The buttons that ask for a run and cancel one. Pressing either twice does it once."""

from datetime import UTC, datetime

from fastapi import Request, Response

from monitor.triggers.manual import request_once, why_over_cap
from monitor.web.api import cancel_by
from monitor.web.inputs import Ctx, RunId
from monitor.web.pages.rendering import page_router, redirect
from monitor.web.pages.users import CurrentUser, FormFields

router = page_router()


@router.post("/judges/{name}/recalibrate")
def recalibrate(
    request: Request, ctx: Ctx, name: str, user: CurrentUser, form: FormFields
) -> Response:
    ctx.standings.one(name)
    request.app.state.recalibrations.admit(name)
    over_cap = form.get("over_cap") == "true"
    if over_cap or not why_over_cap(ctx, name):  # Otherwise the page asks for a confirmation.
        since = _shown_at(form) or ctx.db.now()
        request_once(ctx, name, f"requested by {user.name}", since=since, over_cap=over_cap)
    return redirect(request, f"/judges/{name}")


@router.post("/runs/{run_id}/cancel")
async def cancel(request: Request, ctx: Ctx, run_id: RunId, user: CurrentUser) -> Response:
    """Lead to the run's page, which says whether it was cancelled or had ended already."""
    await cancel_by(ctx, run_id, user.name)
    return redirect(request, f"/runs/{run_id}")


def _shown_at(form: FormFields) -> datetime | None:
    """When the page with this form was last brought up to date, if the form says."""
    try:
        return datetime.fromisoformat(form.get("shown_at", "")).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
