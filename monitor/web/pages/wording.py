"""How values read on a page."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

from monitor.core.in_words import MEANINGS, amount, deed, limit_of, percent, share_limit
from monitor.core.phrases import counted, money, relative
from monitor.core.records import as_text
from monitor.core.scale import number_text
from monitor.core.summary import FIGURE_NAMES
from monitor.core.text import shorten

_FIGURE_TITLES = {
    "kappa": "Agreement",
    "false_positive_rate": "False passes",
    "false_negative_rate": "False fails",
    "flip_rate": "Flips",
    "invalid_rate": "Invalid replies",
}
"""What every page calls each field of `Figures`."""


def sentence(text: str) -> str:
    """The text with a capital at its start and a full stop at its end."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "…")) else ".")


def difference(name: str, value: float) -> str:
    """How far a figure moved, with its sign. For a rate, that is in percentage points."""
    return f"{value:+z.2f}" if name == "kappa" else f"{100 * value:+z.0f}"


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
    "amount": amount,
    "limit_of": limit_of,
    "difference": difference,
    "percent": percent,
    "as_limit": share_limit,
    "times_a_day": lambda period_seconds: f"{round(86400 / period_seconds, 2):,g}",
    "deed": deed,
    "figure_title": _FIGURE_TITLES.__getitem__,
    "meaning": MEANINGS.__getitem__,
    "technical_name": FIGURE_NAMES.__getitem__,
    "as_text": as_text,
    "number": number_text,
    "query": query,
    "signed": "{:+z.2f}".format,
    "grouped": "{:,}".format,
    "spaced": lambda name: name.replace("_", " "),
}
