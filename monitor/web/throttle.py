"""Rate limits, counted in each process."""

import math
import time
from collections import Counter

from fastapi import HTTPException

PERIOD = 60


class Throttle:
    """At most `limit` events a minute for each key. Each minute starts afresh, to bound memory."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._events: Counter[str] = Counter()
        self._since = time.monotonic()

    def wait(self, key: str) -> int:
        """Seconds until another event is allowed; 0 if one is now."""
        elapsed = time.monotonic() - self._since
        if elapsed >= PERIOD:
            self._events = Counter()
            self._since = time.monotonic()
        return math.ceil(PERIOD - elapsed) if self._events[key] >= self._limit else 0

    def count(self, key: str) -> None:
        self._events[key] += 1

    def admit(self, key: str) -> None:
        """Count a request, or refuse it with a 429."""
        if seconds := self.wait(key):
            message = f"The limit is {self._limit} such requests a minute. Wait {seconds} s."
            raise HTTPException(429, message, headers={"Retry-After": str(seconds)})
        self.count(key)
