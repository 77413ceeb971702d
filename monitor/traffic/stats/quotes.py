"""Say what a region of the traffic is about, in its own words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from monitor.core.cases import Fields
from monitor.core.text import shorten
from monitor.traffic.stats.pool import Pool
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.region import varied
from monitor.traffic.stats.similarity import Indices
from monitor.traffic.stats.words import word_slots, words_of

_TERMS, _EXAMPLES = 8, 3
_FEWEST_USES = 3
"""A word that fewer records use is not typical, and may be somebody's name or number."""
_TIMES_AS_COMMON = 5


def describe(
    pool: Pool, region: Indices, records: Sequence[Fields], window: Profile, reference: Profile
) -> str:
    def text(record: int, length: int) -> str:
        return " | ".join(shorten(records[record][name], length) for name in window.columns)

    distinct = region[np.unique(pool.point[region], return_index=True)[1]]
    uses = Counter(
        word
        for record in distinct
        for word in set().union(*(words_of(records[record][name]) for name in window.columns))
    )
    examples = (
        text(each, 160 // len(window.columns) + 20) for each in varied(pool, region, _EXAMPLES)
    )
    quoted = ", ".join(f'"{example}"' for example in examples)
    terms = ", ".join(_typical(uses, len(distinct), reference))
    return f"Typical terms: {terms}. Examples: {quoted}" if terms else f"Examples: {quoted}"


def _typical(uses: Counter[str], records: int, reference: Profile) -> list[str]:
    words = sorted(w for w, count in uses.items() if count >= _FEWEST_USES and 1 < len(w) <= 30)
    share = np.array([uses[word] for word in words]) / records
    lift = share / ((reference.word_counts[word_slots(words)] + 1) / len(reference))
    ranked = np.argsort(-share * np.log(lift), kind="stable")
    return [words[at] for at in ranked if lift[at] >= _TIMES_AS_COMMON][:_TERMS]
