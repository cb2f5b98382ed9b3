"""All that a problem needs around training, written once against data in pieces."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats
from sklearn_lssvm.solver import NSlack, Pieces, Planes, Solution


class Recipe(ABC):
    """The steps of one fit, in order. A step may keep on the recipe what later ones need."""

    #: The estimator's C. For "auto", `build` scales the features and puts a number here.
    C: Any
    #: The estimator's n_jobs, for the work of `build`. Later steps use the problems' `n_threads`.
    n_jobs: int | None
    #: What tol="auto" then stands for: the loosest that predicts as well as a tight one.
    loose_tol: float = 1e-2
    #: For a warm start on the very same data, the last fit's problem.
    last_problem: Any = None
    #: Whether the inferences find true maxima, without which the duality gap certifies nothing.
    is_exact: bool = True
    #: Where the size of columns matters: a function that gives a sample of a piece's rows.
    typical_rows: Any = None

    def summarise(self, data: Pieces) -> dict[str, Any]:
        """Check what only all the data can show, and return the fitted attributes that it gives."""
        return {}

    @abstractmethod
    def build(self, data: Pieces) -> Pieces:
        """Return each piece's `Problem`."""

    @abstractmethod
    def start(self, problems: Pieces, rng: np.random.Generator, attempt: int) -> Planes:
        """Return the first guess at Φ(xᵢ, yᵢ, hᵢ), or at a mean of these over h.

        Attempt 0 is the usual start; each later one should differ from the rest.
        """

    def warm_up(self, problems: Pieces, solver: NSlack, truth: Planes, C: float) -> Planes:
        """Bring a new `solver` near a minimum by any quick means, and return the truth there.

        Restarts run this side by side. It must leave the solver with the costs that it had.
        """
        return truth

    def report(self, problems: Pieces, solution: Solution) -> dict[str, Any]:
        """Return the fitted attributes that follow from the weights."""
        return {"coef_": self.to_model(solution.weights)}

    def diagnose(self, problems: Pieces, solution: Solution) -> str | None:
        """Return a warning for a result that converged but is of no use."""
        return None

    def to_model(self, weights: Floats) -> Floats:
        """Turn the solver's weights into the model's, where the problem is posed in other terms."""
        return weights

    def to_solver(self, weights: Floats) -> Floats:
        """Undo `to_model`, for a warm start."""
        return weights
