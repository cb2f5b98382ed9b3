"""The splits into training, validation and test queries that the ranking benchmarks share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks import data
from sklearn_lssvm import LatentSSVMRanker, split_by_group

CUTOFFS = (1, 3, 5, 10)
RAMP_CS = (0.001, 0.01, 0.1, 1)


class Queries(NamedTuple):
    X: list[np.ndarray]
    y: list[np.ndarray]

    def take(self, chosen: np.ndarray) -> "Queries":
        return Queries([self.X[q] for q in chosen], [self.y[q] for q in chosen])

    def apply(self, function: Callable[[np.ndarray], np.ndarray]) -> list[np.ndarray]:
        """Return each query's part of what a function makes of the flat rows."""
        return np.split(function(np.vstack(self.X)), np.cumsum([len(y) for y in self.y])[:-1])

    def start(self, min_relevance: int) -> np.ndarray:
        """Return the weights from which the ranker starts on these queries."""
        ranker = LatentSSVMRanker(bound="ramp", C=1e-30, min_relevance=min_relevance)
        return ranker.fit(*self).coef_


class Fold(NamedTuple):
    train: Queries
    validation: Queries
    test: Queries


def queries(X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> Queries:
    """Split rows into queries, shuffled so that no method can learn from the order of the file."""
    rows = np.lexsort((np.random.default_rng(0).random(len(y)), groups))
    return Queries(*split_by_group(X[rows], y[rows].astype(int), groups=groups[rows]))


def ohsumed_folds() -> list[Fold]:
    """Return LETOR's five folds: three parts to train on, one to validate, one to test."""
    parts = [queries(*part) for part in data.ohsumed_parts()]
    folds = []
    for first in range(5):
        *train, validation, test = parts[first:] + parts[:first]
        X, y = [x for part in train for x in part.X], [y for part in train for y in part.y]
        folds.append(Fold(Queries(X, y), validation, test))
    return folds


def lightgbm_folds() -> list[Fold]:
    """Hold out each quarter of the training queries for validation. All share the test queries."""
    train, test = (queries(*data.lightgbm_example(part)) for part in ("train", "test"))
    quarter = np.arange(len(train.y)) % 4
    return [
        Fold(
            train.take(np.flatnonzero(quarter != q)), train.take(np.flatnonzero(quarter == q)), test
        )
        for q in range(4)
    ]
