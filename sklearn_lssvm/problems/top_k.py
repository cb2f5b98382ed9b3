"""Ranking for precision@k: x is a query's documents, and h its k best.

Φ is the mean of the features of h, and Δ = min(1, relevant / k) − precision@k of h. Both are sums
over documents, so each inference selects the documents with the k highest keys.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge

from sklearn_lssvm._kernels import Floats, Ints, frozen, inner, kernel, run_in_ranges
from sklearn_lssvm.solver import Planes, Problem, Rows

# The start's classifier sees about this many feature values at most.
_VALUES_FOR_START = 2**22


class TopKProblem(Problem):
    """Query q owns the documents ``order[ptr[q]:ptr[q + 1]]``.

    `init` is "classifier", "random" or weights.
    """

    def __init__(
        self,
        documents: Rows,
        relevant: NDArray[np.bool_],
        order: Ints,
        ptr: Ints,
        sample_weight: Floats,
        k: int,
        init: str | Floats,
    ) -> None:
        self.documents, self.relevant, self.k, self.init = documents, relevant, k, init
        self.order, self.ptr, queries = _canonical_order(documents, relevant, order, ptr)
        self.sample_weight = sample_weight[queries]
        self.n_weights = documents.width
        self._n_relevant = _count(relevant[self.order], self.ptr)
        self._reachable = np.minimum(self._n_relevant, k)

    @property
    def is_informative(self) -> bool:
        """Whether some query has both a relevant and an irrelevant document."""
        mixed = (self._n_relevant > 0) & (self._n_relevant < np.diff(self.ptr))
        return bool(self.sample_weight[mixed].any())

    @property
    def loss_at_zero(self) -> float:
        """Σᵢ sᵢ max Δ: the sum of the slacks at w = 0."""
        left_out = np.maximum(np.diff(self.ptr) - self.k, 0)
        unavoidable = np.maximum(self._n_relevant - left_out, 0)
        return inner(self.sample_weight, (self._reachable - unavoidable) / self.k)

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        if attempt == 0 and not isinstance(self.init, str):
            return self.complete(self.init)
        if isinstance(self.init, str) and self.init == "random":
            return self.complete(rng.standard_normal(self.n_weights))
        resampled = rng.exponential(size=len(self.sample_weight)) if attempt else 1.0
        return self.complete(self.classifier(self.sample_weight * resampled, rng))

    def classifier(self, query_weights: Floats, rng: np.random.Generator) -> Floats:
        """Fit relevance by least squares, with each query's weight spread over its documents."""
        sizes = np.diff(self.ptr)
        weights = np.repeat(query_weights / query_weights.mean() / np.maximum(sizes, 1), sizes)
        seen = np.flatnonzero(weights)
        share = _VALUES_FOR_START / max(len(self.documents.data), 1)
        if share < 1:
            seen = np.sort(rng.choice(seen, int(share * len(seen)) + 1, replace=False))
        rows = self.order[seen]
        features = self.documents.matrix()[rows].astype(np.float64)
        model = Ridge(copy_X=False).fit(features, self.relevant[rows], weights[seen])
        return model.coef_

    def loss_augmented(self, weights: Floats) -> Planes:
        keys = self.documents.scores(weights, self.n_threads) - self.relevant
        return self._planes(*top_k(keys, None, self.order, self.ptr, self.k, self.n_threads))

    def complete(self, weights: Floats) -> Planes:
        scores = self.documents.scores(weights, self.n_threads)
        return self._planes(
            *top_k(scores, self.relevant, self.order, self.ptr, self.k, self.n_threads)
        )

    def _planes(self, chosen: Ints, ptr: Ints) -> Planes:
        # In the problem's order, one set of documents always gives the same rounded mean.
        rows = self.order[np.sort(chosen)]
        loss = (self._reachable - _count(self.relevant[rows], ptr)) / self.k
        return Planes(loss, own=self.documents.sums(rows, ptr, 1 / np.maximum(np.diff(ptr), 1)))


def top_k(
    keys: Floats, first: NDArray[np.bool_] | None, order: Ints, ptr: Ints, k: int, n_threads: int
) -> tuple[Ints, Ints]:
    """Select each query's `k` documents of the highest keys, taking those marked `first` first.

    Returns positions in `order`, best first within each query, and their pointer array. Ties go to
    the earlier position.
    """
    chosen_ptr = np.append(0, np.cumsum(np.minimum(np.diff(ptr), k)))
    chosen = np.empty(chosen_ptr[-1], np.int64)
    first = np.zeros(len(keys), bool) if first is None else first
    arrays = map(frozen, (keys, first, order, ptr, chosen_ptr))
    run_in_ranges(_select, ptr, 16, n_threads, *arrays, chosen)
    return chosen, chosen_ptr


def _count(marked: NDArray[np.bool_], ptr: Ints) -> Ints:
    return np.diff(np.append(0, np.cumsum(marked))[ptr])


def _canonical_order(
    documents: Rows, relevant: NDArray[np.bool_], order: Ints, ptr: Ints
) -> tuple[Ints, Ints, Ints]:
    """Sort documents, and then queries, by a hash of their content.

    Ties between scores are broken by position, and files often list relevant documents first.
    This way training cannot learn from, or depend on, the order of the rows.
    """
    direction = np.random.default_rng(0).standard_normal(documents.width + 1)
    keys = (documents.scores(direction[1:]) + direction[0] * relevant)[order]
    query = np.repeat(np.arange(len(ptr) - 1), np.diff(ptr))
    by_key = np.argsort(keys)
    queries = np.argsort(np.bincount(query[by_key], keys[by_key], len(ptr) - 1), kind="stable")
    by_query = np.argsort(np.argsort(queries)[query[by_key]], kind="stable")
    return order[by_key[by_query]], np.append(0, np.cumsum(np.diff(ptr)[queries])), queries


@kernel
def _select(
    begin: int,
    end: int,
    keys: Floats,
    first: NDArray[np.bool_],
    order: Ints,
    ptr: Ints,
    chosen_ptr: Ints,
    chosen: Ints,
) -> None:
    """Keep each query's best in a short sorted list. Most documents cost one comparison."""
    for q in range(begin, end):
        best, size = chosen[chosen_ptr[q] : chosen_ptr[q + 1]], 0
        for position in range(ptr[q], ptr[q + 1]):
            row, slot = order[position], size
            while slot > 0:
                rival = order[best[slot - 1]]
                if first[row] < first[rival] or (
                    first[row] == first[rival] and keys[row] <= keys[rival]
                ):
                    break
                if slot < len(best):
                    best[slot] = best[slot - 1]
                slot -= 1
            if slot < len(best):
                best[slot], size = position, min(size + 1, len(best))
