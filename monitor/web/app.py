"""Put the routes together, each behind its token."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from monitor.config.secrets import redact
from monitor.config.tokens import Tokens
from monitor.core.errors import InputError
from monitor.core.text import shorten, well_formed
from monitor.exporter.scrape import Exporter
from monitor.replica.context import Context
from monitor.store.database import StorageError
from monitor.store.judges import UnknownJudgeError
from monitor.traffic.intake import Intake
from monitor.web import api, causes, labels, operations, otlp, pages, traffic, webhooks
from monitor.web.auth import has_any_token, require_any_token, require_api_token
from monitor.web.body_budget import BodyBudgetMiddleware
from monitor.web.inputs import MAX_BODY
from monitor.web.throttle import Throttle

RECALIBRATIONS_A_MINUTE = 300
_STATUS_OF: dict[type[Exception], int] = {
    InputError: 422,
    RequestValidationError: 422,
    UnknownJudgeError: 404,
    StorageError: 503,
    ClientDisconnect: 400,
}


class Refusal(BaseModel):
    detail: str


def create_app(
    ctx: Context,
    tokens: Tokens,
    daemon: operations.DaemonControls,
    demo_controls: Mapping[str, pages.DemoControl],
) -> FastAPI:
    """The API, the webhook, the metrics and the pages as one app."""
    refused = {"model": Refusal, "description": "Refused, with the cause and the fix."}
    app = FastAPI(
        title="judge-monitor",
        version=version("judge-monitor"),
        openapi_url=None,
        max_body_size=MAX_BODY,
        strict_content_type=False,
        responses={"4XX": refused, 503: refused},
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers=dict.fromkeys(_STATUS_OF, _refuse),
    )
    app.state.ctx = ctx
    app.state.tokens = tokens
    app.state.daemon = daemon
    app.state.demo_controls = demo_controls
    app.state.exporter = Exporter(ctx.db, ctx.standings)
    app.state.intake = Intake(ctx)
    app.state.recalibrations = Throttle(RECALIBRATIONS_A_MINUTE)

    app.add_middleware(BodyBudgetMiddleware, has_token=has_any_token)
    add_api(app)
    pages.mount(app)
    return app


def add_api(app: FastAPI) -> None:
    """Add every route but the pages."""
    app.include_router(operations.router)
    app.include_router(webhooks.router)
    for router in (api.router, causes.router, labels.router):
        app.include_router(router, dependencies=[Depends(require_api_token)])
    for router in (traffic.router, otlp.router):
        app.include_router(router, dependencies=[Depends(require_any_token)])

    @app.get("/openapi.json", dependencies=[Depends(require_api_token)], include_in_schema=False)
    def specification() -> dict[str, Any]:
        return app.openapi()


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    """Answer an expected error with its status, and its message without any secret."""
    message = str(error)
    if isinstance(error, RequestValidationError):
        places = ((".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()[:20])
        message = "\n".join(f"{shorten(place)}: {problem}" for place, problem in places)
    status = next(code for kind, code in _STATUS_OF.items() if isinstance(error, kind))
    return JSONResponse({"detail": redact(well_formed(message))}, status)
