"""The usual rival of the clusterer: a classifier of pairs, whose verdicts are then joined."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

from sklearn_lssvm import PairGraph


class PairwiseClusterer(BaseEstimator):
    """Logistic regression on all candidate pairs of a list of graphs.

    Pairs whose log-odds exceed `threshold` are joined by transitive closure or, with
    ``structure="antecedent"``, best first: each item takes its best earlier partner.
    """

    def __init__(
        self, C: float = 1.0, structure: str = "forest", threshold: float = 0.0, tol: float = 1e-5
    ) -> None:
        self.C = C
        self.structure = structure
        self.threshold = threshold
        self.tol = tol

    def fit(self, X: list[PairGraph], y: list[np.ndarray]) -> "PairwiseClusterer":
        features, same = labelled_pairs(X, y)
        # Equal pairs, found by a random projection, become one with a weight. The optimum stays.
        direction = np.random.default_rng(0).normal(size=features.shape[1])
        keys = features @ direction + same
        _, rows, counts = np.unique(keys, return_index=True, return_counts=True)
        model = LogisticRegression(C=self.C, tol=self.tol, max_iter=2000)
        distinct = sparse.csr_array(features[rows], dtype=float)
        self.classifier_ = model.fit(distinct, same[rows], sample_weight=counts)
        return self

    def decision_function(self, X: list[PairGraph]) -> list[np.ndarray]:
        return [self.classifier_.decision_function(graph.features) for graph in X]

    def predict(self, X: list[PairGraph]) -> list[np.ndarray]:
        pairs = zip(X, self.decision_function(X), strict=True)
        return [join(graph, scores, self.structure, self.threshold) for graph, scores in pairs]


def labelled_pairs(X: list[PairGraph], y: list[np.ndarray]) -> tuple[Any, np.ndarray]:
    """Return the features of all pairs, and whether each is inside a true cluster."""
    stack = sparse.vstack if sparse.issparse(X[0].features) else np.vstack
    same = [np.equal(*labels[graph.edges.T]) for graph, labels in zip(X, y, strict=True)]
    return stack([graph.features for graph in X]), np.concatenate(same)


def links(graph: PairGraph, scores: np.ndarray, structure: str, threshold: float) -> np.ndarray:
    """Return the (earlier, later) pairs that are accepted. Of equal partners the nearest wins."""
    edges, scores = np.sort(graph.edges[scores > threshold]), scores[scores > threshold]
    if structure == "antecedent":
        edges = edges[np.lexsort((-edges[:, 0], -scores))]
        edges = edges[np.unique(edges[:, 1], return_index=True)[1]]
    return edges


def join(graph: PairGraph, scores: np.ndarray, structure: str, threshold: float) -> np.ndarray:
    """Return each item's cluster."""
    edges = links(graph, scores, structure, threshold)
    matrix = sparse.coo_array((np.ones(len(edges)), tuple(edges.T)), (graph.n_items,) * 2)
    return connected_components(matrix, directed=False)[1]
