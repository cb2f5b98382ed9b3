"""What the four estimators share: parameters, the course of a fit, warm starts and warnings."""

import copy
import hashlib
import inspect
import pickle
from abc import ABCMeta, abstractmethod
from functools import partial
from numbers import Integral
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import joblib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm._persistence import Versioned
from sklearn_lssvm._sklearn_hooks import CallbackSupportMixin, has_callbacks, with_callbacks
from sklearn_lssvm._warnings import warn
from sklearn_lssvm.estimators.docstrings import COMMON_SECTIONS
from sklearn_lssvm.estimators.progress import CallbackTasks, Printer
from sklearn_lssvm.sets import split_by_group
from sklearn_lssvm.solver import Problem
from sklearn_lssvm.solver.cccp import Solution
from sklearn_lssvm.solver.cutting_planes import Limit, NSlack
from sklearn_lssvm.solver.training import Monitors, Run, Settings, resume, train, unmonitored
from sklearn_lssvm.validation.parameters import (
    LARGEST,
    check_flag,
    check_integer,
    check_number,
    check_option,
)

_Self = TypeVar("_Self", bound="BaseLatentSSVM")

_MOST_WEIGHTS = 2**27  # 1 GiB a copy, and the solver holds several

# A change in any of these leaves the planes of an earlier fit valid.
_SOLVER_PARAMETERS = (
    *("C", "tol", "max_iter", "n_init", "self_paced", "cache_size"),
    *("warm_start", "n_jobs", "random_state", "verbose"),
)

_ADVICE = {
    Limit.ROUNDS: "J was still falling after max_iter rounds. Raise max_iter or tol.",
    Limit.WORK: "a convex problem used up the solver's work limit. Scale the features to about 1, "
    "lower C or raise tol.",
    Limit.PRECISION: "rounding errors stopped the solver. Scale the features to about 1, lower C "
    "or raise tol.",
    Limit.MEMORY: "the cutting planes in use outgrew cache_size. Raise it or tol. With many "
    "samples and few weights solver='one_slack' needs less, and otherwise 'n_slack' does.",
}


class _WarmState(NamedTuple):
    solver: NSlack
    fingerprint: str  # of the data and parameters that its planes came from


