"""Multiple-instance learning in both forms, against an SVM on the bags' means."""

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from benchmarks import data
from benchmarks.measure import spread, table
from sklearn_lssvm import Bags, LatentSSVMClassifier, PerSet
from sklearn_lssvm.datasets import make_bags

N_REPEATS = 10
FOLDS = RepeatedStratifiedKFold(n_splits=10, n_repeats=N_REPEATS, random_state=0)


def means(bags: list[np.ndarray]) -> np.ndarray:
    return np.array([bag.mean(axis=0) for bag in bags])


def main() -> None:
    models = {
        "Bags()": [LatentSSVMClassifier(Bags(), C=0.1)],
        "Bags(negative_class=0)": [LatentSSVMClassifier(Bags(negative_class=0), C=0.1)],
        "linear SVM on bag means": [FunctionTransformer(means), SVC(kernel="linear", C=0.1)],
    }
    sets = {name: data.bags(name) for name in ("musk1", "musk2", "elephant")}
    sets["make_bags()"] = make_bags(random_state=0)
    rows = []
    for name, (X, y) in sets.items():
        rows.append([name])
        for steps in models.values():
            pipeline = make_pipeline(PerSet(StandardScaler()), *steps)
            accuracy = cross_val_score(pipeline, X, y, cv=FOLDS, error_score="raise")
            rows[-1].append(spread(accuracy.reshape(N_REPEATS, -1).mean(axis=1)))
    table(["accuracy", *models], rows)


if __name__ == "__main__":
    main()
