"""Data that comes in sets: the two layouts, graphs of pairs, and transformers applied per set."""

from ._groups import group_rows, group_weights, number_ids, split_by_group
from ._layout import is_list_of_sets
from ._pair_graph import PairGraph
from ._per_set import PerSet

__all__ = [
    "PairGraph",
    "PerSet",
    "group_rows",
    "group_weights",
    "is_list_of_sets",
    "number_ids",
    "split_by_group",
]
