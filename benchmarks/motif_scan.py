"""Every site of one motif in 100 Mb of random DNA, against lightmotif, from string to hits."""

from functools import partial

import lightmotif
import numpy as np

from benchmarks import data
from benchmarks.measure import alternate, peak_memory, table
from sklearn_lssvm import motifs
from sklearn_lssvm.io import read_motifs

P_VALUE = 1e-4
FACTORS = ("FOXD1", "Gata1", "CTCF", "REST")


def with_lightmotif(matrix: motifs.Matrix, sequence: str) -> list[tuple[int, float]]:
    counts = np.rint(matrix.n_sites * matrix.frequencies.T).astype(int).tolist()
    scores = lightmotif.CountMatrix(dict(zip("ACGT", counts, strict=True)))
    scores = scores.normalize(0.025).log_odds()
    striped, threshold = lightmotif.stripe(sequence), scores.score(P_VALUE)
    return [
        (hit.position, hit.score)
        for strand in (scores, scores.reverse_complement())
        for hit in lightmotif.scan(strand, striped, threshold=threshold)
    ]


def main() -> None:
    bases = np.random.default_rng(0).integers(4, size=10**8, dtype=np.uint8)
    sequence = np.frombuffer(b"ACGT", np.uint8)[bases].tobytes().decode()
    known = read_motifs(next(data.folder("motifs/jaspar").glob("*.gz")))
    by_factor = {matrix.name.split()[1]: matrix for matrix in known}
    rows = []
    for factor in FACTORS:
        matrix = by_factor[factor]
        ours = partial(motifs.scan, [matrix], [sequence], p_value=P_VALUE)
        theirs = partial(with_lightmotif, matrix, sequence)
        (seconds, sites), (peer_seconds, hits) = alternate(ours, theirs)
        memory = f"{peak_memory(ours):.0f}, {peak_memory(theirs):.0f}"
        counts = f"{len(sites):,}, {len(hits):,}"
        width = len(matrix.frequencies)
        rows.append([factor, width, seconds, peer_seconds, seconds / peer_seconds, counts, memory])
    table(["motif", "width", "scan, s", "lightmotif, s", "ratio", "sites", "MiB"], rows)


if __name__ == "__main__":
    main()
