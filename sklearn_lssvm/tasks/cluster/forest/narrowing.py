"""Quick ways to a minimum on a large graph, where passes are dear and CCCP would creep."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.runtime.kernels import Floats, inner
from sklearn_lssvm.solver import NSlack, Pieces, Planes
from sklearn_lssvm.solver.cccp import Monitor, StoppingRule, concave_convex
from sklearn_lssvm.solver.descent import descend
from sklearn_lssvm.tasks.cluster.forest.problem import ForestProblem

# Descending first pays on a graph of some size whose passes are dear, as each item has many
# candidates, or are many, as there are many weights.
_LEAST_EDGES, _MANY_CANDIDATES, _MANY_WEIGHTS = 50_000, 100, 1000
_STEPS_ON_MANY_WEIGHTS = 250
_LEAST_MATCHING_EDGES = 200_000

_N_FORESTS = 2  # the best one, and the edges that would replace its own first
_MOST_STAGES, _STEPS_PER_STAGE = 10, 30
_SETTLED = 1e-2  # as a share of J, that a stage must gain to be worth another
_LAST_TOL, _LAST_ROUNDS = 1e-3, 20  # of CCCP on the narrow graph, which leave the solver planes


class _Narrowed(NamedTuple):
    whole: ForestProblem
    kept: NDArray[np.bool_]  # for each edge
    narrow: ForestProblem


def warm_up_forests(problems: Pieces, solver: NSlack, truth: Planes, C: float) -> Planes:
    """Take one loose round, and from there descend on J itself."""
    n_edges, n_items = np.sum(problems.gather(_size), axis=0)
    is_dense = n_edges >= _MANY_CANDIDATES * n_items
    if n_edges < _LEAST_EDGES or not (is_dense or solver.problem.n_weights >= _MANY_WEIGHTS):
        return truth
    weights, pieces = solver.solve(truth, _SETTLED, loose=True).weights, problems.derive(_whole)
    if is_dense:
        return solver.move_to(_descend_narrowly(pieces, solver, weights, C))
    risk = partial(_total_risk, pieces)
    return solver.move_to(descend(risk, weights, C, _STEPS_ON_MANY_WEIGHTS, patiently=True))


def warm_up_matchings(problems: Pieces, solver: NSlack, truth: Planes) -> Planes:
    """Solve a large problem on its likeliest edges first. Few of the others ever matter."""
    if sum(n_edges for n_edges, _ in problems.gather(_size)) < _LEAST_MATCHING_EDGES:
        return truth
    direction = np.mean(problems.gather(ForestProblem.centroid_direction), axis=0)
    solver.move_to(direction)
    narrow = problems.derive(_whole).derive(_widened, direction).derive(attrgetter("narrow"))
    with solver.working_on(narrow.joined()):
        solver.solve(truth, _SETTLED)
    return solver.move_to(solver.weights)


def _descend_narrowly(pieces: Pieces, solver: NSlack, weights: Floats, C: float) -> Floats:
    """Work on the edges that have been good so far, and add to those in stages.

    Each stage's edges include the best forests at its first weights, so J is exact there.
    """
    best, lowest = weights, np.inf
    for _ in range(_MOST_STAGES):
        pieces = pieces.derive(_widened, weights)
        risk = partial(_total_risk, pieces)
        if (found := _objective(risk, weights, C)) < lowest:
            best, lowest = weights, found
        weights = descend(risk, best, C, _STEPS_PER_STAGE)
        if _objective(risk, weights, C) > (1 - _SETTLED) * lowest:
            break

    with solver.working_on(pieces.derive(attrgetter("narrow")).joined()):
        concave_convex(
            solver, solver.move_to(best), StoppingRule(_LAST_TOL, _LAST_ROUNDS), Monitor()
        )
    return solver.weights


def _objective(risk: Callable[[Floats], Floats], weights: Floats, C: float) -> float:
    return inner(weights, weights) / 2 + C * risk(weights)[0]


def _size(problem: ForestProblem) -> tuple[int, int]:
    return len(problem.graphs.edges), problem.graphs.item_ptr[-1]


def _whole(problem: ForestProblem) -> _Narrowed:
    return _Narrowed(problem, np.zeros(len(problem.graphs.edges), bool), problem)


def _widened(piece: _Narrowed, weights: Floats) -> _Narrowed:
    """Also keep the edges of the best few forests at `weights`, true ones and loss-augmented."""
    whole, kept = piece.whole, piece.kept.copy()
    if not len(kept):
        return piece
    kept[whole.best_edges(weights, _N_FORESTS)] = True
    return _Narrowed(whole, kept, whole.narrowed(np.flatnonzero(kept)))


def _total_risk(pieces: Pieces, weights: Floats) -> Floats:
    return sum(pieces.gather(_risk, weights), np.zeros(1 + len(weights)))


def _risk(piece: _Narrowed, weights: Floats) -> Floats | float:
    """Return Σᵢ sᵢ slackᵢ over the edges kept, followed by its gradient."""
    problem, costs = piece.narrow, piece.narrow.sample_weight
    if not len(costs):
        return 0.0
    loss, slope = problem.loss_augmented(weights).summed(costs, len(weights))
    slope -= problem.complete(weights).total(costs, len(weights))
    return np.r_[loss + inner(slope, weights), slope]
