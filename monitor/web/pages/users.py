"""Who is asking, and whether a form really came from one of our pages."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qsl, urlsplit

from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from monitor.core.text import digest
from monitor.store.sign_ins import has_ended
from monitor.web.auth import bearer, is_token
from monitor.web.inputs import read_body
from monitor.web.pages.sessions import SessionOrCode, cookie_name, verify

_MAX_FORM_BYTES = 16 << 10
_FOREIGN_FORM = "This form did not come from your current session. Reload the page and try again."


class SignInNeededError(Exception):
    """The request has neither a live session nor the API token."""

    def __init__(self, form: dict[str, str]) -> None:
        self.form = form
        """What it posted, which is lost unless the pages carry it on."""


@dataclass(frozen=True)
class User:
    """Someone who may see the pages."""

    session: SessionOrCode | None
    """None for a client that sent the API token."""

    @property
    def name(self) -> str:
        """Whose labels theirs are. Two who gave no name must still be told apart."""
        if self.session is None:
            return "a visitor to the pages"
        return self.session.user_name or f"visitor {digest(self.session.id, 6)}"

    @property
    def form_key(self) -> str:
        """What this user's forms carry. Another site can neither read nor guess it."""
        return self.session.id if self.session else ""


async def _form_fields(request: Request) -> dict[str, str]:
    """The fields of a posted form. Raises a 403 if another site posted it."""
    if request.method != "POST":
        return {}
    if _is_cross_site(request):
        raise HTTPException(403, _FOREIGN_FORM)
    body = await read_body(request, _MAX_FORM_BYTES)
    return dict(parse_qsl(body.decode(errors="replace")))


def _is_cross_site(request: Request) -> bool:
    # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and not is_our_host(request, origin.partition("://")[2])


def is_our_host(request: Request, host: str) -> bool:
    """Whether a host and port are those that were asked, or those of `public_url`."""
    public_url = request.app.state.ctx.settings.url
    return host in (request.headers.get("host"), urlsplit(public_url).netloc)


FormFields = Annotated[dict[str, str], Depends(_form_fields)]


async def session_of(request: Request) -> SessionOrCode | None:
    """The session in the request's cookie, unless it has expired or was signed out."""
    session = verify(request.app, "session", request.cookies.get(cookie_name(request.app), ""))
    if session is None:
        return None
    signed_out = await run_in_threadpool(has_ended, request.app.state.ctx.db, session.id)
    return None if signed_out else session


async def require_user(request: Request, form: FormFields) -> User:
    """Who is asking, by the API token or a session. A session's form must carry its key."""
    if is_token(bearer(request), request.app.state.tokens.api):
        user = User(None)
    elif session := await session_of(request):
        user = User(session)
        if request.method == "POST" and not is_token(form.get("form_key", ""), user.form_key):
            if "resume_as" in form:  # They have since signed in again, in another tab.
                raise SignInNeededError(form)
            raise HTTPException(403, _FOREIGN_FORM)
    else:
        raise SignInNeededError(form)
    request.state.user = user
    return user


CurrentUser = Annotated[User, Depends(require_user)]
