"""Precision@k of the ranker and its rivals, each tuned for every k on validation queries."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from lightgbm import LGBMRanker
from sklearn.svm import LinearSVC
from xgboost import XGBRanker

from benchmarks.measure import table
from benchmarks.ranking_folds import CUTOFFS, Fold, Queries, lightgbm_folds, ohsumed_folds
from sklearn_lssvm import LatentSSVMRanker

CS = (0.01, 0.1, 1, 10, 100)
TREES = (25, 100, 300)
OURS = "LatentSSVMRanker"
PAPER = {
    "paper: latent structural SVM": (0.680, 0.573, 0.567, 0.494),
    "paper: its start": (0.626, 0.557, 0.524, 0.464),
    "paper: ListNet": (0.652, 0.602, 0.550, 0.498),
    "paper: Ranking SVM": (0.597, 0.543, 0.532, 0.486),
}

Scorer = Callable[[np.ndarray], np.ndarray]
#: Yields a fitted model's scoring function for each setting, with the k that it is meant for.
Method = Callable[[Queries, int], Iterator[tuple[Scorer, tuple[int, ...]]]]


class Candidate(NamedTuple):
    scorer: Scorer
    cutoffs: tuple[int, ...]
    seconds: float


def latent_ssvm(train: Queries, min_relevance: int) -> Iterator[Any]:
    for k, C in product(CUTOFFS, CS):
        yield LatentSSVMRanker(k, C=C, min_relevance=min_relevance).fit(*train).predict, (k,)


def start_alone(train: Queries, min_relevance: int) -> Iterator[Any]:
    yield partial(np.dot, b=train.start(min_relevance)), CUTOFFS


def ranking_svm(train: Queries, min_relevance: int) -> Iterator[Any]:
    """Classify the differences of all pairs of unequal grades, with C shared out among them."""
    pairs = [(X, *np.nonzero(y[:, None] > y)) for X, y in zip(*train, strict=True)]
    differences = np.vstack([X[better] - X[worse] for X, better, worse in pairs])
    signs = np.resize([1, -1], len(differences))
    differences *= signs[:, None]
    for C in CS:
        svm = LinearSVC(C=C * len(train.y) / len(signs), fit_intercept=False, dual=False)
        yield svm.fit(differences, signs).decision_function, CUTOFFS


def lambdarank(train: Queries, min_relevance: int) -> Iterator[Any]:
    X, y, sizes = np.vstack(train.X), np.concatenate(train.y), [len(y) for y in train.y]
    for leaves, trees in product((4, 31), TREES):
        model = LGBMRanker(num_leaves=leaves, n_estimators=trees, n_jobs=1, verbose=-1)
        yield model.fit(X, y, group=sizes).booster_.predict, CUTOFFS


def xgboost(train: Queries, min_relevance: int) -> Iterator[Any]:
    X, y, sizes = np.vstack(train.X), np.concatenate(train.y), [len(y) for y in train.y]
    for depth, trees in product((2, 6), TREES):
        model = XGBRanker(max_depth=depth, n_estimators=trees, learning_rate=0.1, n_jobs=1)
        yield model.fit(X, y, group=sizes).predict, CUTOFFS


METHODS: dict[str, Method] = {
    OURS: latent_ssvm,
    "its start alone": start_alone,
    "Ranking SVM": ranking_svm,
    "LightGBM lambdarank": lambdarank,
    "XGBoost rank:ndcg": xgboost,
}


def candidates(method: Method, train: Queries, min_relevance: int) -> Iterator[Candidate]:
    began = time.process_time()
    for scorer, cutoffs in method(train, min_relevance):
        yield Candidate(scorer, cutoffs, time.process_time() - began)
        began = time.process_time()


def precision(model: Candidate, part: Queries, k: int, min_relevance: int) -> np.ndarray:
    ends = np.cumsum([len(y) for y in part.y])
    return part.precision(np.split(model.scorer(np.vstack(part.X)), ends[:-1]), k, min_relevance)


def tune_and_test(method: Method, fold: Fold, min_relevance: int) -> tuple[np.ndarray, float]:
    """Return test precision, (cut-offs, queries), and the mean fit time of the chosen models."""
    fitted = list(candidates(method, fold.train, min_relevance))
    tested, seconds = [], []
    for k in CUTOFFS:
        models = [model for model in fitted if k in model.cutoffs]
        validated = [precision(model, fold.validation, k, min_relevance).mean() for model in models]
        best = models[np.argmax(validated)]
        tested.append(precision(best, fold.test, k, min_relevance))
        seconds.append(best.seconds)
    return np.array(tested), float(np.mean(seconds))


def compare(title: str, folds: list[Fold], min_relevance: int, published: dict[str, Any]) -> None:
    shares_test = folds[0].test is folds[1].test
    by_query, seconds = {}, {}
    for name, method in METHODS.items():
        tested, seconds[name] = zip(
            *(tune_and_test(method, fold, min_relevance) for fold in folds), strict=True
        )
        by_query[name] = np.mean(tested, axis=0) if shares_test else np.hstack(tested)

    rows = []
    for name, values in by_query.items():
        lead = (values - by_query[OURS]).mean(axis=0)
        error = lead.std(ddof=1) / np.sqrt(len(lead))
        paired = "" if name == OURS else f"{lead.mean():+.3f} ± {error:.3f}"
        rows.append([name, *values.mean(axis=1), values.mean(), paired, np.mean(seconds[name])])
    rows += [[name, *values, np.mean(values), "", ""] for name, values in published.items()]
    print(f"{title}, {len(lead)} test queries\n")
    header = ["method", *(f"P@{k}" for k in CUTOFFS), "mean", "minus ours ± paired SE", "fit, s"]
    table(header, rows)


def main() -> None:
    compare("OHSUMED", ohsumed_folds(), 1, PAPER)
    compare("LightGBM's example", lightgbm_folds(), 1, {})
    print("Differences of 0.01 to 0.03 are within noise on so few queries.")


if __name__ == "__main__":
    main()
