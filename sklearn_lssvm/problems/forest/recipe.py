"""From clustered sets to the forest problem."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.problems.forest.edge_features import EdgeFeatures
from sklearn_lssvm.problems.forest.problem import ForestProblem, LinkCosts
from sklearn_lssvm.problems.forest.spanning import Graphs
from sklearn_lssvm.problems.recipe import Recipe
from sklearn_lssvm.solver import Pieces, Planes, Solution


class Clustered(NamedTuple):
    """A piece of packed sets, with each item's cluster within its set and each set's weight."""

    graphs: Graphs
    features: EdgeFeatures
    labels: Ints
    weights: Floats


@dataclass
class ForestRecipe(Recipe):
    costs: LinkCosts
    antecedent: bool
    init: str
    intercept: bool

    def summarise(self, data: Pieces) -> dict[str, Any]:
        has_true_pairs, has_rival_clusters = np.any(data.gather(_kinds_of_pair), axis=0)
        if not has_true_pairs:
            raise ValueError(
                "No candidate pair joins two items of a true cluster, so there is only one class "
                "of pair to learn from. Items of one cluster need the same label in y."
            )
        if not has_rival_clusters:
            raise ValueError(
                "Every set is a single cluster, so there is only one class of pair to learn from."
            )
        return {}

    def build(self, data: Pieces) -> Pieces:
        return data.derive(self._problem)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        return problems.planes(ForestProblem.start, rng, attempt)

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        if self.intercept:
            return {"coef_": solution.weights[:-1], "intercept_": float(solution.weights[-1])}
        return {"coef_": solution.weights, "intercept_": 0.0}

    def _problem(self, piece: Clustered) -> ForestProblem:
        return ForestProblem(*piece, self.costs, self.antecedent, self.init)


def _kinds_of_pair(piece: Clustered) -> tuple[bool, bool]:
    """Tell whether sets of positive weight have an edge inside a cluster, and two clusters."""
    graphs, _, labels, weights = piece
    owner = np.repeat(np.arange(len(weights)), np.diff(graphs.item_ptr))
    linked = owner[graphs.edges[graphs.edges_inside(labels), 1]]
    return weights[linked].any(), weights[owner[labels != labels[graphs.item_ptr[owner]]]].any()
