"""Say what a region of the traffic is about, in its own words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from monitor.core.cases import Fields
from monitor.core.text import shorten
from monitor.traffic.stats.graph import RecordGraph
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.region import pick_examples
from monitor.traffic.stats.similarity import Indices
from monitor.traffic.stats.words import word_slots, words_of

_TERMS = 8
_EXAMPLES = 3
_FEWEST_USES = 3
"""A word that fewer records use is not typical, and may be somebody's name or number."""
_TIMES_AS_COMMON = 5


def quote_region(
    graph: RecordGraph,
    region: Indices,
    records: Sequence[Fields],
    window: Profile,
    reference: Profile,
) -> str:
    """The typical terms of a region of the window, and a few shortened examples from it."""
    fields = list(window.columns)
    _, first_copies = np.unique(graph.point_of[region], return_index=True)
    distinct = [records[record] for record in region[first_copies]]
    terms = ", ".join(_typical_terms(distinct, fields, reference))
    examples = pick_examples(graph, region, _EXAMPLES)
    quoted = ", ".join(_quote(records[record], fields) for record in examples)
    return f"Typical terms: {terms}. Examples: {quoted}" if terms else f"Examples: {quoted}"


def _quote(record: Fields, fields: Sequence[str]) -> str:
    length = 160 // len(fields) + 20
    text = " | ".join(shorten(record[name], length) for name in fields)
    return f'"{text}"'


def _typical_terms(
    records: Sequence[Fields], fields: Sequence[str], reference: Profile
) -> list[str]:
    """The words that are common in these records and rare in the reference, the best first."""
    uses: Counter[str] = Counter()
    for record in records:
        uses.update({word for name in fields for word in words_of(record[name])})
    words = sorted(w for w, count in uses.items() if count >= _FEWEST_USES and 1 < len(w) <= 30)
    share = np.array([uses[word] for word in words]) / len(records)
    share_before = (reference.word_counts[word_slots(words)] + 1) / len(reference)
    times_as_common = share / share_before
    ranked = np.argsort(-share * np.log(times_as_common), kind="stable")
    return [words[at] for at in ranked if times_as_common[at] >= _TIMES_AS_COMMON][:_TERMS]
