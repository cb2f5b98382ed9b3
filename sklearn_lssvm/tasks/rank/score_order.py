"""The order of documents by score, with its ties, from which all measures follow."""

from typing import Any

import numpy as np
from scipy.special import gammaln

from sklearn_lssvm.runtime.kernels import Floats, Ints


def gains(grades: Floats, query: Ints) -> Floats:
    """Return 2^grade − 1, or 0 for a negative grade, divided by 2^(the query's highest grade).

    NDCG does not see that divisor, and with it no finite grade can overflow.
    """
    grades, highest = np.maximum(grades, 0.0), np.zeros(query.max(initial=0) + 1)
    np.maximum.at(highest, query, grades)
    return np.exp2(grades - highest[query]) * -np.expm1(-np.log(2) * grades)


def discounts(ranks: Ints) -> Floats:
    """Return the weight that DCG gives to each rank, counted from 0."""
    return 1 / np.log2(ranks + 2)


class ScoreOrder:
    """The documents of every query, sorted once so that any measure at any k can be read off.

    Each measure gives a value for each query: the mean over all orders of its tied documents
    (McSherry and Najork, 2008). k=None takes the whole query. Query q owns the documents from
    ``ptr[q]`` up to ``ptr[q + 1]``.
    """

    def __init__(self, grades: Any, scores: Any, ptr: Ints, min_relevance: float) -> None:
        if not len(scores):
            raise ValueError("There are no documents to score: y_true is empty.")
        self.sizes = np.diff(ptr)
        self.longest = int(self.sizes.max())

        query = np.repeat(np.arange(len(self.sizes)), self.sizes)
        order = _highest_first(scores, query)
        scores = scores[order]
        opens_tie = np.r_[True, (query[1:] != query[:-1]) | (scores[1:] != scores[:-1])]
        self._query, self._tie = query, np.cumsum(opens_tie) - 1
        self._rank = np.arange(len(query)) - ptr[query]
        self._grades, self._relevant = grades[order], grades[order] >= min_relevance
        self.n_relevant = np.bincount(query[self._relevant], minlength=len(self.sizes))

    def precision(self, k: int) -> Floats:
        return self._sum(self._tie_mean(self._relevant), k) / k

    def ndcg(self, k: int | None) -> Floats:
        grades = np.where(self._relevant, self._grades, 0).astype(np.float64)
        if np.isinf(grades).any():
            at = self._query[np.isinf(grades).argmax()]
            raise ValueError(f"NDCG needs finite grades, but y_true is infinite in query {at}.")
        gain, discount = gains(grades, self._query), discounts(self._rank)
        ideal = self._sum(gain[_highest_first(gain, self._query)] * discount, k)
        achieved = self._sum(self._tie_mean(gain) * discount, k)
        return np.minimum(achieved / np.where(ideal > 0, ideal, 1), 1)

    def average_precision(self, k: int | None) -> Floats:
        place, size, hits, hits_above = self._ties()
        # Where a place holds a relevant document, the tie's others are spread over the rest.
        hits_so_far = hits_above + 1 + place * (hits - 1) / np.maximum(size - 1, 1)
        total = self._sum(hits / size * hits_so_far / (self._rank + 1), k)
        return total / np.maximum(self.n_relevant, 1)

    def reciprocal_rank(self, k: int | None) -> Floats:
        place, size, hits, hits_above = self._ties()
        can_be_first = (hits_above == 0) & (hits > 0) & (place + hits <= size)
        place, size, hits = place[can_be_first], size[can_be_first], hits[can_be_first]
        # The first relevant document is here if the tie's others all take later places.
        chance = np.zeros(len(can_be_first))
        chance[can_be_first] = np.exp(
            _log_choices(size - place - 1, hits - 1) - _log_choices(size, hits)
        )
        return np.minimum(self._sum(chance / (self._rank + 1), k), 1)

    def _sum(self, values: Floats, k: int | None) -> Floats:
        top = self._rank < (k or self.longest)
        return np.bincount(self._query[top], values[top], len(self.sizes)).astype(np.float64)

    def _tie_mean(self, values: np.ndarray) -> Floats:
        """Return what each rank holds on average: any document of its tie, with equal chance."""
        return (np.bincount(self._tie, values) / np.bincount(self._tie))[self._tie]

    def _ties(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Return each rank's place in its tie, the tie's size, its hits, and the hits above it."""
        ptr = np.append(0, np.cumsum(np.bincount(self._tie)))
        start, stop, position = ptr[self._tie], ptr[self._tie + 1], np.arange(len(self._tie))
        hits = np.append(0, np.cumsum(self._relevant))
        above = hits[start] - hits[position - self._rank]
        return position - start, stop - start, hits[stop] - hits[start], above


def _highest_first(values: Any, query: Ints) -> Ints:
    """Sort within each query, with ties in any order. `lexsort` takes three times as long."""
    order, n = np.argsort(values)[::-1], len(values)
    return order[np.sort(query[order] * n + np.arange(n)) % n]


def _log_choices(n: Ints, chosen: Ints) -> Floats:
    return gammaln(n + 1) - gammaln(chosen + 1) - gammaln(n - chosen + 1)
