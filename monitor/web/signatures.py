"""The four ways in which a webhook's sender proves that it knows the secret."""

import hmac
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from standardwebhooks import Webhook, WebhookVerificationError

GITHUB = "x-hub-signature-256"
GITLAB = "x-gitlab-token"
LANGFUSE = "x-langfuse-signature"
STANDARD = "webhook-signature"
HEADERS = (GITHUB, GITLAB, LANGFUSE, STANDARD)

_TOLERANCE_SECONDS = 300


def is_signed(headers: Mapping[str, str], body: bytes, secret: str, now: datetime) -> bool:
    """Whether any header proves the secret.

    One is enough, because GitLab can send two proofs, each with its own secret.
    """
    key = secret.encode(errors="surrogateescape")
    return (
        (GITHUB in headers and _header_equals(headers[GITHUB], b"sha256=" + _hex_mac(key, body)))
        or (GITLAB in headers and _header_equals(headers[GITLAB], key))
        or (LANGFUSE in headers and _is_langfuse_signed(headers[LANGFUSE], body, key, now))
        or (STANDARD in headers and _is_standard_signed(headers, body, key))
    )


def _header_equals(header: str, expected: bytes) -> bool:
    return hmac.compare_digest(header.encode("latin-1"), expected)


def _hex_mac(key: bytes, message: bytes) -> bytes:
    return hmac.new(key, message, "sha256").hexdigest().encode()


def _is_langfuse_signed(header: str, body: bytes, key: bytes, now: datetime) -> bool:
    """Check a header of the form `t=TIME,v1=SIGNATURE`."""
    pairs = (part.strip().partition("=") for part in header.split(","))
    parts = {name: value for name, _, value in pairs}
    sent = parts.get("t", "")
    if not sent.isdecimal() or not abs(now.timestamp() - float(sent)) <= _TOLERANCE_SECONDS:
        return False
    # Langfuse sends `v1`, and its documentation says `s`.
    signature = parts.get("v1") or parts.get("s", "")
    return _header_equals(signature, _hex_mac(key, f"{sent}.".encode() + body))


def _is_standard_signed(headers: Mapping[str, str], body: bytes, secret: bytes) -> bool:
    keys = [secret]
    with suppress(ValueError):
        # The standard's key is the secret decoded from base64. Decoding skips other characters,
        # and could leave of a passphrase a key that is short enough to guess.
        encoded = secret.removeprefix(b"whsec_")
        decoded = b64decode(encoded + b"==")
        if len(decoded) > len(encoded) / 2:
            keys.append(decoded)
    for key in keys:
        with suppress(WebhookVerificationError):
            Webhook(key).verify(body, dict(headers), json_parse=False)
            return True
    return False
