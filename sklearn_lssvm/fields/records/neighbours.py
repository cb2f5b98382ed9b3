"""The search for the records that are nearest by their text."""

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from sklearn_lssvm.fields.records.columns.cells import Objects
from sklearn_lssvm.fields.records.columns.terms import Indices, Singles, Terms, mark_words_and_pairs
from sklearn_lssvm.runtime.kernels import Ints, frozen, kernel, run_in_ranges, subroutine
from sklearn_lssvm.runtime.simd import prefetch

#: Among up to this many distinct records, the search compares a record with all of them.
MAX_EXACT = 5_000
# Beyond it, a record looks at this many entries of the inverted index, for its rarest terms,
_POSTINGS = 3_000
# and this many times n_neighbors of the best records found there are compared with it in full.
_SHORTLIST = 3
_ROWS_PER_CHUNK = 10_000
_FETCHED = 64  # postings of a later term, after which the processor sees the pattern itself


class TextSearch:
    """Finds neighbours among `texts`, which are sorted so that those side by side are alike.

    `trigrams` marks each text's trigrams, and the `counted` texts tell how rare a term is.
    """

    def __init__(self, texts: Objects, trigrams: sp.csr_array, counted: NDArray[np.bool_]) -> None:
        self._texts, self._counted = texts, counted
        self.trigrams = Terms(trigrams, counted)

    @cached_property
    def _all_terms(self) -> Terms:
        """In a large table every trigram is common, while words and pairs of words stay rare."""
        words = mark_words_and_pairs(self._texts)
        return Terms(sp.hstack([self.trigrams.marks, words], format="csr"), self._counted)

    def nearest(self, queries: Indices, targets: Indices, k: int) -> Indices:
        """Return (queries, k): the `targets` of highest cosine, best first, but never itself.

        `targets` is sorted, and has at least k entries besides the query. It is `queries`, or has
        none of them.
        """
        if len(targets) <= MAX_EXACT:
            vectors = self.trigrams.vectors
            search = NearestNeighbors(n_neighbors=k, metric="cosine").fit(vectors[targets])
            given = None if np.array_equal(queries, targets) else vectors[queries]
            with config_context(working_memory=64):
                return targets[search.kneighbors(given, return_distance=False)]
        index = _Index(self._all_terms, targets)
        found = []
        for chunk in np.split(queries, range(_ROWS_PER_CHUNK, len(queries), _ROWS_PER_CHUNK)):
            shortlist = index.best(chunk, max(min(_SHORTLIST * k, len(targets) - 1), k))
            cosines = self.trigrams.products(
                np.repeat(chunk, shortlist.shape[1]), shortlist.ravel()
            )
            order = np.argsort(-cosines.reshape(shortlist.shape), axis=1, kind="stable")
            found.append(np.take_along_axis(shortlist, order[:, :k], axis=1))
        return np.vstack(found)


class _Index:
    """For each term, from the rarest on, the targets that have it."""

    def __init__(self, terms: Terms, targets: Indices) -> None:
        self._terms, self._targets = terms, targets
        postings = terms.vectors[targets].T.tocsr()
        rarest_first = np.argsort(np.diff(postings.indptr), kind="stable")
        self._rank = np.argsort(rarest_first).astype(np.int32)
        self._postings = _arrays(postings[rarest_first])

    def best(self, queries: Indices, k: int) -> Indices:
        """Return each query's k best targets, by as many terms as `_POSTINGS` allows."""
        vectors, n_targets = self._terms.vectors[queries], len(self._targets)
        entries = vectors.data, self._rank[vectors.indices], vectors.indptr
        vectors = sp.csr_array(entries, shape=vectors.shape)
        vectors.sort_indices()
        near = np.minimum(np.searchsorted(self._targets, queries), n_targets - 1)
        itself = np.where(self._targets[near] == queries, near, -1)
        best = np.empty((len(queries), k), np.int32)
        scratch = np.zeros(n_targets, np.float32), np.empty(_POSTINGS + 2 * k + 1, np.uint32)
        arguments = *_arrays(vectors), *self._postings, _POSTINGS, near, itself, *scratch
        highest = np.empty(k, np.float32)
        run_in_ranges(_search, len(queries), 10 * _POSTINGS, 1, *arguments, highest, best)
        return self._targets[best]


def _arrays(matrix: sp.csr_array) -> tuple[Ints, NDArray[np.uint32], Singles]:
    return frozen(matrix.indptr, np.int64), frozen(matrix.indices, np.uint32), frozen(matrix.data)


@kernel
def _search(
    begin: int,
    end: int,
    query_ptr: Ints,
    terms: NDArray[np.uint32],
    query_values: Singles,
    term_ptr: Ints,
    targets: NDArray[np.uint32],
    target_values: Singles,
    budget: int,
    near: Ints,
    itself: Ints,
    totals: Singles,
    seen: NDArray[np.uint32],
    highest: Singles,  # scratch, (k,)
    best: NDArray[np.int32],
) -> None:
    """Fill `best` (queries, k). `totals` (targets,) is zero before and after."""
    k = best.shape[1]
    for q in range(begin, end):
        # A query that finds too few targets falls back on those next to it in sorted order.
        n_seen = 0
        for target in range(max(near[q] - k, 0), min(near[q] + k + 1, len(totals))):
            totals[target], seen[n_seen] = 1e-9 / (1 + abs(target - near[q])), target
            n_seen += 1
        spent = 0
        for entry in range(query_ptr[q], query_ptr[q + 1]):
            first, last = term_ptr[terms[entry]], term_ptr[terms[entry] + 1]
            spent += last - first
            if spent > budget:
                break
            value, later = query_values[entry], term_ptr[terms[min(entry + 2, len(terms) - 1)]]
            prefetch(targets, later, _FETCHED)
            prefetch(target_values, later, _FETCHED)
            for posting in range(np.uint64(first), np.uint64(last)):
                other = seen[np.uint64(n_seen)] = targets[posting]
                totals[other] += value * target_values[posting]
                n_seen += 1

        if itself[q] >= 0:
            totals[itself[q]] = 0
        _take_best(seen[:n_seen], totals, highest, best[q])


@subroutine
def _take_best(seen: Indices, totals: Singles, highest: Singles, best: Indices) -> None:
    """Sort the `best` of the `seen` targets, with ties in the order seen, and zero their totals.

    A target that was seen several times thus counts once.
    """
    n_best, floor, one = 0, np.float32(0), np.uint64(1)
    for target in seen:
        total, totals[target] = totals[target], 0
        if total > floor:
            n_best += n_best < len(best)
            slot = np.uint64(n_best - 1)  # unsigned: no test for negative indices
            while slot and highest[slot - one] < total:
                highest[slot], best[slot] = highest[slot - one], best[slot - one]
                slot -= one
            highest[slot], best[slot] = total, target
            if n_best == len(best):
                floor = highest[n_best - 1]
