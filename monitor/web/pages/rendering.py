"""Templates, redirects, and the headers and error pages that every page shares."""

import re
from collections.abc import Callable, Coroutine
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import jinja2
from fastapi import APIRouter, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from monitor.core.errors import InputError
from monitor.store.database import StorageError
from monitor.store.judges import UnknownJudgeError
from monitor.web.pages import advice, charts, choices, fields, turns, wording
from monitor.web.pages.users import SignInNeededError, is_our_host

_NO_PAGE = "There is no page at this address."
# Browsers read "//host" and "/\host" as other sites, and skip tabs and line ends in an address.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("monitor.web.pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    wording.FILTERS,
    meter=charts.meter,
    spark=charts.spark,
    chart=charts.chart,
    curve_plot=advice.curve_plot,
    choices=choices.choices_for,
    label_title=choices.title_of,
    side_by_side=fields.side_by_side,
    telling=fields.telling,
    excerpt=fields.excerpt,
    rubric_text=turns.rubric_text,
)


def compile_templates() -> None:
    """Compile every template now, which takes longer than a page takes to serve."""
    for name in _templates.list_templates():
        _templates.get_template(name)


def path_prefix(request: Request) -> str:
    """The path under which a proxy serves the pages; usually empty."""
    return str(urlsplit(request.app.state.ctx.settings.url).path)


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A template as a page, filled with `values` and with what every page needs."""
    page = _templates.get_template(template).render(
        root=path_prefix(request),
        now=request.app.state.ctx.db.now(),
        user=getattr(request.state, "user", None),
        demo_controls=request.app.state.demo_controls,
        tour=request.app.state.tour,
        **values,
    )
    return HTMLResponse(page, status)


def redirect(request: Request, path: str, **query: Any) -> RedirectResponse:
    """A redirect to one of our pages."""
    address = _with_query(path_prefix(request) + path, wording.query(query))
    return RedirectResponse(address, HTTPStatus.SEE_OTHER)


def local_path(path: str) -> str:
    """The path if it stays on this site, and otherwise the overview's."""
    return path if _LOCAL_PATH.fullmatch(path) else "/"


async def as_download(request: Request, response: Response) -> None:
    """Mark a route's answer as a file. A link's `download` would also save a sign-in page."""
    request.state.is_download = True
    response.headers["Content-Disposition"] = "attachment"


def page_router() -> APIRouter:
    """A router whose routes answer errors with a page, and send the security headers."""
    return APIRouter(route_class=_PageRoute)


class _PageRoute(APIRoute):
    """Answers in HTML where the API would answer in JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def as_page(request: Request) -> Response:
            try:
                response = await handle(request)
            except SignInNeededError as error:
                response = _to_sign_in(request, error.form)
            except HTTPException as error:
                response = _error_page(request, error.status_code, error.detail)
            except UnknownJudgeError as error:
                response = _error_page(request, 404, str(error))
            except RequestValidationError:
                response = _error_page(request, 404, _NO_PAGE)
            except InputError as error:
                response = _error_page(request, 422, str(error))
            except StorageError as error:
                response = _error_page(request, 503, f"The database cannot be used ({error}).")
            response.headers.update(_HEADERS)
            return response

        return as_page


async def not_found(request: Request, error: Exception) -> Response:
    """Answer a 404 with a page if a browser asked for one, and otherwise in JSON."""
    assert isinstance(error, HTTPException)
    if "text/html" not in request.headers.get("accept", "") or request.url.path.startswith("/api/"):
        return await http_exception_handler(request, error)
    response = _error_page(request, 404, _NO_PAGE)
    response.headers.update(_HEADERS)
    return response


def _to_sign_in(request: Request, form: dict[str, str]) -> Response:
    """A redirect to the sign-in, which then leads back to the page that was asked for.

    A download is no page to return to, and a form cannot be posted again, so those lead back to
    where they were. A form with `resume_as` leads to its page with what was entered.
    """
    path = request.url.path
    if getattr(request.state, "is_download", False):
        return redirect(request, "/sign-in", next=_came_from(request) or _address(request))
    if request.method == "GET":
        return redirect(request, "/sign-in", next=_address(request))
    if "resume_as" not in form:
        return redirect(request, "/sign-in", next=_came_from(request), unsaved=True)
    entered = {name: form[name] for name in form if name not in ("form_key", "resume_as")}
    onward = _with_query(path, wording.query(entered))
    return redirect(request, "/sign-in", next=onward, name=form["resume_as"], unsaved=True)


def _address(request: Request) -> str:
    return _with_query(request.url.path, request.url.query)


def _came_from(request: Request) -> str:
    """The page of ours whose link or form made the request, or nothing."""
    host, slash, rest = request.headers.get("referer", "").partition("://")[2].partition("/")
    return (slash + rest).removeprefix(path_prefix(request)) if is_our_host(request, host) else ""


def _with_query(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path


def _error_page(request: Request, status: int, message: str) -> Response:
    return render(request, "error.html", status, title=HTTPStatus(status).phrase, message=message)
