"""Find where one sample has records and another has few."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, hypergeom

from monitor.traffic.stats.graph import Mask, RecordGraph
from monitor.traffic.stats.leaning import by_means
from monitor.traffic.stats.similarity import Floats

_TIMES_AS_COMMON = 3
_MOST_UNREPEATED = 0.02
"""Traffic is canned if at most this share of one sample's records is missing from the other."""
_UNSEEN_P = 0.001


class Region(NamedTuple):
    """A part of the graph in which one sample, "ours", is far commoner than another, "theirs"."""

    score: Floats
    """For every record in the graph, how much its surroundings belong to ours."""
    inside: Mask
    share: float
    """The share of ours that is inside, less the share of theirs, repeats included."""
    p_value: float
    """Of the split inside the region. It was picked from many, so only a tiny value counts."""


def find_region(
    graph: RecordGraph,
    ours: Mask,
    theirs: Mask,
    leaning: Callable[[RecordGraph, Floats, Floats], Floats] = by_means,
) -> Region:
    """The largest region in which `ours` are several times as common as `theirs`.

    A node counts once, for the side of one of its records.
    """
    distinct = graph.one_per_node(ours | theirs)
    our_nodes = graph.count_by_node(distinct[ours[distinct]])
    their_nodes = graph.count_by_node(distinct[theirs[distinct]])
    if not (our_nodes.any() and their_nodes.any()):
        return Region(np.zeros(len(ours), np.float32), np.zeros_like(ours), 0, 1)
    score = leaning(graph, our_nodes, their_nodes)

    # Take the best-scoring nodes, up to where the gain peaks. That may be none of them.
    ranked = np.argsort(-score, kind="stable")
    gain = our_nodes / our_nodes.sum() - _TIMES_AS_COMMON * their_nodes / their_nodes.sum()
    size = np.argmax(np.r_[0, np.cumsum(gain[ranked])])
    chosen = np.isin(np.arange(len(score)), ranked[:size])

    inside = chosen[graph.node_of]
    our_share = float(inside[ours].mean())
    their_share = float(inside[theirs].mean())
    share = our_share - their_share if our_share > 2 * their_share else 0

    all_nodes = our_nodes + their_nodes
    p_value = hypergeom.sf(
        int(our_nodes[chosen].sum()) - 1,
        int(all_nodes.sum()),
        int(our_nodes.sum()),
        int(all_nodes[chosen].sum()),
    )
    return Region(score[graph.node_of], inside, share, float(p_value))


def find_unseen(graph: RecordGraph, ours: Mask, theirs: Mask) -> Region | None:
    """The texts that only `ours` have, if the traffic is canned and they are too many for chance.

    Canned traffic repeats a fixed set of texts, too few to form topics, so new ones stand out.
    """
    has_ours = graph.count_by_node(ours) > 0
    has_theirs = graph.count_by_node(theirs) > 0
    samples = [theirs & (graph.sample_of == at) for at in np.unique(graph.sample_of[theirs])]
    most_repeated = max(samples, key=lambda sample: has_ours[graph.node_of[sample]].mean())
    if has_ours[graph.node_of[most_repeated]].mean() < 1 - _MOST_UNREPEATED:
        return None
    only_ours = has_ours & ~has_theirs
    new = only_ours.sum()
    lost = graph.distinct(most_repeated & ~has_ours[graph.node_of])
    chance_of_ours = max(ours.sum() / (ours | most_repeated).sum(), 0.5)
    if binom.sf(new - 1, new + lost, chance_of_ours) > _UNSEEN_P:
        return None
    inside = only_ours[graph.node_of]
    return Region(inside.astype(np.float32), inside, float(inside[ours].mean()), 0)


def share_at_least(ascending: Floats, thresholds: Floats) -> NDArray[np.float64]:
    """For each threshold, the share of the sorted values that reach it."""
    return 1 - np.searchsorted(ascending, thresholds) / len(ascending)
