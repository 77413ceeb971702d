"""Whether a window differs from the reference in content, length or production's verdicts.

Each test needs a size of effect as well as significance. Their false alarms add up to under 1%.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from monitor.core.cases import Fields
from monitor.traffic.stats.graph import Mask, RecordGraph, single_fields
from monitor.traffic.stats.novelty import NewTopic, find_new_topic
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.quotes import quote_region
from monitor.traffic.stats.region import find_region, find_unseen
from monitor.traffic.stats.similarity import Indices

# For each test, the p-value that it must beat and the smallest effect that counts.
_NEW_P = 0.005
_NEW_SHARE = 0.015
_GONE_P = 1e-6
_GONE_SHARE = 0.1
_LENGTH_P = 0.001
_LOG_LENGTH = 0.15
_VERDICT_P = 0.001
_VERDICT_SHARE = 0.05

_FEWEST_VERDICTS = 20


class Shift(NamedTuple):
    """How a window differs from the reference."""

    findings: str
    """What changed, in words that hold nothing of the traffic's text."""
    quotes: str
    """Typical terms and examples of what is new, if anything is."""


def find_shift(window: Profile, reference: Profile, records: Sequence[Fields]) -> Shift | None:
    """How the window differs from the reference, or None. The profiles must be comparable.

    `records` are those that `window` was made from.
    """
    fields = list(window.columns)
    graph = RecordGraph.of([window, reference], fields, fields)
    recent = np.arange(len(graph)) < len(window)
    distinct = graph.one_per_node(np.ones_like(recent))
    gone = find_region(graph, ~recent, recent, distinct)
    topic_vanished = gone.share >= _GONE_SHARE and gone.p_value < _GONE_P

    def new_topics() -> Iterator[tuple[RecordGraph, NewTopic | None]]:
        """What each test for a new topic finds, with the graph in which it looked."""
        unseen = find_unseen(graph, recent, ~recent)
        if unseen:
            yield graph, NewTopic(np.flatnonzero(unseen.inside), unseen.share)
        if topic_vanished:
            # All that remains has grown denser, which random walks would take for a new topic.
            grown = find_region(graph, recent, ~recent, distinct)
            if grown.p_value < _GONE_P:
                yield graph, NewTopic(np.flatnonzero(grown.inside & recent), grown.share)
            return
        # Half of the false alarms go to all fields together, and half to the single ones.
        singles = single_fields(fields)
        yield graph, find_new_topic(graph, recent, distinct, _NEW_P / 2 if singles else _NEW_P)
        for single in singles:
            narrow = RecordGraph.of([window, reference], fields, single)
            picked = narrow.one_per_node(np.ones_like(recent))
            yield narrow, find_new_topic(narrow, recent, picked, _NEW_P / 2 / len(singles))

    findings = []
    quotes = ""
    for seen_in, new in new_topics():
        if new and new.share >= _NEW_SHARE:
            findings.append(f"about {new.share:.0%} of the traffic is unlike the reference")
            quotes = quote_region(seen_in, new.records, records, window, reference)
            break
    if topic_vanished:
        findings.append(f"what made up about {gone.share:.0%} of the reference has become rare")
    now, before = _without_repeats(graph, recent, distinct)
    if len(now) and len(before):
        before = before - len(window)  # From the graph's numbering to the reference's own.
        findings += _length_changes(window, now, reference, before)
        findings += _verdict_changes(window, now, reference, before)
    return Shift("; ".join(findings), quotes) if findings else None


def _without_repeats(
    graph: RecordGraph, recent: Mask, distinct: Indices
) -> tuple[Indices, Indices]:
    """The window's records and the reference's, with no two from one node on the same side.

    A text that both have counts either for one of them or for both, whichever leaves more. It can
    count for both only between samples of one size, since a larger sample reaches rarer texts.
    """
    for_one = distinct[recent[distinct]], distinct[~recent[distinct]]

    size = min(recent.sum(), (~recent).sum())
    equal_samples = np.zeros_like(recent)
    for side in (recent, ~recent):
        shuffled = graph.shuffled[side[graph.shuffled]]
        equal_samples[shuffled[:size]] = True
    for_both = (
        graph.one_per_node(equal_samples & recent),
        graph.one_per_node(equal_samples & ~recent),
    )
    return max(for_one, for_both, key=lambda sides: min(map(len, sides)))


def _length_changes(
    window: Profile, now: Indices, reference: Profile, before: Indices
) -> Iterator[str]:
    """A finding for each field whose length differs between the records `before` and `now`."""
    for name, column in window.columns.items():
        new = column.lengths[now]
        old = reference.columns[name].lengths[before]
        if stats.wasserstein_distance(np.log1p(new), np.log1p(old)) < _LOG_LENGTH:
            continue
        if stats.ks_2samp(new, old, method="asymp").pvalue < _LENGTH_P / len(window.columns):
            change = f"from {_in_words(old)} to {_in_words(new)}"
            yield f'the length of "{name}" went {change} characters'


def _in_words(lengths: NDArray[np.int64]) -> str:
    low, middle, high = np.quantile(lengths, [0.1, 0.5, 0.9])
    return f"{middle:.0f} (mostly {low:.0f} to {high:.0f})"


def _verdict_changes(
    window: Profile, now: Indices, reference: Profile, before: Indices
) -> Iterator[str]:
    """A finding if the mix of verdicts moved. Repeats count for its size, but not as evidence."""
    names = sorted({*window.verdicts.tolist(), *reference.verdicts.tolist()} - {""})

    def tally(*sides: NDArray[np.str_]) -> NDArray[np.int64]:
        return np.array([[(side == name).sum() for name in names] for side in sides], np.int64)

    counts = tally(reference.verdicts[before], window.verdicts[now])
    counts = counts[:, counts.any(axis=0)]
    if counts.sum(axis=1).min() < _FEWEST_VERDICTS:
        return
    if stats.chi2_contingency(counts).pvalue >= _VERDICT_P:
        return
    old, new = (side / side.sum() for side in tally(reference.verdicts, window.verdicts))
    moved = np.abs(new - old)
    if moved.sum() / 2 >= _VERDICT_SHARE:
        most = max(range(len(names)), key=lambda at: (round(moved[at], 9), names[at]))
        yield f'production\'s "{names[most]}" verdicts went from {old[most]:.0%} to {new[most]:.0%}'
