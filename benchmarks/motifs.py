"""Motif finding with the defaults, against STREME and a logistic regression on 6-mers.

Names of sets may be given as arguments.
"""

import sys
from typing import Any

import numpy as np
from Bio.Seq import reverse_complement
from sklearn.ensemble import StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks import data
from benchmarks.measure import table
from sklearn_lssvm import LatentSSVMClassifier, Motif

WIDTHS = {
    "yeast_ars_sgd": 17,
    "ctcfl_k562": 17,
    "foxa1_hepg2": 11,
    "gata4_dream5": 11,
    "nfe2_gm12878": 11,
    "klf1_mouse": 11,
}
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)

#: Error in % and AUROC of STREME 5.4.1 on the same folds. They are stated figures, not run here.
STREME = {
    "yeast_ars_sgd": "18.1, 0.891",
    "ctcfl_k562": "13.0, 0.933",
    "foxa1_hepg2": "10.6, 0.948",
    "gata4_dream5": "31.9, 0.742",
    "nfe2_gm12878": "6.7, 0.972",
    "klf1_mouse": "30.1, 0.692",
}


def classifier(name: str, n_motifs: int | str = 1) -> LatentSSVMClassifier:
    return LatentSSVMClassifier(Motif(WIDTHS[name], n_motifs), C=0.1, random_state=0)


def six_mers(sequence: str) -> list[str]:
    """List a sequence's 6-mers, each under the lesser of its spellings on the two strands."""
    reverse, n = reverse_complement(sequence), len(sequence)
    words = (min(sequence[p : p + 6], reverse[n - p - 6 : n - p]) for p in range(n - 5))
    return [word for word in words if "N" not in word]


def six_mer_regression() -> Pipeline:
    return make_pipeline(CountVectorizer(analyzer=six_mers), LogisticRegression(C=0.01))


def stack(name: str) -> StackingClassifier:
    """The manual's recipe."""
    parts = [("motif", classifier(name)), ("words", six_mer_regression())]
    return StackingClassifier(parts, stack_method="decision_function")


def evaluate(model: Any, X: np.ndarray, y: np.ndarray) -> tuple[str, list[Any]]:
    """Return the mean error in % and AUROC over the folds, and each fold's fitted model."""
    scoring = ["accuracy", "roc_auc"]
    folds = cross_validate(model, X, y, cv=FOLDS, scoring=scoring, return_estimator=True)
    error, auroc = 100 * (1 - folds["test_accuracy"].mean()), folds["test_roc_auc"].mean()
    return f"{error:.1f}, {auroc:.3f}", folds["estimator"]


def main() -> None:
    rows = []
    for name in sys.argv[1:] or WIDTHS:
        X, y = data.sequences(name)
        models = classifier(name), classifier(name, "auto"), six_mer_regression(), stack(name)
        ours, automatic, regression, stacked = (evaluate(model, X, y)[0] for model in models)
        rows.append([name, ours, automatic, STREME[name], regression, stacked])
    table(["error %, AUROC", "Motif", "auto", "STREME (stated)", "6-mers", "stacked"], rows)


if __name__ == "__main__":
    main()
