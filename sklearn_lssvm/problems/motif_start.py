"""Where motif training starts: sites seeded from enriched words, or drawn at random."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm.problems.dna import Sequences, word_bases, word_columns
from sklearn_lssvm.problems.motif_scan import Sites, best_sites

_SEED_LENGTH = 6
_N_SEEDS = 6
_REFINEMENTS = 3


class Candidate(NamedTuple):
    sites: Sites
    separation: float
    passed: NDArray[np.bool_]  # the sequences whose site scores above the best threshold


class Contrast(NamedTuple):
    """Positive sequences against negative ones."""

    sequences: Sequences
    positive: NDArray[np.bool_]
    sample_weight: Floats
    both_strands: bool

    @property
    def signed_shares(self) -> Floats:
        """Weights that add up to 1 over the positives and to −1 over the negatives."""
        totals = np.bincount(self.positive, self.sample_weight, 2)
        totals = np.where(totals > 0, totals, 1.0) * [-1, 1]
        return self.sample_weight / totals[self.positive.astype(int)]

    def judge(self, sites: Sites) -> Candidate:
        """Find the threshold on site scores that passes most positives less negatives."""
        scores = np.where(sites.position >= 0, sites.score, -np.inf)
        order = np.argsort(-scores, kind="stable")
        ranked = scores[order]
        can_cut = np.append(ranked[1:] < ranked[:-1], np.isfinite(ranked[-1]))
        separation = np.where(can_cut, np.cumsum(self.signed_shares[order]), -np.inf)
        cut = separation.argmax()
        return Candidate(sites, separation[cut], (scores >= ranked[cut]) & (sites.position >= 0))

    def frequencies(self, candidate: Candidate, width: int, prior: float) -> Floats:
        """Return the base frequencies, (width, 4), of the positives' sites that passed."""
        sites, chosen = candidate.sites, candidate.passed & self.positive
        bases = self.sequences.windows(sites.position[chosen], sites.strand[chosen], width)
        weights = self.sample_weight[chosen] / self.sample_weight.max()
        counts = np.array([np.bincount(column, weights, 4) for column in bases.T]) + prior
        return counts / counts.sum(axis=1, keepdims=True)

    def base_frequencies(self) -> Floats:
        """Return the frequencies of A, C, G and T in the negatives."""
        counts = (self.sample_weight * ~self.positive) @ self.sequences.word_counts(1, False)
        counts = (counts + counts[::-1] if self.both_strands else counts) + 1e-9
        return counts / counts.sum()


def random_sites(
    sequences: Sequences, width: int, both_strands: bool, rng: np.random.Generator
) -> Sites:
    """Draw one window in each sequence, uniformly."""
    n_windows = np.maximum(sequences.runs[:, 1] - sequences.runs[:, 0] - width + 1, 0)
    before = np.append(0, np.cumsum(n_windows))
    first, counts = before[sequences.run_ptr[:-1]], np.diff(before[sequences.run_ptr])
    drawn = (first + rng.integers(np.maximum(counts, 1)))[counts > 0]
    run = np.searchsorted(before, drawn, "right") - 1
    position = np.full(len(counts), -1)
    position[counts > 0] = sequences.runs[run, 0] + drawn - before[run]
    strand = rng.choice(np.array([1, -1 if both_strands else 1], np.int8), len(counts))
    return Sites(position, strand, np.zeros(len(counts)))


def seeded_sites(
    contrast: Contrast, width: int, n_motifs: int, rng: np.random.Generator | None
) -> list[Sites]:
    """Grow each motif from the best of several enriched words; with `rng`, from a random one."""
    found = []
    for _ in range(n_motifs):
        seeds = _enriched_words(contrast, min(width, _SEED_LENGTH))
        if rng is not None:
            seeds = [seeds[rng.integers(len(seeds))]]
        background = contrast.base_frequencies()
        candidates = []
        for word in seeds:
            matrix = np.zeros((width, 4))
            matrix[(width - len(word)) // 2 + np.arange(len(word)), word] = 1.0
            candidates.append(_refine(contrast, matrix, background))
        best = max(candidates, key=lambda candidate: candidate.separation)
        matrix = np.log(contrast.frequencies(best, width, 1.0) / background)
        for shift in (-2, -1, 1, 2):
            shifted = np.pad(matrix, ((2, 2), (0, 0)))[2 + shift : 2 + shift + width]
            candidate = _refine(contrast, shifted, background)
            best = candidate if candidate.separation > best.separation else best
        found.append(best.sites)
        # The next motif has to explain the positives that this one does not.
        unexplained = np.where(best.passed & contrast.positive, 0.01, 1.0)
        contrast = contrast._replace(sample_weight=contrast.sample_weight * unexplained)
    return found


def _enriched_words(contrast: Contrast, k: int) -> list[NDArray[np.int64]]:
    present = contrast.sequences.word_counts(k, contrast.both_strands).sign()
    shares = contrast.signed_shares
    enrichment = (shares @ present) / np.sqrt(np.abs(shares) @ present + 0.01)
    _, word_of_column = np.unique(word_columns(k, contrast.both_strands), return_index=True)
    return list(word_bases(k)[word_of_column[np.argsort(-enrichment, kind="stable")[:_N_SEEDS]]])


def _refine(contrast: Contrast, matrix: Floats, background: Floats) -> Candidate:
    """Alternate finding sites and estimating their log-odds matrix."""
    candidate = contrast.judge(best_sites(contrast.sequences, matrix, contrast.both_strands))
    for _ in range(_REFINEMENTS):
        matrix = np.log(contrast.frequencies(candidate, len(matrix), 1.0) / background)
        candidate = contrast.judge(best_sites(contrast.sequences, matrix, contrast.both_strands))
    return candidate
