"""What each format keeps a fixture of: the first format that had it, and how to make it."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_lssvm import (
    Graph,
    KnownPairs,
    LatentSSVMClassifier,
    LatentSSVMClusterer,
    LatentSSVMTagger,
    PairGraph,
    PerSet,
    datasets,
    io,
    metrics,
    motifs,
    plot,
)
from sklearn_lssvm.features import MentionPairs, RecordPairs, TokenWindows
from sklearn_lssvm.io import Document
from sklearn_lssvm.motifs import Matrix
from tests.cases import make_case


class Stored(NamedTuple):
    first_format: int
    make: Any


def as_input(X):
    """Tables are stored as dicts, as a pickled DataFrame does not open in an older pandas."""
    return pd.DataFrame(X) if isinstance(X, dict) else X


def estimator(name, **parameters):
    return make_case(name, **parameters)[:3]


def clusterer(**parameters):
    return estimator("clusterer", **parameters)[0]


def records():
    rng, labels = np.random.default_rng(0), np.tile(np.arange(12), 2)
    names = ["".join(rng.choice(list("abcdefgh "), 14)).strip() for _ in range(12)]
    days = np.datetime64("1980-01-01") + rng.integers(9000, size=12)
    table = {
        "name": names + [name[:3] + "z" + name[4:] for name in names],
        "town": rng.choice(["Leeds", "York", "Hull"], 12)[labels].tolist(),
        "age": rng.integers(20, 60, 12)[labels].tolist(),
        "born": days[labels].astype(str).tolist(),
    }
    fields = {"name": "text", "town": "category", "age": "number", "born": "date"}
    return make_pipeline(RecordPairs(fields), clusterer()), table, labels


def document(first="Mr.", second="Miss", labels=(0, 1, 0, 1)):
    tokens = f"{first} Grey met {second} Lee . He bowed and she left .".split()
    spans, sentences = [(0, 1), (3, 4), (6, 6), (9, 9)], [0] * 6 + [1] * 6
    return Document(tokens, spans, labels, name="meeting", part=1, sentences=sentences)


def mentions():
    documents = [document(), document("Mrs.", "Mr.", (0, 1, 1, 0))]
    pipeline = make_pipeline(MentionPairs(), clusterer())
    return pipeline, documents, [one.labels for one in documents]


def per_set():
    model, X, y = estimator("bags")
    return make_pipeline(PerSet(StandardScaler()), model), X, y


def search(name, scorer):
    model, X, y = estimator(name)
    return GridSearchCV(model, {"C": [0.1, 1]}, scoring=scorer(), cv=2), X, y


def precision_scorer():
    return metrics.ranking_scorer("precision", 5)


def measure_scorer():
    return make_scorer(metrics.precision_at_k, k=3)


def two_tables():
    _, table, labels = records()
    pairs = RecordPairs({"name": "text", "age": "number"}, source="list")
    pipeline = make_pipeline(pairs, clusterer(structure="matching"))
    return pipeline, {**table, "list": ["a"] * 12 + ["b"] * 12}, labels


def unlabelled(source=None):
    table = two_tables()[1] if source else records()[1]
    return make_pipeline(RecordPairs(source=source), LatentSSVMClusterer()), table, None


def tokens():
    X = [["Ada", "left", "London"], ["Turin", "met", "Charles", "Babbage"], ["Mary", "wrote"]]
    y = [["PER", "O", "LOC"], ["LOC", "O", "PER", "PER"], ["PER", "O"]]
    return make_pipeline(TokenWindows(1), LatentSSVMTagger(C=1.0, random_state=0)), X, y


def span_search():
    pipeline, X, y = tokens()
    y = [[tag if tag == "O" else f"I-{tag}" for tag in tags] for tags in y]
    grid = {"latentssvmtagger__C": [0.1, 1]}
    return GridSearchCV(pipeline, grid, scoring=metrics.span_scorer(), cv=2), X * 2, y * 2


def calibrated():
    model, X, y = estimator("subclasses")
    return CalibratedClassifierCV(model, cv=2), X, y


def grids():
    rng = np.random.default_rng(0)
    masks = [np.hypot(*np.mgrid[-3:3, -3:3]) < radius for radius in (1.5, 2, 2.5, 3)]
    X = [Graph.grid(mask + rng.normal(0, 0.5, mask.shape)) for mask in masks]
    return LatentSSVMTagger(random_state=0), X, [mask.ravel().astype(int) for mask in masks]


def label_sets():
    X = np.random.default_rng(0).normal(size=(40, 4))
    return LatentSSVMClassifier(random_state=0), X, (X[:, :3] + X[:, 3:] > 0).astype(int)


def candidates():
    X, y = datasets.make_subclasses(60, 4, random_state=0)
    y = [{label, y[row - 1]} if row % 3 else {label} for row, label in enumerate(y)]
    return LatentSSVMClassifier(random_state=0), X, y


def functions():
    """Any of these may stand in a `make_scorer` or a `FunctionTransformer`."""
    modules = datasets, io, metrics, motifs, plot
    return {name: getattr(module, name) for module in modules for name in module.__all__}


def pair_graph():
    features = [[0.9, 1.0], [0.2, 0.0]]
    return PairGraph(4, [(0, 1), (2, 1)], features, feature_names=["a", "b"], items="wxyz")


#: Each makes an unfitted model with its X and y.
MODELS = {
    **{
        name: Stored(1, partial(estimator, name))
        for name in ("subclasses", "bags", "motif", "clusterer", "ranker", "own")
    },
    "records": Stored(1, records),
    "mentions": Stored(1, mentions),
    "per-set": Stored(1, per_set),
    "ranking-search": Stored(1, partial(search, "ranker", precision_scorer)),
    "clustering-search": Stored(1, partial(search, "clusterer", metrics.clustering_scorer)),
    "tagger": Stored(2, partial(estimator, "tagger")),
    "tokens": Stored(2, tokens),
    "two-tables": Stored(2, two_tables),
    "auto-motif": Stored(2, partial(estimator, "motif", latent__n_motifs="auto")),
    "ramp": Stored(2, partial(estimator, "ranker", metric="ndcg", bound="ramp", C=0.01)),
    "antecedent": Stored(2, partial(estimator, "clusterer", structure="antecedent")),
    "calibrated": Stored(2, calibrated),
    "span-search": Stored(2, span_search),
    "ndcg-search": Stored(2, partial(search, "ranker", partial(metrics.ranking_scorer, "ndcg", 3))),
    "measure-search": Stored(1, partial(search, "ranker", measure_scorer)),
    "unlabelled": Stored(3, unlabelled),
    "unlabelled-tables": Stored(3, partial(unlabelled, "list")),
    "default-motif": Stored(3, partial(estimator, "motif", C="auto")),
    "default-ranker": Stored(3, partial(estimator, "ranker", C="auto", bound="ramp")),
    "grids": Stored(3, grids),
    "label-sets": Stored(3, label_sets),
    "candidates": Stored(3, candidates),
}

#: Each makes an object that holds data.
VALUES = {
    "pair-graph": Stored(1, pair_graph),
    "document": Stored(1, document),
    "known-pairs": Stored(2, lambda: KnownPairs([(0, 1), (1, 2)], [True, False])),
    "matrix": Stored(2, lambda: Matrix("GATA", np.eye(4)[[2, 0, 3, 0]], 12)),
    "graph": Stored(3, lambda: Graph(np.eye(3), [(0, 1), (2, 1)])),
}
