"""Selecting the k best documents of each query: the kernel of every inference."""

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats, Ints, frozen, kernel, run_in_ranges, subroutine
from sklearn_lssvm.solver.block_ascent import ZERO

_WORK_PER_DOCUMENT = 16

_Ranking = tuple[Floats, np.ndarray, Ints]  # keys, first and order, as `top_k` takes them


def top_k(
    keys: Floats, first: np.ndarray | None, order: Ints, ptr: Ints, k: int, n_threads: int
) -> tuple[Ints, Ints]:
    """Select each query's `k` best documents: by `first`, and then by their `keys`.

    Returns positions in `order`, best first within each query, and their pointer array. Ties go to
    the earlier position.
    """
    chosen_ptr = np.append(0, np.cumsum(np.minimum(np.diff(ptr), k)))
    chosen = np.empty(chosen_ptr[-1], np.int64)
    first = np.zeros(len(keys), bool) if first is None else first
    arrays = map(frozen, (keys, first, order, ptr, chosen_ptr))
    run_in_ranges(_select, ptr, _WORK_PER_DOCUMENT, n_threads, *arrays, chosen)
    return chosen, chosen_ptr


@kernel
def _select(
    begin: int,
    end: int,
    keys: Floats,
    first: np.ndarray,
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
                _sink(ranking, heap, size, ZERO, position)
        for last in range(size - 1, 0, -1):
            position, heap[last] = heap[last], heap[0]
            _sink(ranking, heap, last, ZERO, position)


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


@subroutine
def _beats(ranking: _Ranking, position: int, rival: int) -> bool:
    keys, first, order = ranking
    row, other = order[position], order[rival]
    if first[row] != first[other]:
        return first[row] > first[other]
    return keys[row] > keys[other] or (keys[row] == keys[other] and position < rival)
