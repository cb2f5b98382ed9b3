"""A tour in one table: each estimator, cross-validated beside a plain baseline.

It needs nothing but the package: the digits come with scikit-learn, and the DNA is generated.
"""

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sklearn_lssvm import (
    LatentSSVMClassifier,
    LatentSSVMClusterer,
    LatentSSVMRanker,
    Motif,
    Subclasses,
    datasets,
    metrics,
)

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def report(task: str, measure: str, ours: float, baseline: str, theirs: float) -> None:
    print(f"{task:<30}{measure:<13}{ours:<9.3f}{theirs:.3f}  {baseline}", flush=True)


def odd_against_even(images: np.ndarray, digits: np.ndarray) -> None:
    """Which digit an image shows is hidden: only its parity is given."""
    ours, theirs = (
        cross_val_score(model, images, digits % 2, cv=FOLDS).mean()
        for model in (LatentSSVMClassifier(Subclasses(5), C=0.1, random_state=0), LinearSVC(C=0.1))
    )
    report("Odd against even digits", "accuracy", ours, "LinearSVC", theirs)


def clustering(images: np.ndarray, digits: np.ndarray) -> None:
    """Each set holds about 60 images, to be grouped by digit without knowing how many groups."""
    sets = np.array_split(np.random.default_rng(0).permutation(len(images)), 30)
    X, y = [images[members] for members in sets], [digits[members] for members in sets]
    ours = cross_val_score(LatentSSVMClusterer(pair_features="sqdiff", C=0.1), X, y).mean()

    def conll(model: ClusterMixin) -> float:
        return metrics.conll_score(y, [model.fit_predict(items) for items in X])

    # Both baselines get help from the labels: the best of these thresholds, or the true k.
    linkage = max(
        conll(AgglomerativeClustering(None, linkage="single", distance_threshold=threshold))
        for threshold in np.arange(1.5, 2.5, 0.1)
    )
    report("Clustering sets of digits", "CoNLL F1", ours, "single linkage, best threshold", linkage)
    report("", "", ours, "k-means, told k", conll(KMeans(10, n_init=3, random_state=0)))


def query_by_example(images: np.ndarray, digits: np.ndarray) -> None:
    """A query is an image, and the relevant ones among 100 others show the same digit."""
    groups = np.array_split(np.random.default_rng(0).permutation(len(images)), 5)
    X, y, rng = [], [], np.random.default_rng(0)
    for group in groups:  # A fold's queries and documents come from images of its own.
        for query in group[:100]:
            others = rng.choice(group[group != query], 100, replace=False)
            X.append((images[others] - images[query]) ** 2)
            y.append(digits[others] == digits[query])
    ours = cross_val_score(LatentSSVMRanker(k=5), X, y).mean()
    theirs = metrics.precision_at_k(y, [-differences.sum(axis=1) for differences in X], k=5)
    report("Query by example", "precision@5", ours, "Euclidean distance", theirs)


def planted_motif(word: str = "CAGATAAGGCT") -> None:
    """Half of the sequences hold a mutated copy of `word`, anywhere and on either strand."""
    X, y = datasets.make_motif_sequences(600, 200, motif=word, mutation_rate=0.08, random_state=0)
    model = LatentSSVMClassifier(Motif(width=len(word)), C=0.1)
    words = CountVectorizer(analyzer="char", ngram_range=(6, 6))
    ours, theirs = (
        cross_val_score(candidate, X, y, cv=FOLDS).mean()
        for candidate in (model, make_pipeline(words, LogisticRegression()))
    )
    report("Planted DNA motif", "accuracy", ours, "6-mer logistic regression", theirs)
    found = model.fit(X, y).latent_.consensus_[0]
    other_strand = found[::-1].translate(str.maketrans("ACGT", "TGCA"))
    print(f"\nPlanted {word}; found {found}, which is {other_strand} on the other strand.")


if __name__ == "__main__":
    print("Five folds each. The first run also compiles the kernels, which takes a little while.\n")
    print(f"{'task':<30}{'measure':<13}{'latent':<9}baseline", flush=True)
    pixels, labels = load_digits(return_X_y=True)
    for task in (odd_against_even, clustering, query_by_example):
        task(pixels / 16, labels)
    planted_motif()
