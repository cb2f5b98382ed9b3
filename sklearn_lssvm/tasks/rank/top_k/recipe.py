"""From judged queries to the top-k problem."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from sklearn_lssvm.base.recipe import Recipe
from sklearn_lssvm.base.scaling import Scaling, weight_of_a_sample
from sklearn_lssvm.base.unscaled import some_differences
from sklearn_lssvm.data.parameters import is_auto
from sklearn_lssvm.data.sets.layouts import TWO_WAYS_OUT
from sklearn_lssvm.runtime.kernels import Floats, n_threads
from sklearn_lssvm.runtime.warnings import warn
from sklearn_lssvm.solver import NSlack, Pieces, Planes, Rows, Solution
from sklearn_lssvm.solver.cccp import Monitor, StoppingRule, concave_convex
from sklearn_lssvm.tasks.rank.top_k import collapse, trial
from sklearn_lssvm.tasks.rank.top_k.problem import Centre, HingeProblem, RampProblem
from sklearn_lssvm.tasks.rank.top_k.queries import (
    Judged,
    NDCGQueries,
    PrecisionQueries,
    canonical_order,
    is_mixed,
)
from sklearn_lssvm.tasks.rank.top_k.spread import (
    at_unit_variance,
    feature_scale,
    weighted_rows,
)
from sklearn_lssvm.tasks.rank.top_k.start import relevance_classifier

# The ramp gives up on documents that are far from the top, and the larger C, the sooner the weights
# grow long enough for that to fix their direction. Up to about this C Σᵢ sᵢ they can still turn.
_MOST_COST_TO_TURN = 10.0
_TURNING_TOL, _TURNING_ROUNDS = 1e-3, 50  # A turn begins with small steps, so it gets a full run.


@dataclass
class TopKRecipe(Recipe):
    """What both bounds share: their parameters, and the check of the grades."""

    metric: str
    k: int
    min_relevance: float
    init: str | Floats  # "classifier", "random" or weights

    def summarise(self, data: Pieces) -> dict[str, Any]:
        facts = zip(*data.gather(_facts, self.metric, self.min_relevance), strict=True)
        can_teach, is_one_set, all_count, weights, lowest, highest = facts
        self._total_weight = sum(weights)
        self._is_informative, low, high = any(can_teach), min(lowest), max(highest)
        # scikit-learn's conventions require that plain X with labels such as 1 and 2 can be
        # fitted. That ends at w = 0, with a warning.
        is_plain = self.metric == "precision" and all(is_one_set)
        if self._is_informative or (is_plain and self.min_relevance <= low < high):
            warn_if_one_query(any(is_one_set))
            return {}
        lack = "both a relevant and an irrelevant document"
        rule = f"Relevant means y >= min_relevance={self.min_relevance}"
        if self.metric == "ndcg":
            lack, rule = "documents of different grades", "A negative grade counts as 0"
        raise ValueError(
            f"No query{'' if all(all_count) else ' of positive weight'} has {lack}, so there is "
            f"only one class to learn from. {rule}, and y runs from {low:g} to {high:g}."
        )

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if self._is_informative:
            return None
        return "Training ended at w = 0, as every document is relevant. Raise min_relevance."

    def to_model(self, weights: Floats) -> Floats:
        return weights * self._factor

    def to_solver(self, weights: Floats) -> Floats:
        return weights / np.where(self._factor, self._factor, np.inf)

    def _scaled(self, data: Pieces) -> Pieces:
        """Scale the features for C="auto". A shift changes no order, so it need not be undone."""
        self._factor: Floats | float = 1.0
        self._discount: Floats | float = 1.0
        if not is_auto(self.C):
            return data
        scaling = Scaling.of(data.derive(weighted_rows), centred=True, tamed=True)
        # Variance 1 within queries would make the few values of a rare feature huge.
        self._factor, self._discount = scaling.factor, np.sqrt(np.minimum(2 * scaling.unusual, 1))
        self.C = scaling.C / weight_of_a_sample(data.gather(attrgetter("weights")))
        return data.derive(_with_scaling, scaling)

    def _classifier(self, problems: Pieces, rng: np.random.Generator | None = None) -> Floats:
        return relevance_classifier(problems, rng, self._discount)

    def _starts_from(self, name: str) -> bool:
        return isinstance(self.init, str) and self.init == name


class HingeRecipe(TopKRecipe):
    @staticmethod
    def typical_rows(piece: Judged) -> Any:
        return some_differences(piece.documents.matrix(), piece.layout.order, piece.layout.ptr)

    def build(self, data: Pieces) -> Pieces:
        return self._scaled(data).derive(_hinge, self.metric, self.k, self.min_relevance, None)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        if self._starts_from("random"):
            weights = rng.standard_normal(problems.joined().n_weights)
        elif attempt or isinstance(self.init, str):
            weights = self._classifier(problems, rng if attempt else None)
        else:
            weights = self.to_solver(np.asarray(self.init))
        return problems.planes(HingeProblem.complete, weights)

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        if self._starts_from("classifier") and collapse.is_at_zero(problems, solution, self.C):
            weights = collapse.vanishing(problems, self._classifier(problems))
            return {"coef_": self.to_model(weights), "fell_back_": bool(weights.any())}
        return {"coef_": self.to_model(solution.weights), "fell_back_": False}

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        return super().diagnose(problems, solution) or collapse.diagnosis(
            problems, solution, self.C, self.k, self._starts_from("classifier")
        )


class RampRecipe(TopKRecipe):
    """All restarts share one centre, so that their J can be compared."""

    def build(self, data: Pieces) -> Pieces:
        self._is_tried, data = is_auto(self.C), self._scaled(data)
        scale = feature_scale(data) * self._discount
        problems = data.derive(_hinge, self.metric, self.k, self.min_relevance, scale)
        start = (
            self._classifier(problems)
            if isinstance(self.init, str)
            else super().to_solver(self.init)
        )
        self._centre = Centre(at_unit_variance(problems, start), scale)
        problems = problems.derive(_ramp, self._centre, self.n_jobs)
        self._first = np.zeros(len(scale))
        if self._is_tried:
            self.C, self._first = trial.held_out_path(problems)
        return problems

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        centre, weights = self._centre, self._centre.to_model(self._first)
        if self._starts_from("random"):
            direction = centre.scale * rng.standard_normal(len(weights))
            weights = at_unit_variance(problems, direction)
        elif attempt:
            weights = at_unit_variance(problems, self._classifier(problems, rng))
        return problems.planes(RampProblem.complete, centre.to_solver(weights))

    def warm_up(self, problems: Pieces, solver: NSlack, truth: Planes, C: float) -> Planes:
        """Find the direction of the weights at a small C."""
        problem, gentle = solver.problem, _MOST_COST_TO_TURN / self._total_weight
        if gentle >= C or self._is_tried:
            return truth
        solver.reweigh(gentle, problem.sample_weight)
        concave_convex(solver, truth, StoppingRule(_TURNING_TOL, _TURNING_ROUNDS), Monitor())
        solver.reweigh(C, problem.sample_weight)
        return problem.complete(solver.weights)

    def to_model(self, weights: Floats) -> Floats:
        return super().to_model(self._centre.to_model(weights))

    def to_solver(self, weights: Floats) -> Floats:
        return self._centre.to_solver(super().to_solver(weights))

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        return {"coef_": self.to_model(solution.weights), "fell_back_": False}

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if self.to_model(solution.weights).any():
            return None
        return super().diagnose(problems, solution) or (
            "Training ended at w = 0, where every document scores the same. No feature tells the "
            "better documents of a query from the worse."
        )


def _facts(piece: Judged, metric: str, min_relevance: float) -> tuple[Any, ...]:
    _, grades, layout, weights = piece
    levels = seen_grades(grades, metric, min_relevance)[layout.order]
    can_teach = weights[is_mixed(levels, layout.ptr)].any()
    return can_teach, layout.is_one_set, weights.all(), weights.sum(), grades.min(), grades.max()


def seen_grades(grades: Floats, metric: str, min_relevance: float) -> np.ndarray:
    """Return the grades as far as the measure tells them apart."""
    return np.maximum(grades, 0) if metric == "ndcg" else grades >= min_relevance


def warn_if_one_query(is_one_set: bool) -> None:
    if is_one_set:
        warn(f"The ranker got no groups, so it takes all rows as one query. {TWO_WAYS_OUT}")


def _with_scaling(piece: Judged, scaling: Scaling) -> Judged:
    return piece._replace(documents=Rows.of(scaling.applied(piece.documents.matrix())))


def _hinge(
    piece: Judged, metric: str, k: int, min_relevance: float, scale: Floats | None
) -> HingeProblem:
    piece = piece._replace(grades=seen_grades(piece.grades, metric, min_relevance))
    kind = NDCGQueries if metric == "ndcg" else PrecisionQueries
    return HingeProblem(kind(piece.documents, piece.grades, *canonical_order(piece, scale), k))


def _ramp(problem: HingeProblem, centre: Centre, n_jobs: int | None) -> RampProblem:
    return RampProblem(problem.queries, centre, n_threads(n_jobs))
