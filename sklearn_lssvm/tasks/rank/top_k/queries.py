"""Φ and Δ of ranking: x is a query's documents, and h its k best.

Under both measures, Φ and Δ weigh the ranks of h alike: w·Φ ∓ Δ = Σᵣ dᵣ (w·xᵣ ± worthᵣ) + a
constant, where dᵣ never rises with the rank r. By the rearrangement inequality, the best h is
then the k documents of the highest w·x ± worth, in that order, however many grades there are.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from sklearn_lssvm.data.sets.layouts import Layout
from sklearn_lssvm.runtime.kernels import Floats, Ints
from sklearn_lssvm.solver import Rows
from sklearn_lssvm.tasks.rank.score_order import ScoreOrder, discounts, gains
from sklearn_lssvm.tasks.rank.top_k.selection import top_k


class Judged(NamedTuple):
    """A piece of queries, with each document's grade and each query's weight."""

    documents: Rows
    grades: np.ndarray
    layout: Layout
    weights: Floats


class Queries(ABC):
    """Query q owns the documents ``order[ptr[q]:ptr[q + 1]]``.

    Δ is how far the measure of h falls short of the best that its query allows.
    """

    def __init__(
        self, documents: Rows, worth: np.ndarray, order: Ints, ptr: Ints, weights: Floats, k: int
    ) -> None:
        self.documents, self.worth, self.k = documents, worth, k
        self.order, self.ptr, self.weights, self.sizes = order, ptr, weights, np.diff(ptr)

    def select(
        self, keys: Floats, first: np.ndarray | None = None, n_threads: int = 1
    ) -> tuple[Ints, Ints]:
        """Return each query's h, as `top_k` does."""
        return top_k(keys, first, self.order, self.ptr, self.k, n_threads)

    @abstractmethod
    def features(self, chosen: Ints, ptr: Ints) -> Rows:
        """Return Φ of each query's h."""

    @abstractmethod
    def losses(self, chosen: Ints, ptr: Ints) -> Floats:
        """Return Δ of each query's h."""

    @abstractmethod
    def levels(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each query's measure in a random order, by these scores, and in the best order."""

    def _rankings(self, grades: np.ndarray, scores: Floats, min_relevance: float) -> ScoreOrder:
        return ScoreOrder(grades[self.order], scores[self.order], self.ptr, min_relevance)


class PrecisionQueries(Queries):
    """Φ is the mean of the features of h. A document's worth is whether it is relevant."""

    def __init__(
        self, documents: Rows, relevant: np.ndarray, order: Ints, ptr: Ints, weights: Floats, k: int
    ) -> None:
        super().__init__(documents, relevant, order, ptr, weights, k)
        self._n_relevant = _count(relevant[self.order], self.ptr)

    def features(self, chosen: Ints, ptr: Ints) -> Rows:
        # In a fixed order, one set of documents always gives the same rounded mean.
        return self.documents.means(self.order[np.sort(chosen)], ptr)

    def losses(self, chosen: Ints, ptr: Ints) -> Floats:
        hits = _count(self.worth[self.order[chosen]], ptr)
        return (np.minimum(self._n_relevant, self.k) - hits) / self.k

    def levels(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        achieved = self._rankings(self.worth, scores, 1).precision(self.k)
        chance = self._n_relevant / np.maximum(self.sizes, self.k)
        return chance, achieved, np.minimum(self._n_relevant, self.k) / self.k


class NDCGQueries(Queries):
    """Φ is the discounted sum of the features of h. Worth is gain over the query's best DCG."""

    def __init__(
        self, documents: Rows, grades: Floats, order: Ints, ptr: Ints, weights: Floats, k: int
    ) -> None:
        query = np.empty_like(order)
        query[order] = owners(ptr)
        gain = gains(grades, query)
        ideal, ideal_ptr = top_k(gain, None, order, ptr, k, 1)
        best = _dcg(gain[order[ideal]], ideal_ptr)
        super().__init__(documents, gain / np.where(best, best, 1)[query], order, ptr, weights, k)
        self._grades = grades
        # This is 1, or 0 with nothing to gain, but rounded as the DCG of any ideal h is.
        self._best = _dcg(self.worth[order[ideal]], ideal_ptr)

    def features(self, chosen: Ints, ptr: Ints) -> Rows:
        return self.documents.sums(self.order[chosen], ptr, _discounts(ptr))

    def losses(self, chosen: Ints, ptr: Ints) -> Floats:
        return self._best - _dcg(self.worth[self.order[chosen]], ptr)

    def levels(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        chance, achieved = (
            self._rankings(self._grades, one, 0).ndcg(self.k) for one in (0 * scores, scores)
        )
        return chance, achieved, self._best


def canonical_order(piece: Judged, scale: Floats | None = None) -> tuple[Ints, Ints, Floats]:
    """Sort documents, and then queries, by a hash of their content. Return order, ptr and weights.

    Ties between scores are broken by position, and files often list relevant documents first.
    This way training cannot learn from, or depend on, the order of the rows. With the features'
    `scale`, the hash does not depend on their units or offsets either.
    """
    documents, grades, (order, ptr, *_), weights = piece
    sizes, query = np.diff(ptr), owners(ptr)
    direction = np.random.default_rng(0).standard_normal(documents.width + 1)
    keys = documents.scores(direction[1:] if scale is None else direction[1:] * scale)
    bounded = 2 * (grades / (1.0 + grades))  # so that no grade drowns out the features
    keys = (keys + direction[0] * bounded)[order]
    if scale is not None:
        lowest = np.full(len(sizes), np.inf)
        np.minimum.at(lowest, query, keys)
        keys -= lowest[query]
    by_key = np.argsort(keys)
    queries = np.lexsort((weights, np.bincount(query[by_key], keys[by_key], len(sizes))))
    # NumPy's stable sort takes linear time on integers of up to 16 bits.
    rank = np.argsort(queries).astype(np.min_scalar_type(len(sizes)))
    by_query = np.argsort(rank[query[by_key]], kind="stable")
    return order[by_key[by_query]], np.append(0, np.cumsum(sizes[queries])), weights[queries]


def owners(ptr: Ints) -> Ints:
    """Return the query of each position."""
    return np.repeat(np.arange(len(ptr) - 1), np.diff(ptr))


def is_mixed(values: np.ndarray, ptr: Ints) -> np.ndarray:
    """Tell of each query whether its `values`, given by position, differ."""
    return _count(values != values[np.repeat(ptr[:-1], np.diff(ptr))], ptr) > 0


def _count(marked: np.ndarray, ptr: Ints) -> Ints:
    return np.diff(np.append(0, np.cumsum(marked))[ptr])


def _discounts(ptr: Ints) -> Floats:
    return discounts(np.arange(ptr[-1]) - np.repeat(ptr[:-1], np.diff(ptr)))


def _dcg(values: Floats, ptr: Ints) -> Floats:
    return np.bincount(owners(ptr), values * _discounts(ptr), len(ptr) - 1).astype(np.float64)
