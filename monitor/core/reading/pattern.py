"""Run a team's `verdict_pattern` without letting it hang the process."""

import re
import time

CPU_SECONDS = 0.5
FIRST_TIMEOUT = 0.05
_REST = re.compile(r"(?<=\d)\d{0,30}(?:[.-]\d{1,30})?(?:[eE]-\d{1,3})?|/[A-Za-z]{1,20}")


class SlowPatternError(Exception):
    """`verdict_pattern` backtracks without end. That is the config's fault, not the judge's."""


class VerdictPattern:
    """A team's `verdict_pattern`, with a limit on the CPU time that one reply may take."""

    def __init__(self, pattern: str) -> None:
        import regex

        self._compiled = regex.compile(pattern)
        self._too_slow = False

    def captures(self, reply: str) -> set[str]:
        """The values of group 1, each made whole: 3.5, 3-4 and pass/fail are not 3 or pass."""
        timeout, started = FIRST_TIMEOUT, time.thread_time()
        while not self._too_slow:
            try:
                # Giving up the GIL costs more than a quick match does, so only retries do.
                retry = timeout > FIRST_TIMEOUT
                found = self._compiled.finditer(reply, timeout=timeout, concurrent=retry)
                rests = [(m[1], _REST.match(reply, m.end(1))) for m in found if m[1]]
                return {value + rest[0] if rest else value for value, rest in rests}
            except (TimeoutError, MemoryError):
                # The timeout is in wall time, which a loaded or paused machine uses up by itself.
                # A true one is remembered, or each reply in flight would wait its turn.
                self._too_slow = time.thread_time() - started > CPU_SECONDS
                timeout *= 2
        raise SlowPatternError(
            f"verdict_pattern took over {CPU_SECONDS} s on one reply. "
            "Remove its nested or overlapping repeats, such as (a+)+ or a leading .*"
        )
