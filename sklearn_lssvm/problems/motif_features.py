"""Φ of the motif problem, and the scores that weights give to sites and sequences.

The paper's Φ holds the Markov counts outside the site for the positive class, and over the whole
sequence for the negative one. Subtracting the latter from both changes neither J nor any
prediction, and leaves Φ = 0 for the negative class and, for the positive one, in this order:

- for each motif, its window, one-hot;
- minus the scaled counts of the Markov model's words that overlap a window;
- the sequence's composition, and the intercept.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats, Ints, frozen, kernel
from sklearn_lssvm.problems.dna import Sequences, word_at, word_columns
from sklearn_lssvm.problems.motif_scan import Sites, best_sites
from sklearn_lssvm.solver import Rows

#: Unit counts let the Markov block, with its many more weights, outweigh the weight matrix.
MARKOV_SCALE = 0.25

# Centring fills the matrix. Longer words are rare enough for their mean not to matter.
_LONGEST_CENTRED = 4


class SiteFeatures(NamedTuple):
    """The part of Φ that depends on the sites."""

    width: int
    n_motifs: int
    both_strands: bool
    word_length: int  # the Markov model's order plus 1; 0 for no such model
    markov_scale: float

    @property
    def size(self) -> int:
        n_words = int(self._columns.max()) + 1 if self.word_length else 0
        return self._n_cells + n_words

    @property
    def _n_cells(self) -> int:
        return self.n_motifs * self.width * 4

    @property
    def _columns(self) -> Ints:
        return word_columns(self.word_length, self.both_strands)

    def matrices(self, weights: Floats) -> Floats:
        return weights[: self._n_cells].reshape(self.n_motifs, self.width, 4)

    def best_sites(self, sequences: Sequences, weights: Floats, n_threads: int) -> list[Sites]:
        """Return each motif's best site in each sequence."""
        word_weights = None
        if self.word_length:
            word_weights = -self.markov_scale * weights[self._n_cells :][self._columns]
        return [
            best_sites(sequences, matrix, self.both_strands, word_weights, n_threads)
            for matrix in self.matrices(weights)
        ]

    def vectors(self, sequences: Sequences, sites: list[Sites], n_weights: int) -> Rows:
        """Return this part of Φ for each sequence, as sparse rows whose columns may repeat."""
        position = frozen(np.column_stack([motif.position for motif in sites]))
        strand = frozen(np.column_stack([motif.strand for motif in sites]))
        most = np.count_nonzero(position >= 0) * (2 * self.width + self.word_length)
        data, indices = np.empty(most), np.empty(most, np.uint32)
        indptr = np.zeros(len(position) + 1, np.int64)
        _fill(sequences, position, strand, self, self._columns, data, indices, indptr)
        return Rows(data[: indptr[-1]], indices[: indptr[-1]], indptr, n_weights, False)


class Composition(NamedTuple):
    """The frequencies of a sequence's words, less `mean` and times `scale`."""

    k: int
    both_strands: bool
    mean: Floats
    scale: float

    @classmethod
    def fit(
        cls, sequences: Sequences, sample_weight: Floats, k: int, both_strands: bool
    ) -> "Composition":
        """Centre the frequencies, and scale them to a total variance of 1."""
        if not k:
            return cls(0, both_strands, np.zeros(0), 1.0)
        frequencies = sequences.word_frequencies(k, both_strands)
        shares = sample_weight * (np.diff(frequencies.indptr) > 0)
        shares /= shares.sum() or 1.0
        mean = shares @ frequencies
        variance = (shares @ frequencies.power(2) - mean**2).sum()
        scale = float(variance**-0.5) if variance > 1e-6 else 1.0
        return cls(k, both_strands, mean * (k <= _LONGEST_CENTRED), scale)

    def rows(self, sequences: Sequences, intercept: bool) -> Rows:
        """Return the features of each sequence; zeros for one without any word."""
        matrix: Any = np.zeros((sequences.n_sequences, 0))
        if self.k:
            matrix = sequences.word_frequencies(self.k, self.both_strands)
            matrix.data *= self.scale
        if self.mean.any():
            has_words, matrix = np.diff(matrix.indptr) > 0, matrix.toarray()
            matrix[has_words] -= self.scale * self.mean
        return Rows.of(matrix, intercept=intercept)


@kernel
def _fill(
    sequences: Sequences,
    position: Ints,
    strand: NDArray[np.int8],
    features: SiteFeatures,
    columns: Ints,
    data: Floats,
    indices: NDArray[np.uint32],
    indptr: Ints,
) -> None:
    """Write the CSR rows of the sites at `position` and `strand`, both (n_sequences, n_motifs)."""
    width, k, size = features.width, features.word_length, 0
    for i in range(len(position)):
        for motif in range(features.n_motifs):
            start, run = position[i, motif], sequences.run_ptr[i]
            if start < 0:
                continue
            for p in range(width):
                cell = 4 * p + np.int64(word_at(sequences.words, start + p, 1))
                if strand[i, motif] < 0:  # Reversed and complemented, the cells run backwards.
                    cell = 4 * width - 1 - cell
                data[size], indices[size] = 1.0, 4 * width * motif + cell
                size += 1
            while sequences.runs[run, 1] <= start:
                run += 1
            stop = min(start + width, sequences.runs[run, 1] - k + 1) if k else 0
            for p in range(max(start - k + 1, sequences.runs[run, 0]), stop):
                column = 4 * width * features.n_motifs + columns[word_at(sequences.words, p, k)]
                data[size], indices[size] = -features.markov_scale, column
                size += 1
        indptr[i + 1] = size
