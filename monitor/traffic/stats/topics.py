"""Say what some records of a window are about, in their own words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward
from sklearn.preprocessing import normalize

from monitor.core.cases import Fields
from monitor.core.text import shorten
from monitor.traffic.stats.graph import Mask
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.similarity import Floats, Indices, Points, field_vectors, similarities
from monitor.traffic.stats.words import word_uses

_TERMS = 8
_EXAMPLES = 3
_FEWEST_USES = 3
"""A word that fewer records use is not typical, and may be somebody's name or number."""
_TIMES_AS_COMMON = 5
_MOST_READ = 300
"""So many records say what all of them would."""
_MOST_TOPICS = 6
_RECORDS_A_TOPIC = 10
_TIMES_AS_ALIKE = 3
"""Groups are separate topics if their records are this much more alike within than between."""


class Description(NamedTuple):
    """What a group of records is about."""

    share: float
    """Of the window."""
    terms: list[str]
    examples: list[str]
    """Shortened, with a line for each field, and the most typical first."""

    def in_words(self) -> str:
        terms = f"Typical terms: {', '.join(self.terms)}. " if self.terms else ""
        on_one_line = [example.replace("\n", " · ") for example in self.examples]
        examples = ", ".join(f'"{line}"' for line in on_one_line)
        return f"{terms}Examples: {examples}"


def describe(
    window: Profile,
    chosen: Mask,
    texts: Mapping[int, Fields],
    gold: Sequence[Fields],
    most_topics: int = _MOST_TOPICS,
) -> list[Description]:
    """The main topics of the chosen records of the window, the largest first.

    `texts` has the records that still have their text, by position. The other records and the
    gold cases show which words are nothing special.
    """
    rows = np.array([at for at in texts if chosen[at]][:_MOST_READ], np.intp)
    if not len(rows):
        return []
    fields = list(window.columns)
    others = [record for at, record in texts.items() if not chosen[at]]
    usual = _word_shares([*gold[:_MOST_READ], *others[:_MOST_READ]], fields, fewest_uses=1)
    similarity = _similarities(window, rows)
    topic_of = _cluster(similarity, most_topics)

    # The edge of a gap takes in a few usual records, which would pass for a topic of their own.
    fewest = min(_RECORDS_A_TOPIC, len(rows) / 10)
    descriptions = []
    for topic in np.flatnonzero(np.bincount(topic_of) >= fewest):
        members = np.flatnonzero(topic_of == topic)
        records = [texts[row] for row in rows[members]]
        typical = _most_typical(similarity[np.ix_(members, members)])
        description = Description(
            share=float(chosen.mean() * len(members) / len(rows)),
            terms=_typical_terms(_word_shares(records, fields, _FEWEST_USES), usual),
            examples=list(dict.fromkeys(_quote(records[at], fields) for at in typical)),
        )
        descriptions.append(description)
    return sorted(descriptions, reverse=True)


def _similarities(window: Profile, rows: Indices) -> Floats:
    """Between these records, with words weighed by their rarity in the whole window."""
    every = np.arange(len(window))
    fields = [field_vectors([each.vectors], every)[rows] for each in window.columns.values()]
    vectors = Points(fields).joined(np.arange(len(rows)))
    return np.maximum(similarities(vectors, vectors), 0)


def _cluster(similarity: Floats, most_topics: int) -> Indices:
    """Each record's topic, in the finest split whose topics are large and distinct enough."""
    for count in range(min(most_topics, len(similarity) // _RECORDS_A_TOPIC), 1, -1):
        topic_of = cut_tree(ward(normalize(similarity)), count).ravel()
        members = normalize(np.eye(count)[topic_of], "l1", axis=0)
        between = members.T @ similarity @ members
        within = np.sqrt(np.outer(between.diagonal(), between.diagonal()))
        np.fill_diagonal(between, 0)
        are_distinct = (within >= _TIMES_AS_ALIKE * between).all()
        if are_distinct and np.bincount(topic_of).min() >= _FEWEST_USES:
            return np.asarray(topic_of)
    return np.zeros(len(similarity), np.intp)


def _most_typical(similarity: Floats) -> list[int]:
    """A few records that between them resemble as many as can be, the most typical first."""
    np.fill_diagonal(similarity, 1)
    to_nearest_pick = np.zeros(len(similarity), np.float32)
    picked = []
    for _ in range(_EXAMPLES):
        best = int(np.argmax(np.maximum(similarity - to_nearest_pick, 0).sum(axis=1)))
        picked.append(best)
        to_nearest_pick = np.maximum(to_nearest_pick, similarity[best])
    return picked


def _quote(record: Fields, fields: Sequence[str]) -> str:
    length = 160 // len(fields) + 20
    return "\n".join(shorten(record[name], length) for name in fields)


def _word_shares(
    records: Sequence[Fields], fields: Sequence[str], fewest_uses: int
) -> dict[str, float]:
    """The share of the distinct records that use each word."""
    distinct = {tuple(record.get(name, "") for name in fields) for record in records}
    uses = word_uses(distinct)
    return {word: count / len(distinct) for word, count in uses.items() if count >= fewest_uses}


def _typical_terms(shares: Mapping[str, float], usual: Mapping[str, float]) -> list[str]:
    """The words that are common here and usually rare, the best first."""
    words = sorted(word for word in shares if 1 < len(word) <= 30)
    share = np.array([shares[word] for word in words])
    usual_share = np.array([usual.get(word, 0) for word in words])
    times_as_common = share / (usual_share + 1 / _MOST_READ)
    ranked = np.argsort(-share * np.log(times_as_common), kind="stable")
    return [words[at] for at in ranked if times_as_common[at] >= _TIMES_AS_COMMON][:_TERMS]
