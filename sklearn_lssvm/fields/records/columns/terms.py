"""Texts as sets of terms, each weighed by its rarity."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from sklearn_lssvm.runtime.extras import require
from sklearn_lssvm.runtime.kernels import Floats, Ints, compiled, frozen, run_in_ranges
from sklearn_lssvm.runtime.simd import prefetch

Indices = NDArray[np.integer]
Singles = NDArray[np.float32]

_BITS_PER_CHARACTER = 21
_GLANCE = 256  # pairs that show which side comes in runs
AHEAD = 8  # pairs between two links of a chain of prefetches


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def mark_trigrams(texts: Iterable[str]) -> sp.csr_array:
    """Mark each text's runs of three characters, in words padded with a space on either side."""
    texts = [" ".join(text.split()) for text in texts]
    characters = code_points(f" {' '.join(texts)} ")
    is_middle = characters[1:-1] != ord(" ")
    keys = characters[:-2][is_middle].astype(np.int64)
    for following in (characters[1:-1], characters[2:]):
        keys <<= _BITS_PER_CHARACTER
        keys |= following[is_middle]
    return _mark(keys, [len(text) - text.count(" ") for text in texts], sort=True)


def mark_terms(term_lists: Iterable[list[str]], *, sort: bool = False) -> sp.csr_array:
    """Mark the terms of each list, in a matrix of shape (n, terms)."""
    return _mark(*_joined(term_lists), sort)


def mark_words_and_pairs(texts: Iterable[str]) -> sp.csr_array:
    """Mark each text's words, and then each two that follow one another."""
    words, lengths = _joined(map(str.split, texts))
    codes, distinct = require("pandas", extra="records").factorize(words)
    owner = np.repeat(np.arange(len(lengths)), lengths)
    follows = owner[1:] == owner[:-1]
    pairs, owners = (codes[:-1] + 1) * len(distinct) + codes[1:], np.r_[owner, owner[1:][follows]]
    keys = np.r_[codes, pairs[follows]][np.argsort(owners, kind="stable")]
    return _mark(keys, np.bincount(owners, minlength=len(lengths)), sort=False)


def _joined(term_lists: Iterable[list[str]]) -> tuple[NDArray[np.object_], list[int]]:
    terms, lengths = [], []
    for one_list in term_lists:
        terms += one_list
        lengths.append(len(one_list))
    return np.fromiter(terms, object, len(terms)), lengths


def _mark(terms: NDArray[Any], lengths: Any, sort: bool) -> sp.csr_array:
    columns, distinct = require("pandas", extra="records").factorize(terms, sort=sort)
    ptr = np.cumsum([0, *lengths], dtype=np.int32 if len(terms) < 2**31 else np.int64)
    entries = np.ones(len(terms), bool), columns.astype(np.int32), ptr
    marks = sp.csr_array(entries, shape=(len(lengths), max(len(distinct), 1)))
    marks.sum_duplicates()
    return marks


class Terms:
    """TF-IDF vectors of texts, in which a term counts once.

    Text i is row i of `marks`, and occurs ``counts[i]`` times in its table. With `counts` the
    `vectors` have unit length. Without, each term weighs 1.

    Stored models were trained on sums in single precision, taken in the order of the terms.
    """

    def __init__(self, marks: sp.csr_array, counts: NDArray[Any] | None = None) -> None:
        self.marks, self.weights = marks, np.ones(marks.shape[1], np.float32)
        if counts is not None:
            frequency = (counts.astype(float) @ marks).astype(np.float32)
            self.weights += np.log(np.float32(1 + counts.sum()) / (1 + frequency))
        self._rows = frozen(marks.indptr, np.int64), frozen(marks.indices, np.uint32)
        self._held = np.zeros(len(self.weights), np.float32)
        entries = self.weights[marks.indices], marks.indices, marks.indptr
        self.vectors = sp.csr_array(entries, shape=marks.shape)
        if counts is not None:
            self.vectors = normalize(self.vectors, copy=False)

    @cached_property
    def _squares(self) -> tuple[Singles, Singles, Floats]:
        """Each entry's square, a 1 for each entry, and each text's sum of squares."""
        squares = self.vectors.power(2)
        totals = np.maximum(squares @ np.ones(squares.shape[1]), 1e-12)
        return squares.data, np.ones_like(squares.data), totals

    def products(self, i: Indices, j: Indices) -> Singles:
        """Return the cosine of each pair of texts or, without `counts`, their shared terms."""
        return self._products(i, self.vectors.data, j, self.vectors.data)

    def share(self, i: Indices, j: Indices) -> Floats:
        """Return the share of the squared weights of text ``i[e]`` that text ``j[e]`` has too."""
        squares, ones, totals = self._squares
        return self._products(i, squares, j, ones) / totals[i]

    def containment(self, i: Indices, j: Indices, cosines: Singles) -> Floats:
        """Return the larger `share` of each pair, which is 0 where its cosine is."""
        shares, some = np.zeros(len(i)), np.flatnonzero(cosines)
        shares[some] = np.maximum(self.share(i[some], j[some]), self.share(j[some], i[some]))
        return shares

    def _products(self, i: Indices, left: Singles, j: Indices, right: Singles) -> Singles:
        if np.count_nonzero(np.diff(i[:_GLANCE])) > np.count_nonzero(np.diff(j[:_GLANCE])):
            i, left, j, right = j, right, i, left
        sides = frozen(i, np.int64), frozen(left), frozen(j, np.int64), frozen(right)
        out = np.empty(len(i), np.float32)
        unit = self.marks.nnz / self.marks.shape[0]
        run_in_ranges(_row_products, len(i), unit, 1, *self._rows, *sides, self._held, out)
        return out


@compiled
def _row_products(
    begin: int,
    end: int,
    ptr: Ints,
    terms: NDArray[np.uint32],
    i: Ints,
    left: Singles,
    j: Ints,
    right: Singles,
    held: Singles,
    out: Singles,
) -> None:
    """Multiply row ``i[e]`` with the entries `left` by row ``j[e]`` with the entries `right`.

    `held` (terms,) is zero but for row i, which a run of equal i reuses.
    """
    for e in range(begin, end):
        if e + 2 * AHEAD < end:
            prefetch(ptr, j[e + 2 * AHEAD], 2)
            first, last = ptr[j[e + AHEAD]], ptr[j[e + AHEAD] + 1]
            prefetch(terms, first, last - first)
            prefetch(right, first, last - first)
        if e == begin or i[e] != i[e - 1]:
            for k in range(ptr[i[e]], ptr[i[e] + 1]):
                held[terms[k]] = left[k]
        total = np.float32(0)
        for k in range(np.uint64(ptr[j[e]]), np.uint64(ptr[j[e] + 1])):
            total += held[terms[k]] * right[k]
        out[e] = total
        if e + 1 == end or i[e] != i[e + 1]:
            for k in range(ptr[i[e]], ptr[i[e] + 1]):
                held[terms[k]] = 0
