"""The time and memory of motif fits, on real and on generated sequences."""

import tracemalloc
from functools import partial

from sklearn.base import clone

from benchmarks import data
from benchmarks.measure import alternate, table
from benchmarks.motifs import classifier
from sklearn_lssvm import LatentSSVMClassifier, Motif
from sklearn_lssvm.datasets import make_motif_sequences

STREME_SECONDS = {"yeast_ars_sgd": 3, "foxa1_hepg2": 30}  # stated, on 2 cores


def main() -> None:
    cases = [(name, classifier(name), *data.sequences(name)) for name in STREME_SECONDS]
    for n_sequences, length in [(25_000, 200), (100_000, 200), (10_000, 2000)]:
        X, y = make_motif_sequences(n_sequences, length, random_state=0)
        cases.append((f"{n_sequences:,} × {length:,}", LatentSSVMClassifier(Motif(), C=0.1), X, y))

    rows = []
    for name, model, X, y in cases:
        fits = [partial(clone(model).set_params(n_jobs=n_jobs).fit, X, y) for n_jobs in (1, 2)]
        (one, _), (two, fitted) = alternate(*fits, repeats=3)
        ((scan, _),) = alternate(partial(fitted.set_params(n_jobs=1).predict_latent, X), repeats=3)
        tracemalloc.start()
        model.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1] // 2**20
        tracemalloc.stop()
        bases = f"{sum(map(len, X)):,}"
        rows.append([name, bases, one, two, STREME_SECONDS.get(name, ""), scan, peak])
    times = ["fit, s", "n_jobs=2", "STREME (stated)", "predict_latent, s"]
    table(["set", "bases", *times, "peak of fit, MiB"], rows)


if __name__ == "__main__":
    main()
