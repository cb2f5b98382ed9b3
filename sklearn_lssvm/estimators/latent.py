"""What the classifier asks of its `latent` parameter."""

from abc import ABCMeta, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm._persistence import Versioned
from sklearn_lssvm.solver import Problem


class Targets(NamedTuple):
    """Checked labels, as positions in `classes`, with their weights."""

    classes: NDArray[Any]
    labels: Ints
    weights: Floats  # sample weight times class weight


class LatentStructure(Versioned, BaseEstimator, metaclass=ABCMeta):
    """A kind of hidden structure. It knows what a sample is, and which problem to train.

    `blocks` always stands for the classifier's `coef_` with `intercept_` as a last column.
    """

    @abstractmethod
    def _check_samples(self, classifier: BaseEstimator, X: Any, *, reset: bool) -> tuple[Any, int]:
        """Return `X` in the form that the other methods take as `samples`, and their number."""

    @abstractmethod
    def _build_problem(self, samples: Any, targets: Targets, intercept: bool) -> Problem:
        """Check the parameters, and set the fitted attributes that do not need weights."""

    @abstractmethod
    def _class_scores(self, samples: Any, blocks: Floats, n_threads: int) -> Floats:
        """Return the maximum over h of w·Φ(x, y, h), as (n_samples, n_classes)."""

    @abstractmethod
    def _best_latent(
        self, samples: Any, blocks: Floats, labels: Ints | None, n_threads: int
    ) -> NDArray[Any]:
        """Return each sample's best h for its label or, without `labels`, for any."""

    def _publish(self, problem: Any, weights: Floats) -> Floats:
        """Return the weights as rows of `coef_`, each followed by its intercept if it has one."""
        return weights.reshape(-1, problem.each(_block_width)[0])

    def _review(self, problem: Any) -> None:
        """Warn of a fit that can be of no use."""

    def _trained_rows(self, blocks: Floats) -> Floats:
        """Undo `_publish`, but for the shape."""
        return blocks


def _block_width(problem: Problem) -> int:
    return problem.table.width


def class_position(classes: NDArray[Any], negative_class: Any) -> int:
    """Return the position of the parameter `negative_class` among the labels."""
    if np.ndim(negative_class) or negative_class not in classes.tolist():
        raise ValueError(
            f"negative_class={negative_class!r} is not one of the labels, {classes.tolist()}."
        )
    return classes.tolist().index(negative_class)
