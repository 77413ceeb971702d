"""What a provider's response headers say about its rate limits."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Literal, NamedTuple

Unit = Literal["requests", "tokens", "input-tokens", "output-tokens"]

_HEADER_PATTERNS: dict[str, tuple[Unit, ...]] = {
    "anthropic-ratelimit-{unit}-{part}": ("requests", "input-tokens", "output-tokens"),
    "x-ratelimit-{part}-{unit}": ("requests", "tokens"),
}
_HEADER_NAMES: list[tuple[Unit, list[str]]] = [
    (unit, [pattern.format(unit=unit, part=part) for part in ("limit", "remaining", "reset")])
    for pattern, units in _HEADER_PATTERNS.items()
    for unit in units
]
_DURATION = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)(ms|s|m|h|$)")
_SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}


class RateLimit(NamedTuple):
    """One limit, as the headers of one response state it."""

    unit: Unit
    per_minute: float
    remaining: float
    full_in: float | None
    """Seconds until all of it is available again."""


def read_limits(headers: Mapping[str, str]) -> list[RateLimit]:
    """The limits in Anthropic's or OpenAI's headers, whose names must be in lower case."""
    limits = []
    for unit, (limit_header, remaining_header, reset_header) in _HEADER_NAMES:
        per_minute = _number(headers.get(limit_header))
        remaining = _number(headers.get(remaining_header))
        if per_minute and remaining is not None:
            full_in = _seconds_until_reset(headers.get(reset_header, ""))
            limits.append(RateLimit(unit, per_minute, remaining, full_in))
    return limits


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that the provider asks for, in seconds."""
    milliseconds = _number(headers.get("retry-after-ms"))
    if milliseconds is not None:
        return milliseconds / 1000
    text = headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(text).timestamp() - time.time())
    return _number(text)


def _seconds_until_reset(text: str) -> float | None:
    """Read OpenAI's duration, such as "1m30s", or Anthropic's ISO time."""
    if "T" not in text:
        return sum(float(n) * _SECONDS[unit] for n, unit in _DURATION.findall(text[:40])) or None
    try:
        seconds = max(0, datetime.fromisoformat(text).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
    cut_to_the_second = "." not in text
    return seconds + 1 if cut_to_the_second else seconds


def _number(text: str | None) -> float | None:
    """The value of a header, if it is a finite number and not negative."""
    if text is None:
        return None
    try:
        number = float(text)
    except ValueError:
        return None
    return number if 0 <= number < math.inf else None
