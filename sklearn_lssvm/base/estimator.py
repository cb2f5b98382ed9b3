"""What the estimators share: their parameters, and the course of a fit."""

import copy
from abc import abstractmethod
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, get_tags

from sklearn_lssvm.base.diagnostics import warn_of_inexact_inference, warn_of_limit
from sklearn_lssvm.base.docstrings import with_common_sections
from sklearn_lssvm.base.progress import Progress
from sklearn_lssvm.base.recipe import Recipe
from sklearn_lssvm.base.unscaled import warn_of_unscaled_columns
from sklearn_lssvm.base.warm_start import LastFit, fingerprint, origin
from sklearn_lssvm.data.parameters import (
    LARGEST,
    check_flag,
    check_integer,
    check_n_weights,
    check_number,
    check_option,
    is_auto,
)
from sklearn_lssvm.runtime.compiling import LISTENER
from sklearn_lssvm.runtime.kernels import Floats, n_threads
from sklearn_lssvm.runtime.parallel import n_workers
from sklearn_lssvm.runtime.pickles import Versioned
from sklearn_lssvm.runtime.sklearn_hooks import (
    CallbackSupportMixin,
    drop_callbacks,
    has_callbacks,
    with_callbacks,
)
from sklearn_lssvm.runtime.warnings import warn
from sklearn_lssvm.solver import Pieces, Problem, Solution
from sklearn_lssvm.solver.training import Settings, resume, train

_Self = TypeVar("_Self", bound="BaseLatentSSVM")


class FitInput(NamedTuple):
    """The arguments of `fit`, for all the data or a piece of it."""

    X: Any
    y: Any
    sample_weight: Any = None
    groups: Any = None


