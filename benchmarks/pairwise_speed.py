"""The clusterer's time beside logistic regression on the same pairs, and its growth."""

import time
import tracemalloc
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import data
from benchmarks.measure import alternate, table
from benchmarks.pairwise import labelled_pairs
from sklearn_lssvm import LatentSSVMClusterer


def against_logistic_regression() -> None:
    rows = []
    for name, n_sets, C in (("litbank", 50, 1.0), ("cora", 4, 0.3)):
        graphs, labels, _ = data.pair_graphs(name)
        X, y = graphs[:n_sets], labels[:n_sets]
        models = [
            LatentSSVMClusterer(C=C),
            LatentSSVMClusterer(C=C, n_jobs=2),
            LatentSSVMClusterer(C=C, structure="antecedent"),
        ]
        rival = partial(LogisticRegression().fit, *labelled_pairs(X, y))
        timings = alternate(*(partial(model.fit, X, y) for model in models), rival, repeats=3)
        rows.append([f"{name}, {n_sets} sets, C={C}", *(seconds for seconds, _ in timings)])
    table(["seconds", "forest", "forest, n_jobs=2", "antecedent", "logistic"], rows)


def blobs(n_items: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return clusters of five, equally crowded at any size. Half the features are noise."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(n_items) // 5
    centres = rng.uniform(0, n_items**0.25, (labels.max() + 1, 4))[labels]
    return np.c_[rng.normal(centres, 0.1), rng.normal(0, 0.3, (n_items, 4))], labels


def small_sets(n_sets: int) -> Any:
    return tuple(map(list, zip(*(blobs(10, seed) for seed in range(n_sets)), strict=True)))


def growth() -> None:
    cases = {f"{n:,} items, n_neighbors=10": (10, blobs(n)) for n in (5_000, 50_000)}
    cases |= {f"{n:,} sets of 10 items": (9, small_sets(n)) for n in (1_000, 10_000)}
    LatentSSVMClusterer(n_neighbors=10).fit(*blobs(500))
    rows = []
    for name, (n_neighbors, (X, y)) in cases.items():
        model = LatentSSVMClusterer(n_neighbors=n_neighbors)
        start = time.process_time()
        model.fit(X, y)
        fitted = time.process_time()
        model.predict(X)
        seconds = fitted - start, time.process_time() - fitted
        tracemalloc.start()
        model.fit(X, y)
        rows.append([name, *seconds, round(tracemalloc.get_traced_memory()[1] / 2**20)])
        tracemalloc.stop()
    table(["data", "fit, CPU s", "predict, CPU s", "peak of fit, MiB"], rows)


if __name__ == "__main__":
    against_logistic_regression()
    growth()
