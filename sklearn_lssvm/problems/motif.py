"""Motif finding: x is DNA, y is binary, and h is the position and strand of each motif's site."""

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm.problems.motif_contrast import Contrast
from sklearn_lssvm.problems.motif_features import SiteFeatures
from sklearn_lssvm.problems.motif_scan import Sites, best_sites
from sklearn_lssvm.problems.motif_start import random_matrices, seeded_matrices
from sklearn_lssvm.solver import Planes, Problem, Rows


class MotifProblem(Problem):
    """Δ is the 0/1 loss. `composition` holds the part of Φ that all sites of a sequence share."""

    patience = 5

    def __init__(
        self, contrast: Contrast, features: SiteFeatures, composition: Rows, seeded: bool
    ) -> None:
        self.contrast, self.sample = contrast, contrast.sample()
        self.features, self.table, self.seeded = features, composition, seeded
        self.sample_weight, self.strata = contrast.sample_weight, contrast.positive.astype(np.int64)
        self.n_weights = features.size + composition.width

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        contrast, width, n_motifs = self.contrast, self.features.width, self.features.n_motifs
        if self.seeded:
            matrices = seeded_matrices(self.sample, width, n_motifs, rng if attempt else None)
        else:
            matrices = random_matrices(self.sample, width, n_motifs, rng)
        sites = [
            best_sites(contrast.sequences, matrix, contrast.both_strands, n_threads=self.n_threads)
            for matrix in matrices
        ]
        return self.planes(sites, contrast.positive)

    def loss_augmented(self, weights: Floats) -> Planes:
        sites = self.best_sites(weights)
        scores = positive_scores(sites, self.table, weights)
        return self.planes(sites, scores > np.where(self.contrast.positive, 1.0, -1.0))

    def complete(self, weights: Floats) -> Planes:
        return self.planes(self.best_sites(weights), self.contrast.positive)

    def best_sites(self, weights: Floats) -> list[Sites]:
        return self.features.best_sites(self.contrast.sequences, weights, self.n_threads)

    def planes(self, sites: list[Sites], says_positive: NDArray[np.bool_]) -> Planes:
        chosen = [motif.at(says_positive) for motif in sites]
        return Planes(
            (says_positive != self.contrast.positive).astype(float),
            table=self.table,
            row=np.where(says_positive, np.arange(len(says_positive)), -1),
            offset=self.features.size,
            own=self.features.vectors(self.contrast.sequences, chosen, self.n_weights),
        )


def positive_scores(sites: list[Sites], composition: Rows, weights: Floats) -> Floats:
    """Return w·Φ of the positive class at `sites`. That of the negative class is 0."""
    shared = composition.scores(weights[len(weights) - composition.width :])
    return shared + sum(motif.score for motif in sites)
