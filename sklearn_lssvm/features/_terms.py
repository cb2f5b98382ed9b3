"""Texts as sets of terms, each weighed by its rarity."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from sklearn_lssvm._extras import require
from sklearn_lssvm._kernels import Floats, Ints, frozen, kernel, run_in_ranges

Indices = NDArray[np.integer]

_BITS_PER_CHARACTER = 21


def mark_trigrams(texts: Iterable[str]) -> sp.csr_array:
    """Mark each text's runs of three characters, in words padded with a space on either side."""
    texts = [" ".join(text.split()) for text in texts]
    joined = f" {' '.join(texts)} ".encode("utf-32-le", "surrogatepass")
    characters = np.frombuffer(joined, np.uint32)
    is_middle = characters[1:-1] != ord(" ")
    keys = characters[:-2][is_middle].astype(np.int64)
    for following in (characters[1:-1], characters[2:]):
        keys <<= _BITS_PER_CHARACTER
        keys |= following[is_middle]
    return _mark(keys, [len(text) - text.count(" ") for text in texts])


def mark_terms(term_lists: Iterable[list[str]]) -> sp.csr_array:
    """Mark the terms of each list, in a matrix of shape (n, terms)."""
    lists = list(term_lists)
    return _mark(np.fromiter(chain.from_iterable(lists), object), list(map(len, lists)))


def _mark(terms: NDArray[Any], lengths: list[int]) -> sp.csr_array:
    columns, distinct = require("pandas", extra="records").factorize(terms)
    entries = np.ones(len(terms), bool), columns.astype(np.int32), np.cumsum([0, *lengths])
    marks = sp.csr_array(entries, shape=(len(lengths), max(len(distinct), 1)))
    marks.sum_duplicates()
    return marks


class Terms:
    """TF-IDF vectors of texts, in which a term counts once.

    Text i is row i of `marks`, and occurs ``counts[i]`` times in its table. Without `counts`,
    all terms weigh the same.
    """

    def __init__(self, marks: sp.csr_array, counts: NDArray[Any] | None = None) -> None:
        self.marks, self.squares = marks, np.ones(marks.shape[1])
        if counts is not None:
            frequency = counts.astype(float) @ marks
            self.squares = (np.log((1 + counts.sum()) / (1 + frequency)) + 1) ** 2
        self.totals = np.maximum(marks @ self.squares, 1e-12)
        self._rows = frozen(marks.indptr, np.int64), frozen(marks.indices, np.int32)

    def vectors(self, rows: Indices) -> sp.csr_array:
        """Return the vectors of some texts, at unit length."""
        marks = self.marks[rows]
        values = np.sqrt(self.squares).astype(np.float32)[marks.indices]
        values /= np.repeat(np.sqrt(self.totals[rows]).astype(np.float32), np.diff(marks.indptr))
        return sp.csr_array((values, marks.indices, marks.indptr), shape=marks.shape)

    def shared(self, i: Indices, j: Indices) -> Floats:
        """Return the squared weights of the terms that texts ``i[e]`` and ``j[e]`` share."""
        if np.count_nonzero(np.diff(i)) > np.count_nonzero(np.diff(j)):
            i, j = j, i
        out, held = np.empty(len(i)), np.zeros(len(self.squares))
        pairs = frozen(i, np.int64), frozen(j, np.int64)
        unit = self.marks.nnz / max(len(self.totals), 1)
        run_in_ranges(_sum_shared, len(i), unit, 1, *self._rows, self.squares, *pairs, held, out)
        return out

    def cosine(self, i: Indices, j: Indices) -> Floats:
        return self.shared(i, j) / np.sqrt(self.totals[i] * self.totals[j])

    def containment(self, i: Indices, j: Indices) -> Floats:
        """Return the larger share of one text's squared weights that the other has too."""
        return self.shared(i, j) / np.minimum(self.totals[i], self.totals[j])


@kernel
def _sum_shared(
    begin: int,
    end: int,
    ptr: Ints,
    terms: NDArray[np.int32],
    weights: Floats,
    i: Ints,
    j: Ints,
    held: Floats,
    out: Floats,
) -> None:
    """`held` (terms,) is zero but for the weights of text i, which a run of equal i reuses."""
    for e in range(begin, end):
        if e == begin or i[e] != i[e - 1]:
            for k in range(ptr[i[e]], ptr[i[e] + 1]):
                held[terms[k]] = weights[terms[k]]
        total = 0.0
        for k in range(np.uint64(ptr[j[e]]), np.uint64(ptr[j[e] + 1])):
            total += held[np.uint32(terms[k])]
        out[e] = total
        if e + 1 == end or i[e] != i[e + 1]:
            for k in range(ptr[i[e]], ptr[i[e] + 1]):
                held[terms[k]] = 0.0
