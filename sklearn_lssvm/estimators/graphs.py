"""From the clusterer's three kinds of set to packed graphs with features on their edges."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from sklearn_lssvm._kernels import Ints
from sklearn_lssvm.problems.edge_features import EdgeFeatures, Edges, PairFunction, item_pairs
from sklearn_lssvm.problems.spanning import Graphs
from sklearn_lssvm.sets import PairGraph, is_list_of_sets
from sklearn_lssvm.solver import Rows
from sklearn_lssvm.validation.layouts import Layout
from sklearn_lssvm.validation.matrices import (
    as_matrix,
    check_rows,
    check_sets,
    check_values,
    stack_sets,
)

#: Items or edges, over all sets. Training takes about 40 bytes an edge, besides stored features.
MOST_EDGES = 100_000_000
_LEAST_ITEMS_IN_THREADS = 5000


class PackedSets(NamedTuple):
    graphs: Graphs
    features: EdgeFeatures
    layout: Layout
    given: list[PairGraph] | None = None  # the sets, if they came with their edges
    edge_order: Ints | None = None  # the position among those of each packed edge, if it differs


def pack_sets(clusterer: Any, X: Any, groups: Any, *, intercept: bool, reset: bool) -> PackedSets:
    """Check `X`, in either layout, and pack it."""
    if _has_pair_features(X):
        if groups is not None:
            raise ValueError("X is one set of pairs, so groups is not needed. Drop it.")
        packed = _pack_pairs(clusterer, [X], None, intercept, reset)
        return packed._replace(layout=packed.layout._replace(is_list=False))
    if is_list_of_sets(X) or getattr(X, "ndim", 0) == 4:
        sets = [np.asarray(one_set) if _is_nested_cube(one_set) else one_set for one_set in X]
        if any(map(_has_pair_features, sets)):
            return _pack_pairs(clusterer, sets, groups, intercept, reset)
        items, ptr = check_sets(clusterer, sets, "set", reset=reset)
        return _pack_items(clusterer, items, Layout.of_list(ptr, groups), intercept)

    items = check_rows(clusterer, X, reset=reset)
    layout = Layout.of_rows(items.shape[0], groups)
    items = items[layout.order] if layout.is_grouped else items
    return _pack_items(clusterer, items, layout, intercept)


def _has_pair_features(one_set: Any) -> bool:
    return isinstance(one_set, PairGraph) or getattr(one_set, "ndim", 0) == 3


def _is_nested_cube(one_set: Any) -> bool:
    return isinstance(one_set, list) and len(one_set) > 0 and np.ndim(one_set[0]) == 2


def _pack_pairs(
    clusterer: Any, sets: list[Any], groups: Any, intercept: bool, reset: bool
) -> PackedSets:
    given = [_as_graph(one_set, i) for i, one_set in enumerate(sets)]
    item_ptr = np.cumsum([0, *(graph.n_items for graph in given)])
    layout = Layout.of_list(item_ptr, groups)
    _check_size(max(item_ptr[-1], sum(len(graph.edges) for graph in given)), "")
    names = [graph.feature_names for graph in given]
    features, edge_ptr = stack_sets([graph.features for graph in given], names, "set")
    if edge_ptr[-1]:
        _note_features(clusterer, features.shape[1], names[np.diff(edge_ptr).argmax()], reset)
    elif not reset:
        features = np.empty((0, clusterer.n_features_in_))

    edges = _number_through([graph.edges for graph in given], item_ptr)
    keys = edges[:, 0].astype(np.int64) << 32 | edges[:, 1]
    order = None if np.all(keys[1:] > keys[:-1]) else np.argsort(keys, kind="stable")
    if order is not None:
        edges, features = edges[order], features[order]
    rows = Rows.of(features, intercept=intercept)
    return PackedSets(Graphs(item_ptr, edge_ptr, edges), rows, layout, given, order)


def _as_graph(one_set: Any, i: int) -> PairGraph:
    if isinstance(one_set, PairGraph):
        return one_set
    if not _has_pair_features(one_set):
        if np.shape(one_set)[:1] == (0,):
            return PairGraph(0, [], [])
        raise ValueError(
            f"Set {i} is a matrix of items, but other sets have features on pairs. Use one kind."
        )
    cube = np.asarray(one_set)
    if cube.shape[0] != cube.shape[1]:
        raise ValueError(
            f"Set {i} has shape {cube.shape}, but an array of pair features must be (m, m, d). "
            "For several sets of items, pass a list of matrices."
        )
    earlier, later = np.triu_indices(len(cube), 1)
    features = cube[earlier, later]
    if not features.any() and cube[later, earlier].any():
        raise ValueError(
            f"Set {i} has features below its diagonal only, but they are read from [i, j] with "
            "i < j. Swap its first two axes."
        )
    try:
        return PairGraph(len(cube), np.column_stack([earlier, later]), features)
    except ValueError as error:
        raise ValueError(f"In set {i}, {error}") from None


def _note_features(clusterer: Any, n_features: int, names: Any, reset: bool) -> None:
    """Do for graphs what scikit-learn's `validate_data` does for matrices."""
    if reset:
        clusterer.n_features_in_ = n_features
        if names is not None:
            clusterer.feature_names_in_ = names.copy()
    elif n_features != clusterer.n_features_in_:
        raise ValueError(
            f"X has {n_features} features, but {type(clusterer).__name__} is expecting "
            f"{clusterer.n_features_in_} features as input."
        )
    elif names is not None and any(names != getattr(clusterer, "feature_names_in_", names)):
        raise ValueError("The features of X differ from those seen in fit, in name or order.")


