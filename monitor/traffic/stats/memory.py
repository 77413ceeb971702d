"""What is remembered of earlier traffic: a bounded sample of its windows, oldest first.

Each shift opens an era. The first windows of the eras are the reference. They stay, so that slow
drift adds up and traffic that comes back is known. The newest windows stay for a while, so that
their evidence adds up.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from monitor.traffic.stats.profile import Profile

_WINDOWS_OF_AN_ERA = 14
_LATER_ERAS = 4
"""How many are kept beside the first, which the gold set was made for."""
_NEWEST_WINDOWS = 14
_RECORDS = 4000
"""The most that the reference holds, and as many again for the newest windows."""
_ENTRIES_A_RECORD = 1000
"""A record with more features counts as several."""


class Remembered(NamedTuple):
    """A window, as far as it is kept."""

    key: int
    profile: Profile
    opens_era: bool = False
    accounted_for: bool = False
    """A shift has been reported since it closed, so what it holds is no longer news."""


def reference_of(memory: Sequence[Remembered]) -> list[int]:
    """The positions of the windows that make up the reference."""
    return [at for era in _eras(memory) for at in era[:_WINDOWS_OF_AN_ERA]]


def with_window(
    memory: Sequence[Remembered], key: int, window: Profile, needed_era: int | None = None
) -> list[Remembered]:
    """What is worth keeping of the memory, and then the new window. The first opens an era."""
    return [*trimmed(memory, needed_era), Remembered(key, window, opens_era=not memory)]


def after_shift(memory: Sequence[Remembered], began_in: int) -> list[Remembered]:
    """The windows once a shift has been reported, which began in the one with this key."""
    return [
        window._replace(opens_era=window.opens_era or window.key == began_in, accounted_for=True)
        for window in memory
    ]


def trimmed(memory: Sequence[Remembered], needed_era: int | None = None) -> list[Remembered]:
    """The windows that are worth keeping, each cut to its share of the records.

    `needed_era` is the key of a window whose era must stay, however old it is.
    """
    eras = _eras(memory)
    kept_eras = [
        era
        for era in eras
        if era in eras[:1] + eras[-_LATER_ERAS:] or memory[era[0]].key == needed_era
    ]
    room = dict(_room_of_the_newest(memory, {at for era in kept_eras for at in era}))
    for era in kept_eras:
        first_windows = era[:_WINDOWS_OF_AN_ERA]
        share = _RECORDS / len(kept_eras) / len(first_windows)
        room |= {at: max(share, room.get(at, 0)) for at in first_windows}
    return [_cut(memory[at], room[at]) for at in sorted(room)]


def _eras(memory: Sequence[Remembered]) -> list[list[int]]:
    """The positions of the windows of each era."""
    eras: list[list[int]] = []
    for at, window in enumerate(memory):
        if window.opens_era or not eras:
            eras.append([])
        eras[-1].append(at)
    return eras


def _room_of_the_newest(
    memory: Sequence[Remembered], among: set[int]
) -> Iterator[tuple[int, float]]:
    """The positions of the newest windows, each with the room that newer ones leave it."""
    room: float = _RECORDS
    for at in sorted(among, reverse=True)[:_NEWEST_WINDOWS]:
        if room < _RECORDS / _NEWEST_WINDOWS / 2:
            return
        yield at, room
        room -= _size(memory[at].profile)


def _size(profile: Profile) -> float:
    return max(len(profile), profile.entries() / _ENTRIES_A_RECORD)


def _cut(window: Remembered, room: float) -> Remembered:
    """A sample is in random order, so its first records are a sample too."""
    size = _size(window.profile)
    if size <= room:
        return window
    records = max(int(len(window.profile) * room / size), 1)
    return window._replace(profile=window.profile.take(slice(records)))
