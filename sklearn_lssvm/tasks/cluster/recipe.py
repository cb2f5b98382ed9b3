"""From sets with what is known of their clusters to a forest or matching problem."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from sklearn_lssvm.base.recipe import Recipe
from sklearn_lssvm.base.scaling import Scaling, weight_of_a_sample
from sklearn_lssvm.base.unscaled import some_rows
from sklearn_lssvm.data.parameters import check_n_weights, is_auto
from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import NSlack, Pieces, Planes, Solution
from sklearn_lssvm.tasks.cluster import calibration
from sklearn_lssvm.tasks.cluster.forest.narrowing import warm_up_forests, warm_up_matchings
from sklearn_lssvm.tasks.cluster.forest.problem import ForestProblem, LinkCosts
from sklearn_lssvm.tasks.cluster.graphs.edge_features import pair_rows, select_edges
from sklearn_lssvm.tasks.cluster.graphs.packing import Clustered
from sklearn_lssvm.tasks.cluster.graphs.scaled import scaled, scaling_of
from sklearn_lssvm.tasks.cluster.guessing import guess_clusters, needs_guess
from sklearn_lssvm.tasks.cluster.matching import bipartite, partners
from sklearn_lssvm.tasks.cluster.matching.problem import MatchingProblem
from sklearn_lssvm.tasks.cluster.structure import choose_leeway, choose_structure
from sklearn_lssvm.tasks.cluster.truth import KEEP_GROUPS_FROM_CLUSTERER

# Guessed clusters lack their hardest pairs, so a model of them scores true pairs a little too low.
_LEEWAY_OF_A_GUESS = 0.5


@dataclass
class ClusterRecipe(Recipe):
    """The fields are the clusterer's parameters."""

    structure: str
    false_link_cost: float
    wrong_link_cost: float | None
    init: str
    intercept: bool
    threshold: float
    #: False where a user's function makes the pair features, so that no column can be named.
    has_columns_of_x: bool

    def typical_rows(self, piece: Clustered) -> Any:
        edges = some_rows(np.arange(len(piece.graphs.edges)))
        if not len(edges) or not self.has_columns_of_x or piece.notes.are_records:
            return np.empty((0, 0))  # These have no column that the user could scale.
        return pair_rows(piece.features, edges)

    def summarise(self, data: Pieces) -> dict[str, Any]:
        check_n_weights(max(data.gather(attrgetter("features.width"))))
        if any(data.gather(_can_guess)):
            return {}
        has_true_pairs, has_rivals, is_judged = np.any(data.gather(_kinds_of_pair), axis=0)
        if not has_true_pairs:
            raise ValueError(
                "No candidate pair joins two items of a true cluster, so there is only one class "
                "of pair to learn from. Items of one cluster need the same label in y"
                + (", and the pairs of a KnownPairs must be candidates." if is_judged else ".")
            )
        if not has_rivals:
            raise ValueError(
                "No candidate pair is known to differ, so there is only one class of pair to learn "
                "from. Add some pairs with same=False to the KnownPairs."
                if is_judged
                else "Every set is a single cluster, so there is only one class of pair to learn "
                f"from. {KEEP_GROUPS_FROM_CLUSTERER}"
            )
        return {}

    def build(self, data: Pieces) -> Pieces:
        self._leeway = 0.0
        if any(data.gather(needs_guess)):
            data, self._leeway = guess_clusters(data, self.structure), _LEEWAY_OF_A_GUESS
        self._structure = self.structure
        if is_auto(self.structure):
            self._structure = choose_structure(data, Clustered.true_edges)
        data, self._scaling = data.derive(_known_part, self._structure), None
        if is_auto(self.C):
            self._scaling = scaling_of(data, self.intercept)
            self.C = self._scaling.C / weight_of_a_sample(data.gather(attrgetter("weights")))
            data = data.derive(scaled, self._scaling, self.intercept)
        return data.derive(_problem, self._structure, self._costs(), self.init)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        return problems.planes(ForestProblem.start, rng, attempt)

    def warm_up(self, problems: Pieces, solver: NSlack, truth: Planes, C: float) -> Planes:
        if self._structure == "matching":
            return warm_up_matchings(problems, solver, truth)
        return warm_up_forests(problems, solver, truth, C) if self._structure == "forest" else truth

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        weights, ratio, leeway = solution.weights, None, np.inf
        sigmoid = calibration.fit_sigmoid(*_joined(problems, ForestProblem.scored_sample, weights))
        if self._structure == "matching" and any(problems.gather(_has_true_links)):
            examples = _joined(problems, MatchingProblem.partner_examples, weights)
            ratio = partners.fit_ratio(*examples)
        elif self._structure == "forest" and is_auto(self.structure):
            leeway = choose_leeway(problems, weights, self._leeway)
        model = self.to_model(weights)
        return {
            "coef_": model[:-1] if self.intercept else model,
            "intercept_": float(model[-1]) if self.intercept else 0.0,
            "structure_": self._structure,
            "_sigmoid_": sigmoid,
            "_leeway_": leeway,
            "_ratio_": ratio,
        }

    def to_model(self, weights: Floats) -> Floats:
        return self._rescaled(weights, Scaling.to_model)

    def to_solver(self, weights: Floats) -> Floats:
        return self._rescaled(weights, Scaling.to_solver)

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if not any(problems.gather(_has_true_links)):
            return (
                "No records are more alike than chance and shared values, such as a household's or "
                "a product line's, explain. So the model links nothing, in other tables either. If "
                "there are duplicates, drop the columns in which they differ, name the source of "
                "two tables, or give some ids or verdicts."
            )
        floor = min(self.threshold, 0)
        if any(problems.gather(ForestProblem.has_score_above, solution.weights, floor)):
            return None
        return (
            "The model links no pair of its training data, so every item will be a cluster of its "
            "own. Most likely even the most alike pairs are more often false than true. Lower "
            "false_link_cost, raise C, or add features that tell the pairs apart. If items of an "
            "unknown cluster were each given an id of their own, label them None instead."
        )

    def _costs(self) -> LinkCosts:
        wrong = self.wrong_link_cost
        if wrong is None:
            are_mentions = is_auto(self.structure) and self._structure == "antecedent"
            wrong = 0.0 if are_mentions else self.false_link_cost
        return LinkCosts(float(self.false_link_cost), float(wrong))

    def _rescaled(self, weights: Floats, convert: Callable[..., Any]) -> Floats:
        if self._scaling is None:
            return weights
        if not self.intercept:
            return convert(self._scaling, weights, 0.0)[0]
        return np.append(*convert(self._scaling, weights[:-1], weights[-1]))


