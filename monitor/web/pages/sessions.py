"""Sessions and sign-in codes. Each is a signed text, good until it expires or is revoked.

The API token is the signing key, so every replica accepts them and a new token ends them all.
"""

import hashlib
import hmac
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from fastapi import FastAPI
from itsdangerous import BadData, URLSafeSerializer

Purpose = Literal["session", "code"]
LIFETIMES: dict[Purpose, timedelta] = {"session": timedelta(days=7), "code": timedelta(minutes=15)}


class SessionOrCode(NamedTuple):
    """What a session's cookie or a sign-in code says."""

    id: str
    expires_at: datetime
    user_name: str
    """As typed when signing in, and often empty."""


def issue(app: FastAPI, purpose: Purpose, user_name: str = "") -> str:
    """The signed text of a new session or sign-in code."""
    expires_at = app.state.ctx.db.now() + LIFETIMES[purpose]
    content = [secrets.token_urlsafe(16), int(expires_at.timestamp()), user_name]
    return _signer(app, purpose).dumps(content)


def verify(app: FastAPI, purpose: Purpose, text: str) -> SessionOrCode | None:
    """What the text says, if we signed it and it has not expired. It may still be revoked."""
    try:
        identifier, expires, user_name = _signer(app, purpose).loads(text)
    except BadData:
        return None
    expires_at = datetime.fromtimestamp(expires, UTC)
    if expires_at <= app.state.ctx.db.now():
        return None
    return SessionOrCode(identifier, expires_at, user_name)


def cookie_name(app: FastAPI) -> str:
    """The same for replicas, and different for two daemons: a browser mixes one host's cookies."""
    database = app.state.ctx.db.engine.url.database or ""
    signature = hmac.new(app.state.tokens.api.encode(), database.encode(), hashlib.sha256)
    return f"judge_monitor_session_{signature.hexdigest()[:8]}"


def _signer(app: FastAPI, purpose: Purpose) -> URLSafeSerializer:
    """Signs for one purpose, so that a code cannot pass as a session."""
    options = {"key_derivation": "hmac", "digest_method": hashlib.sha256}
    return URLSafeSerializer(app.state.tokens.api, salt=purpose, signer_kwargs=options)
