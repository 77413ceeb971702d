"""An estimate with its uncertainty."""

from typing import Self

from pydantic import BaseModel


class Figure(BaseModel):
    """A value and its 95% interval. An undefined figure is None, never NaN."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, low: float, high: float) -> Self:
        """A figure whose interval is widened, if need be, to hold the value."""
        # Unrounded, a kappa of exactly 0.6 can come out a hair below a threshold of 0.6.
        # Adding zero turns -0.0 into 0.0.
        value, low, high = (round(number, 12) + 0.0 for number in (value, low, high))
        return cls(value=value, low=min(low, value), high=max(high, value))
