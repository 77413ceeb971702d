"""Numbers on a scale: how they are read and written, and the bands that they fall in."""

import re
from bisect import bisect_right
from functools import lru_cache
from math import ceil, floor, log10
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

DECIMALS = 10
"""A number is kept to this many places, so that the mean of 0.1 and 0.2 is 0.15."""
PLACES_PER_POINT: int = 10**DECIMALS
_LARGEST = 100_000
_MOST_STEPS = 10
_WRITTEN = r"[-+]?(?:[0-9]{1,9}(?:[.,][0-9]{0,30})?|\.[0-9]{1,30})(?:e[-+]?[0-9]{1,3})?"
_OUT_OF = re.compile(rf"({_WRITTEN})(?: ?(?:/|out of) ?({_WRITTEN}))?")
_THOUSANDS = re.compile(r"[1-9],[0-9]{3}(?![0-9])")


def _whole_as_int(number: float) -> float:
    """A version's hash is of its JSON, where 5 and 5.0 would differ."""
    return int(number) if number == int(number) else round(number, DECIMALS)


Number = Annotated[int | float, Field(ge=-_LARGEST, le=_LARGEST), AfterValidator(_whole_as_int)]
"""A model's field that holds an end of a scale, or a pass mark."""


def number_text(number: float, decimals: int = DECIMALS) -> str:
    """The one way that a number is written as a label or verdict: 4, 3.5 or 0.00001."""
    text = f"{number:.{decimals}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


class Scale(NamedTuple):
    """The lowest and highest number that may be given."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{number_text(self.low)} to {number_text(self.high)}"

    def read(self, word: str) -> str | None:
        """The number in a lower-case word such as `4`, `3,5` or `4/5`. None if off the scale."""
        written = _OUT_OF.fullmatch(word)
        if written is None or (self.high >= 1000 and _THOUSANDS.search(word)):
            return None
        if written[2] and number_in(written[2]) != self.high:
            return None
        number = number_in(written[1])
        return number_text(number) if self.low <= number <= self.high else None

    def place(self, number: float) -> int:
        """How far a number is above the lowest, in units of its last decimal."""
        return round((number - self.low) * PLACES_PER_POINT)

    def number_at(self, place: int) -> str:
        return number_text(self.low + place / PLACES_PER_POINT)

    @property
    def whole_numbers(self) -> range:
        return range(ceil(self.low), floor(self.high) + 1)

    @property
    def step(self) -> float:
        """The width of a band: 1 on a scale such as 1 to 5, and else about a tenth of the scale."""
        return _step(self.high - self.low)

    def band_starts(self, pass_mark: float | None) -> list[float]:
        """The lowest number of each band. One is the pass mark, so none both passes and fails."""
        return _band_starts(self, pass_mark)

    def band(self, number: float, pass_mark: float | None) -> tuple[float, float | None]:
        """Where a number's band starts, and where the next does, if there is one."""
        starts = self.band_starts(pass_mark)
        following = bisect_right(starts, number)
        return starts[following - 1], starts[following] if following < len(starts) else None


def number_in(written: str) -> float:
    """The value of a number that is written with a decimal point or comma."""
    return round(float(written.replace(",", ".")), DECIMALS)


@lru_cache(maxsize=256)
def _step(span: float) -> float:
    if 2 <= span <= _MOST_STEPS:
        return 1
    power = 10.0 ** floor(log10(span / _MOST_STEPS))
    round_steps = (round(power * factor, DECIMALS) for factor in (1, 2, 5, 10))
    return next(step for step in round_steps if round(span / step, 6) <= _MOST_STEPS)


@lru_cache(maxsize=256)
def _band_starts(scale: Scale, pass_mark: float | None) -> list[float]:
    step = scale.step
    steps = range(ceil(scale.low / step), ceil(scale.high / step))
    starts = {round(count * step, DECIMALS) for count in steps} | {scale.low, scale.high}
    return sorted(starts if pass_mark is None else starts | {pass_mark})


def check_scale(scale: Scale, pass_mark: float | None) -> None:
    """Raise ValueError unless the scale runs upwards, and the mark leaves room on both sides."""
    if scale.high - scale.low < 0.001:
        raise ValueError("scale must give the lowest number and then the highest, such as [1, 5]")
    if pass_mark is not None and not scale.low < pass_mark <= scale.high:
        raise ValueError("pass_mark must be on the scale, and above its lowest score")
