"""Multiple-instance learning, linear and with a kernel, against SVMs on whole bags."""

import sys
import warnings
from operator import itemgetter
from typing import Any

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from benchmarks import data
from benchmarks.measure import spread, table
from sklearn_lssvm import Bags, LatentSSVMClassifier, PerSet
from sklearn_lssvm.datasets import make_bags

N_REPEATS = 10
FOLDS = RepeatedStratifiedKFold(n_splits=10, n_repeats=N_REPEATS, random_state=0)
INNER_FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
WIDTHS = np.array([0.25, 0.5, 1.0])  # gamma times the number of features


def means(bags: list[np.ndarray]) -> np.ndarray:
    return np.array([bag.mean(axis=0) for bag in bags])


def linear() -> None:
    models = {
        "Bags()": [LatentSSVMClassifier(Bags(), C=0.1)],
        "Bags(negative_class=0)": [LatentSSVMClassifier(Bags(negative_class=0), C=0.1)],
        "linear SVM on bag means": [FunctionTransformer(means), SVC(kernel="linear", C=0.1)],
    }
    sets = {name: data.bags(name) for name in ("musk1", "musk2", "elephant")}
    sets["make_bags()"] = make_bags(random_state=0)
    rows = []
    for name, (X, y) in sets.items():
        rows.append([name])
        for steps in models.values():
            pipeline = make_pipeline(PerSet(StandardScaler()), *steps)
            accuracy = cross_val_score(pipeline, X, y, cv=FOLDS, error_score="raise")
            rows[-1].append(spread(accuracy.reshape(N_REPEATS, -1).mean(axis=1)))
    table(["accuracy", *models], rows)


def tuned(steps: list[Any], gamma: str, costs: list[float], train: Any, test: Any) -> float:
    """Choose the kernel's width and the last step's C on the training bags; score on the others."""
    pipeline, n_features = make_pipeline(*steps), train[0][0].shape[1]
    grid = {gamma: WIDTHS / n_features, f"{pipeline.steps[-1][0]}__C": costs}
    return GridSearchCV(pipeline, grid, cv=INNER_FOLDS).fit(*train).score(*test)


def set_kernel(train: Any, test: Any) -> float:
    """Score the SVM of Gärtner et al. (2002): instances' kernels summed, then normalised."""
    bags, n_train = [*train[0], *test[0]], len(train[1])
    rows, starts = np.vstack(bags), np.cumsum([0, *map(len, bags[:-1])])
    distances, found = euclidean_distances(rows.astype(np.float32), squared=True), []
    for gamma in WIDTHS / rows.shape[1]:
        kernel = np.exp(-np.float32(gamma) * distances)
        kernel = np.add.reduceat(np.add.reduceat(kernel, starts, axis=1), starts).astype(float)
        kernel /= np.sqrt(np.outer(kernel.diagonal(), kernel.diagonal()))
        search = GridSearchCV(SVC(kernel="precomputed"), {"C": [1, 10, 100]}, cv=INNER_FOLDS)
        search.fit(kernel[:n_train, :n_train], train[1])
        found.append((search.best_score_, search.score(kernel[n_train:, :n_train], test[1])))
    return max(found, key=itemgetter(0))[1]


def kernels() -> None:
    mapped = PerSet(Nystroem(n_components=400, random_state=0))
    rows = []
    for name in ("musk1", "musk2", "elephant"):
        (X, y), scores = data.bags(name), []
        for parts in RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(X, y):
            scaler = PerSet(StandardScaler()).fit([X[i] for i in parts[0]])
            folds = [(scaler.transform([X[i] for i in part]), y[part]) for part in parts]
            ours = LatentSSVMClassifier(Bags(), tol=0.01, random_state=0)
            scores.append(
                [
                    LatentSSVMClassifier(Bags()).fit(*folds[0]).score(*folds[1]),
                    tuned([mapped, ours], "perset__transformer__gamma", [1, 10], *folds),
                    tuned([FunctionTransformer(means), SVC()], "svc__gamma", [1, 10, 100], *folds),
                    set_kernel(*folds),
                ]
            )
        rows.append([name, *map(spread, np.transpose(scores))])
    table(["accuracy", "linear Bags()", "with Nystroem", "RBF SVM on means", "set kernel"], rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "n_components > n_samples")
    for part in sys.argv[1:] or ["linear", "kernels"]:
        {"linear": linear, "kernels": kernels}[part]()
