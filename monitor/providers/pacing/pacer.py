"""One model's pace, from all that the provider has shown of its limits."""

import math
from collections.abc import Sequence

from monitor.providers.adapter import Usage
from monitor.providers.limits import RateLimit, Unit
from monitor.providers.pacing.from_headers import BucketEstimate
from monitor.providers.pacing.from_refusals import RateEstimate
from monitor.providers.pacing.request import LIMIT_MEMORY, SentRequest

_IDLE_AFTER = 5.0
"""A request this many seconds later than it was allowed means that there was nothing to send."""


class Pacer:
    """Says when the next request to one model may go.

    Until the provider pushes back there is no pace at all. Its headers then feed a
    `BucketEstimate` for each limit, and its 429s a `RateEstimate`. A request waits for them all.
    """

    def __init__(self) -> None:
        self._buckets: dict[Unit, BucketEstimate] = {}
        self._rate: RateEstimate | None = None
        self._next_number = 0
        self._next_at = 0.0
        self._last_sent_at = -math.inf

    def ready_at(self) -> float:
        """The earliest time for the next request."""
        paused_until = self._rate.paused_until if self._rate else 0
        by_buckets = (bucket.ready_at(self._next_number) for bucket in self._buckets.values())
        return max(self._next_at, paused_until, *by_buckets)

    def note_sent(self, now: float, share: float) -> SentRequest:
        """Number a request that goes now, and space the next so as to use `share` of the limit."""
        request = SentRequest(self._next_number, now)
        self._next_number += 1
        if now - self._last_sent_at > LIMIT_MEMORY:
            self.forget_limits()
        self._last_sent_at = now
        if self._rate and now > self._rate.expires_at:
            self._rate = None
        if self._rate and now > self.ready_at() + _IDLE_AFTER:
            self._rate.resume_after_idling(request)
        interval = self._interval_after(request, share)
        # Timers fire late. Counting from when the call was due keeps that from adding up.
        self._next_at = max(self._next_at, now - interval / 2) + interval
        return request

    def note_reply(self, request: SentRequest, limits: Sequence[RateLimit], usage: Usage) -> None:
        """Correct the buckets by the limits in a reply's headers."""
        if not limits:
            return
        input_tokens = usage.input or 0
        output_tokens = usage.output or 0
        costs: dict[Unit, int] = {
            "requests": 1,
            "input-tokens": input_tokens - usage.cache_read,
            "output-tokens": output_tokens,
            "tokens": input_tokens + output_tokens,
        }
        for limit in limits:
            bucket = self._buckets.setdefault(limit.unit, BucketEstimate())
            bucket.correct(limit, costs[limit.unit], request)

    def note_refusal(self, request: SentRequest, now: float, retry_after: float | None) -> None:
        """Slow down after a 429. `retry_after` is the wait that the provider asks for, if any."""
        if self._rate is None:
            self._rate = RateEstimate()
        self._rate.note_refusal(request, self._next_number, now, retry_after)
        self._next_at = now + self._rate.interval(self._next_number, 1)

    def forget_limits(self) -> None:
        self._buckets = {}
        self._rate = None
        self._next_at = 0.0

    def _interval_after(self, request: SentRequest, share: float) -> float:
        intervals = [0.0]
        if self._rate:
            # Where headers state the limit, the share is taken of that and not of a measured rate.
            intervals.append(self._rate.interval(request.number, 1 if self._buckets else share))
        if share < 1:
            intervals += [bucket.interval / share for bucket in self._buckets.values()]
        return max(intervals)
