"""From judged queries to the top-k problem."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm._warnings import warn
from sklearn_lssvm.problems.recipe import Recipe
from sklearn_lssvm.problems.top_k import collapse
from sklearn_lssvm.problems.top_k.problem import TopKProblem, count
from sklearn_lssvm.problems.top_k.start import relevance_classifier
from sklearn_lssvm.solver import Pieces, Planes, Rows, Solution
from sklearn_lssvm.validation.layouts import TWO_WAYS_OUT, Layout


class Judged(NamedTuple):
    """A piece of queries, with each document's grade and each query's weight."""

    documents: Rows
    grades: Floats
    layout: Layout
    weights: Floats


@dataclass
class TopKRecipe(Recipe):
    k: int
    min_relevance: float
    init: str | Floats  # "classifier", "random" or weights
    C: float

    def summarise(self, data: Pieces) -> dict[str, Any]:
        facts = zip(*data.gather(_facts, self.min_relevance), strict=True)
        is_mixed, is_one_set, all_count, lowest, highest = facts
        self._is_informative, low, high = any(is_mixed), min(lowest), max(highest)
        # scikit-learn's conventions require that plain X with labels such as 1 and 2 can be
        # fitted. That ends at w = 0, with a warning.
        if not (self._is_informative or (all(is_one_set) and self.min_relevance <= low < high)):
            among = "" if all(all_count) else " of positive weight"
            raise ValueError(
                f"No query{among} has both a relevant and an irrelevant document, so there is only "
                f"one class to learn from. Relevant means y >= min_relevance={self.min_relevance}, "
                f"and y runs from {low:g} to {high:g}."
            )
        warn_if_one_query(any(is_one_set))
        return {}

    def build(self, data: Pieces) -> Pieces:
        return data.derive(_problem, self.k, self.min_relevance)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        if self._starts_from("random"):
            weights = rng.standard_normal(problems.joined().n_weights)
        elif attempt or isinstance(self.init, str):
            weights = _classifier(problems, rng if attempt else None)
        else:
            weights = self.init
        return problems.planes(TopKProblem.complete, weights)

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        if self._starts_from("classifier") and collapse.is_at_zero(problems, solution, self.C):
            return {"coef_": collapse.vanishing(problems, _classifier(problems, None))}
        return {"coef_": solution.weights}

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if not self._is_informative:
            return "Training ended at w = 0, as every document is relevant. Raise min_relevance."
        falls_back = self._starts_from("classifier")
        return collapse.diagnosis(problems, solution, self.C, self.k, falls_back)

    def _starts_from(self, name: str) -> bool:
        return isinstance(self.init, str) and self.init == name


def warn_if_one_query(is_one_set: bool) -> None:
    if is_one_set:
        warn(f"The ranker got no groups, so it takes all rows as one query. {TWO_WAYS_OUT}")


def _facts(piece: Judged, min_relevance: float) -> tuple[Any, ...]:
    _, grades, layout, weights = piece
    n_relevant = count(grades[layout.order] >= min_relevance, layout.ptr)
    is_mixed = weights[(n_relevant > 0) & (n_relevant < np.diff(layout.ptr))].any()
    return is_mixed, layout.is_one_set, weights.all(), grades.min(), grades.max()


def _problem(piece: Judged, k: int, min_relevance: float) -> TopKProblem:
    documents, grades, layout, weights = piece
    return TopKProblem(documents, grades >= min_relevance, layout.order, layout.ptr, weights, k)


def _classifier(problems: Pieces, rng: np.random.Generator | None) -> Floats:
    """Average the pieces' relevance classifiers. With `rng`, they weigh the queries at random."""
    classifiers, weights = map(np.array, zip(*problems.gather(_own_classifier, rng), strict=True))
    return weights / weights.sum() @ classifiers


def _own_classifier(problem: TopKProblem, rng: np.random.Generator | None) -> tuple[Floats, float]:
    weights = problem.sample_weight * (rng.exponential(size=len(problem.sizes)) if rng else 1.0)
    queries = problem.documents, problem.relevant, problem.order, problem.ptr
    return relevance_classifier(*queries, weights), problem.sample_weight.sum()
