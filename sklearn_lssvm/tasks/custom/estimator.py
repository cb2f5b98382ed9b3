"""The estimator for a user's own problem."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from narwhals.stable.v2.dependencies import is_into_dataframe
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sklearn_lssvm.base.estimator import BaseLatentSSVM, FitInput
from sklearn_lssvm.data.parameters import check_integer, check_number
from sklearn_lssvm.data.weights import check_sample_weight
from sklearn_lssvm.runtime.kernels import Floats, frozen
from sklearn_lssvm.tasks.custom.answers import best_distinct
from sklearn_lssvm.tasks.custom.calls import Answer, Samples, each, in_parts, infer, loss_of
from sklearn_lssvm.tasks.custom.definition import LatentProblem, check_samples, checked_clone
from sklearn_lssvm.tasks.custom.recipe import UserRecipe
from sklearn_lssvm.tasks.custom.vectors import score


class LatentSSVM(BaseLatentSSVM):
    """A latent structural SVM for a problem of your own.

    Given the problem's feature map Φ and loss Δ, it minimises

    J(w) = ½‖w‖² + C Σᵢ sᵢ [max over (y, h) of (w·Φ(xᵢ, y, h) + Δ(yᵢ, y, h)) − max over h of
    w·Φ(xᵢ, yᵢ, h)].

    X and y are sequences with an item for each sample: lists of any objects, arrays, sparse
    matrices or tables. A table's row reaches the problem as an array.

    Parameters
    ----------
    problem : LatentProblem
        Φ, Δ and the inferences. Its parameters are searchable as ``problem__name``. The features
        that it computes are kept for reuse, in up to another `cache_size` MiB.
    C : float, default=1.0
        The weight of the summed slacks in J. Smaller values regularise more.
    tol : float, default=1e-3
        The relative duality gap of a convex solve, and the relative fall in J that ends CCCP.
    {common_parameters}

    Attributes
    ----------
    coef_ : ndarray of shape (n_weights,)
        The weights.
    problem_ : LatentProblem
        The clone of `problem` that training and prediction call.
    {common_attributes}
    n_features_in_ : int
        The number of columns, if X was a matrix or table.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if they were strings.

    See Also
    --------
    LatentProblem : What a problem must define.
    check_problem : Finds the usual mistakes in a problem.

    Examples
    --------
    A list of numbers is positive if one of them, h, is large.

    >>> from sklearn_lssvm import LatentProblem, LatentSSVM
    >>> class AnyLarge(LatentProblem):
    ...     def joint_feature(self, x, y, h):
    ...         return [y * x[h], y]
    ...     def loss(self, y_true, y, h):
    ...         return y != y_true
    ...     def candidates(self, x):
    ...         return [(y, h) for y in (0, 1) for h in range(len(x))]
    >>> X, y = [[1, 9], [8, 2, 1], [1, 2], [2, 0, 1]], [1, 1, 0, 0]
    >>> model = LatentSSVM(AnyLarge(), C=10, n_init=5, random_state=0).fit(X, y)
    >>> model.predict([[0, 1, 9], [1, 1]]), model.predict_latent([[0, 1, 9]])
    ([1, 0], [2])
    """

    def __init__(
        self,
        problem: LatentProblem,
        *,
        C: float = 1.0,
        tol: float = 1e-3,
        max_iter: int = 50,
        solver: str = "auto",
        n_init: int = 1,
        self_paced: bool = False,
        cache_size: float = 1024,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self._store(locals())

    def fit(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> "LatentSSVM":
        """Learn the weights.

        Parameters
        ----------
        X : sequence of length n_samples
            The inputs.
        y : sequence of length n_samples
            Their true outputs.
        sample_weight : array-like of shape (n_samples,), default=None
            The sᵢ in J.

        Returns
        -------
        LatentSSVM
            This estimator, fitted.
        """
        return self._fit(X, y, sample_weight)

    def predict(self, X: Any) -> list[Any]:
        """Find each sample's best output.

        Parameters
        ----------
        X : sequence of length n_samples
            The inputs.

        Returns
        -------
        list
            The y of each sample's best (y, h).
        """
        return [y for y, _ in self._map(infer, "predict", self._check_samples(X))]

    def predict_latent(self, X: Any, y: Any = None) -> list[Any]:
        """Find each sample's best latent value.

        Parameters
        ----------
        X : sequence of length n_samples
            The inputs.
        y : sequence of length n_samples, default=None
            If given, the outputs that the latent values must explain.

        Returns
        -------
        list
            The h of each sample's best (y, h), or its completion.
        """
        name = "predict" if y is None else "complete"
        return [h for _, h in self._map(infer, name, self._check_samples(X, y))]

    def predict_top(self, X: Any, n: int) -> list[list[tuple[Any, float]]]:
        """Find each sample's n best distinct outputs.

        The problem must define `candidates`, or its own ``predict_top(w, x, n)``.

        Parameters
        ----------
        X : sequence of length n_samples
            The inputs.
        n : int
            How many outputs to find. A sample may have fewer.

        Returns
        -------
        list of list of (y, score)
            For each sample its outputs, best first, each with its maximum over h of w·Φ(x, y, h).
        """
        check_integer("n", n, 1)
        samples = self._check_samples(X)
        if not self.problem_._defines("predict_top", "candidates"):
            raise ValueError(
                f"For predict_top, {type(self.problem_).__name__} must define candidates(x) or "
                "predict_top(w, x, n)."
            )
        return self._map(partial(_top_outputs, int(n)), "predict", samples)

    def score_samples(self, X: Any) -> Floats:
        """Score each sample's best answer, whichever y that is.

        This is no margin between two labels, and without a `decision_function` scorers such as
        ``"roc_auc"`` raise an error. For a margin, subtract the scores of ``predict_top(X, 2)``.

        Parameters
        ----------
        X : sequence of length n_samples
            The inputs.

        Returns
        -------
        ndarray of shape (n_samples,)
            The maximum over (y, h) of w·Φ(x, y, h).
        """
        return np.array(self._map(_best_scores, "predict", self._check_samples(X)))

    def score(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the mean loss of the predictions, so that higher is better.

        Parameters
        ----------
        X : sequence of length n_samples
            The inputs.
        y : sequence of length n_samples
            Their true outputs.
        sample_weight : array-like of shape (n_samples,), default=None
            The weights of the mean.

        Returns
        -------
        float
            At most 0.
        """
        if y is None:
            raise ValueError("score needs the true outputs, but y is None.")
        samples = self._check_samples(X, y)
        weights = check_sample_weight(sample_weight, len(samples))
        return 0.0 - float(np.average(self._map(_losses, "predict", samples), weights=weights))

    def _read(self, data: FitInput) -> tuple[Samples, Floats]:
        samples = check_samples(data.X, data.y)
        if is_into_dataframe(data.X) or getattr(data.X, "ndim", None) == 2:
            validate_data(self, data.X, skip_check_array=True)
        return samples, check_sample_weight(data.sample_weight, len(samples))

    def _recipe(self) -> UserRecipe:
        check_number("C", self.C)  # not "auto": only the problem knows its features
        return UserRecipe(checked_clone(self.problem), self.cache_size * 2**20)

    def _publish(self, report: dict[str, Any]) -> None:
        super()._publish(report)
        self._n_weights_ = len(self.coef_)

    def _migrate(self, version: int) -> None:
        super()._migrate(version)
        if version < 3 and hasattr(self, "coef_"):
            length = self.__dict__.setdefault("_n_weights_", len(self.coef_))
            self.problem.__dict__["_stored_length"] = length

    def _check_samples(self, X: Any, y: Any = None) -> Samples:
        check_is_fitted(self)
        # A model whose weights were set by hand has no record of their number.
        n_weights = getattr(self, "_n_weights_", np.size(self.coef_))
        if np.shape(self.coef_) != (n_weights,):
            raise ValueError(
                f"coef_ must hold the problem's {n_weights} weights, but has shape "
                f"{np.shape(self.coef_)}."
            )
        # Only a table must keep its columns: the rows of an array may be sequences of any length.
        if is_into_dataframe(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        return check_samples(X, y)

    def _map(self, function: Any, name: str, samples: Samples) -> list[Any]:
        return in_parts(function, self.problem_, name, self.coef_, samples, self._n_threads())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.no_validation = True
        return tags


def _best_scores(problem: Any, name: str, weights: Floats, samples: Samples) -> list[float]:
    def best_score(x: Any, answer: Answer) -> float:
        return score(problem.joint_feature(x, *answer), weights)

    answers = infer(problem, name, weights, samples)
    return each("joint_feature", best_score, samples.indices, samples.xs, answers)


def _top_outputs(n: int, problem: Any, name: str, weights: Floats, samples: Samples) -> list[Any]:
    def top(x: Any) -> list[tuple[Any, float]]:
        return best_distinct(map(_as_scored, problem.predict_top(frozen(weights), x, n)), n)

    return each("predict_top", top, samples.indices, samples.xs)


def _as_scored(pair: Any) -> tuple[Any, float]:
    is_pair = isinstance(pair, tuple | list) and len(pair) == 2
    if is_pair and isinstance(pair[1], Real) and np.isfinite(float(pair[1])):
        return pair[0], float(pair[1])
    raise ValueError(f"Expected pairs (y, score) with finite scores, but got {pair!r:.60}.")


def _losses(problem: Any, name: str, weights: Floats, samples: Samples) -> list[float]:
    outputs, latent = zip(*infer(problem, name, weights, samples), strict=True)
    return each("loss", partial(loss_of, problem), samples.indices, samples.ys, outputs, latent)
