"""The ranker's fit time beside LightGBM's, and its time and memory as the data and k grow."""

import time
import tracemalloc
from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMRanker

from benchmarks import data
from benchmarks.measure import alternate, table
from sklearn_lssvm import LatentSSVMRanker

N_FEATURES = 100

# Queries, documents in each, the features' type, and k.
SIZES = [
    (1_000, 100, np.float32, 5),
    (3_000, 100, np.float32, 5),
    (10_000, 100, np.float32, 5),
    (10_000, 100, np.uint8, 5),
    (20, 20_000, np.float32, 10),
    (20, 20_000, np.float32, 300),
    (20, 20_000, np.float32, 3_000),
]


def against_lightgbm(name: str, X: np.ndarray, y: np.ndarray, groups: np.ndarray) -> list[Any]:
    sizes = np.unique(groups, return_counts=True)[1]
    (ours, _), (theirs, _) = alternate(
        partial(LatentSSVMRanker().fit, X, y, groups=groups),
        partial(LGBMRanker(n_jobs=1, verbose=-1).fit, X, y, group=sizes),
    )
    return [name, ours, theirs, ours / theirs]


def at_scale(n_queries: int, n_documents: int, dtype: type, k: int) -> list[Any]:
    """Fit uniform features, of which a noisy linear score makes about a fifth relevant."""
    rng, n_rows = np.random.default_rng(0), n_queries * n_documents
    X = rng.random((n_rows, N_FEATURES), dtype=np.float32)
    utility = X @ rng.standard_normal(N_FEATURES, dtype=np.float32)
    utility += utility.std() * rng.standard_normal(n_rows)
    y, groups = utility > np.quantile(utility, 0.8), np.arange(n_rows) // n_documents
    X = X if dtype is np.float32 else (X > 0.5).astype(dtype)
    LatentSSVMRanker().fit(X[:1000], y[:1000], groups=np.arange(1000) // 50)

    fit = partial(LatentSSVMRanker(k).fit, X, y, groups=groups)
    began = time.process_time()
    ranker = fit()
    seconds = time.process_time() - began
    tracemalloc.start()
    fit()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    shape = f"{n_queries:,} × {n_documents:,}"
    return [shape, X.dtype, k, ranker.n_iter_, seconds, X.nbytes >> 20, peak >> 20]


def main() -> None:
    sets = {"OHSUMED": data.ohsumed(), "LightGBM's example": data.lightgbm_example("train")}
    rows = [against_lightgbm(name, *arrays) for name, arrays in sets.items()]
    table(["set", "LatentSSVMRanker, s", "LGBMRanker, s", "ratio"], rows)
    header = ["queries × documents", "type", "k", "rounds", "fit, s", "X, MiB", "fit adds, MiB"]
    table(header, [at_scale(*size) for size in SIZES])


if __name__ == "__main__":
    main()
