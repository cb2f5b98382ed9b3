"""From checked sets to packed graphs with features on their edges."""

from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from sklearn_lssvm._kernels import Ints
from sklearn_lssvm.problems.forest.edge_features import (
    EdgeFeatures,
    Edges,
    item_pairs,
)
from sklearn_lssvm.problems.forest.spanning import Graphs
from sklearn_lssvm.sets import PairGraph
from sklearn_lssvm.solver import Rows
from sklearn_lssvm.validation.graphs import call_checked, check_sets_to_cluster, check_size
from sklearn_lssvm.validation.layouts import Layout

_LEAST_ITEMS_IN_THREADS = 5000


class PackedSets(NamedTuple):
    graphs: Graphs
    features: EdgeFeatures
    layout: Layout
    given: list[PairGraph] | None = None  # the sets, if they came with their edges
    edge_order: Ints | None = None  # the position among those of each packed edge, if it differs


def pack_sets(clusterer: Any, X: Any, groups: Any, *, intercept: bool, reset: bool) -> PackedSets:
    """Check `X`, in either layout, and pack it."""
    matrix, layout, given = check_sets_to_cluster(clusterer, X, groups, reset=reset)
    if given is None:
        return _pack_items(clusterer, matrix, layout, intercept)
    return _pack_pairs(given, matrix, layout, intercept)


def _pack_pairs(
    given: list[PairGraph], features: Any, layout: Layout, intercept: bool
) -> PackedSets:
    item_ptr, edge_ptr = layout.ptr, np.cumsum([0, *(len(graph.edges) for graph in given)])
    edges = _number_through([graph.edges for graph in given], item_ptr)
    keys = edges[:, 0].astype(np.int64) << 32 | edges[:, 1]
    order = None if np.all(keys[1:] > keys[:-1]) else np.argsort(keys, kind="stable")
    if order is not None:
        edges, features = edges[order], features[order]
    rows = Rows.of(features, intercept=intercept)
    return PackedSets(Graphs(item_ptr, edge_ptr, edges), rows, layout, given, order)


def _pack_items(clusterer: Any, items: Any, layout: Layout, intercept: bool) -> PackedSets:
    sizes, n_neighbors = np.diff(layout.ptr).astype(float), clusterer.n_neighbors
    n_edges = sizes * np.minimum((sizes - 1) / 2, n_neighbors or np.inf)
    way_out = "Set n_neighbors, for example to 10, so that only close items are paired."
    check_size(n_edges.sum(), "Lower n_neighbors." if n_neighbors else way_out)

    if n_neighbors is None or n_neighbors >= sizes.max(initial=0) - 1:
        edges = _all_pairs(layout.ptr)
    else:
        sets = (items[a:b] for a, b in pairwise(layout.ptr))
        pairs = [_near_pairs(one, n_neighbors, clusterer.n_jobs) for one in sets]
        edges = _number_through(pairs, layout.ptr)
    edge_ptr = np.searchsorted(edges[:, 0], layout.ptr.astype(np.int32))
    pair = clusterer.pair_features
    pair = partial(call_checked, pair) if callable(pair) else pair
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
