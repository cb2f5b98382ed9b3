"""Motif finding with n_motifs, composition and C chosen within each training fold.

Names of sets may be given as arguments.
"""

import sys
from collections import Counter

from sklearn.model_selection import GridSearchCV, StratifiedKFold

from benchmarks import data
from benchmarks.measure import table
from benchmarks.motifs import WIDTHS, classifier, evaluate

INNER_FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
PARAMETERS = ("latent__n_motifs", "latent__composition", "C")
GRID = [
    {"latent__n_motifs": [1, 3], "latent__composition": [3], "C": [0.1]},
    {"latent__n_motifs": [1, 3], "latent__composition": [6], "C": [0.02]},
]


def main() -> None:
    rows = []
    for name in sys.argv[1:] or WIDTHS:
        X, y = data.sequences(name)
        search = GridSearchCV(classifier(name), GRID, scoring="roc_auc", cv=INNER_FOLDS)
        ours, searches = evaluate(search, X, y)
        choices = Counter(tuple(fold.best_params_[key] for key in PARAMETERS) for fold in searches)
        rows.append([name, ours, choices.most_common(1)[0][0]])
    table(["error %, AUROC", "Motif, tuned", "usual n_motifs, composition, C"], rows)


if __name__ == "__main__":
    main()
