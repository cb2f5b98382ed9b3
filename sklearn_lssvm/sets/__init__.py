"""Data that comes in sets: the two layouts, graphs of pairs, and transformers applied per set."""

from sklearn_lssvm.sets._frames import column_names
from sklearn_lssvm.sets._groups import (
    group_rows,
    is_list_of_sets,
    n_axes,
    number_ids,
    split_by_group,
)
from sklearn_lssvm.sets._known_pairs import KnownPairs, join_pairs, pairs_within
from sklearn_lssvm.sets._pair_graph import PairGraph, checked_again
from sklearn_lssvm.sets._partial_ids import id_vector, number_partial_ids
from sklearn_lssvm.sets._per_set import PerSet
from sklearn_lssvm.sets._sparse import checked_csr

__all__ = [
    "KnownPairs",
    "PairGraph",
    "PerSet",
    "checked_again",
    "checked_csr",
    "column_names",
    "group_rows",
    "id_vector",
    "is_list_of_sets",
    "join_pairs",
    "n_axes",
    "number_ids",
    "number_partial_ids",
    "pairs_within",
    "split_by_group",
]
