"""Measures of rankings and clusterings, and scorers that bring them to model selection."""

from sklearn_lssvm.metrics._clustering import (
    PrecisionRecallF1,
    b_cubed,
    ceaf_e,
    ceaf_m,
    conll_score,
    lea,
    mitre_loss,
    muc,
    pair_loss,
    pairwise,
)
from sklearn_lssvm.metrics._ranking import (
    average_precision,
    ndcg_at_k,
    precision_at_k,
    reciprocal_rank,
)
from sklearn_lssvm.metrics._scorers import clustering_scorer, precision_at_k_scorer, ranking_scorer
from sklearn_lssvm.metrics._spans import span_f1, span_scorer

__all__ = [
    "PrecisionRecallF1",
    "average_precision",
    "b_cubed",
    "ceaf_e",
    "ceaf_m",
    "clustering_scorer",
    "conll_score",
    "lea",
    "mitre_loss",
    "muc",
    "ndcg_at_k",
    "pair_loss",
    "pairwise",
    "precision_at_k",
    "precision_at_k_scorer",
    "ranking_scorer",
    "reciprocal_rank",
    "span_f1",
    "span_scorer",
]
