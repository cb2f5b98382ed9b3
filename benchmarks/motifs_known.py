"""What n_motifs="auto" finds in each whole set, what JASPAR calls it, and how long that takes."""

from functools import partial

from benchmarks import data
from benchmarks.measure import alternate, table
from benchmarks.motifs import WIDTHS, classifier
from sklearn_lssvm import motifs
from sklearn_lssvm.io import read_motifs


def main() -> None:
    jaspar = read_motifs(next(data.folder("motifs/jaspar").glob("*.gz")))
    rows, times = [], []
    for name in WIDTHS:
        X, y = data.sequences(name)
        fits = (partial(classifier(name, "auto").set_params(C=C).fit, X, y) for C in (0.1, 1))
        (seconds, model), (default_seconds, _) = alternate(*fits, repeats=1)
        times.append([name, len(y), f"{seconds:.1f}", f"{default_seconds:.1f}"])
        for row in motifs.summary(model, jaspar).itertuples():
            shares = f"{row.positives:.0%}, {row.negatives:.0%}"
            match = f"{row.match.split()[1]}, {row.match_p_value:.0e}"
            rows.append(
                [name * (row.Index == 0), row.consensus, shares, f"{row.p_value:.0e}", match]
            )
    table(["set", "consensus", "with a site", "p-value", "best match, its p-value"], rows)
    table(["seconds", "sequences", "C = 0.1", "C = 1"], times)


if __name__ == "__main__":
    main()
