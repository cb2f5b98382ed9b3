"""Data that comes in sets: the two layouts, graphs of pairs, and transformers applied per set."""

from sklearn_lssvm.sets._groups import (
    group_rows,
    is_list_of_sets,
    n_axes,
    number_ids,
    split_by_group,
)
from sklearn_lssvm.sets._pair_graph import PairGraph
from sklearn_lssvm.sets._per_set import PerSet

__all__ = [
    "PairGraph",
    "PerSet",
    "group_rows",
    "is_list_of_sets",
    "n_axes",
    "number_ids",
    "split_by_group",
]
