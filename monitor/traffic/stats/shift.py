"""Whether a window differs from the reference in content, length or production's verdicts.

Each test needs a size of effect as well as significance. Their false alarms add up to under 1%.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from monitor.core.cases import Fields
from monitor.traffic.stats.novelty import NewTopic, find_new_topic
from monitor.traffic.stats.pool import Mask, Pool, views
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.quotes import describe
from monitor.traffic.stats.region import find_region, find_unseen
from monitor.traffic.stats.similarity import Indices

_NEW_P, _GONE_P, _LENGTH_P, _VERDICT_P = 0.005, 1e-6, 0.001, 0.001
_NEW_SHARE, _GONE_SHARE, _VERDICT_SHARE = 0.015, 0.1, 0.05
_LOG_LENGTH = 0.15


class Shift(NamedTuple):
    findings: str
    """What changed, in words that hold nothing of the traffic's text."""
    quotes: str
    """Typical terms and examples of what is new, if anything is."""


def find_shift(window: Profile, reference: Profile, records: Sequence[Fields]) -> Shift | None:
    """`records` are those that `window` was made from. The profiles must be comparable."""
    fields = list(window.columns)
    pool = Pool.of([window, reference], fields, fields)
    recent = np.arange(len(pool.node)) < len(window)
    delegates = pool.delegates(np.ones_like(recent))
    gone = find_region(pool, ~recent, recent, delegates)
    vanished = gone.share >= _GONE_SHARE and gone.p_value < _GONE_P

    def new_topics() -> Iterator[tuple[Pool, NewTopic | None]]:
        if unseen := find_unseen(pool, recent, ~recent):
            yield pool, NewTopic(np.flatnonzero(unseen.inside), unseen.share)
        if vanished:
            # All that remains has grown denser, which random walks would take for a new topic.
            grown = find_region(pool, recent, ~recent, delegates)
            if grown.p_value < _GONE_P:
                yield pool, NewTopic(np.flatnonzero(grown.inside & recent), grown.share)
            return
        _, *alone = views(fields)
        yield pool, find_new_topic(pool, recent, delegates, _NEW_P / 2 if alone else _NEW_P)
        for view in alone:
            narrow = Pool.of([window, reference], fields, view)
            picked = narrow.delegates(np.ones_like(recent))
            yield narrow, find_new_topic(narrow, recent, picked, _NEW_P / 2 / len(alone))

    findings, quotes = [], ""
    for seen_in, new in new_topics():
        if new and new.share >= _NEW_SHARE:
            findings.append(f"about {new.share:.0%} of the traffic is unlike the reference")
            quotes = describe(seen_in, new.records, records, window, reference)
            break
    if vanished:
        findings.append(f"what made up about {gone.share:.0%} of the reference has become rare")
    now, before = _distinct(pool, recent, delegates)
    if len(now) and len(before):
        before = before - len(window)
        findings += _lengths(window, now, reference, before)
        findings += _verdicts(window, now, reference, before)
    return Shift("; ".join(findings), quotes) if findings else None


def _distinct(pool: Pool, recent: Mask, delegates: Indices) -> tuple[Indices, Indices]:
    """Records of the window and of the reference, without repeats, whichever way gives more.

    A text that both have can count for both only between samples of one size, since a larger
    sample reaches rarer texts.
    """
    size, even = min(recent.sum(), (~recent).sum()), np.zeros_like(recent)
    for side in (recent, ~recent):
        even[pool.order[side[pool.order]][:size]] = True
    for_one = delegates[recent[delegates]], delegates[~recent[delegates]]
    for_both = pool.delegates(even & recent), pool.delegates(even & ~recent)
    return max(for_one, for_both, key=lambda sides: min(map(len, sides)))


def _lengths(window: Profile, now: Indices, reference: Profile, before: Indices) -> Iterator[str]:
    for name, column in window.columns.items():
        after, earlier = column.lengths[now], reference.columns[name].lengths[before]
        moved = stats.wasserstein_distance(np.log1p(after), np.log1p(earlier))
        if moved < _LOG_LENGTH:
            continue
        if stats.ks_2samp(after, earlier, method="asymp").pvalue < _LENGTH_P / len(window.columns):
            yield (
                f'the length of "{name}" went from {_usual(earlier)} to {_usual(after)} characters'
            )


def _usual(lengths: NDArray[np.int64]) -> str:
    low, middle, high = np.quantile(lengths, [0.1, 0.5, 0.9])
    return f"{middle:.0f} (mostly {low:.0f} to {high:.0f})"


def _verdicts(window: Profile, now: Indices, reference: Profile, before: Indices) -> Iterator[str]:
    names = sorted({*window.verdicts.tolist(), *reference.verdicts.tolist()} - {""})

    def tally(*sides: NDArray[np.str_]) -> NDArray[np.int64]:
        return np.array([[(side == name).sum() for name in names] for side in sides], np.int64)

    distinct = tally(reference.verdicts[before], window.verdicts[now])
    distinct = distinct[:, distinct.any(axis=0)]
    if distinct.sum(axis=1).min() < 20 or stats.chi2_contingency(distinct).pvalue >= _VERDICT_P:
        return
    old, new = (side / side.sum() for side in tally(reference.verdicts, window.verdicts))
    moved = np.abs(new - old)
    if moved.sum() / 2 >= _VERDICT_SHARE:
        most = max(range(len(names)), key=lambda at: (round(moved[at], 9), names[at]))
        yield f'production\'s "{names[most]}" verdicts went from {old[most]:.0%} to {new[most]:.0%}'
