"""Precision at k, with exact averaging over tied scores."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sklearn_lssvm.metrics.rankings import Rankings
from sklearn_lssvm.validation.parameters import check_cutoff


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
