"""Loaders for the real data sets, which are not part of the project."""

import os
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sklearn_lssvm import PairGraph, io, split_by_group

DATA = Path(os.environ.get("SKLEARN_LSSVM_DATA", Path(__file__).parents[2] / "shared" / "data"))


def folder(name: str) -> Path:
    if not (DATA / name).is_dir():
        raise SystemExit(f"No data in {DATA / name}. Point SKLEARN_LSSVM_DATA to the data folder.")
    return DATA / name


def sequences(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the positive sequences, then the negative ones, and their labels."""
    _, positive = io.read_fasta(folder(f"sequences/{name}") / "positive.fa.gz")
    _, negative = io.read_fasta(folder(f"sequences/{name}") / "negative.fa.gz")
    labels = np.repeat([1, 0], [len(positive), len(negative)])
    return np.array([*positive, *negative], dtype=object), labels


def bags(name: str) -> tuple[list[np.ndarray], np.ndarray]:
    table = pd.read_csv(folder(f"bags/{name}") / f"{name}.csv.gz")
    X, y = split_by_group(table.iloc[:, 2:].to_numpy(float), table["label"], groups=table["bag"])
    return X, np.array([labels[0] for labels in y])


def pair_graphs(name: str) -> tuple[list[PairGraph], list[np.ndarray], np.ndarray]:
    """Return the graphs of a ``pairs.npz``, their true clusters, and each one's test fold."""
    with np.load(folder(f"clustering/{name}") / "pairs.npz") as file:
        data = dict(file)
    y = np.split(data["cluster"], data["item_ptr"][1:-1])
    names = data["feature_names"]
    X = [
        PairGraph(len(labels), data["pairs"][a:b], data["features"][a:b], feature_names=names)
        for labels, (a, b) in zip(y, pairwise(data["pair_ptr"]), strict=True)
    ]
    return X, y, data["test_fold"]


def litbank() -> tuple[list[io.Document], list[Any], np.ndarray]:
    """Return the whole documents, their true clusters, and each one's test fold."""
    root = folder("clustering/litbank")
    with np.load(root / "pairs.npz") as file:
        names, folds = file["set_names"], file["test_fold"]
    documents = [io.read_conll(root / "conll" / f"{name}.conll.gz")[0] for name in names]
    return documents, [document.labels for document in documents], folds


def cora() -> tuple[pd.DataFrame, np.ndarray]:
    """Return the citations, and the number of the paper that each cites."""
    root = folder("clustering/cora")
    records = pd.read_csv(root / "cora.csv", sep="|", dtype=str).loc[:, "address":"year"]
    return records, pd.read_csv(root / "entities.csv")["entity"].to_numpy()


def restaurants() -> tuple[pd.DataFrame, np.ndarray]:
    """Return the listings, and the number of each one's restaurant."""
    path = folder("clustering/restaurants") / "restaurant-nophone-training.csv"
    records = pd.read_csv(path, skipinitialspace=True)
    return records.drop(columns="unique_id"), pd.factorize(records["unique_id"])[0]


def ohsumed_parts() -> list[tuple[Any, np.ndarray, np.ndarray]]:
    """Return the five parts S1 to S5 as dense (X, y, groups)."""
    paths = [folder("ranking/ohsumed") / f"S{part}.txt.gz" for part in range(1, 6)]
    parts = [io.read_letor(path, n_features=45) for path in paths]
    return [(X.toarray(), y, groups) for X, y, groups in parts]


def lightgbm_example(part: str) -> tuple[np.ndarray, ...]:
    """Return the "train" or "test" part of LightGBM's lambdarank example as dense flat rows."""
    path = folder("ranking/lightgbm_lambdarank") / f"rank.{part}.gz"
    X, y, groups = io.read_letor(path, n_features=300, query_file=path.with_suffix(".query"))
    return X.toarray(), y, groups


def ohsumed() -> tuple[np.ndarray, ...]:
    """Return all 106 queries as flat (X, y, groups)."""
    return tuple(np.concatenate(arrays) for arrays in zip(*ohsumed_parts(), strict=True))