class BaseLatentSSVM(Versioned, CallbackSupportMixin, BaseEstimator, metaclass=ABCMeta):
    """A subclass turns its input into a problem, and weights into its fitted attributes."""

    def __init__(
        self,
        *,
        C: float,
        tol: float,
        max_iter: int,
        solver: str,
        n_init: int,
        self_paced: bool,
        cache_size: float,
        warm_start: bool,
        n_jobs: int | None,
        random_state: Any,
        verbose: int,
    ) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter
        self.solver = solver
        self.n_init = n_init
        self.self_paced = self_paced
        self.cache_size = cache_size
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if cls.__doc__:  # Python 3.13 and later strip the docstring's indentation.
            indent = "\n    " if "\n    Parameters" in cls.__doc__ else "\n"
            for marker, text in COMMON_SECTIONS.items():
                cls.__doc__ = cls.__doc__.replace(marker, text.replace("\n    ", indent))

    @abstractmethod
    def _build_problem(self, X: Any, y: Any, sample_weight: Any, **metadata: Any) -> Problem:
        """Check parameters and input, and set the fitted attributes that describe the input.

        With ``is_shard=True`` the samples are a part of the data, which may lack a class.
        """

    @abstractmethod
    def _publish(self, problem: Any, weights: Floats) -> None:
        """Set `coef_`, and whatever else follows from the weights."""

    @abstractmethod
    def _flat_weights(self) -> Floats:
        """Return the weights that `_publish` was given."""

    def _review(self, problem: Any, solution: Solution) -> None:
        """Warn of a result that converged but is of no use."""

    def _fit(self: _Self, X: Any, y: Any, sample_weight: Any, **metadata: Any) -> _Self:
        """Train on a draft of the estimator, so that a failed fit leaves this one as it was."""
        settings = self._settings()
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        draft = self._draft()
        problem = draft._build_problem(X, y, sample_weight, **metadata)
        fingerprint = self._fingerprint(X, y, sample_weight, metadata) if self.warm_start else None
        # Callbacks get no metadata: scikit-learn's releases disagree on how it reaches them.
        if settings.in_process and metadata.get("groups") is not None:
            X, y = split_by_group(X, y, groups=metadata["groups"])
        return self._train(draft, problem, settings, fingerprint, X=X, y=y)

    @with_callbacks
    def _train(
        self: _Self,
        draft: _Self,
        problem: Problem,
        settings: Settings,
        fingerprint: str | None = None,
        **data: Any,
    ) -> _Self:
        """Solve the `draft`'s problem, and take over its fitted state. Callbacks get `data`."""
        if problem.n_weights > _MOST_WEIGHTS:
            raise ValueError(
                f"The model would have {problem.n_weights:,} weights; the limit is "
                f"{_MOST_WEIGHTS:,}. Use fewer features, classes or states."
            )
        is_warm = self.warm_start and hasattr(self, "coef_")
        n_starts = 1 if is_warm else settings.n_runs
        problem.n_threads = self._n_threads() if n_starts == 1 else 1

        tasks = None
        monitors: Monitors = partial(Printer, n_starts) if self.verbose else unmonitored
        if hasattr(self, "set_callbacks"):
            tasks = CallbackTasks(self, partial(draft._fitted_state, problem), n_starts, **data)
            monitors = tasks.monitor if settings.in_process else monitors

        if is_warm:
            run = resume(problem, settings, self._warm_origin(problem, fingerprint), monitors)
        else:
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            run = train(problem, settings, seed, monitors)
        if tasks is not None:
            tasks.end(tasks.root, run.solution)
        self._finish(draft, problem, run)
        if fingerprint is not None:
            self._warm = _WarmState(run.solver, fingerprint)
        return self

    def _settings(self) -> Settings:
        check_number("C", self.C, 0, LARGEST, above=True)
        check_number("tol", self.tol, 0, above=True)
        check_integer("max_iter", self.max_iter, 1)
        check_option("solver", self.solver, ("auto", "n_slack", "one_slack"))
        check_integer("n_init", self.n_init, 1)
        check_flag("self_paced", self.self_paced)
        check_number("cache_size", self.cache_size, 0, above=True)
        check_flag("warm_start", self.warm_start)
        if not isinstance(self.verbose, bool):
            check_integer("verbose", self.verbose, 0)
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs):
            raise ValueError(f"n_jobs must be None or a nonzero integer, got {self.n_jobs!r}.")
        return Settings(
            C=float(self.C),
            tol=float(self.tol),
            max_iter=self.max_iter,
            solver=self.solver,
            n_init=self.n_init,
            self_paced=self.self_paced,
            max_bytes=self.cache_size * 2**20,
            n_jobs=self.n_jobs,
            in_process=has_callbacks(self),
        )

    def _n_threads(self) -> int:
        """Return how many threads `n_jobs` allows on this machine."""
        if self.n_jobs in (None, 1):
            return 1
        n_cores = joblib.cpu_count()
        return min(self.n_jobs, n_cores) if self.n_jobs > 0 else max(n_cores + 1 + self.n_jobs, 1)

    def _draft(self: _Self) -> _Self:
        """Return an unfitted copy that shares the parameters."""
        draft = copy.copy(self)
        draft._forget()
        return draft

    def _forget(self) -> None:
        for name in [*filter(_is_fitted_name, vars(self)), "_warm"]:
            self.__dict__.pop(name, None)

    def _fitted_state(self, problem: Problem, solution: Solution) -> dict[str, Any]:
        """Return the fitted attributes that this draft would have at `solution`."""
        model = copy.copy(self)
        model._publish(problem, solution.weights.copy())
        model.objective_, model.objective_curve_ = solution.objective, np.array(solution.curve)
        model.dual_gap_, model.n_iter_ = solution.gap, len(solution.curve)
        return {name: value for name, value in vars(model).items() if _is_fitted_name(name)}

    def _finish(self, draft: "BaseLatentSSVM", problem: Problem, run: Run) -> None:
        """Give the warnings, and only then replace the fitted state, all at once."""
        state = draft._fitted_state(problem, run.solution)
        fault = run.solver.inexact_on and f"loss_augmented is not exact: on {run.solver.inexact_on}"
        if not fault and np.any(np.diff(run.solution.curve) > 0):
            fault = "complete is not exact: on some sample"
        if fault:
            warn(
                f"{fault} it gave a worse answer than one found earlier, so objective_ and "
                "dual_gap_ cannot be trusted. check_problem can show the fault."
            )
        # An inexact oracle stalls the solver just as rounding errors do.
        if run.solution.limit is not None and not (fault and run.solution.limit is Limit.PRECISION):
            warn(
                f"{type(self).__name__} did not converge (dual gap {run.solution.gap:.2g}, round "
                f"{len(run.solution.curve)}): {_ADVICE[run.solution.limit]}",
                ConvergenceWarning,
            )
        if not fault:  # Else the oracle is the likely cause, and is named.
            draft._review(problem, run.solution)
        self._forget()
        self.__dict__.update(state)

    def _fingerprint(self, *data: Any) -> str | None:
        """Hash all that Φ and Δ depend on; None if some of it cannot be pickled."""
        parameters = self.get_params(deep=False)
        shaping = {name: parameters[name] for name in parameters if name not in _SOLVER_PARAMETERS}
        # Pickles name code. What is defined again, as in a notebook, keeps its name only.
        code = [
            id(value if inspect.isroutine(value) else type(value)) for value in shaping.values()
        ]
        digest = hashlib.sha256()
        try:  # Arrays stream into the hash without a copy, many times faster than by joblib.hash.
            pickle.dump((shaping, code, data), SimpleNamespace(write=digest.update), protocol=5)
        except (pickle.PicklingError, TypeError, AttributeError):
            return None
        return digest.hexdigest()

    def _warm_origin(self, problem: Problem, fingerprint: str | None) -> NSlack | Floats:
        """Return the last fit's solver if it knows this very problem, or else its weights."""
        weights = np.array(self._flat_weights(), dtype=np.float64)
        if len(weights) != problem.n_weights:
            raise ValueError(
                f"warm_start=True cannot go on from {len(weights)} weights, as this fit has "
                f"{problem.n_weights}. Keep the features, classes and model the same, or set "
                "warm_start=False."
            )
        warm = self.__dict__.pop("_warm", None)  # An interrupted solver must not be used again.
        if (
            warm
            and warm.fingerprint == fingerprint
            and np.array_equal(warm.solver.weights, weights)
        ):
            return warm.solver
        return weights

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_warm", None)
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        return tags


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("__")
