"""Measures of rankings and clusterings, and scorers that bring them to model selection."""

from sklearn_lssvm.metrics._clustering import (
    PrecisionRecallF1,
    b_cubed,
    ceaf_e,
    ceaf_m,
    conll_score,
    mitre_loss,
    muc,
    pair_loss,
    pairwise,
)
from sklearn_lssvm.metrics._ranking import precision_at_k
from sklearn_lssvm.metrics._scorers import clustering_scorer, precision_at_k_scorer

__all__ = [
    "PrecisionRecallF1",
    "b_cubed",
    "ceaf_e",
    "ceaf_m",
    "clustering_scorer",
    "conll_score",
    "mitre_loss",
    "muc",
    "pair_loss",
    "pairwise",
    "precision_at_k",
    "precision_at_k_scorer",
]
