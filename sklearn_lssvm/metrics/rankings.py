"""Documents in the order of any estimator's scores, for measures, plots and the ranker."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_classifier

from sklearn_lssvm.sets import is_list_of_sets
from sklearn_lssvm.validation.layouts import grouped_rows, paired_sets

_NAMES = ("y_true", "y_score")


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
    place = " of query {}" if is_list_of_sets(y_true, of_labels=True) else ""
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


def document_scores(estimator: Any, X: Any) -> Any:
    """Score every document with any estimator, and return the scores in the layout of `X`."""
    if not is_list_of_sets(X) and getattr(X, "ndim", 2) != 3:
        return _scores(estimator, X)
    try:
        scores = _scores(estimator, X)
        if is_list_of_sets(scores, of_labels=True):
            return scores
    except (TypeError, ValueError):
        pass  # The estimator takes only flat rows. Any other fault comes up again below.
    return [_scores(estimator, query) if np.shape(query)[0] else np.empty(0) for query in X]


def _scores(estimator: Any, X: Any) -> Any:
    if not hasattr(estimator, "__sklearn_tags__") or not is_classifier(estimator):
        return estimator.predict(X)
    if len(estimator.classes_) != 2:
        raise ValueError(
            f"A classifier of {len(estimator.classes_)} classes gives no single score to rank by. "
            "Fit it on y >= min_relevance, or use a regressor."
        )
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    return estimator.predict_proba(X)[:, 1]
