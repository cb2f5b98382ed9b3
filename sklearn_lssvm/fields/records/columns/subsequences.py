"""How much of two texts is left once the fewest letters are dropped to make them equal."""

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.fields.records.columns.cells import Objects
from sklearn_lssvm.fields.records.columns.terms import AHEAD, Indices, Singles, code_points
from sklearn_lssvm.runtime.kernels import Ints, frozen, kernel
from sklearn_lssvm.runtime.simd import prefetch

_BITS = 64


class Subsequences:
    """Gives RapidFuzz's Indel similarity, without a Python object for each pair of `texts`."""

    def __init__(self, texts: Objects) -> None:
        self._letters, lengths = code_points("".join(texts)), [*map(len, texts)]
        self._ptr, self._carries = np.cumsum([0, *lengths]), np.empty(max(lengths), np.uint64)
        self._places = np.zeros(int(self._letters.max(initial=0)) + 1, np.uint64)

    def similarity(self, i: Indices, j: Indices) -> Singles:
        """Return twice the longest common subsequence of each pair, over its two lengths."""
        pairs, out = (frozen(i, np.int64), frozen(j, np.int64)), np.empty(len(i), np.float32)
        _similarities(self._ptr, self._letters, *pairs, self._places, self._carries, out)
        return out


@kernel
def _similarities(
    ptr: Ints,
    letters: NDArray[np.uint32],
    i: Ints,
    j: Ints,
    places: NDArray[np.uint64],
    carries: NDArray[np.uint64],
    out: Singles,
) -> None:
    """Compare 64 letters of text ``i[e]`` at a time with text ``j[e]`` (Hyyrö, 2004).

    `places` marks where each letter stands among those, and is zero before and after. A carry out
    of the last 64 means that a letter of j has made the common subsequence longer.
    """
    one, top = np.uint64(1), np.uint64(_BITS - 1)
    for e in range(len(i)):
        if e + 2 * AHEAD < len(j):
            prefetch(ptr, j[e + 2 * AHEAD], 2)
            prefetch(letters, ptr[j[e + AHEAD]], ptr[j[e + AHEAD] + 1] - ptr[j[e + AHEAD]])
        left, right = letters[ptr[i[e]] : ptr[i[e] + 1]], letters[ptr[j[e]] : ptr[j[e] + 1]]
        common = np.uint64(0)
        for begin in range(0, len(left), _BITS):
            part, free, common = left[begin : begin + _BITS], ~np.uint64(0), np.uint64(0)
            for k in range(len(part)):
                places[part[k]] |= one << np.uint64(k)
            for k in range(len(right)):
                matched = free & places[right[k]]
                total = free + matched + (carries[k] if begin else np.uint64(0))
                carries[k] = (matched | (free & ~total)) >> top
                free, common = total | (free - matched), common + carries[k]
            for k in range(len(part)):
                places[part[k]] = 0
        n = len(left) + len(right)
        out[e] = 1.0 - (n - 2.0 * common) / n
