"""How well the motifs found in each whole set match the published ones."""

import numpy as np
from Bio import motifs
from Bio.Data.IUPACData import ambiguous_dna_values

from benchmarks import data
from benchmarks.measure import table
from benchmarks.motifs import WIDTHS, classifier

MOST_OVERHANG = 2  # columns of the narrower motif that an alignment may leave out


def known_motifs(name: str) -> dict[str, np.ndarray]:
    """Return the published motifs of a set of sequences as base frequencies, (width, 4)."""
    if name == "yeast_ars_sgd":
        word = "WTTTAYRTTTW"
        counts = {word: [[base in ambiguous_dna_values[code] for base in "ACGT"] for code in word]}
    else:
        counts = {}
        for path in sorted(data.folder(f"sequences/{name}").glob("motif*.jaspar")):
            with path.open() as stream:
                motif = motifs.read(stream, "jaspar")
            counts[motif.name] = np.transpose([motif.counts[base] for base in "ACGT"])
    return {key: rows / np.sum(rows, axis=1, keepdims=True) for key, rows in counts.items()}


def aligned_correlation(found: np.ndarray, known: np.ndarray) -> float:
    """Return the best Pearson correlation of overlapping frequencies, over shifts and strands."""
    narrow, wide = sorted([found, known], key=len)
    correlations = []
    for strand in (narrow, narrow[::-1, ::-1]):
        for shift in range(-MOST_OVERHANG, len(wide) - len(narrow) + MOST_OVERHANG + 1):
            left, right = strand[max(-shift, 0) :], wide[max(shift, 0) :]
            overlap = min(len(left), len(right))
            correlations.append(np.corrcoef(left[:overlap].ravel(), right[:overlap].ravel())[0, 1])
    return max(correlations)


def main() -> None:
    rows = []
    for name in WIDTHS:
        known = known_motifs(name)
        for n_motifs in range(1, len(known) + 1):
            found = classifier(name, n_motifs).fit(*data.sequences(name)).latent_
            for consensus, frequencies, n_sites in zip(
                found.consensus_, found.frequencies_, found.n_sites_, strict=True
            ):
                best = max((aligned_correlation(frequencies, known[key]), key) for key in known)
                rows.append([name, n_motifs, consensus, n_sites, best[1], best[0]])
    table(["set", "n_motifs", "consensus", "sites", "closest known motif", "correlation"], rows)


if __name__ == "__main__":
    main()
