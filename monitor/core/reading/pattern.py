"""Run a team's `verdict_pattern` without letting it hang the process."""

import time

CPU_SECONDS = 0.5
FIRST_TIMEOUT = 0.05


class SlowPatternError(Exception):
    """`verdict_pattern` backtracks without end. That is the config's fault, not the judge's."""


class VerdictPattern:
    """A team's `verdict_pattern`, with a limit on the CPU time that one reply may take."""

    def __init__(self, pattern: str) -> None:
        import regex

        self._compiled = regex.compile(pattern)
        self._too_slow = False

    def captures(self, reply: str) -> list[str]:
        """The distinct, non-empty values of group 1."""
        timeout, started = FIRST_TIMEOUT, time.thread_time()
        while not self._too_slow:
            try:
                # Giving up the GIL costs more than a quick match does, so only retries do.
                found = self._compiled.findall(
                    reply, timeout=timeout, concurrent=timeout > FIRST_TIMEOUT
                )
            except (TimeoutError, MemoryError):
                # The timeout is in wall time, which a loaded or paused machine uses up by itself.
                # A true one is remembered, or each reply in flight would wait its turn.
                self._too_slow = time.thread_time() - started > CPU_SECONDS
                timeout *= 2
            else:
                firsts = (groups if isinstance(groups, str) else groups[0] for groups in found)
                return [first for first in dict.fromkeys(firsts) if first]
        raise SlowPatternError(
            f"verdict_pattern took over {CPU_SECONDS} s on one reply. "
            "Remove its nested or overlapping repeats, such as (a+)+ or a leading .*"
        )