class BaseLatentSSVM(Versioned, CallbackSupportMixin, BaseEstimator):
    """A subclass checks its input, and names the recipe that trains on it."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        with_common_sections(cls)

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep the `locals` of ``__init__``, each under its own name."""
        for name in sorted(arguments.keys() - {"self"}):
            setattr(self, name, arguments[name])

    def _check_parameters(self) -> None:
        """Check the model's own parameters."""

    @abstractmethod
    def _read(self, data: FitInput) -> Any:
        """Check a piece of input, note its features, and return it as the recipe takes it."""

    @abstractmethod
    def _recipe(self) -> Recipe:
        """Return a new recipe. The input has been read by now."""

    def _publish(self, report: dict[str, Any]) -> None:
        """Set the fitted attributes that the recipe reports."""
        self.__dict__.update(report)

    def _flat_weights(self) -> Floats:
        """Return the weights that the fitted attributes were made from."""
        return self.coef_

    def _blocks_of_weights(self) -> dict[str, Any]:
        """Return the sizes, beside their number, that say what each weight means."""
        if not hasattr(self, "classes_"):
            return {}
        return {"classes": len(self.classes_), "features": getattr(self, "n_features_in_", 0)}

    def _fit(self: _Self, *arguments: Any) -> _Self:
        settings, data = self._settings(), FitInput(*arguments)
        if data.y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        key = fingerprint(self.get_params(deep=False), data) if self.warm_start else None
        return self._train(Pieces(data), settings, key, data)

    @with_callbacks
    def _train(
        self: _Self,
        data: Pieces,
        settings: Settings,
        key: str | None = None,
        shown: FitInput | None = None,
    ) -> _Self:
        """Train a draft and then take over its state, so that a failed fit changes nothing.

        `key` is the fingerprint of the data, and callbacks are `shown` it, if it is all here.
        """
        LISTENER.is_wanted = bool(self.verbose)
        is_warm, last = self.warm_start and hasattr(self, "coef_"), vars(self).get("_warm")
        solver = last.solver if is_warm and last and last.fingerprint == key else None
        n_starts, draft = 1 if is_warm else settings.n_runs, self._draft()
        recipe, problems = draft._build(data, solver and solver.problem)
        n_jobs = self.n_jobs if n_starts == 1 or settings.n_jobs == 1 else 1  # or for the starts
        problems = problems.derive(_configured, n_jobs, is_auto(self.C))
        problem = problems.joined()
        check_n_weights(problem.n_weights)
        settings = replace(settings, C=draft.C_)
        if is_auto(self.C) and is_auto(self.tol):
            settings = replace(settings, tol=recipe.loose_tol)

        fitted_state = partial(draft._fitted_state, recipe, problems)
        progress = Progress(self, fitted_state, n_starts, shown)
        if is_warm:
            start = origin(self, draft, recipe, problem.n_weights, solver)
            self.__dict__.pop("_warm", None)  # An interrupted solver must not be used again.
            run = resume(problem, settings, start, progress.monitors)
        else:
            seed = check_random_state(self.random_state).randint(2**31 - 1)
            first, warm_up = partial(recipe.start, problems), partial(recipe.warm_up, problems)
            run = train(problem, first, settings, seed, progress.monitors, warm_up)
        progress.finish(run.solution)

        state = fitted_state(run.solution)
        is_faulty = recipe.is_exact and warn_of_inexact_inference(run)
        warn_of_limit(type(self).__name__, run, is_inexact=is_faulty or not recipe.is_exact)
        if not is_faulty and (diagnosis := recipe.diagnose(problems, run.solution)):
            warn(diagnosis)
        self._forget()
        self.__dict__.update(state)
        if key is not None:
            self._warm = LastFit(run.solver, key)
        return self

    def _build(self, data: Pieces, last_problem: Any = None) -> tuple[Recipe, Pieces]:
        """Check the input, set the attributes that describe it, and build each piece's problem."""
        self._check_parameters()
        data = data.derive(_read_piece, self)
        data.features(_columns)
        for attributes in reversed(data.gather(_attributes)):
            self.__dict__.update(attributes)
        data, recipe = data.derive(itemgetter(1)), self._recipe()
        recipe.C, recipe.n_jobs, recipe.last_problem = self.C, self.n_jobs, last_problem
        self.__dict__.update(recipe.summarise(data))
        if recipe.typical_rows is not None and not is_auto(self.C):
            names = getattr(self, "feature_names_in_", None)
            warn_of_unscaled_columns(data.gather(recipe.typical_rows), names)
        problems, self.C_ = recipe.build(data), float(recipe.C)
        return recipe, problems

    def _settings(self) -> Settings:
        """Check the shared parameters. What is "auto" keeps its default until `_train` knows it."""
        numbers = {name: getattr(self, name) for name in ("C", "tol")}
        numbers = {name: value for name, value in numbers.items() if not is_auto(value)}
        for name, value in numbers.items():
            check_number(name, value, 0, LARGEST, above=True)
        check_integer("max_iter", self.max_iter, 1)
        check_option("solver", self.solver, ("auto", "n_slack", "one_slack"))
        check_integer("n_init", self.n_init, 1)
        check_flag("self_paced", self.self_paced)
        check_number("cache_size", self.cache_size, 0, above=True)
        check_flag("warm_start", self.warm_start)
        if not isinstance(self.verbose, bool):
            check_integer("verbose", self.verbose, 0)
        if self.n_jobs == 0 or not isinstance(self.n_jobs, int | np.integer | None):
            raise ValueError(f"n_jobs must be None or a nonzero integer, got {self.n_jobs!r}.")
        return Settings(
            **{name: float(value) for name, value in numbers.items()},
            max_iter=self.max_iter,
            solver=self.solver,
            n_init=self.n_init,
            self_paced=self.self_paced,
            max_bytes=self.cache_size * 2**20,
            n_jobs=n_workers(self.n_jobs),
            in_process=has_callbacks(self),
        )

    def _n_threads(self) -> int:
        return n_threads(self.n_jobs)

    def _draft(self: _Self) -> _Self:
        """Return an unfitted copy that shares the parameters, and has no callbacks to send."""
        draft = copy.copy(self)
        drop_callbacks(draft)
        draft._forget()
        return draft

    def _forget(self) -> None:
        for name in [*self._state(), "_warm"]:
            self.__dict__.pop(name, None)

    def _state(self) -> dict[str, Any]:
        """Return the fitted attributes."""
        return {k: v for k, v in vars(self).items() if k.endswith("_") and not k.startswith("__")}

    def _fitted_state(self, recipe: Recipe, problems: Pieces, solution: Solution) -> dict[str, Any]:
        """Return the fitted attributes that this draft would have at `solution`."""
        model = copy.copy(self)
        model._publish(recipe.report(problems, replace(solution, weights=solution.weights.copy())))
        model.objective_, model.objective_curve_ = solution.objective, np.array(solution.curve)
        model.dual_gap_ = solution.gap if recipe.is_exact else float("nan")
        model.n_iter_ = len(solution.curve)
        return model._state()

    def _migrate(self, version: int) -> None:
        if version < 3 and hasattr(self, "coef_"):
            self.C_ = float(self.C)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_warm", None)
        return state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = True
        return tags


def _read_piece(data: FitInput, estimator: BaseLatentSSVM) -> tuple[BaseLatentSSVM, Any]:
    reader = copy.copy(estimator)
    return reader, reader._read(data)


def _attributes(piece: tuple[BaseLatentSSVM, Any]) -> dict[str, Any]:
    return piece[0]._state()


def _columns(piece: tuple[BaseLatentSSVM, Any]) -> Any:
    reader = piece[0]
    if not hasattr(reader, "n_features_in_"):
        return None
    names = list(getattr(reader, "feature_names_in_", ()))
    return names if get_tags(reader).no_validation else (reader.n_features_in_, names)


def _configured(problem: Problem, n_jobs: int | None, is_well_scaled: bool) -> Problem:
    problem = copy.copy(problem)
    problem.n_threads, problem.is_well_scaled = n_threads(n_jobs), is_well_scaled
    return problem
