"""From tagged sets to the tagging problem."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag

from sklearn_lssvm.base.recipe import Recipe
from sklearn_lssvm.base.scaling import Scaling, weight_of_a_sample
from sklearn_lssvm.base.unscaled import some_rows
from sklearn_lssvm.data.allowed import Allowed
from sklearn_lssvm.data.labels import class_factors
from sklearn_lssvm.data.parameters import check_n_weights, is_auto
from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import NSlack, Pieces, Planes, Rows, Solution
from sklearn_lssvm.tasks.tag.graphs import common_form, edge_factors, for_training
from sklearn_lssvm.tasks.tag.model import Flags, Model, Sets, Shape, Truth
from sklearn_lssvm.tasks.tag.problem import TagProblem
from sklearn_lssvm.tasks.tag.schemes import possible_steps
from sklearn_lssvm.tasks.tag.start import descended_weights, nearest_centre_weights
from sklearn_lssvm.tasks.tag.tags import check_options, in_order

MOST_STATES = 1024  # A step of Viterbi then takes up to a million sums.

# The share of the usual C that graphs get. If nodes could get themselves right by their features
# alone, training would see too little need for their neighbours.
_GRAPH_SHARE = 0.1


class Tagged(NamedTuple):
    """A piece of sets, the tags that each row allows, and each set's weight."""

    sets: Sets
    allowed: Allowed
    weights: Floats


@dataclass
class TagRecipe(Recipe):
    n_states: int
    intercept: bool
    class_weight: Any
    loose_tol = 0.03
    _annealed: Floats | None = None  # the weights of the first start

    @staticmethod
    def typical_rows(piece: Tagged) -> Any:
        return some_rows(piece.sets.rows.matrix())

    def summarise(self, data: Pieces) -> dict[str, Any]:
        named, counted, widths, are_dense = zip(*data.gather(_facts), strict=True)
        classes, options = in_order(set().union(*named)), set().union(*counted)
        self._tags = tags = classes.tolist()
        check_options(options, tags)
        self._is_incomplete = any(len(option) != 1 for option in options)
        self._form = common_form(data.derive(_sets))
        n_tables = self._form.n_features if self._form else None
        self._shape = Shape(len(tags), self.n_states, widths[0], not all(are_dense), n_tables)
        if self._shape.size > MOST_STATES:
            raise ValueError(
                f"y has {len(tags):,} tags and n_states={self.n_states}, which makes "
                f"{self._shape.size:,} states; the limit is {MOST_STATES:,}. Use fewer of either."
            )
        check_n_weights(self._shape.n_weights)
        self._totals = np.sum(data.gather(_totals, tags), axis=0)
        self._costs = class_factors(self.class_weight, classes, self._totals)
        steps = possible_steps(tags)
        follows = not (self._form or steps.all()) and all(data.gather(_follows, tags, steps))
        return {"classes_": classes, "follows_scheme_": follows}

    def build(self, data: Pieces) -> Pieces:
        data, self._scaling = data.derive(_counted, self._shape), None
        if is_auto(self.C):
            scaling = Scaling.of(data.derive(_weighted_rows), centred=self.intercept, tamed=True)
            # A link is a feature of size 1. It counts like a word, or like a row of measurements.
            are_words = self._shape.by_feature and np.isin(scaling.factor, (0, 1)).all()
            self._scaling = scaling if are_words and not self._form else scaling.at_unit_length()
            self.C = self._scaling.C / weight_of_a_sample(data.gather(attrgetter("weights")))
            data = data.derive(_scaled, self._scaling)
        self._edge_factors, self._first_C = np.ones(self._shape.links[:-2]), self.C
        if self._form:
            if self._scaling:
                self.C *= _GRAPH_SHARE  # The start keeps its C, as it begins with features alone.
                self._edge_factors = edge_factors(data.derive(_sets), self._form.n_features)
            data = data.derive(_with_edges, self._edge_factors)
            self.is_exact = not any(data.gather(attrgetter("sets.has_cycles")))
        tags = self._tags, self._costs, self._totals
        return data.derive(_problem, *tags, self._shape, self.intercept)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        weights = np.empty(0)  # which will do where nothing is hidden
        if self._is_incomplete:
            shape = self._shape._replace(n_states=1)
            weights = descended_weights(problems, shape, self._first_C, rng, annealing=True)
            if not attempt:
                self._annealed = weights
        if self.n_states > 1:
            problems = problems.derive(TagProblem.completed, weights)
            weights = nearest_centre_weights(problems, self._shape, rng)
        return problems.planes(TagProblem.complete, weights)

    def warm_up(self, problems: Pieces, solver: NSlack, truth: Planes, C: float) -> Planes:
        """From w = 0, a dozen passes would go into paths that are wrong from end to end.

        Graphs do start there, as their annealed weights are for a larger C and end in worse minima.
        """
        if self.n_states == 1 and not self._form:
            weights, rng = self._annealed, np.random.default_rng(0)
            if weights is None:
                weights = descended_weights(problems, self._shape, C, rng, annealing=False)
            solver.move_to(weights)
            solver.stay_near()
        return truth

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        coef, intercept, links, _ = self._rescaled(self._shape.model(solution.weights))
        found = {"coef_": coef, "intercept_": intercept.copy()}
        if self._form:
            links = links.copy() if self._form.is_directed else (links + links.swapaxes(1, 2)) / 2
            return found | {"transitions_": links, "directed_": self._form.is_directed}
        return found | {
            "transitions_": links[:-1, :-1].copy(),
            "start_scores_": links[-1, :-1].copy(),
            "end_scores_": links[:-1, -1].copy(),
        }

    def to_model(self, weights: Floats) -> Floats:
        return self._rescaled(self._shape.model(weights)).flat()

    def to_solver(self, weights: Floats) -> Floats:
        model = self._shape._replace(by_feature=False).model(weights)
        model = self._rescaled(model, Scaling.to_solver)
        model = model._replace(intercept=model.intercept * self.intercept)
        return model.flat(self._shape.by_feature)

    def _rescaled(self, model: Model, convert: Callable[..., Any] = Scaling.to_model) -> Model:
        if self._scaling is None:
            return model
        coef, intercept = convert(self._scaling, model.coef, model.intercept)
        factors = self._edge_factors[..., None, None]
        if convert is Scaling.to_solver:
            factors = 1 / np.where(factors, factors, np.inf)
        return Model(coef, intercept, model.links * factors, model.n_states)


