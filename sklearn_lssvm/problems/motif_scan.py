"""Finding each sequence's best site under a weight matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats, Ints, frozen, kernel, run_in_ranges
from sklearn_lssvm.problems.dna import Sequences, word_at, word_bases

_STEP = 4  # bases scored by one look-up; the tables then fit the first-level cache
_BLOCK = 512  # windows scored at a time


class Sites(NamedTuple):
    """One site in each sequence."""

    position: Ints  # in the packed sequences, or -1 where no window fits
    strand: NDArray[np.int8]
    score: Floats  # 0 where no window fits

    def at(self, chosen: NDArray[np.bool_]) -> "Sites":
        """Return the sites with all but the `chosen` ones removed."""
        return Sites(np.where(chosen, self.position, -1), self.strand, self.score * chosen)


def best_sites(
    sequences: Sequences,
    matrix: Floats,
    both_strands: bool,
    word_weights: Floats | None = None,
    n_threads: int = 1,
) -> Sites:
    """Maximise, over windows and strands, the window's score under `matrix`, (width, 4).

    `word_weights`, one for each word of some length, adds the weights of the words that overlap
    the window. Ties go to the first window, and there to the strand given.
    """
    n_sequences, width = sequences.n_sequences, len(matrix)
    strands = [matrix, matrix[::-1, ::-1]] if both_strands else [matrix, matrix]
    padded = np.zeros((-(-width // _STEP) * _STEP, 4, 2))
    padded[:width] = np.stack(strands, axis=2)
    # tables[t, word, strand] scores the word as bases 4t to 4t + 3 of a window.
    steps = padded.reshape(-1, _STEP, 4, 2)
    tables = frozen(steps[:, np.arange(_STEP), word_bases(_STEP)].sum(axis=2))
    word_weights = frozen(np.zeros(1) if word_weights is None else word_weights)
    k = (len(word_weights).bit_length() - 1) // 2

    sites = Sites(
        np.empty(n_sequences, np.int64), np.empty(n_sequences, np.int8), np.empty(n_sequences)
    )

    def scan(begin: int, end: int) -> None:
        _scan(begin, end, sequences, width, tables, k, word_weights, np.empty((_BLOCK, 2)), *sites)

    run_in_ranges(scan, sequences.ptr, 4 * len(tables) + 8, n_threads)
    return sites


@kernel
def _scan(
    begin: int,
    end: int,
    sequences: Sequences,
    width: int,
    tables: Floats,
    k: int,
    word_weights: Floats,
    scratch: Floats,
    position: Ints,
    strand: NDArray[np.int8],
    score: Floats,
) -> None:
    for i in range(begin, end):
        position[i], strand[i], best = -1, 1, -np.inf
        for run in range(sequences.run_ptr[i], sequences.run_ptr[i + 1]):
            words = sequences.words[sequences.runs[run, 0] : sequences.runs[run, 1]]
            for first in range(0, len(words) - width + 1, _BLOCK):
                scores = scratch[: min(len(words) - width + 1 - first, _BLOCK)]
                _score_overlapping_words(words, first, width, k, word_weights, scores)
                _score_windows(words[first:], tables, scores)
                for p in range(len(scores)):
                    value = max(scores[p, 0], scores[p, 1])
                    if value > best:
                        best, position[i] = value, sequences.runs[run, 0] + first + p
                        strand[i] = 1 if scores[p, 0] >= scores[p, 1] else -1
        score[i] = best if position[i] >= 0 else 0.0


@kernel
def _score_windows(words: NDArray[np.uint16], tables: Floats, scores: Floats) -> None:
    """Add to `scores` (n, 2) those of the first n windows, on both strands."""
    for t in range(len(tables)):
        table, shifted = tables[t], words[_STEP * t :]
        for p in range(len(scores)):
            word = np.uint8(shifted[p] >> 8)
            scores[p, 0] += table[word, 0]
            scores[p, 1] += table[word, 1]


@kernel
def _score_overlapping_words(
    words: NDArray[np.uint16], first: int, width: int, k: int, weights: Floats, scores: Floats
) -> None:
    """Set `scores` (n, 2) to the weight of the words that overlap each window from `first`."""
    n_words = len(words) - k + 1 if k else 0
    total = 0.0
    for q in range(max(first - k + 1, 0), min(first + width, n_words)):
        total += weights[word_at(words, q, k)]
    for p in range(len(scores)):
        scores[p, 0] = scores[p, 1] = total
        leaving, entering, change = first + p - k + 1, first + p + width, 0.0
        if 0 <= leaving < n_words:
            change -= weights[word_at(words, leaving, k)]
        if entering < n_words:
            change += weights[word_at(words, entering, k)]
        total += change
