"""A team's own judge service: the case goes out as JSON, and the body that comes back is read."""

import json
import re
from contextlib import suppress

import httpx

from monitor.config.provider import ProviderConfig
from monitor.core.fields import values_of
from monitor.core.reply import Prompt
from monitor.core.version import Version
from monitor.providers.adapter import Adapter, AdapterResult, Completion
from monitor.providers.errors import classify_enclosed, unreadable
from monitor.providers.keys import key_header_value
from monitor.providers.limits import read_limits
from monitor.providers.responses import (
    CONNECT_TIMEOUT,
    NO_PROXY,
    raise_for_status,
    read_body,
    unreachable,
)

# The content type cannot tell: Flask, for one, calls any string HTML.
_NOT_A_REPLY = re.compile(r"<!doctype|<html|<head|<body|(\{\s*\}|\[\s*\]|null|)\Z", re.IGNORECASE)
_AROUND_AN_ERROR = {"error", "type", "code", "message", "id", "request_id"}


class ServiceAdapter(Adapter):
    """POSTs the judge's params and constants, and the case's fields. It has no model or tokens."""

    def __init__(self, config: ProviderConfig) -> None:
        self._config = config
        self._client = httpx.AsyncClient(
            timeout=httpx.Timeout(None, connect=CONNECT_TIMEOUT),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
            mounts=NO_PROXY,
            event_hooks={"response": [raise_for_status]},
        )

    async def complete(
        self, version: Version, prompt: Prompt, cache: bool
    ) -> AdapterResult[Completion]:
        key = key_header_value(self._config)
        try:
            async with self._client.stream(
                "POST",
                str(self._config.secret_url),
                json=version.params | version.constants | values_of(version, prompt.fields),
                headers={self._config.traits.key_header: key} if key else None,
            ) as response:
                body = await read_body(response)
        except httpx.HTTPError as error:
            raise unreachable(error.request.url.host, error) from None
        text = body.decode(response.encoding or "utf-8", errors="replace").strip()
        if text.startswith('"'):
            with suppress(ValueError):
                text = json.loads(text)  # What FastAPI makes of a returned string.
        if _NOT_A_REPLY.match(text):
            raise unreadable("the judge's reply", body)
        _raise_for_error(text, version)
        return AdapterResult(Completion(text), limits=read_limits(response.headers))

    async def aclose(self) -> None:
        await self._client.aclose()


def _raise_for_error(text: str, version: Version) -> None:
    """Raise if the reply is a JSON error and nothing else. A verdict may speak of an error too."""
    if "error" in (version.verdict_field or version.verdict_pattern or "").lower():
        return
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return
    if not (isinstance(document, dict) and document.keys() <= _AROUND_AN_ERROR):
        return
    error = document.get("error")
    if error and isinstance(error, dict | str):
        raise classify_enclosed(error)
