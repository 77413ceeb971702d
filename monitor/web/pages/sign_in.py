"""Signing in with the API token or a one-time code, and signing out."""

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool

from monitor.core.text import shorten
from monitor.store.sign_ins import end_sign_in
from monitor.web.auth import is_token
from monitor.web.inputs import Ctx
from monitor.web.pages.rendering import local_path, page_router, path_prefix, redirect, render
from monitor.web.pages.sessions import LIFETIMES, cookie_name, issue, verify
from monitor.web.pages.users import FormFields, session_of

router = page_router()

FAILURES_A_MINUTE = 10
_UNSAVED = "Your sign-in has ended, so what you just did is not saved yet. Sign in to go on."


def sign_in_link(app: FastAPI) -> str:
    """A link that signs in once, within a few minutes."""
    return f"{app.state.ctx.settings.url}/sign-in?code={issue(app, 'code')}"


@router.get("/sign-in")
async def form_or_code(
    request: Request,
    ctx: Ctx,
    next: str = "/",
    code: str = "",
    name: str = "",
    unsaved: bool = False,
) -> Response:
    """Sign in with a code that has not been used, or else show the form."""
    valid_code = verify(request.app, "code", code)
    if valid_code is not None:
        first_use = await run_in_threadpool(
            end_sign_in, ctx.db, valid_code.id, valid_code.expires_at
        )
        if first_use:
            return _signed_in(request, next)
    if await session_of(request):
        return redirect(request, local_path(next))
    if code:
        return _form(request, next, "That link has expired or was used. Enter the token.", 401)
    return _form(request, next, _UNSAVED if unsaved else "", name=name)


@router.post("/sign-in")
async def with_token(request: Request, form: FormFields) -> Response:
    throttle = request.app.state.failed_sign_ins
    client = request.client.host if request.client else ""
    next_path, name = form.get("next", "/"), shorten(form.get("name", ""), 60)
    if wait := throttle.wait(client):
        refusal = _form(
            request, next_path, f"Too many wrong tokens. Try again in {wait} s.", 429, name
        )
        refusal.headers["Retry-After"] = str(wait)
        return refusal
    if not is_token(form.get("token", "").strip(), request.app.state.tokens.api):
        throttle.count(client)
        return _form(request, next_path, "That is not the API token.", 401, name)
    return _signed_in(request, next_path, name)


@router.post("/sign-out")
async def sign_out(request: Request, ctx: Ctx, _: FormFields) -> Response:
    """End the browser's session. It needs no form key, since an older tab has another's."""
    if session := await session_of(request):
        await run_in_threadpool(end_sign_in, ctx.db, session.id, session.expires_at)
    response = redirect(request, "/sign-in")
    response.delete_cookie(cookie_name(request.app), path=path_prefix(request) or "/")
    return response


def _form(
    request: Request, next_path: str, problem: str = "", status: int = 200, name: str = ""
) -> Response:
    return render(
        request, "sign_in.html", status, onward=local_path(next_path), problem=problem, name=name
    )


def _signed_in(request: Request, next_path: str, name: str = "") -> Response:
    """A redirect to the page that was asked for, which sets the cookie of a new session."""
    response = redirect(request, local_path(next_path))
    origin = request.headers.get("origin", request.app.state.ctx.settings.url)
    response.set_cookie(
        cookie_name(request.app),
        issue(request.app, "session", name),
        max_age=int(LIFETIMES["session"].total_seconds()),
        path=path_prefix(request) or "/",
        secure=request.url.scheme == "https" or origin.startswith("https:"),
        httponly=True,
        samesite="lax",  # With "strict", a link in an alert would arrive signed out.
    )
    return response
