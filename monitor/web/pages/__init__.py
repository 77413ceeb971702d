"""The review pages: server-rendered, and loading nothing from other hosts."""

from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles

from monitor.web.pages import (
    corrections,
    demo_controls,
    export,
    judge,
    labelling,
    overview,
    run,
    run_controls,
    runbooks,
    sign_in,
)
from monitor.web.pages.demo_controls import DemoControl
from monitor.web.pages.rendering import as_download, compile_templates, not_found
from monitor.web.pages.sign_in import sign_in_link
from monitor.web.pages.users import require_user
from monitor.web.throttle import Throttle

__all__ = ["DemoControl", "mount", "sign_in_link"]


def mount(app: FastAPI) -> None:
    """Add the pages to an app whose state has `ctx`, `tokens` and `demo_controls`."""
    compile_templates()
    app.state.tour = None  # Only the demo has one.
    app.state.failed_sign_ins = Throttle(sign_in.FAILURES_A_MINUTE)
    app.add_exception_handler(404, not_found)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for open_page in (sign_in, runbooks):
        app.include_router(open_page.router, include_in_schema=False)
    for page in (overview, judge, run, run_controls, labelling, corrections, demo_controls):
        app.include_router(
            page.router, include_in_schema=False, dependencies=[Depends(require_user)]
        )
    app.include_router(
        export.router,
        include_in_schema=False,
        dependencies=[Depends(as_download), Depends(require_user)],
    )
