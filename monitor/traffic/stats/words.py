"""Text as hashed features, in any language and with nothing to download.

Stored references are made of these features: if they change, so must `SPACE`.
"""

import unicodedata
from array import array
from collections.abc import Iterable

import numpy as np
import regex
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

SPACE = "words/1"
"""The name of these features, stored with each profile."""
FEATURES = 1 << 20
_KEPT_AT_EACH_END = 2000

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_WORD = regex.compile(rf"(?V1)[\w--[{_CJK}]]+|[{_CJK}\p{{So}}]")
_CJK_PAIR = regex.compile(rf"[{_CJK}]{{2}}")


def clipped(text: str) -> str:
    """Both ends of a long text, since what follows a long fixed preamble matters most."""
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    return f"{text[:_KEPT_AT_EACH_END]} {text[-_KEPT_AT_EACH_END:]}"


def words_of(text: str) -> set[str]:
    """The text's words; in Chinese, Japanese and Korean, single characters and pairs of them."""
    return _words_in(_plain(text))


def word_features(texts: Iterable[str]) -> sparse.csr_array:
    """Which runs of four characters occur in each text's words.

    Texts repeat themselves, so each distinct piece between spaces is read only once.
    """
    pieces_by_text, pieces = _incidence(set(_plain(text).split()) for text in texts)
    words_by_piece, words = _incidence(map(_words_in, pieces))
    runs = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), n_features=FEATURES, binary=True, norm=None
    )
    runs_by_word = sparse.csr_array(runs.transform(words), dtype=bool)
    features = pieces_by_text @ (words_by_piece @ runs_by_word)
    features.sort_indices()  # Sets have no fixed order, and sums must not depend on it.
    return features


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", clipped(text)).casefold()


def _words_in(plain: str) -> set[str]:
    return {*_WORD.findall(plain), *_CJK_PAIR.findall(plain, overlapped=True)}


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
