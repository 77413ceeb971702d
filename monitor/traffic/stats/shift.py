"""Whether traffic is unlike all that is remembered, in content, length or production's verdicts.

Each test needs a size of effect as well as significance.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monitor.traffic.stats.graph import Mask, RecordGraph, build_graphs
from monitor.traffic.stats.memory import Remembered, reference_of
from monitor.traffic.stats.mix import mix_changes
from monitor.traffic.stats.novelty import NewTopic, NoveltyTest
from monitor.traffic.stats.region import find_region, find_unseen

# For each test, the p-value that it must beat and the smallest effect that counts.
_NEW_P = 0.005
_NEW_SHARE = 0.004
_NEW_RECORDS = 8
_CANNED_SHARE = 0.015
_REGION_P = 1e-6
_GONE_SHARE = 0.1

_SPANS = (1, 2, 3, 4, 5, 7, 10, 14, 21)
"""The last so many windows are tested together, against all those before them."""


class Shift(NamedTuple):
    """How a window, perhaps with the last few, differs from earlier traffic."""

    findings: str
    """What changed, in words that hold nothing of the traffic's text."""
    began_in: int
    """The key of the first window that has it."""
    is_new: Mask
    """For each record of the last window, whether it is about something new."""


class _NewTraffic(NamedTuple):
    onset: int
    """The position of the first window that has it."""
    records: Mask
    share: float


def find_shift(windows: Sequence[Remembered]) -> Shift | None:
    """How the last window differs from those before it, or None. All must be comparable."""
    *memory, last = windows
    if not memory:
        return None
    profiles = [each.profile for each in windows]
    graphs = build_graphs(profiles)
    reference = reference_of(memory)
    gone = _share_gone(graphs[0], reference)
    new = _new_canned_texts(graphs[0])
    if new is None:
        new = _topic_in_place_of_another(graphs[0]) if gone else _new_topic(graphs, windows)

    findings = []
    if new:
        count = len(windows) - new.onset
        span = f" of the last {count} windows" if count > 1 else ""
        findings.append(f"about {new.share:.0%} of the traffic{span} is unlike the reference")
    if gone:
        findings.append(f"what made up about {gone:.0%} of the reference has become rare")
    findings += mix_changes(graphs[0], profiles, reference)
    if not findings:
        return None
    size = len(last.profile)
    if new is None:
        return Shift("; ".join(findings), last.key, np.zeros(size, bool))
    return Shift("; ".join(findings), windows[new.onset].key, new.records[-size:])


def _new_topic(graphs: Sequence[RecordGraph], windows: Sequence[Remembered]) -> _NewTraffic | None:
    """The likeliest new topic, in any of the spans that began since the last shift."""
    longest = sum(not each.accounted_for for each in windows[1:])
    onsets = sorted({len(windows) - min(span, longest) for span in _SPANS})
    level = _NEW_P / len(onsets) / len(graphs)
    found = [
        topic
        for test in map(NoveltyTest, graphs)
        for onset in onsets
        if (topic := test.since(onset, level)) and _is_large(topic, windows)
    ]
    if not found:
        return None
    topic = max(found, key=lambda each: each.surprise * each.share)
    if not _is_new_in_its_era(windows, topic.onset):
        return None
    return _NewTraffic(topic.onset, topic.records, topic.share)


def _is_large(topic: NewTopic, windows: Sequence[Remembered]) -> bool:
    """Two or three odd records that resemble each other are surprising too, but no topic."""
    records = sum(len(each.profile) for each in windows[topic.onset :])
    return topic.share >= max(_NEW_SHARE, _NEW_RECORDS / records)


def _is_new_in_its_era(windows: Sequence[Remembered], onset: int) -> bool:
    """The last shift's topic is still rare in all that is remembered, and must not count twice."""
    opener = max((at for at in range(onset) if windows[at].opens_era), default=0)
    if not opener:
        return True
    graphs = build_graphs([each.profile for each in windows[opener:]])
    return any(NoveltyTest(graph).since(onset - opener, _NEW_P) for graph in graphs)


def _new_canned_texts(graph: RecordGraph) -> _NewTraffic | None:
    last = graph.sample_of[-1]
    unseen = find_unseen(graph, graph.sample_of == last, graph.sample_of < last)
    if unseen is None or unseen.share < _CANNED_SHARE:
        return None
    return _NewTraffic(last, unseen.inside, unseen.share)


def _topic_in_place_of_another(graph: RecordGraph) -> _NewTraffic | None:
    """When a topic has gone, all that remains is denser. So a new one must be far denser still."""
    last = graph.sample_of[-1]
    grown = find_region(graph, graph.sample_of == last, graph.sample_of < last)
    if grown.p_value >= _REGION_P or grown.share < _NEW_SHARE:
        return None
    return _NewTraffic(last, grown.inside, grown.share)


def _share_gone(graph: RecordGraph, reference: Sequence[int]) -> float:
    """The share of a topic that each window of the reference has and the last one lacks, or 0."""
    in_window = graph.sample_of == graph.sample_of[-1]
    gone = find_region(graph, np.isin(graph.sample_of, reference), in_window)
    least = min(gone.inside[graph.sample_of == at].mean() for at in reference)
    now = gone.inside[in_window].mean()
    was_always_there = least - now >= _GONE_SHARE and least > 2 * now
    return gone.share if was_always_there and gone.p_value < _REGION_P else 0
