"""From a user's `LatentProblem` and samples to the problem that the solver trains."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from sklearn_lssvm.base.recipe import Recipe
from sklearn_lssvm.runtime.kernels import Floats, inner, n_threads
from sklearn_lssvm.solver import Pieces, Planes, Solution
from sklearn_lssvm.tasks.custom.calls import Samples, find_length
from sklearn_lssvm.tasks.custom.candidates import with_table
from sklearn_lssvm.tasks.custom.definition import is_exact
from sklearn_lssvm.tasks.custom.oracle import OracleProblem

_NEGLIGIBLE = 1e-14  # of J: a smaller ‖w‖² is rounding error


@dataclass
class UserRecipe(Recipe):
    """A piece is its samples and their weights."""

    definition: Any
    max_bytes: float

    def summarise(self, data: Pieces) -> dict[str, Any]:
        self.is_exact = is_exact(self.definition)
        return {"problem_": self.definition}

    def build(self, data: Pieces) -> Pieces:
        return data.derive(self._problem)

    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        return problems.planes(OracleProblem.start, rng, attempt)

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        if inner(solution.weights, solution.weights) >= _NEGLIGIBLE * solution.objective:
            return None
        return (
            "Training ended at w = 0, a minimum of J at which every answer scores the same. Give "
            "the problem a better initial_latent, use more starts (n_init), or add features that "
            "tell the true output apart."
        )

    def _problem(self, piece: tuple[Samples, Floats]) -> OracleProblem:
        if self.last_problem:  # The planes of a warm start point into its table, which is dear.
            problem = copy.copy(self.last_problem)
            problem.definition, problem.samples = self.definition, piece[0]
            return problem
        n_weights = find_length(self.definition, piece[0])
        oracle = OracleProblem(self.definition, *piece, n_weights, self.max_bytes)
        if self.definition._defines("loss_augmented", "batch_loss_augmented"):
            oracle.check_adds_loss()
        return with_table(oracle, n_threads(self.n_jobs))
