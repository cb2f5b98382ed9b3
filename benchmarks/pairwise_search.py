"""Inner cross-validation for the clusterer and its rival alike, with no model fitted twice."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from benchmarks.pairwise import PairwiseClusterer, join
from sklearn_lssvm import PairGraph, metrics

Sets = tuple[list[PairGraph], list[np.ndarray]]

# From the default outwards, so that it wins a tie.
MARGINS = (0.0, 0.15, -0.15, 0.3, -0.3, 0.45, -0.45, 0.6, -0.6)
LOG_ODDS = (0.0, 0.25, -0.25, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5, 2.0, -2.0, 3.0, -3.0)


class Side(NamedTuple):
    """An estimator, and the parameters among which it may choose."""

    estimator: Any
    grid: dict[str, list[Any]]
    thresholds: Sequence[float] = (0.0,)


class Fits:
    """The models fitted to one training part."""

    def __init__(self, train: Sets) -> None:
        self._train = train
        self._models: dict[str, Any] = {}

    def get(self, estimator: Any, parameters: dict[str, Any]) -> Any:
        model = clone(estimator).set_params(**parameters)
        # The rival's structure plays no part in its training.
        key = f"C={model.C}" if isinstance(model, PairwiseClusterer) else repr(model)
        if key not in self._models:
            self._models[key] = clone(model).fit(*self._train)
        return self._models[key].set_params(**model.get_params())


def tuned_predictions(
    sides: dict[str, Side],
    inner: list[tuple[Sets, Sets]],
    train: Sets | None,
    test: list[PairGraph],
) -> dict[str, list[np.ndarray]]:
    """Let each side choose by its CoNLL score on the `inner` splits, and cluster `test`.

    The choice is fitted anew to `train` or, without it, taken as it is from the first split.
    """
    splits = [(Fits(part), held_out) for part, held_out in inner]
    fits = splits[0][0] if train is None else Fits(train)
    predictions = {}
    for name, side in sides.items():
        parameters, threshold = _choose(side, splits)
        model = fits.get(side.estimator, parameters)
        predictions[name] = model.set_params(threshold=threshold).predict(test)
    return predictions


def subset(sets: Sets, mask: np.ndarray) -> Sets:
    X, y = sets
    return [X[i] for i in np.flatnonzero(mask)], [y[i] for i in np.flatnonzero(mask)]


def _choose(side: Side, splits: list[tuple[Fits, Sets]]) -> tuple[dict[str, Any], float]:
    choices = list(product(ParameterGrid(side.grid), side.thresholds))
    if len(choices) == 1:
        return choices[0]
    totals = np.zeros(len(choices))
    for fits, held_out in splits:
        models = (fits.get(side.estimator, point) for point in ParameterGrid(side.grid))
        totals += np.ravel([_scores(model, held_out, side.thresholds) for model in models])
    return choices[totals.argmax()]


def _scores(model: Any, sets: Sets, thresholds: Sequence[float]) -> list[float]:
    X, y = sets
    scored = list(zip(X, model.decision_function(X), strict=True))
    return [
        metrics.conll_score(y, [join(*one, model.structure, threshold) for one in scored])
        for threshold in thresholds
    ]
