"""How long a call keeps trying. Here a refusal is a 429, and a failure is any other error."""

import math
import random

from monitor.providers.errors import ProviderError

PATIENCE = 15.0
"""Seconds of failures after which a call gives up. The run resumes later."""
LONGEST_WAIT = 65.0
"""The longest `retry-after` that is waited for. Rate limits count by the minute at most."""
FIRST_BACKOFF = 0.1
"""Seconds before a second attempt, if the provider names no wait. It doubles with each one."""
_LONGEST_BACKOFF = 4.0
_MOST_REFUSALS = 30
_REPLIES_TO_KNOW_LATENCY = 10
_SHORTEST_HANG = 30.0
"""Seconds before an attempt can count as hung, however quick the other replies have been."""
_FEWEST_ATTEMPTS = 4
_BEYOND_BAD_LUCK = 1e-6
"""The chance of a call's failures, at the rate of the others', under which they are its own."""


class OutageDetector:
    """Tells a model that refuses every call from one whose rate limit lets some through."""

    def __init__(self) -> None:
        self._admitted_at = -math.inf
        self._refusing_since = -math.inf
        self._refusing_until = -math.inf
        """A refusal later than this starts a new stretch of them."""
        self.replies = 0
        self.errors = 0
        """How many attempts of all calls have ended each way."""

    def note_admitted(self, now: float) -> None:
        self._admitted_at = now

    def note_refusal(self, now: float, wait: float) -> None:
        if now > self._refusing_until:
            self._refusing_since = now
        self._refusing_until = now + min(wait, LONGEST_WAIT) + PATIENCE

    def is_outage(self, now: float) -> bool:
        """Whether refusals have gone on for long, and no call got through for over a minute."""
        refused_for_long = now > self._refusing_since + 1.5 * PATIENCE
        return refused_for_long and now > self._admitted_at + LONGEST_WAIT


class HangDetector:
    """Learns how long calls of one sort take, to tell a hang from a slow reply early."""

    def __init__(self) -> None:
        self._replies = 0
        self._slowest = 0.0

    def note_latency(self, seconds: float) -> None:
        self._replies += 1
        self._slowest = max(self._slowest, seconds)

    @property
    def hung_after(self) -> float:
        """The seconds after which a first attempt is given up. Infinite until enough is known."""
        if self._replies < _REPLIES_TO_KNOW_LATENCY:
            return math.inf
        return max(_SHORTEST_HANG, 10 * self._slowest)


class RetryBudget:
    """Counts one call's failed attempts, and decides whether it makes another."""

    def __init__(self, outage_detector: OutageDetector) -> None:
        self._outage_detector = outage_detector
        self._failures = 0
        self._refusals = 0
        self._seconds_lost = 0.0
        self._replies_before = outage_detector.replies
        self._errors_before = outage_detector.errors

    @property
    def fails_alone(self) -> bool:
        """Whether this call keeps failing while the model's other calls get through."""
        own_errors = self._failures + self._refusals
        replies = self._outage_detector.replies - self._replies_before
        others_errors = self._outage_detector.errors - self._errors_before - own_errors
        error_rate = (others_errors + 1) / (others_errors + replies + 1)
        return own_errors >= _FEWEST_ATTEMPTS and error_rate**own_errors < _BEYOND_BAD_LUCK

    @property
    def is_the_only_failure(self) -> bool:
        """Whether other calls have got through since this one began, and none has failed."""
        detector = self._outage_detector
        errors = detector.errors - self._errors_before
        return detector.replies > self._replies_before and errors == self._failures + self._refusals

    def wait_after_failure(self, error: ProviderError, took: float) -> float | None:
        """Seconds until the next attempt, or None to give up. The last one `took` seconds."""
        self._failures += 1
        self._outage_detector.errors += 1
        wait = error.retry_after or _backoff(self._failures)
        self._seconds_lost += took + wait
        if not error.transient or wait > LONGEST_WAIT or self.fails_alone:
            return None
        if self._failures > 1 and self._seconds_lost > PATIENCE:
            return None
        return wait

    def wait_after_refusal(self, error: ProviderError, now: float) -> float | None:
        """Seconds until the next attempt, or None to give up."""
        self._refusals += 1
        self._outage_detector.errors += 1
        wait = error.retry_after or _backoff(self._refusals)
        if wait > LONGEST_WAIT or self._refusals > _MOST_REFUSALS:
            return None
        self._outage_detector.note_refusal(now, wait)
        return None if self._outage_detector.is_outage(now) else wait


def _backoff(attempts: int) -> float:
    wait = min(_LONGEST_BACKOFF, FIRST_BACKOFF * 2.0 ** (attempts - 1))
    return wait * random.uniform(0.75, 1.25)
