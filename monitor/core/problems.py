"""Gather what is wrong with a file, so that it can all be fixed in one go."""

from collections.abc import Sequence

from monitor.core.errors import InputError

MAX_PROBLEMS = 50


def some_of(items: Sequence[str], most: int = 10) -> str:
    """The first few items, and how many were left out."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


class Problems:
    """Collects problems, to raise them together.

    Rows with the same problem share a line, and only the first `MAX_PROBLEMS` lines are kept.
    """

    def __init__(self) -> None:
        self._places: dict[tuple[str, str], list[str]] = {}
        self._unlisted = 0

    def add(self, problem: str, file: str = "", place: str = "") -> None:
        """Note a problem. One with no place is about a whole file, and is always listed."""
        is_full = len(self._places) >= MAX_PROBLEMS
        if place and is_full and (file, problem) not in self._places:
            self._unlisted += 1
            return
        places = self._places.setdefault((file, problem), [])
        if place:
            places.append(place)

    def raise_any(self) -> None:
        """Raise InputError with every problem, if there is one."""
        lines = [
            f"{file} {some_of(places)}: {problem}" if places else problem
            for (file, problem), places in self._places.items()
        ]
        if self._unlisted:
            lines.append(f"{self._unlisted:,} more problems are not listed.")
        if lines:
            raise InputError(*lines)
