"""What pacing knows of a request, and for how long it trusts what a request has shown."""

from typing import NamedTuple

LIMIT_MEMORY = 300.0
"""Seconds for which a rate limit is believed after the last sign of it."""


class SentRequest(NamedTuple):
    """One request to a model."""

    number: int
    """How many requests went before it."""
    sent_at: float
