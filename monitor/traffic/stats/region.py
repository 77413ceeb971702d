"""Find where one sample has records and another has few."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, hypergeom

from monitor.traffic.stats.pool import Mask, Pool
from monitor.traffic.stats.similarity import Indices

_FOLDS = 20
_TIMES_AS_COMMON = 3
_NEVER_REPEATED, _UNSEEN_P = 0.02, 0.001


class Region(NamedTuple):
    score: NDArray[np.float32]
    """For every record in the pool, how much its surroundings belong to the first sample."""
    inside: Mask
    share: float
    """The first sample's share of the region less the second's, repeats included."""
    p_value: float
    """Of the split inside the region. It was picked from many, so only a tiny value counts."""


def find_region(pool: Pool, ours: Mask, theirs: Mask, delegates: Indices) -> Region:
    """The largest stretch in which `ours` are several times as common as `theirs`.

    Each node is scored without its own mark, so it cannot vouch for itself.
    """
    own, other = (pool.marks(delegates[side[delegates]]) for side in (ours, theirs))
    if not (own.any() and other.any()):
        return Region(np.zeros(len(ours), np.float32), np.zeros_like(ours), 0, 1)
    nodes = np.arange(len(own))
    visible = nodes[:, None] % _FOLDS != np.arange(_FOLDS)
    seen = [marks[:, None] * visible for marks in (own, other)]
    own_mass, other_mass = (marks / np.maximum(marks.sum(axis=0), 1) for marks in seen)
    score = pool.leaning(own_mass - other_mass)[nodes, nodes % _FOLDS]

    ranked = np.argsort(-score, kind="stable")
    gain = np.cumsum((own / own.sum() - _TIMES_AS_COMMON * other / other.sum())[ranked])
    chosen = np.isin(nodes, ranked[: np.argmax(np.r_[0, gain])])
    inside = chosen[pool.node]
    here, there = float(inside[ours].mean()), float(inside[theirs].mean())
    hits, misses, total = (int(n.sum()) for n in (own[chosen], other[chosen], own + other))
    return Region(
        score[pool.node],
        inside,
        here - there if here > 2 * there else 0,
        float(hypergeom.sf(hits - 1, total, int(own.sum()), hits + misses)),
    )


def find_unseen(pool: Pool, ours: Mask, theirs: Mask) -> Region | None:
    """Texts that `theirs` lack, where those are a fixed repertoire that `ours` repeat in full.

    Canned traffic has too few distinct texts to form topics, but any new ones are plain to see.
    """
    own, other = pool.marks(ours) > 0, pool.marks(theirs) > 0
    if (~own)[pool.node[theirs]].mean() > _NEVER_REPEATED:
        return None
    new, lost = (own & ~other).sum(), (other & ~own).sum()
    if binom.sf(new - 1, new + lost, max(ours.sum() / (ours | theirs).sum(), 0.5)) > _UNSEEN_P:
        return None
    inside = (own & ~other)[pool.node]
    return Region(inside.astype(np.float32), inside, float(inside[ours].mean()), 0)


def varied(pool: Pool, records: Indices, count: int) -> list[int]:
    """Records that between them resemble as many of these as can be, the most typical first."""
    points, first, copies = np.unique(pool.point[records], return_index=True, return_counts=True)
    alike = np.maximum(pool.points.among(points), 0)
    np.fill_diagonal(alike, 1)
    weights, served = np.sqrt(copies, dtype=np.float32), np.zeros(len(points), np.float32)
    picked: list[int] = []
    for _ in range(min(count, len(points))):
        gain = np.maximum(alike - served, 0) @ weights
        gain[picked] = -1
        picked.append(int(np.argmax(gain)))
        served = np.maximum(served, alike[picked[-1]])
    return [int(record) for record in records[first[picked]]]
