"""How values read on a page."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from monitor.core.in_words import MEANINGS, deed, percent, share_limit
from monitor.core.phrases import beside, counted, money, relative
from monitor.core.reason import plain
from monitor.core.records import as_text
from monitor.core.scale import number_text
from monitor.core.summary import FIGURE_NAMES
from monitor.core.text import shorten

_FIGURE_TITLES = {
    "kappa": "Agreement",
    "false_positive_rate": "False passes",
    "flip_rate": "Flips",
    "invalid_rate": "Unreadable replies",
}


def sentence(text: str) -> str:
    """The text with a capital at its start and a full stop at its end."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "…")) else ".")


def figure(value: float, limit: float | None = None) -> str:
    """A value to two decimals, or to as many as tell it from the threshold beside it."""
    return f"{value:z.2f}" if limit is None else beside(value, limit)


def query(values: dict[str, Any]) -> str:
    """A query string without the empty values."""
    return urlencode({name: value for name, value in values.items() if value}, doseq=True)


FILTERS: dict[str, Callable[..., Any]] = {
    "relative": relative,
    "counted": counted,
    "sentence": sentence,
    "money": money,
    "shorten": shorten,
    "utc": "{:%Y-%m-%d %H:%M} UTC".format,
    "figure": figure,
    "percent": percent,
    "as_limit": share_limit,
    "times_a_day": lambda period_seconds: f"{round(86400 / period_seconds, 2):,g}",
    "plain": plain,
    "deed": deed,
    "figure_title": _FIGURE_TITLES.__getitem__,
    "meaning": MEANINGS.__getitem__,
    "threshold": lambda limit: f"{limit:.2f}" if round(limit, 2) == limit else f"{limit:g}",
    "figure_name": lambda name: FIGURE_NAMES[name].capitalize(),
    "as_text": as_text,
    "number": number_text,
    "query": query,
    "signed": "{:+z.2f}".format,
    "grouped": "{:,}".format,
    "spaced": lambda name: name.replace("_", " "),
}
