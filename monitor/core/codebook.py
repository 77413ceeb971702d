"""A judge's classes as whole numbers, so that arrays can hold them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import product

import numpy as np

from monitor.core.agreement import Kappa
from monitor.core.confusion import MOST_ROWS
from monitor.core.kinds.base import JudgeKind
from monitor.core.resampling import Codes, Floats, Mask
from monitor.core.scale import PLACES_PER_POINT, Scale
from monitor.core.summary import INVALID


class Codebook(ABC):
    """Gives each class a *code*, from 0 up. The code after the last is an invalid reply's."""

    def __init__(self, kind: JudgeKind, size: int) -> None:
        self.kind = kind
        self.invalid = size
        self.kappa = Kappa(size, ordered=kind.is_ordered)

    @abstractmethod
    def codes(self, names: Sequence[str | None]) -> Codes:
        """The code of each class, where None is an invalid reply."""

    @abstractmethod
    def name(self, code: int) -> str:
        """The class with this code, or `invalid`."""

    @abstractmethod
    def mirror(self, codes: Codes) -> Codes:
        """The classes that mean the same in the other order."""

    @abstractmethod
    def on_side(self, codes: Codes, *, passing: bool) -> Mask:
        """Which are passes, or which are fails. An invalid reply is neither."""

    @abstractmethod
    def grades(self, codes: Codes) -> Floats:
        """How good each class calls the answer, from 0 to 1. Only if the kind `has_grades`."""

    @abstractmethod
    def extremes(self) -> Codes:
        """The best and worst cases that the judge could meet: a label, then each verdict."""

    def banded(self, codes: Codes) -> Codes | None:
        """The start of each one's band, or None if they are few or the kind lists them all."""
        return None


class ListedClasses(Codebook):
    """A class's code is its place in the kind's list."""

    def __init__(self, kind: JudgeKind) -> None:
        classes = kind.all_classes
        super().__init__(kind, len(classes))
        self._names = [*classes, INVALID]
        self._code = {name: code for code, name in enumerate([*classes, None])}
        self._mirror = self.codes([*map(kind.mirror_label, classes), None])
        self._passes = [*map(kind.passes, classes), None]

    def codes(self, names: Sequence[str | None]) -> Codes:
        return np.array([self._code[name] for name in names], dtype=np.int64)

    def name(self, code: int) -> str:
        return self._names[code]

    def mirror(self, codes: Codes) -> Codes:
        return self._mirror[codes]

    def on_side(self, codes: Codes, *, passing: bool) -> Mask:
        return np.array([side is passing for side in self._passes])[codes]

    def grades(self, codes: Codes) -> Floats:
        return np.array(self.kind.grades, dtype=np.float64)[codes]

    def extremes(self) -> Codes:
        """Each label with a few verdicts: every pair of classes would grow as their square."""
        labels = self.codes(self.kind.classes).tolist()
        one_of_each_side = {self._passes[label]: label for label in labels}.values()
        others = {*labels[:3], *one_of_each_side, self.invalid}
        cases = [
            (label, *verdicts)
            for label in labels
            for verdicts in product(sorted({label, *others}), repeat=len(self.kind.orders))
        ]
        return np.array(cases)


class NumbersOnAScale(Codebook):
    """A number's code is its place on the scale, so that no list of the numbers is needed."""

    def __init__(self, kind: JudgeKind, scale: Scale) -> None:
        self._scale = scale
        self._top = scale.place(scale.high)
        super().__init__(kind, self._top + 1)

    def codes(self, names: Sequence[str | None]) -> Codes:
        numbers = np.array([np.nan if name is None else float(name) for name in names])
        places = np.rint((numbers - self._scale.low) * PLACES_PER_POINT)
        is_invalid = np.isnan(places)
        return np.where(is_invalid, self.invalid, np.nan_to_num(places).astype(np.int64))

    def name(self, code: int) -> str:
        return INVALID if code == self.invalid else self._scale.number_at(code)

    def mirror(self, codes: Codes) -> Codes:
        return codes

    def on_side(self, codes: Codes, *, passing: bool) -> Mask:
        if self.kind.pass_mark is None:
            return np.full(len(codes), False)
        passes = codes >= self._scale.place(self.kind.pass_mark)
        return np.asarray((passes == passing) & (codes != self.invalid))

    def grades(self, codes: Codes) -> Floats:
        return codes / self._top

    def extremes(self) -> Codes:
        return np.array(list(product((0, self._top), (0, self._top, self.invalid))))

    def banded(self, codes: Codes) -> Codes | None:
        used = set(codes.ravel().tolist()) - {self.invalid}
        are_listed = used <= set(self.codes(self.kind.classes).tolist())
        if are_listed or len(used) <= MOST_ROWS:
            return None
        numbers = self._scale.band_starts(self.kind.pass_mark)
        starts = np.array([*map(self._scale.place, numbers), self.invalid])
        return starts[np.searchsorted(starts, codes, side="right") - 1]


def codebook_of(kind: JudgeKind) -> Codebook:
    return NumbersOnAScale(kind, kind.label_scale) if kind.label_scale else ListedClasses(kind)
