"""The rubric webhook. It means "look again": nothing in a delivery is read or trusted."""

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from monitor.config.secrets import read_secret
from monitor.telemetry.counters import WEBHOOKS
from monitor.web.inputs import Ctx, read_body
from monitor.web.signatures import HEADERS, is_signed
from monitor.web.throttle import Throttle

SECRET = "JUDGE_MONITOR_WEBHOOK_SECRET"
MAX_BYTES = 8 << 20
FAILURES_A_MINUTE = 300

router = APIRouter(tags=["webhooks"])
_failures = Throttle(FAILURES_A_MINUTE)


@router.post(
    "/webhooks/rubric",
    status_code=202,
    responses={
        401: {"description": "The signature is missing, wrong or stale"},
        403: {"description": f"{SECRET} is not set"},
        413: {"description": "The body is too large"},
        429: {"description": "This address has sent too many wrong signatures"},
    },
)
async def rubric_webhook(request: Request, ctx: Ctx) -> dict[str, str]:
    """Read the rubrics again from their configured sources. Only a changed one queues a run.

    Signed as by GitHub, GitLab, Langfuse or Standard Webhooks.
    """
    secret = read_secret(SECRET)
    headers = request.headers
    if not secret:
        raise _refused("disabled", 403, f"Webhooks are off. Set {SECRET} to turn them on.")
    if not any(name in headers for name in HEADERS):
        raise _refused("unsigned", 401, f"Sign the delivery, in one of: {', '.join(HEADERS)}.")
    sender = request.client.host if request.client else ""
    # Only wrong signatures count against a sender: GitHub would not resend a refused delivery.
    if _failures.wait(sender):
        _failures.admit(sender)  # Raises the 429.
    body = await read_body(request, MAX_BYTES, inflate=False)
    if not await run_in_threadpool(lambda: is_signed(headers, body, secret, ctx.db.now())):
        _failures.count(sender)
        message = f"The signature is wrong or stale. Check {SECRET} and the sender's clock."
        raise _refused("bad_signature", 401, message)
    request.app.state.daemon.look_again()
    WEBHOOKS.labels("accepted").inc()
    return {"status": "accepted"}


def _refused(outcome: str, status: int, message: str) -> HTTPException:
    WEBHOOKS.labels(outcome).inc()
    return HTTPException(status, message)
