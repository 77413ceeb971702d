"""Why a call gave no reply: a closed set of causes, and how a provider's answer maps to one."""

import re
from collections.abc import Mapping
from typing import Literal

from monitor.config.secrets import redact
from monitor.core.reply import Stop
from monitor.core.text import shorten, well_formed
from monitor.providers.limits import retry_after

Cause = Literal[
    "auth",
    "quota",
    "not_found",
    "rejected",
    "rate_limited",
    "overloaded",
    "server_error",
    "timeout",
    "connection",
    "bad_response",
]
_ADVICE: dict[Cause, str] = {
    "auth": "Check the provider's key.",
    "quota": "Raise the account's spending limit or add credit.",
    "not_found": "Check the model id, which may be retired, and the provider's base_url.",
    "rejected": "Check the judge's params and the provider's settings.",
}
"""What to do about each cause that waiting does not cure."""

_BY_STATUS: dict[int, Cause] = {
    401: "auth",
    402: "quota",
    403: "auth",
    404: "not_found",
    408: "timeout",
    409: "server_error",
    410: "not_found",
    424: "server_error",
    429: "rate_limited",
    501: "rejected",
    503: "overloaded",
    504: "timeout",
    529: "overloaded",
}
_QUOTA = re.compile(
    "spend_limit_reached|insufficient_quota|billing_error|budget_exceeded"
    "|specified (workspace )?api usage limits|credit balance is too low"
)
_TOO_LONG = re.compile(
    "(prompt|input) is too long|context_length_exceeded|string_above_max_length|request_too_large"
    "|maximum context length|exceeds? (the )?(available )?context|contextwindowexceeded"
    "|input token count.{0,30} exceeds|request too large for"
)
_FILTERED = re.compile("content_filter|content filtering policy|content_?policy_?violation")
_MESSAGE = re.compile(rb'"message": ?"((?:[^"\\]|\\.)+)"')


class ProviderError(Exception):
    """A call failed. The message is safe to store and show."""

    def __init__(self, cause: Cause, message: str, retry_after: float | None = None) -> None:
        super().__init__(redact(well_formed(message)))
        self.cause: Cause = cause
        self.retry_after = retry_after
        """Seconds, if the provider named a wait."""

    @property
    def message(self) -> str:
        return str(self)

    @property
    def transient(self) -> bool:
        """Whether waiting may cure it."""
        return self.cause not in _ADVICE


class DeclinedError(ProviderError):
    """The provider will not judge this case. Production would get the same, so it is a reply."""

    def __init__(self, stop: Stop, message: str) -> None:
        super().__init__("rejected", message)
        self.stop: Stop = stop


def classify(status: int, headers: Mapping[str, str], body: bytes) -> ProviderError:
    """The error that an HTTP answer other than a success stands for."""
    message = f"HTTP {status}: {_excerpt(_message_in(body))}"
    words = body[:4000].decode(errors="replace").lower()
    if 300 <= status < 400:
        return ProviderError(
            "rejected", f"HTTP {status}: redirects are not followed. Give the final base_url."
        )
    if status < 500 and _QUOTA.search(words):
        cause: Cause = "quota"
    elif status == 413 or (status in (400, 422, 429, 500) and _TOO_LONG.search(words)):
        return DeclinedError("too_long", message)
    elif status == 400 and _FILTERED.search(words):
        return DeclinedError("refused", message)
    else:
        cause = _BY_STATUS.get(status, "server_error" if status >= 500 else "rejected")
    return ProviderError(cause, f"{message} {_ADVICE.get(cause, '')}".strip(), retry_after(headers))


def unreadable(expected: str, body: bytes) -> ProviderError:
    """The error for a successful response whose body is not what was expected."""
    return ProviderError("bad_response", f"Expected {expected}, and got: {_excerpt(body)}")


def _message_in(body: bytes) -> bytes:
    """The sentence in a vendor's JSON error, or else the whole body."""
    found = _MESSAGE.search(body[:4000])
    return found[1].replace(b'\\"', b'"').rstrip(b".") + b"." if found else body


def _excerpt(body: bytes) -> str:
    """The start of a body, on one line and safe to show."""
    # Redacted before it is cut: half a key would no longer be recognised.
    text = shorten(redact(body[:65536].decode(errors="replace")), 300)
    return "".join(filter(str.isprintable, text)) or "(an empty body)"
