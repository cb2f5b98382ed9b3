"""The ramp's C="auto": training may leave its start only as far as held-out queries gain by it."""

import copy

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import NSlack, Pieces
from sklearn_lssvm.solver.cccp import Monitor, StoppingRule, concave_convex
from sklearn_lssvm.tasks.rank.top_k.problem import RampProblem

_COSTS = (10.0, 100.0, 1000.0)  # C Σᵢ sᵢ
_COST_TO_STAY = 1e-6
_STANDARD_ERRORS = 2.0
_FEWEST_QUERIES = 5  # in a half, for a standard error to mean anything
_TOL, _ROUNDS = 1e-2, 50


def held_out_path(problems: Pieces) -> tuple[float, Floats]:
    """Return the last C that gains, and weights near its minimum.

    Each half of the queries judges a warm path over C that the other half trains.
    """
    weights, is_second = map(
        np.concatenate, zip(*problems.gather(_weights_and_halves), strict=True)
    )
    halves = [problems.derive(_on_half, half) for half in (0, 1)]
    solvers = [NSlack(half.joined(), 1.0, np.inf) for half in halves]
    chosen = _COST_TO_STAY / weights.sum(), solvers[0].weights
    if min(np.count_nonzero(weights[is_second == half]) for half in (0, 1)) < _FEWEST_QUERIES:
        return chosen
    before = np.concatenate(problems.gather(_measure, solvers[0].weights))
    for C in _COSTS / weights.sum():
        for half, solver in zip(halves, solvers, strict=True):
            solver.reweigh(2 * C, solver.problem.sample_weight)
            truth = half.planes(RampProblem.ideal, solver.weights)
            concave_convex(solver, truth, StoppingRule(_TOL, _ROUNDS), Monitor())
        measured = (np.concatenate(problems.gather(_measure, one.weights)) for one in solvers)
        after = np.where(is_second, *measured)
        if not _is_clear_gain(after - before, weights):
            break
        chosen, before = (C, (solvers[0].weights + solvers[1].weights) / 2), after
    return chosen


def _is_clear_gain(gains: Floats, weights: Floats) -> bool:
    shares = weights / weights.sum()
    mean = shares @ gains
    return bool(mean > _STANDARD_ERRORS * np.linalg.norm(shares * (gains - mean)))


def _weights_and_halves(problem: RampProblem) -> tuple[Floats, np.ndarray]:
    return problem.sample_weight, _in_half(problem, 1)


def _in_half(problem: RampProblem, half: int) -> np.ndarray:
    """Take turns among the queries that count, which are in an order that their content gives."""
    return np.cumsum(problem.sample_weight > 0) % 2 == half


def _on_half(problem: RampProblem, half: int) -> RampProblem:
    part = copy.copy(problem)
    part.sample_weight = problem.sample_weight * _in_half(problem, half)
    part.is_well_scaled = True
    return part


def _measure(problem: RampProblem, weights: Floats) -> Floats:
    queries, weights = problem.queries, problem.centre.to_model(weights)
    return queries.levels(queries.documents.scores(weights, problem.n_threads))[1]
