"""Nearest-neighbour blocking: which pairs of records are worth comparing."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from sklearn_lssvm.features._candidates import Edges, distinct_pairs, recent_pairs
from sklearn_lssvm.features._fields import (
    Field,
    Indices,
    count_terms,
    rank_strings,
    row_products,
    tfidf,
    trigrams,
)

# Up to this many distinct records, the search compares each with all the others.
_MAX_EXACT = 5_000
# Beyond it, a record looks at this many entries of the inverted index, for its rarest terms,
_POSTINGS = 3_000
# and this many times n_neighbors of the best records found there are compared with it in full.
_SHORTLIST = 3
_ROWS_PER_CHUNK = 1_000


def whole_records(fields: list[Field]) -> NDArray[np.object_]:
    """Join each record's values into one text."""
    rows = zip(*(field.strings for field in fields), strict=True)
    return np.array([" ".join(filter(None, values)) for values in rows], dtype=object)


def candidate_pairs(fields: list[Field], n_neighbors: int) -> Edges:
    """Pair each record with its nearest neighbours.

    The search runs on the distinct records, sorted by content. So row order breaks no tie, and a
    record's many copies cannot crowd out its other neighbours.
    """
    n_records = len(fields[0].strings)
    rows = np.arange(n_records)
    if n_records <= n_neighbors + 1:
        return recent_pairs(np.zeros_like(rows), rows, n_records)

    content = np.column_stack([rank_strings(field.strings) for field in fields])
    _, first_copy, original = np.unique(content, axis=0, return_index=True, return_inverse=True)
    original = original.ravel()
    parts = [recent_pairs(original, rows, n_neighbors)]
    if len(first_copy) > 1:
        distinct = [field.take(first_copy) for field in fields]
        for neighbours in _searches(distinct, min(n_neighbors, len(first_copy) - 1)):
            found = neighbours[original].tocoo()
            parts.append(np.column_stack([found.row, first_copy[found.col]]))
    return distinct_pairs(parts, n_records)


def _searches(fields: list[Field], k: int) -> Iterator[sp.csr_matrix]:
    """Yield graphs of neighbours: the k nearest by text, and a share of k by numbers."""
    records = whole_records(fields)
    if len(records) <= _MAX_EXACT:
        search = NearestNeighbors(n_neighbors=k, metric="cosine")
        with config_context(working_memory=64):
            neighbours = search.fit(tfidf(count_terms(records, trigrams))).kneighbors_graph()
        yield neighbours
    else:
        yield _approximate_neighbours(records, k)

    # Close numbers need not look alike as text. Ranks make columns comparable despite outliers.
    numbers = [field.numbers for field in fields if field.numbers is not None]
    if numbers:
        ranks = rankdata(np.column_stack(numbers), axis=0, nan_policy="omit")
        ranks = np.nan_to_num(ranks, nan=-len(ranks))
        share = math.ceil(k * len(numbers) / len(fields))
        yield NearestNeighbors(n_neighbors=share).fit(ranks).kneighbors_graph()


def _approximate_neighbours(records: NDArray[np.object_], k: int) -> sp.csr_matrix:
    """Shortlist records that share rare terms, and keep the k best by the cosine of trigrams."""
    characters = count_terms(records, trigrams)
    # In a large table every trigram is common, while words and pairs of words stay rare.
    terms = tfidf(sp.hstack([characters, count_terms(records, _words_and_pairs)], format="csr"))
    vectors = tfidf(characters)
    index = terms.T.tocsr()
    frequency = np.diff(index.indptr)
    # A record without rare terms falls back on those next to it, which sorting has made alike.
    offsets = np.arange(-k, k + 1)
    nudges = (1e-9 / (1 + abs(offsets))).tolist()
    adjacent = sp.diags(nudges, offsets, shape=(len(records),) * 2, format="csr")
    blocks = []
    for start in range(0, len(records), _ROWS_PER_CHUNK):
        chunk = slice(start, start + _ROWS_PER_CHUNK)
        scores = _rarest_terms(terms[chunk], frequency) @ index + adjacent[chunk]
        shortlist = _largest_in_rows(scores, _SHORTLIST * k + 1)
        rows = start + _row_of_entries(shortlist)
        cosines = row_products(vectors, rows, shortlist.indices)
        shortlist.data = np.where(rows == shortlist.indices, -1, cosines)
        blocks.append(_largest_in_rows(shortlist, k))
    return sp.vstack(blocks, format="csr")


def _words_and_pairs(text: str) -> list[str]:
    words = text.split()
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def _rarest_terms(queries: sp.csr_matrix, frequency: Indices) -> sp.csr_matrix:
    """Keep each row's rarest terms, as far as their frequencies add up to `_POSTINGS`."""
    rows = _row_of_entries(queries)
    order = np.lexsort((queries.indices, frequency[queries.indices], rows))
    spent = np.r_[0, np.cumsum(frequency[queries.indices[order]])]
    keep = order[spent[1:] - spent[queries.indptr[rows]] <= _POSTINGS]
    return sp.csr_matrix((queries.data[keep], (rows[keep], queries.indices[keep])), queries.shape)


def _largest_in_rows(matrix: sp.csr_matrix, k: int) -> sp.csr_matrix:
    kept = [
        start + np.argpartition(matrix.data[start:end], -k)[-k:]
        if end - start > k
        else np.arange(start, end)
        for start, end in pairwise(matrix.indptr)
    ]
    entries, pointers = np.concatenate(kept), np.cumsum([0, *map(len, kept)])
    return sp.csr_matrix((matrix.data[entries], matrix.indices[entries], pointers), matrix.shape)


def _row_of_entries(matrix: sp.csr_matrix) -> Indices:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
