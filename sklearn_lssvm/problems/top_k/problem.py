"""Ranking for precision@k: x is a query's documents, and h its k best.

Φ is the mean of the features of h, and Δ = min(1, relevant / k) − precision@k of h. Both are sums
over documents, so each inference selects the documents with the k highest keys.
"""

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats, Ints, frozen, inlined, kernel, run_in_ranges, subroutine
from sklearn_lssvm.solver import Planes, Problem, Rows

_WORK_PER_DOCUMENT = 16

_Ranking = tuple[Floats, NDArray[np.bool_], Ints]  # keys, first and order, as `top_k` takes them


class TopKProblem(Problem):
    """Query q owns the documents ``order[ptr[q]:ptr[q + 1]]``. The problem reorders the queries."""

    slack_at_zero: Floats

    def __init__(
        self,
        documents: Rows,
        relevant: NDArray[np.bool_],
        order: Ints,
        ptr: Ints,
        sample_weight: Floats,
        k: int,
    ) -> None:
        self.documents, self.relevant, self.k = documents, relevant, k
        self.order, self.ptr, self.sample_weight = _canonical_order(
            documents, relevant, order, ptr, sample_weight
        )
        self.n_weights = documents.width
        self.sizes, self.n_relevant = np.diff(self.ptr), count(relevant[self.order], self.ptr)
        self._most_hits = np.minimum(self.n_relevant, k)
        fewest_hits = np.maximum(self.n_relevant - np.maximum(self.sizes - k, 0), 0)
        self.slack_at_zero = (self._most_hits - fewest_hits) / k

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
        loss = (self._most_hits - count(self.relevant[rows], ptr)) / self.k
        return Planes(loss, own=self.documents.means(rows, ptr))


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
    run_in_ranges(_select, ptr, _WORK_PER_DOCUMENT, n_threads, *arrays, chosen)
    return chosen, chosen_ptr


def count(marked: NDArray[np.bool_], ptr: Ints) -> Ints:
    return np.diff(np.append(0, np.cumsum(marked))[ptr])


def _canonical_order(
    documents: Rows, relevant: NDArray[np.bool_], order: Ints, ptr: Ints, sample_weight: Floats
) -> tuple[Ints, Ints, Floats]:
    """Sort documents, and then queries, by a hash of their content.

    Ties between scores are broken by position, and files often list relevant documents first.
    This way training cannot learn from, or depend on, the order of the rows.
    """
    direction = np.random.default_rng(0).standard_normal(documents.width + 1)
    keys = (documents.scores(direction[1:]) + direction[0] * relevant)[order]
    sizes = np.diff(ptr)
    query = np.repeat(np.arange(len(sizes)), sizes)
    by_key = np.argsort(keys)
    queries = np.lexsort((sample_weight, np.bincount(query[by_key], keys[by_key], len(sizes))))
    # NumPy's stable sort takes linear time on integers of up to 16 bits.
    rank = np.argsort(queries).astype(np.min_scalar_type(len(sizes)))
    by_query = np.argsort(rank[query[by_key]], kind="stable")
    return order[by_key[by_query]], np.append(0, np.cumsum(sizes[queries])), sample_weight[queries]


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
    """Keep each query's best in a heap whose root is the worst of them, then sort the heap.

    Most documents cost one comparison with the root, and none more than about 2 log₂ k.
    """
    ranking = (keys, first, order)
    for q in range(begin, end):
        heap = chosen[chosen_ptr[q] : chosen_ptr[q + 1]]
        size = len(heap)
        for slot in range(size - 1, -1, -1):
            _sink(ranking, heap, size, slot, ptr[q] + slot)
        for position in range(ptr[q] + size, ptr[q + 1]):
            if _beats(ranking, position, heap[0]):
                _sink(ranking, heap, size, 0, position)
        for last in range(size - 1, 0, -1):
            position, heap[last] = heap[last], heap[0]
            _sink(ranking, heap, last, 0, position)


@subroutine
def _sink(ranking: _Ranking, heap: Ints, size: int, slot: int, position: int) -> None:
    """Put `position` at `slot` of ``heap[:size]``, or below it if it beats a child."""
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        if child + 1 < size and _beats(ranking, heap[child], heap[child + 1]):
            child += 1
        if not _beats(ranking, position, heap[child]):
            break
        heap[slot] = heap[child]
        slot = child
    heap[slot] = position


@inlined
def _beats(ranking: _Ranking, position: int, rival: int) -> bool:
    keys, first, order = ranking
    row, other = order[position], order[rival]
    if first[row] != first[other]:
        return first[row]
    return keys[row] > keys[other] or (keys[row] == keys[other] and position < rival)
