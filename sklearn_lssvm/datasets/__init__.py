"""Seeded data with a known hidden truth for each built-in problem, and shuffled DNA."""

from sklearn_lssvm.datasets._motifs import make_motif_sequences
from sklearn_lssvm.datasets._shuffle import shuffle_sequences
from sklearn_lssvm.datasets._vectors import (
    make_bags,
    make_cluster_sets,
    make_queries,
    make_subclasses,
)

__all__ = [
    "make_bags",
    "make_cluster_sets",
    "make_motif_sequences",
    "make_queries",
    "make_subclasses",
    "shuffle_sequences",
]