def _facts(piece: Tagged) -> tuple[set[Any], set[frozenset[Any]], int, bool]:
    """Return the tags, the options of the rows that count, and the width and form of the rows."""
    sets, allowed, weights = piece
    counted = {allowed.options[k] for k in np.unique(allowed.codes[sets.for_rows(weights > 0)])}
    return allowed.named, counted, sets.rows.n_columns, sets.rows.is_dense


def _totals(piece: Tagged, tags: list[Any]) -> Floats:
    """Return the weight of each tag's rows. Candidates share that of their row."""
    sets, allowed, weights = piece
    table = allowed.table(tags)
    totals = np.bincount(allowed.codes, sets.for_rows(weights) * (allowed.sizes > 0), len(table))
    return totals / table.sum(axis=1) @ table


def _follows(piece: Tagged, tags: list[Any], steps: Flags) -> bool:
    """Whether no two neighbours force a step that is not among the `steps`."""
    (sets, allowed, weights), links = piece, piece.sets.links()
    table = block_diag(allowed.table(tags), True)  # The edge of a sequence comes last.
    is_telling = np.append(sets.for_rows(weights > 0) & (allowed.sizes > 0), True)
    pairs = np.append(allowed.codes, -1)[links.ends[is_telling[links.ends].all(axis=1)]]
    return bool(((table @ steps)[pairs[:, 0]] & table[pairs[:, 1]]).any(axis=1).all())


def _counted(piece: Tagged, shape: Shape) -> Tagged:
    """Leave out the sets without weight, which would only cost time."""
    sets, allowed, weights = piece
    sets.check_size(shape.size)
    if not (counts := weights > 0).all():
        sets, allowed = sets.only(counts), allowed.take(sets.for_rows(counts))
    if shape.by_feature and sets.rows.is_dense:  # All pieces must lay the weights out alike.
        sets = replace(sets, rows=Rows.of(sparse.csr_array(sets.rows.matrix())))
    return Tagged(sets, allowed, weights[counts])


def _weighted_rows(piece: Tagged) -> tuple[Any, Floats]:
    return piece.sets.rows.matrix(), piece.sets.for_rows(piece.weights)


def _scaled(piece: Tagged, scaling: Scaling) -> Tagged:
    rows = Rows.of(scaling.applied(piece.sets.rows.matrix()))
    return piece._replace(sets=replace(piece.sets, rows=rows))


def _sets(piece: Tagged) -> Any:
    return piece.sets


def _with_edges(piece: Tagged, factors: Floats) -> Tagged:
    return piece._replace(sets=for_training(_sets(piece), factors))


def _problem(
    piece: Tagged, tags: list[Any], costs: Floats, totals: Floats, shape: Shape, intercept: bool
) -> TagProblem:
    """A row with several candidates has the mean of their `costs`, as often as they are seen."""
    table = piece.allowed.table(tags)
    shares = table * np.where(totals > 0, totals, totals[totals > 0].min())
    truth = Truth(piece.allowed.codes, table, (shares * costs).sum(axis=1) / shares.sum(axis=1))
    return TagProblem(piece.sets, truth, piece.weights, shape, intercept)
