"""Health, readiness, metrics and reload, as in Prometheus exporters."""

from typing import Protocol

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from monitor.core.errors import InputError
from monitor.web.auth import require_api_token
from monitor.web.inputs import Ctx

router = APIRouter()


class DaemonControls(Protocol):
    """What the routes need of the daemon."""

    @property
    def stopping(self) -> bool: ...

    def dead_loops(self) -> list[str]: ...

    def not_ready(self) -> str | None: ...

    def look_again(self) -> None: ...

    async def reload(self) -> list[str]: ...


@router.get("/healthz")
async def health(request: Request) -> dict[str, str]:
    """503 if a background loop has died. A restart is then the cure."""
    if dead := request.app.state.daemon.dead_loops():
        raise HTTPException(503, f"These loops have died: {', '.join(dead)}. See the log.")
    return {"status": "ok"}


@router.get("/readyz")
async def readiness(request: Request) -> dict[str, str]:
    """503, with the cause, while starting, stopping or unable to write to the database."""
    if cause := request.app.state.daemon.not_ready():
        raise HTTPException(503, cause)
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request, ctx: Ctx) -> Response:
    """Gauges from stored results, and this process's counters."""
    body = request.app.state.exporter.scrape(ctx.settings.url)
    return Response(body, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.post("/-/reload", dependencies=[Depends(require_api_token)])
async def reload(request: Request) -> dict[str, str]:
    """Read the config, rubrics and gold sets now. A 422 lists what was rejected."""
    if problems := await request.app.state.daemon.reload():
        raise InputError(*problems)
    return {"status": "ok"}
