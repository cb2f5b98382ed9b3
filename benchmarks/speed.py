"""Each job beside the specialised tool for it: time, memory and quality, on one thread each."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMRanker
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from benchmarks import data
from benchmarks.measure import alternate, peak_memory, table
from benchmarks.tagging import conll2000
from sklearn_lssvm import (
    LatentSSVMClassifier,
    LatentSSVMClusterer,
    LatentSSVMRanker,
    LatentSSVMTagger,
    Motif,
    Subclasses,
    datasets,
    features,
    metrics,
)
from sklearn_lssvm.fields.dna.sequences import letter_codes
from sklearn_lssvm.fields.dna.training.packed import Sequences
from sklearn_lssvm.fields.dna.training.sites import best_sites

Row = list[Any]
Side = Callable[[], Any]


def compare(
    work: str, peer: str, ours: Side, theirs: Side, quality: Callable[[Any], str], **timing: Any
) -> Row:
    (our_time, our_result), (their_time, their_result) = alternate(ours, theirs, **timing)
    memory = f"{peak_memory(ours):.0f} / {peak_memory(theirs):.0f}"
    qualities = f"{quality(our_result)} / {quality(their_result)}"
    times = f"{our_time:.3f} / {their_time:.3f}"
    return [work, peer, times, f"{our_time / their_time:.2f}", memory, qualities]


def multiclass(work: str, X: Any, y: np.ndarray, C: float, repeats: int) -> Row:
    """Time the loosest `tol` of ours that ends no higher than liblinear does at ``tol=0.01``."""

    def objective(model: Any) -> float:
        scores, is_true = X @ model.coef_.T, model.classes_ == y[:, None]
        slacks = (scores + ~is_true).max(axis=1) - scores[is_true]
        return np.sum(model.coef_**2) / 2 + C * slacks.sum()

    shared = {"C": C, "fit_intercept": False, "random_state": 0}
    theirs = partial(LinearSVC(multi_class="crammer_singer", tol=1e-2, **shared).fit, X, y)
    reached = objective(theirs())
    for tol in (1e-3, 3e-4, 1e-4, 1e-5):
        ours = partial(LatentSSVMClassifier(Subclasses(1), tol=tol, **shared).fit, X, y)
        if objective(ours()) <= reached:
            break
    work = f"{work}, C={C}, tol={tol:g}"
    return compare(
        work, "LinearSVC", ours, theirs, lambda m: f"J {objective(m):.6g}", repeats=repeats
    )


def documents(n_rows: int, n_words: int, n_topics: int = 10) -> tuple[Any, np.ndarray]:
    """Generate texts of 50 words with Zipf frequencies, a tenth from their topic's own list."""
    rng = np.random.default_rng(0)
    y, frequency = rng.integers(n_topics, size=n_rows), 1 / np.arange(10, n_words + 10)
    words = rng.choice(n_words, (n_rows, 50), p=frequency / frequency.sum())
    topics = np.array([rng.permutation(n_words) for _ in range(n_topics)])
    words = np.where(rng.random(words.shape) < 0.1, topics[y[:, None], words], words)
    rows = np.repeat(np.arange(n_rows), 50)
    counts = sparse.csr_matrix((np.ones(words.size), (rows, words.ravel())), (n_rows, n_words))
    return normalize(counts), y


def against_stated(work: str, peer: str, seconds: float, model: Any, X: Any, y: Any) -> Row:
    """Time a fit beside the stated `seconds` of a peer that has no package for this Python."""
    fit = partial(model.fit, X, y)
    [(ours, _)] = alternate(fit)
    times, memory = f"{ours:.3f} / {seconds:g}", f"{peak_memory(fit):.0f} / -"
    return [
        work,
        f"{peer}, stated",
        times,
        f"{ours / seconds:.3f}",
        memory,
        f"J {model.objective_:.5g} / -",
    ]


