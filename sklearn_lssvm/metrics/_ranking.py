"""Precision at k, with exact averaging over tied scores."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklearn_lssvm.metrics._layout import grouped_rows, holds_sets, paired_sets

_NAMES = ("y_true", "y_score")


def precision_at_k(
    y_true: Any,
    y_score: Any,
    *,
    k: int,
    groups: Any = None,
    min_relevance: float = 1,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of relevant documents among the k best scored, averaged over queries.

    The divisor is always k, also for a query that is shorter. A query with nothing relevant
    counts as 0.

    Tied documents are taken in every order with equal probability, so the order of the rows
    never matters. If `a` documents score above the k-th best, `r` of them relevant, and `t` tie
    with it, `s` of them relevant, then::

        precision@k = (r + (k − a) · s / t) / k

    Parameters
    ----------
    y_true : array-like of shape (n_documents,), or a list of them
        The relevance of each document: flat rows, or an array for each query.
    y_score : array-like of shape (n_documents,), or a list of them
        The score of each document, in the same layout. Higher is better.
    k : int
        How many documents to take from each query.
    groups : array-like of shape (n_documents,), default=None
        The query of each flat row: any hashable ids, in any order. Without it, flat rows are
        one query.
    min_relevance : float, default=1
        A document is relevant if ``y_true >= min_relevance``.
    sample_weight : array-like, default=None
        A weight for each query of a list, or for each flat row (equal within a query).

    Returns
    -------
    float
        The mean precision, from 0 to 1.

    Examples
    --------
    >>> from sklearn_lssvm.metrics import precision_at_k
    >>> precision_at_k([1, 0, 0, 1], [9, 8, 2, 1], k=1, groups=["a", "a", "b", "b"])
    0.5
    >>> precision_at_k([1, 0, 0, 0], [5, 5, 5, 5], k=2)
    0.25
    """
    check_cutoff(k, min_relevance)
    rankings = Rankings(y_true, y_score, groups, min_relevance, sample_weight)
    return float(np.average(rankings.precision(k), weights=rankings.weights))


def check_cutoff(k: Any, min_relevance: Any, name: str = "k") -> None:
    """Check the two parameters that define precision at k."""
    if not isinstance(k, Integral) or isinstance(k, bool) or not 1 <= int(k) < 2**63:
        raise ValueError(f"{name} must be a positive integer, got {k!r}.")
    if not isinstance(min_relevance, Real) or not np.isfinite(float(min_relevance)):
        raise ValueError(f"min_relevance must be a finite number, got {min_relevance!r}.")


class Rankings:
    """The documents of every query, sorted once so that any k can be read off."""

    def __init__(
        self,
        y_true: Any,
        y_score: Any,
        groups: Any,
        min_relevance: float,
        sample_weight: ArrayLike | None = None,
    ) -> None:
        grades, scores, query, self.weights = _flatten(y_true, y_score, groups, sample_weight)
        if not len(scores):
            raise ValueError("There are no documents to score: y_true is empty.")
        self.sizes = np.bincount(query, minlength=len(self.weights))
        self.longest = int(self.sizes.max())
        relevant = grades >= min_relevance
        self.n_relevant = np.bincount(query[relevant], minlength=len(self.weights))

        # Queries in order, and the best document first within each.
        order = np.lexsort((scores, -query))[::-1]
        query, scores = query[order], scores[order]
        opens_tie = np.r_[True, (query[1:] != query[:-1]) | (scores[1:] != scores[:-1])]
        tie = np.cumsum(opens_tie) - 1
        # In a random order, each place of a tie holds a relevant document with the same chance.
        chance = np.bincount(tie, weights=relevant[order]) / np.bincount(tie)
        self._query = query
        self._rank = np.arange(len(query)) - (np.cumsum(self.sizes) - self.sizes)[query]
        self._expected_relevance = chance[tie]

    def precision(self, k: int) -> NDArray[np.float64]:
        """Return the precision at k of each query."""
        top = self._rank < k
        hits = np.bincount(self._query[top], self._expected_relevance[top], len(self.sizes))
        return hits / k


def _flatten(
    y_true: Any, y_score: Any, groups: Any, sample_weight: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, NDArray[np.int64], NDArray[np.float64]]:
    """Return each document's grade, score and query number, and each query's weight."""
    if groups is not None:
        query, weights = grouped_rows(y_true, y_score, _NAMES, groups, sample_weight)
        return _numbers(y_true, "y_true"), _numbers(y_score, "y_score"), query, weights
    pairs, weights = paired_sets(y_true, y_score, _NAMES, sample_weight)
    place = " of query {}" if holds_sets(y_true) else ""
    grades = [_numbers(pair[0], "y_true" + place.format(q)) for q, pair in enumerate(pairs)]
    scores = [_numbers(pair[1], "y_score" + place.format(q)) for q, pair in enumerate(pairs)]
    query = np.repeat(np.arange(len(pairs)), [len(one) for one in scores])
    return np.concatenate(grades), np.concatenate(scores), query, weights


def _numbers(values: Any, name: str) -> np.ndarray:
    if isinstance(values, Mapping):
        raise ValueError(f"{name} must be an array with a number for each document, not a mapping.")
    numbers = np.asarray(values)
    if numbers.ndim == 2 and numbers.shape[1] == 1:
        numbers = numbers[:, 0]
    if numbers.dtype == object and all(isinstance(v, Real | np.bool_) for v in numbers.flat):
        numbers = numbers.astype(np.float64)
    if numbers.ndim != 1 or numbers.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must hold one number per document, got {numbers.dtype} values of shape "
            f"{numbers.shape}."
        )
    if np.isnan(numbers).any():
        raise ValueError(f"{name} is NaN at position {np.argmax(np.isnan(numbers))}.")
    return numbers
