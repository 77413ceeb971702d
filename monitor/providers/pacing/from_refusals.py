"""Find a rate limit from 429s alone. Here a refusal is a 429, and a rate is in calls a second."""

import math
from collections import deque
from typing import NamedTuple

from monitor.providers.pacing.request import LIMIT_MEMORY, SentRequest

_MEASURED_ACROSS = 5
"""How many refusals a rate is measured across."""
_FIRST_GUESS = 20.0
"""The rate after the first refusal. The next one replaces it with a measurement."""
_UNDERSHOOT = 0.92
"""The share of the measured rate at which sending resumes."""
_SPEED_UP_CALLS = 90
"""After this many calls without a refusal, the rate has grown by a factor of e or more."""
_USUAL_CYCLE = 40
"""About this many calls pass between refusals under a steady limit, given the two above."""
_LONG_CYCLE = 55
_LONGEST_INTERVAL = 30.0
_LONGEST_PAUSE = 5.0


class _RefusedRequest(NamedTuple):
    sent_at: float
    admitted_before: int


class RateEstimate:
    """The rate that the provider leaves for us, and the pace that follows from it.

    A refusal shows that the allowance is empty, so the calls admitted between two of them give
    the rate. Sending resumes just under it and speeds up, ever faster, until the next refusal
    measures it again.
    """

    def __init__(self) -> None:
        self.paused_until = 0.0
        self.expires_at = 0.0
        self._rate = _FIRST_GUESS
        self._best_rate = 0.0
        self._recent: deque[_RefusedRequest] = deque(maxlen=_MEASURED_ACROSS)
        self._refusals = 0
        self._refusals_in_a_row = 0
        self._slowed_at_number = 0
        """The number of the first request that was sent at the present rate."""
        self._refusals_to_ignore = 0
        self._full_speed_trials = 0

    def interval(self, number: int, share: float) -> float:
        """Seconds from the request of this number to the next, to use `share` of the rate."""
        if self._refusals_to_ignore:
            return 0
        if share < 1 and self._fully_measured:
            return 1 / (self._rate * min(share, _UNDERSHOOT))
        calls = number - self._slowed_at_number
        # The fewer calls the rate was measured on, the sooner it is put to the test.
        growth = (calls / _SPEED_UP_CALLS) ** 2 + calls / (16 + self._calls_measured**2)
        return min(_LONGEST_INTERVAL, math.exp(-min(growth, 20)) / (self._rate * _UNDERSHOOT))

    def note_refusal(
        self, request: SentRequest, next_number: int, now: float, retry_after: float | None
    ) -> None:
        """Measure the rate again, or pause if no call has got through since the last refusal."""
        refused = _RefusedRequest(request.sent_at, request.number - self._refusals)
        self._refusals += 1
        self.expires_at = now + LIMIT_MEMORY
        if self._refusals_to_ignore:
            self._refusals_to_ignore -= 1
            return
        if request.number < self._slowed_at_number:
            return  # It left before we slowed down, so it says nothing about the present rate.
        if self._recent and refused.admitted_before <= self._recent[-1].admitted_before:
            self._refusals_in_a_row += 1
            self.paused_until = now + self._pause(retry_after)
        else:
            self._refusals_in_a_row = 0
            self._measure(refused, request.number)
        self._slowed_at_number = next_number

    def resume_after_idling(self, request: SentRequest) -> None:
        """Measure afresh from this request. A rate measured across idle time would be too low."""
        self._recent.clear()
        self._slowed_at_number = request.number

    @property
    def _fully_measured(self) -> bool:
        return len(self._recent) == _MEASURED_ACROSS

    @property
    def _calls_measured(self) -> int:
        """The calls admitted between the first and the last of the recent refusals."""
        if not self._recent:
            return 0
        return self._recent[-1].admitted_before - self._recent[0].admitted_before

    def _pause(self, retry_after: float | None) -> float:
        """Seconds to send nothing when nothing gets through, as at the end of a fixed window.

        A `retry_after` of one second may be rounded up, so it only caps a pause that grows.
        """
        if retry_after and retry_after > 1:
            return retry_after
        longest = _LONGEST_PAUSE if retry_after is None else retry_after
        factor = 2.0 if retry_after is None else 4.0
        return min(longest, factor ** min(self._refusals_in_a_row, 20) / 2 / self._rate)

    def _measure(self, refused: _RefusedRequest, number: int) -> None:
        cycle = number - self._slowed_at_number
        rate_reached = 0.0
        if self._recent and cycle > _LONG_CYCLE:
            rate_reached = 0.8 / self.interval(number, 1)

        self._recent.append(refused)
        seconds = refused.sent_at - self._recent[0].sent_at
        if seconds > 0:
            self._rate = self._calls_measured / seconds
        if self._fully_measured:
            self._best_rate = max(self._best_rate, self._rate)
        if cycle > _USUAL_CYCLE:
            self._full_speed_trials = 0

        rate_collapsed = self._rate < self._best_rate / 3
        few_admitted = self._fully_measured and self._calls_measured < 2 * _MEASURED_ACROSS
        if rate_collapsed or few_admitted:
            # Slowing down has not ended the refusals. Some providers refuse a share of calls at
            # any pace, so measure at full speed, for longer each time that this happens.
            self._refusals_to_ignore = 8 * 16**self._full_speed_trials
            self._full_speed_trials += 1
            self._start_over(refused, self._rate)
        elif self._rate < rate_reached:
            # The allowance was full for part of the time, so the count understates the limit.
            self._start_over(refused, min(rate_reached, 2 * self._rate))

    def _start_over(self, refused: _RefusedRequest, rate: float) -> None:
        self._recent = deque([refused], maxlen=_MEASURED_ACROSS)
        self._rate = rate
        self._best_rate = 0.0