def ranking() -> Row:
    *parts, (X_test, y_test, test_query) = data.ohsumed_parts()
    X, y, query = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    sizes = np.unique(query, return_counts=True)[1]

    def precision(model: Any) -> str:
        scores = model.predict(X_test)
        return f"P@5 {metrics.precision_at_k(y_test, scores, k=5, groups=test_query):.3f}"

    ours = partial(LatentSSVMRanker().fit, X, y, groups=query)
    theirs = partial(LGBMRanker(n_jobs=1, verbose=-1).fit, X, y, group=sizes)
    return compare("OHSUMED, S1 to S4", "LGBMRanker", ours, theirs, precision)


def coreference() -> Row:
    graphs, clusters, _ = data.pair_graphs("litbank")
    X, y = graphs[:50], clusters[:50]
    pairs = np.vstack([graph.features for graph in X])
    same = np.hstack([np.equal(*labels[graph.edges.T]) for graph, labels in zip(X, y, strict=True)])
    clusterer = LatentSSVMClusterer(structure="forest", C=1).fit(X, y)

    def conll(model: Any) -> str:
        """Either model's positive pairs are closed transitively, as the clusterer does."""
        clusterer.coef_, clusterer.intercept_ = model.coef_.ravel(), np.ravel(model.intercept_)[0]
        return f"CoNLL F1 {clusterer.score(graphs[50:], clusters[50:]):.3f}"

    ours, theirs = (
        partial(LatentSSVMClusterer(structure="forest", C=1).fit, X, y),
        partial(LogisticRegression().fit, pairs, same),
    )
    return compare("50 LitBank documents", "LogisticRegression", ours, theirs, conll, repeats=3)


def scanner() -> tuple[Any, Any]:
    texts, _ = datasets.make_motif_sequences(100_000, 200, random_state=0)
    codes, ptr = letter_codes(list(texts), "X")
    matrix = np.random.default_rng(0).normal(size=(11, 4))
    return partial(best_sites, Sequences.pack(codes, ptr), matrix, True), codes


def scan() -> Row:
    ours, codes = scanner()
    work = "scan of 20 million bases, width 11, both strands"
    return compare(work, "sum of the bytes", ours, codes.sum, lambda _: "-")


def scan_in_two() -> Row:
    """Time work that has no serial part, to set beside the fits that have one."""
    ours, _ = scanner()
    sides = (partial(ours, n_threads=n) for n in (2, 1))
    timing = {"repeats": 51, "clock": time.perf_counter}
    return compare("the scan alone, n_jobs=2", "n_jobs=1", *sides, lambda _: "-", **timing)


def two_jobs(work: str, model: Any, X: Any, y: Any) -> Row:
    two, one = (partial(clone(model).set_params(n_jobs=n).fit, X, y) for n in (2, 1))
    row = compare(
        f"{work}, n_jobs=2",
        "n_jobs=1",
        two,
        one,
        lambda m: f"J {m.objective_:.8g}",
        repeats=5,
        clock=time.perf_counter,
    )
    assert np.array_equal(two.func.__self__.coef_, one.func.__self__.coef_)
    return row


def noisy(**parameters: Any) -> Row:
    X, y = make_classification(7000, 50, n_informative=10, flip_y=0.1, random_state=0)

    def quality(model: Any) -> str:
        objective = f"J {model.objective_:.0f}, " if hasattr(model, "objective_") else ""
        return f"{objective}accuracy {model.score(X[5000:], y[5000:]):.3f}"

    models = LatentSSVMClassifier(random_state=0, **parameters), SVC()
    work = ", ".join(["noisy 5,000 × 50", *(f"{k}={v}" for k, v in parameters.items())])
    sides = [partial(model.fit, X[:5000], y[:5000]) for model in models]
    return compare(work, "SVC()", *sides, quality, repeats=3)


