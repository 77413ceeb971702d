"""Follow a rate limit that the provider states in its response headers."""

import math

from monitor.providers.limits import RateLimit
from monitor.providers.pacing.request import LIMIT_MEMORY, SentRequest

_LEAST_RESERVE = 0.02
_MOST_RESERVE = 0.3
"""The shares of a bucket between which the part that is left for others stays."""
_OTHERS_SECONDS = 10.0
_NEWEST_COST_WEIGHT = 0.1


class BucketEstimate:
    """Our copy of one of the provider's token buckets, corrected by every reply's headers.

    What goes missing from it was used by others who share the key. About ten seconds of their use
    is kept in reserve, so they find room and we get what they leave. Amounts are in the limit's
    unit: requests or tokens.
    """

    def __init__(self) -> None:
        self._capacity = 0.0
        self._refill_per_second = 0.0
        self._usual_cost = 0.0
        self._used_by_others = 0.0
        self._last_read = SentRequest(-1, 0.0)
        """The newest request whose reply's headers have been read."""
        self._remaining = 0.0
        """What those headers said was left."""

    def correct(self, limit: RateLimit, cost: float, request: SentRequest) -> None:
        """Take in the headers of the reply to `request`, which took `cost` from the bucket."""
        weight = _NEWEST_COST_WEIGHT if self._usual_cost else 1
        self._usual_cost += (cost - self._usual_cost) * weight
        if request.number < self._last_read.number:
            return  # A later request was answered first, and its headers are newer.
        if self._refill_per_second:
            self._note_use_by_others(limit, cost, request)
        self._last_read = request
        self._remaining = limit.remaining
        # Limits are stated by the minute, but may be enforced with a far smaller bucket.
        self._capacity = max(min(self._capacity, limit.per_minute), limit.remaining + cost)
        refill = (self._capacity - limit.remaining) / limit.full_in if limit.full_in else 0
        self._refill_per_second = max(limit.per_minute / 60, refill)

    def ready_at(self, number: int) -> float:
        """The time from which the request of this number would leave the reserve untouched."""
        reserve = max(self._used_by_others, _LEAST_RESERVE * self._capacity)
        reserve = min(reserve, _MOST_RESERVE * self._capacity)
        shortfall = self._used_by_us(number) + reserve - self._remaining
        return self._last_read.sent_at + min(shortfall / self._refill_per_second, LIMIT_MEMORY)

    @property
    def interval(self) -> float:
        """Seconds between calls that use exactly the whole limit."""
        return self._usual_cost / self._refill_per_second

    def _note_use_by_others(self, limit: RateLimit, cost: float, request: SentRequest) -> None:
        elapsed = request.sent_at - self._last_read.sent_at
        refilled = self._refill_per_second * elapsed
        expected = self._remaining + refilled - self._used_by_us(request.number)
        missing = min(expected, self._capacity - cost) - limit.remaining
        self._used_by_others = self._used_by_others * math.exp(-elapsed / _OTHERS_SECONDS) + missing

    def _used_by_us(self, number: int) -> float:
        """What our requests take, from the last one read up to the one of this number."""
        return (number - self._last_read.number) * self._usual_cost
