"""Other ways to start and train the ranker, judged on validation queries only."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

from benchmarks.measure import table
from benchmarks.ranking_folds import CUTOFFS, RAMP_CS, Fold, Queries, lightgbm_folds, ohsumed_folds
from sklearn_lssvm import LatentSSVMRanker
from sklearn_lssvm.metrics import precision_at_k

#: Takes the ranker's parameters and the training queries, and returns weights.
Recipe = Callable[[dict[str, Any], Queries], np.ndarray]


def trained(**options: Any) -> Recipe:
    return lambda given, train: LatentSSVMRanker(**given | options).fit(*train).coef_


def from_plain_ridge(given: dict[str, Any], train: Queries) -> np.ndarray:
    weights = np.concatenate([np.full(len(y), 1 / len(y)) for y in train.y])
    relevant = np.concatenate(train.y) >= given["min_relevance"]
    return trained(init=Ridge().fit(np.vstack(train.X), relevant, weights).coef_)(given, train)


def searched_ramp(given: dict[str, Any], train: Queries) -> np.ndarray:
    """Choose C by cross-validation within the training queries."""
    search = GridSearchCV(LatentSSVMRanker(**given, bound="ramp"), {"C": RAMP_CS}, cv=3)
    return search.fit(*train).best_estimator_.coef_


#: These set C themselves.
RAMPS: dict[str, Recipe] = {
    "ramp, C searched": searched_ramp,
    "ramp, C = 0.01": trained(bound="ramp", C=0.01),
    "ramp, C = 1": trained(bound="ramp", C=1),
}
RECIPES: dict[str, Recipe] = {
    "the start alone": lambda given, train: train.start(given["min_relevance"]),
    **RAMPS,
    "hinge (the default)": trained(),
    "from a plain ridge": from_plain_ridge,
    "from random weights": trained(init="random"),
    "n_init=5": trained(n_init=5),
    "self_paced=True": trained(self_paced=True),
}


def generated_folds(decades: float) -> list[Fold]:
    """Make correlated features, whose units span `decades`, and noisy, not quite linear grades."""
    folds = []
    for seed in range(4):
        rng, d = np.random.default_rng(seed), 30
        direction = rng.normal(size=d) * (rng.random(d) < 0.5)
        mixing = np.eye(d) + 0.3 * rng.normal(size=(d, 4)) @ rng.normal(size=(4, d))
        units = 0.2 * 10 ** (decades * rng.uniform(-2 / 3, 1 / 3, d))
        X, y = [], []
        for size in rng.integers(20, 120, 160):
            Z = rng.normal(size=(size, d))
            utility = Z @ direction / np.linalg.norm(direction) + 0.3 * Z[:, 0] * Z[:, 1]
            utility += 1.2 * rng.normal(size=size) + 0.6 * rng.normal()
            X.append((Z + rng.normal(size=d)) @ mixing * units)
            y.append(np.digitize(utility, [1.5, 2.5, 3.2]))
        folds.append(Fold(Queries(X[:60], y[:60]), Queries(X[60:], y[60:]), Queries([], [])))
    return folds


def validate(recipe: Recipe, folds: list[Fold], min_relevance: int, Cs: list[float]) -> float:
    """Return the mean validation precision over the folds, cut-offs and values of C."""
    precision = []
    for train, (X, y), _ in folds:
        for k in CUTOFFS:
            for C in Cs:
                weights = recipe(
                    {"k": k, "C": C, "min_relevance": min_relevance, "random_state": 0}, train
                )
                scores = [documents @ weights for documents in X]
                precision.append(precision_at_k(y, scores, k=k, min_relevance=min_relevance))
    return float(np.mean(precision))


def main() -> None:
    warnings.filterwarnings("ignore", "Training ended")
    tasks = {
        "OHSUMED": (ohsumed_folds(), 1, [0.1, 1.0, 10.0]),
        "LightGBM, y ≥ 1": (lightgbm_folds(), 1, [0.03, 0.3]),
        "LightGBM, y ≥ 2": (lightgbm_folds(), 2, [0.03, 0.3]),
        "generated": (generated_folds(0), 1, [0.1, 1.0, 10.0]),
        "generated, mixed units": (generated_folds(3), 1, [0.1, 1.0, 10.0]),
    }
    rows = [
        [name]
        + [
            validate(recipe, folds, min_relevance, Cs[:1] if name in RAMPS else Cs)
            for folds, min_relevance, Cs in tasks.values()
        ]
        for name, recipe in RECIPES.items()
    ]
    table(["training", *tasks], rows)


if __name__ == "__main__":
    main()
