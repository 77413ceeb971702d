"""Score each node of a graph by how far it leans to one sample, "ours", and away from another.

The nodes are dealt into folds, and each is scored by the other folds alone, so that it cannot
vouch for itself. Both functions take, for each sample, 1 for the nodes that count for it.
"""

import numpy as np
from sklearn.linear_model import Ridge

from monitor.traffic.stats.graph import RecordGraph
from monitor.traffic.stats.similarity import Floats, likeness, without_tags

_FOLDS_OF_MEANS = 20
_FOLDS_OF_REGRESSION = 10
_FEWEST_TO_REGRESS = 300
_PENALTY = 5
_ROUNDS = 6
_STEPS = 2
"""A node's score is the average of those within this many steps."""


def by_means(graph: RecordGraph, ours: Floats, theirs: Floats) -> Floats:
    """How much more each node resembles our nodes than theirs, on average."""
    weights = _shares_by_fold(ours, _FOLDS_OF_MEANS) - _shares_by_fold(theirs, _FOLDS_OF_MEANS)
    vectors = graph.node_vectors()
    return _held_out(graph, likeness(without_tags(vectors, ours, theirs), weights))


def by_regression(graph: RecordGraph, ours: Floats, theirs: Floats) -> Floats:
    """A ridge regression's score, which discounts the wording that close topics share.

    A small sample cannot show which wording that is, and does better by its mean.
    """
    fewest = min(ours.sum(), theirs.sum())
    if fewest < _FEWEST_TO_REGRESS:
        return by_means(graph, ours, theirs)
    folds = _FOLDS_OF_REGRESSION
    weights = _shares_by_fold(ours, folds) + _shares_by_fold(theirs, folds)
    vectors = without_tags(graph.node_vectors(), ours, theirs)
    is_dense = isinstance(vectors, np.ndarray)  # Only then would a fit write over it.
    model = Ridge(_PENALTY / fewest, solver="lsqr", max_iter=_ROUNDS, copy_X=is_dense)
    by_fold = [model.fit(vectors, ours, each).predict(vectors) for each in weights.T]
    return _held_out(graph, np.column_stack(by_fold))


def _shares_by_fold(counts: Floats, folds: int) -> Floats:
    """Each node's share of the sample, in a column for each fold that is left out."""
    outside_fold = np.arange(len(counts))[:, None] % folds != np.arange(folds)
    visible = counts[:, None] * outside_fold
    return np.asarray(visible / np.maximum(visible.sum(axis=0), 1))


def _held_out(graph: RecordGraph, by_fold: Floats) -> Floats:
    """The score of each node's surroundings, in the column that left its fold out."""
    nodes = np.arange(len(by_fold))
    return np.asarray(graph.smooth(by_fold, _STEPS)[nodes, nodes % by_fold.shape[1]])