def hashed(n_classes: int) -> Row:
    X, y = documents(2000, 8000, n_classes)
    columns = np.sort(np.random.default_rng(0).choice(2**20, 8000, replace=False))
    wide = sparse.csr_matrix((X.data, columns[X.indices], X.indptr), (2000, 2**20))
    sides = [lambda X=one: LatentSSVMClassifier(random_state=0).fit(X, y) for one in (wide, X)]
    work = f"2,000 texts in 2²⁰ columns, {n_classes} classes"
    return compare(work, "without the empty columns", *sides, objective_of, repeats=3)


def mentions(n_documents: int) -> Row:
    texts, y, _ = data.litbank()
    X = features.MentionPairs().transform(texts[: n_documents + 20])
    models = (
        LatentSSVMClusterer(),
        LatentSSVMClusterer(structure="antecedent", wrong_link_cost=0, C=0.1),
    )

    def quality(model: Any) -> str:
        return f"CoNLL F1 {model.score(X[n_documents:], y[n_documents : len(X)]):.3f}"

    sides = [partial(model.fit, X[:n_documents], y[:n_documents]) for model in models]
    work = f"defaults on MentionPairs, {n_documents} documents"
    return compare(work, "antecedents at C=0.1", *sides, quality, repeats=1)


def one_large_cluster() -> Row:
    X, y = np.random.default_rng(0).normal(size=(2000, 5)), np.arange(-1979, 21).clip(0)
    fit = partial(LatentSSVMClusterer().fit, X, y)
    [(seconds, model)] = alternate(fit, repeats=1)
    memory, work = f"{peak_memory(fit):.0f}", "2,000 items, 1,980 in one cluster"
    return [work, "-", f"{seconds:.3f}", "-", memory, objective_of(model)]


def objective_of(model: Any) -> str:
    return f"J {model.objective_:.6g}"


def defaults() -> Iterator[Row]:
    yield from (noisy(), noisy(C=1), hashed(3), hashed(20))
    yield from (mentions(10), one_large_cluster())


def peers() -> Iterator[Row]:
    pixels, digit = load_digits(return_X_y=True)
    for C in (0.1, 1):
        yield multiclass("digits/16", pixels / 16, digit, C, repeats=21)
    for C in (0.1, 1):
        yield multiclass("sparse 100,000 × 50,000", *documents(100_000, 50_000), C, repeats=5)
    states = LatentSSVMClassifier(Subclasses(5), random_state=0)
    work, half = "odd against even, 5 states, half of digits", slice(len(digit) // 2)
    yield against_stated(work, "PyStruct", 9, states, pixels[half] / 16, digit[half] % 2)
    for name, width, seconds in [("yeast_ars_sgd", 17, 3), ("foxa1_hepg2", 11, 30)]:
        motif = LatentSSVMClassifier(Motif(width))
        yield against_stated(name, "STREME", seconds, motif, *data.sequences(name))
    yield ranking()
    yield coreference()
    yield scan()


def jobs() -> Iterator[Row]:
    motif = LatentSSVMClassifier(Motif(), C=0.01)
    yield two_jobs(
        "20,000 sequences of 2,000",
        motif,
        *datasets.make_motif_sequences(20_000, 2000, random_state=0),
    )
    sets = datasets.make_cluster_sets(40, 500, 50, random_state=0)
    yield two_jobs("40 sets of 500 items", LatentSSVMClusterer(), *sets)
    yield two_jobs("CoNLL-2000", LatentSSVMTagger(), *conll2000().train)
    yield scan_in_two()
    restarts = LatentSSVMClassifier(n_init=4, random_state=0)
    samples = datasets.make_subclasses(100_000, 100, random_state=0)
    yield two_jobs("100,000 rows of 100, 4 starts", restarts, *samples)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (defaults, peers, jobs)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            header = ["work", "peer", "seconds, ours / peer", "ratio", "peak MiB", "quality"]
            table(header, parts[name]())