def _pack_items(clusterer: Any, items: Any, layout: Layout, intercept: bool) -> PackedSets:
    sizes, n_neighbors = np.diff(layout.ptr).astype(float), clusterer.n_neighbors
    n_edges = sizes * np.minimum((sizes - 1) / 2, n_neighbors or np.inf)
    way_out = "Set n_neighbors, for example to 10, so that only close items are paired."
    _check_size(n_edges.sum(), "Lower n_neighbors." if n_neighbors else way_out)

    if n_neighbors is None or n_neighbors >= sizes.max(initial=0) - 1:
        edges = _all_pairs(layout.ptr)
    else:
        sets = (items[a:b] for a, b in pairwise(layout.ptr))
        pairs = [_near_pairs(one, n_neighbors, clusterer.n_jobs) for one in sets]
        edges = _number_through(pairs, layout.ptr)
    edge_ptr = np.searchsorted(edges[:, 0], layout.ptr.astype(np.int32))
    pair = clusterer.pair_features
    pair = partial(_call_checked, pair) if callable(pair) else pair
    features: EdgeFeatures = Rows.of(np.empty((0, 0)))
    if len(edges):
        features = item_pairs(items, edges, pair, intercept)
    return PackedSets(Graphs(layout.ptr, edge_ptr, edges), features, layout)


def _all_pairs(item_ptr: Ints) -> Edges:
    """Pair each item with all later ones of its set."""
    item = np.arange(item_ptr[-1], dtype=np.int32)
    n_later = np.repeat(item_ptr[1:], np.diff(item_ptr)) - item - 1
    first_edge = np.cumsum(n_later) - n_later
    edges = np.empty((n_later.sum(), 2), np.int32)
    edges[:, 0] = np.repeat(item, n_later)
    edges[:, 1] = np.repeat((item + 1 - first_edge).astype(np.int32), n_later)
    edges[:, 1] += np.arange(len(edges), dtype=np.int32)
    return edges


def _near_pairs(items: Any, n_neighbors: int, n_jobs: int | None) -> NDArray[np.integer]:
    """Return the sorted pairs i < j of one set in which one item is among the other's nearest."""
    n_items = items.shape[0]
    if n_neighbors >= n_items - 1:
        return _all_pairs(np.array([0, n_items]))
    points = items if items.dtype.kind == "f" else items.astype(np.float32)
    n_jobs = n_jobs if n_items >= _LEAST_ITEMS_IN_THREADS else 1
    search = NearestNeighbors(n_neighbors=n_neighbors, n_jobs=n_jobs).fit(points)
    nearest = search.kneighbors(return_distance=False)
    item = np.arange(n_items)[:, None]
    keys = np.sort(np.minimum(item, nearest) * n_items + np.maximum(item, nearest), axis=None)
    return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], n_items))


def _number_through(pairs: list[NDArray[np.integer]], item_ptr: Ints) -> Edges:
    """Join the sets' pairs as (earlier, later), with items numbered through all sets."""
    edges, begin = np.empty((sum(map(len, pairs)), 2), np.int32), 0
    for ends, first_item in zip(pairs, item_ptr.tolist(), strict=False):
        part, begin = edges[begin : begin + len(ends)], begin + len(ends)
        part[:, 0], part[:, 1] = np.minimum(*ends.T), np.maximum(*ends.T)
        part += first_item
    return edges


def _check_size(size: float, way_out: str) -> None:
    if size > MOST_EDGES:
        raise ValueError(
            f"X makes {size:,.0f} pairs or items, and the limit is {MOST_EDGES:,}. "
            f"{way_out or 'Keep fewer candidate pairs, or pass fewer sets at a time.'}"
        )


def _call_checked(function: PairFunction, left: Any, right: Any) -> Any:
    """Call a user's `pair_features`, and check what it returns."""
    features = function(left, right)
    if np.ndim(features) == 1:
        features = np.asarray(features)[:, None]
    if np.shape(features)[:1] != left.shape[:1]:
        raise ValueError(
            f"pair_features must return a row for each pair, but for two blocks of shape "
            f"{left.shape} it returned shape {np.shape(features)}."
        )
    features = as_matrix(features, "the result of pair_features")
    check_values(features, "the result of pair_features")
    return features
