"""Text as hashed features, in any language and with nothing to download.

Stored references are made of these features: if they change, so must `SPACE`.
"""

import unicodedata
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

SPACE = "words/1"
"""The name of these features, stored with each profile."""
FEATURES = 1 << 20
_KEPT_AT_EACH_END = 2000
_TEXTS_AT_ONCE = 64

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_WORD = regex.compile(rf"(?V1)[\w--[{_CJK}]]+|[{_CJK}\p{{So}}]")
_CJK_PAIR = regex.compile(rf"[{_CJK}]{{2}}")


@dataclass(frozen=True)
class WordFeatures:
    """Which features each of some texts has.

    Long texts have thousands each. Numbering only those in use lets most take two bytes.
    """

    used: NDArray[np.int32]
    """The features that any of the texts may have, in order."""
    by_text: list[NDArray[Any]]
    """Positions in `used`."""

    def __getitem__(self, texts: slice | NDArray[np.intp]) -> "WordFeatures":
        chosen = np.arange(len(self.by_text))[texts]
        return WordFeatures(self.used, [self.by_text[at] for at in chosen])

    @property
    def size(self) -> int:
        """How many features the texts have in all."""
        return sum(map(len, self.by_text))

    def without_unused(self) -> "WordFeatures":
        """The same, with no trace of texts that were left out."""
        in_use = np.zeros(len(self.used), bool)
        for positions in self.by_text:
            in_use[positions] = True
        if in_use.all():
            return self
        renumbered = (np.cumsum(in_use) - 1).astype(np.min_scalar_type(in_use.sum()))
        return WordFeatures(self.used[in_use], [renumbered[each] for each in self.by_text])


def clipped(text: str) -> str:
    """Both ends of a long text, since what follows a long fixed preamble matters most."""
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    return f"{text[:_KEPT_AT_EACH_END]} {text[-_KEPT_AT_EACH_END:]}"


def word_uses(records: Iterable[Iterable[str]]) -> dict[str, int]:
    """How many of the records use each word, in any of their texts."""
    pieces_by_record, pieces = _incidence(set().union(*map(_pieces, texts)) for texts in records)
    words_by_piece, words = _incidence(map(_words_in, pieces))
    uses = (pieces_by_record @ words_by_piece).sum(axis=0)
    return {word: count for word, count in zip(words, uses.tolist(), strict=True) if count}


def word_features(texts: Iterable[str]) -> WordFeatures:
    """Which runs of four characters occur in each text's words."""
    pieces_by_text, pieces = _incidence(map(_pieces, texts))
    words_by_piece, words = _incidence(map(_words_in, pieces))
    runs = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), n_features=FEATURES, binary=True, norm=None
    )
    runs_by_word = sparse.csr_array(runs.transform(words), dtype=bool)
    used = np.unique(runs_by_word.indices)
    runs_by_piece = words_by_piece @ runs_by_word[:, used]
    by_text: list[NDArray[Any]] = []
    for start in range(0, pieces_by_text.shape[0], _TEXTS_AT_ONCE):
        block = pieces_by_text[start : start + _TEXTS_AT_ONCE] @ runs_by_piece
        positions = block.indices.astype(np.min_scalar_type(len(used)))
        # Sets have no fixed order, and sums must not depend on it.
        by_text += map(np.sort, np.split(positions, block.indptr[1:-1]))
    return WordFeatures(used, by_text)


def _pieces(text: str) -> set[str]:
    """What lies between its spaces. Texts share most pieces, so each is searched only once."""
    return set(unicodedata.normalize("NFKC", clipped(text)).casefold().split())


def _words_in(piece: str) -> set[str]:
    """In Chinese, Japanese and Korean, single characters and pairs of them are the words."""
    return {*_WORD.findall(piece), *_CJK_PAIR.findall(piece, overlapped=True)}


def _incidence(sets: Iterable[set[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Which members each set has, and the members in the order of the columns."""
    columns = {"": 0}  # The vectorizer refuses to work on nothing.
    used = array("i")
    starts = array("i", [0])
    for members in sets:
        used.extend([columns.setdefault(member, len(columns)) for member in members])
        starts.append(len(used))
    shape = (len(starts) - 1, len(columns))
    return sparse.csr_array((np.ones(len(used), bool), used, starts), shape), list(columns)
