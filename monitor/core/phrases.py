"""Counts, ages, costs and decimals in words."""

from datetime import datetime

_UNITS = (("year", 365 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def relative(moment: datetime, now: datetime) -> str:
    """A moment in words, such as "3 days ago" or "in 1 hour"."""
    seconds = (now - moment).total_seconds()
    for unit, length in _UNITS:
        if count := int(abs(seconds) // length):
            return f"{counted(count, unit)} ago" if seconds > 0 else f"in {counted(count, unit)}"
    return "just now" if seconds >= 0 else "within a minute"


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 case" or "1,200 passes"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}{'es' if noun.endswith('s') else 's'}"


def money(usd: float | None) -> str:
    """A cost in words, such as "$1.20", "under $0.01" or "price unknown"."""
    if usd is None:
        return "price unknown"
    return "under $0.01" if 0 < usd < 0.005 else f"${usd:,.2f}"


def digits_apart(number: float, threshold: float) -> int:
    """The fewest decimals, from two, that tell the numbers apart and keep the threshold's own."""
    for digits in range(2, 17):
        shown = round(threshold, digits)
        are_told_apart = number == threshold or shown != round(number, digits)
        if are_told_apart and (shown == threshold or digits >= 4):
            break
    return digits


def beside(number: float, threshold: float) -> str:
    """A number that stands beside its threshold, such as "0.104" beside 0.10."""
    return f"{number:z.{digits_apart(number, threshold)}f}"
