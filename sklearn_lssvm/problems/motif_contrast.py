"""Positive sequences set against negative ones, and how well a motif's sites tell them apart."""

import zlib
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm.problems.dna import Sequences
from sklearn_lssvm.problems.motif_scan import Sites, best_sites

# A sample holds this many bases of each class, or this many sequences if that is more.
_SAMPLE_BASES = 2**19
_SAMPLE_SEQUENCES = 100


class Split(NamedTuple):
    """Sites, parted by the threshold on their scores that best tells the classes apart."""

    sites: Sites
    passed: NDArray[np.bool_]
    threshold: float
    enrichment: float


class Contrast(NamedTuple):
    """Weighted sequences of two classes."""

    sequences: Sequences
    positive: NDArray[np.bool_]
    sample_weight: Floats
    both_strands: bool

    def shares(self) -> Floats:
        """Return each sequence's share of the positives and of the negatives, (2, n)."""
        weights = self.sample_weight * [self.positive, ~self.positive]
        totals = weights.sum(axis=1, keepdims=True)
        return weights / np.where(totals > 0, totals, 1.0)

    def best_sites(self, matrix: Floats, n_threads: int) -> Sites:
        return best_sites(self.sequences, matrix, self.both_strands, n_threads=n_threads)

    def split(self, sites: Sites) -> Split:
        """Choose the threshold above which sites are most enriched in the positives."""
        scores = np.where((sites.position >= 0) & (self.sample_weight > 0), sites.score, -np.inf)
        order = np.argsort(-scores)
        ranked = scores[order]
        can_cut = ranked > np.append(ranked[1:], -np.inf)
        above = np.cumsum(self.shares()[:, order], axis=1)
        values = np.where(can_cut & (above[0] > 0), enrichment(*above), -np.inf)
        cut = values.argmax()
        threshold = ranked[cut] if np.isfinite(values[cut]) else np.inf
        return Split(sites, scores >= threshold, threshold, values[cut])

    def site_counts(self, split: Split, width: int, flank: int = 0) -> Floats:
        """Count the bases, (width + 2 flank, 4), in the positives' sites that passed.

        Sites are read on their strands, with flanks as far as their runs go. Each counts by its
        sequence's weight, over the mean of these.
        """
        chosen = np.flatnonzero(split.passed & self.positive)
        position, strand = split.sites.position[chosen], split.sites.strand[chosen]
        cells = self.sequences.cells(position - flank, strand, width + 2 * flank)
        _, inside = self.sequences.words_around(position, range(-flank, width + flank), 1)
        weights = self.sample_weight[chosen]
        weights = weights[:, None] * (len(chosen) / (weights.sum() or 1.0)) * inside
        counts = np.bincount(cells.ravel(), weights.ravel(), 4 * (width + 2 * flank))
        return counts.reshape(-1, 4).astype(np.float64)

    def base_frequencies(self) -> Floats:
        """Return the frequencies of A, C, G and T in the negatives. None is 0."""
        counts = self.shares()[1] @ self.sequences.word_counts(1, False)
        counts = (counts + counts[::-1] if self.both_strands else counts) + 1e-9
        return counts / counts.sum()

    def sample(self) -> "Contrast":
        """Return a sample of bounded size, the same whatever the order of the sequences.

        It is a priority sample (Duffield, Lund and Thorup, 2007), with a hash of each sequence
        for its random number. Negatives are cut to the length of the longest positive, as a
        chromosome would hold every word.
        """
        codes, ptr = self.sequences.codes().tobytes(), self.sequences.ptr
        hashes = np.array([zlib.crc32(codes[a:b]) for a, b in pairwise(ptr.tolist())])
        priority = self.sample_weight * 2**32 / (hashes + 1)
        order = np.argsort(-priority, kind="stable")
        order = order[priority[order] > 0]
        lengths = np.diff(ptr)
        lengths = np.minimum(lengths, lengths[order[self.positive[order]]].max(initial=0))

        chosen, weights = [], []
        for members in (order[self.positive[order]], order[~self.positive[order]]):
            n_fitting = int(np.searchsorted(lengths[members].cumsum(), _SAMPLE_BASES))
            size = max(n_fitting, _SAMPLE_SEQUENCES)
            least = priority[members[size]] if size < len(members) else 0.0
            chosen += members[:size].tolist()
            weights.append(np.maximum(self.sample_weight[members[:size]], least))
        kept = b"".join(codes[ptr[i] : ptr[i] + lengths[i]] for i in chosen)
        sequences = Sequences.pack(np.frombuffer(kept, np.uint8), np.cumsum([0, *lengths[chosen]]))
        return Contrast(sequences, self.positive[chosen], np.hstack(weights), self.both_strands)


def enrichment(in_positives: Floats, in_negatives: Floats) -> Floats:
    """Return the information, in nats, that having a site or word gives about the class.

    The arguments are the shares of each class that have it. Up to a factor, this is the
    G-statistic for classes of equal size. It is negative where the positives have less.
    """
    mixed = (in_positives + in_negatives) / 2
    information = _entropy(mixed) - (_entropy(in_positives) + _entropy(in_negatives)) / 2
    return np.copysign(information, in_positives - in_negatives)


def _entropy(share: Floats) -> Floats:
    rest = np.maximum(1 - share, 0.0)
    return -xlogy(share, share) - xlogy(rest, rest)
