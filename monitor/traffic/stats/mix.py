"""Whether a window's lengths or verdicts are unlike those of every window of the reference.

The evidence is taken against the whole reference, with repeats counting once. The size of the
effect is taken against each of its windows, so that what has been seen before is no change.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn.preprocessing import normalize

from monitor.traffic.stats.graph import Mask, RecordGraph
from monitor.traffic.stats.profile import Profile
from monitor.traffic.stats.similarity import Indices

Verdicts = NDArray[np.str_]
"""Empty where production gave none."""

# For each test, the p-value that it must beat and the smallest effect that counts.
_LENGTH_P = 0.001
_LOG_LENGTH = 0.15
_VERDICT_P = 0.001
_VERDICT_SHARE = 0.05

_ONE_WINDOW_P = 0.05
"""Chance alone puts small windows far apart, so the effect must be beyond that too."""
_FEWEST_VERDICTS = 20


def mix_changes(
    graph: RecordGraph, profiles: Sequence[Profile], reference: Sequence[int]
) -> Iterator[str]:
    """A finding for each way in which the last profile differs from those at `reference`."""
    in_window = graph.sample_of == len(profiles) - 1
    now, before = _without_repeats(graph, in_window, np.isin(graph.sample_of, reference))
    if not (len(now) and len(before)):
        return
    each_window = [graph.sample_of == at for at in reference]
    fields = profiles[-1].columns
    for name in fields:
        lengths = np.concatenate([profile.columns[name].lengths for profile in profiles])
        is_evident = _lengths_differ(lengths[now], lengths[before], _LENGTH_P / len(fields))
        if is_evident and all(_lengths_differ(lengths[now], lengths[old]) for old in each_window):
            change = f"from {_in_words(lengths[before])} to {_in_words(lengths[now])}"
            yield f'the length of "{name}" went {change} characters'

    verdicts = np.concatenate([profile.verdicts for profile in profiles])
    if _verdicts_p(verdicts[now], verdicts[before]) < _VERDICT_P:
        new = verdicts[in_window]
        graded = [verdicts[old] for old in each_window if _count(verdicts[old]) >= _FEWEST_VERDICTS]
        if graded and all(_verdicts_differ(new, old) for old in graded):
            yield _verdicts_in_words(new, np.concatenate(graded))


def _without_repeats(graph: RecordGraph, now: Mask, before: Mask) -> tuple[Indices, Indices]:
    """The records of both sides, with no two from one node on the same side.

    A text that both have counts either for one of them or for both, whichever leaves more. It can
    count for both only between samples of one size, since a larger sample reaches rarer texts.
    """
    distinct = graph.one_per_node(now | before)
    for_one = distinct[now[distinct]], distinct[before[distinct]]

    size = min(now.sum(), before.sum())
    equal_samples = np.zeros_like(now)
    for side in (now, before):
        shuffled = graph.shuffled[side[graph.shuffled]]
        equal_samples[shuffled[:size]] = True
    for_both = graph.one_per_node(equal_samples & now), graph.one_per_node(equal_samples & before)
    return max(for_one, for_both, key=lambda sides: min(map(len, sides)))


def _lengths_differ(
    new: NDArray[np.int64], old: NDArray[np.int64], level: float = _ONE_WINDOW_P
) -> bool:
    if stats.wasserstein_distance(np.log1p(new), np.log1p(old)) < _LOG_LENGTH:
        return False
    return bool(stats.ks_2samp(new, old, method="asymp").pvalue < level)


def _in_words(lengths: NDArray[np.int64]) -> str:
    low, middle, high = np.quantile(lengths, [0.1, 0.5, 0.9])
    return f"{middle:.0f} (mostly {low:.0f} to {high:.0f})"


def _verdicts_differ(new: Verdicts, old: Verdicts) -> bool:
    _, counts = _tally(new, old)
    new_shares, old_shares = normalize(counts, "l1")
    moved = np.abs(new_shares - old_shares).sum() / 2
    return bool(moved >= _VERDICT_SHARE and _verdicts_p(new, old) < _ONE_WINDOW_P)


def _verdicts_p(new: Verdicts, old: Verdicts) -> float:
    if min(_count(new), _count(old)) < _FEWEST_VERDICTS:
        return 1
    return float(stats.chi2_contingency(_tally(new, old)[1]).pvalue)


def _verdicts_in_words(new: Verdicts, old: Verdicts) -> str:
    """Names the verdict whose share moved the most."""
    names, counts = _tally(new, old)
    now, before = normalize(counts, "l1")
    moved = np.abs(now - before)
    most = max(range(len(names)), key=lambda at: (round(moved[at], 9), names[at]))
    return f'production\'s "{names[most]}" verdicts went from {before[most]:.0%} to {now[most]:.0%}'


def _count(verdicts: Verdicts) -> int:
    return int((verdicts != "").sum())


def _tally(*samples: Verdicts) -> tuple[list[str], NDArray[np.int64]]:
    """The verdicts that occur, and how often each does in each sample."""
    names = sorted(set(np.concatenate(samples).tolist()) - {""})
    return names, np.array([[(each == name).sum() for name in names] for each in samples], np.int64)