def _has_true_links(problem: ForestProblem) -> bool:
    return bool(problem.n_true_links.any())


def _joined(problems: Pieces, examples: Callable[..., Any], weights: Floats) -> list[Any]:
    return [
        np.concatenate(parts) for parts in zip(*problems.gather(examples, weights), strict=True)
    ]


def _known_part(piece: Clustered, structure: str) -> Clustered:
    """Leave out the edges that are not known."""
    graphs, truth = piece.graphs, piece.truth
    if not truth.judged.any() and truth.labels.min(initial=0) >= 0:
        return piece
    if structure == "matching":  # The known edges may have two sides where all have not.
        bipartite.across(graphs)
    known = np.flatnonzero(truth.verdicts(graphs.edges)[0])
    if len(known) == len(graphs.edges):
        return piece
    return piece._replace(graphs=graphs.select(known), features=select_edges(piece.features, known))


def _problem(piece: Clustered, structure: str, costs: LinkCosts, init: str) -> ForestProblem:
    kind = MatchingProblem if structure == "matching" else ForestProblem
    graphs, features, truth, weights = piece[:4]
    return kind(graphs, features, truth.labels, weights, costs, structure == "antecedent", init)


def _can_guess(piece: Clustered) -> bool:
    return piece.guess is not None and needs_guess(piece)


def _kinds_of_pair(piece: Clustered) -> tuple[Any, Any, Any]:
    """Tell whether sets of positive weight have a true edge, two clusters, and judged pairs."""
    graphs, _, truth, weights = piece[:4]
    owner = np.repeat(np.arange(len(weights)), np.diff(graphs.item_ptr))
    is_known, is_inside = truth.verdicts(graphs.edges)
    counts = weights[owner] > 0
    with_id = np.flatnonzero(counts & truth.has_id)
    has_two_ids = (np.diff(truth.labels[with_id]) != 0) & (np.diff(owner[with_id]) == 0)
    has_rivals = has_two_ids.any() or counts[graphs.edges[is_known & ~is_inside, 1]].any()
    return counts[graphs.edges[is_inside, 1]].any(), has_rivals, truth.judged.any()
