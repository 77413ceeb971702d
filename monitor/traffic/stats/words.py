"""Text as hashed features, in any language and with nothing to download.

Stored references are made of these features: if they change, so must `SPACE`.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.feature_extraction.text import HashingVectorizer

SPACE = "words/1"
"""The name of these features, stored with each profile."""
FEATURES = 1 << 20
WORD_SLOTS = 1 << 18
_KEPT_AT_EACH_END = 2000

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_WORD = regex.compile(rf"(?V1)[\w--[{_CJK}]]+|[{_CJK}\p{{So}}]")
_CJK_PAIR = regex.compile(rf"[{_CJK}]{{2}}")


def clipped(text: str) -> str:
    """Both ends of a long text, since what follows a long fixed preamble matters most."""
    if len(text) <= 2 * _KEPT_AT_EACH_END:
        return text
    return f"{text[:_KEPT_AT_EACH_END]} {text[-_KEPT_AT_EACH_END:]}"


def words_of(text: str) -> list[str]:
    """Distinct words; in Chinese, Japanese and Korean, single characters and pairs of them."""
    plain = unicodedata.normalize("NFKC", clipped(text)).casefold()
    return list({*_WORD.findall(plain), *_CJK_PAIR.findall(plain, overlapped=True)})


def word_features(texts: Sequence[Sequence[str]]) -> sparse.csr_array:
    """Which runs of four characters occur in each text's words."""
    vocabulary: dict[str, int] = {"": 0}
    used = [vocabulary.setdefault(word, len(vocabulary)) for words in texts for word in words]
    starts = np.cumsum([0, *map(len, texts)], dtype=np.int32)
    by_word = sparse.csr_array(
        (np.ones(len(used), bool), np.array(used, np.int32), starts),
        shape=(len(texts), len(vocabulary)),
    )
    runs = HashingVectorizer(
        analyzer="char_wb", ngram_range=(4, 4), n_features=FEATURES, binary=True, norm=None
    )
    return by_word @ sparse.csr_array(runs.transform(vocabulary), dtype=bool)


def word_slots(words: Sequence[str]) -> NDArray[np.int32]:
    """Where each word is counted in a table of `WORD_SLOTS` that does not hold the words."""
    if not words:
        return np.zeros(0, np.int32)
    hasher = FeatureHasher(WORD_SLOTS, input_type="string")
    return np.asarray(hasher.transform([word] for word in words).indices)
