"""DNA packed for scanning, and words counted in it."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lssvm._kernels import Ints, frozen, kernel

BASES = "ACGT"
AMBIGUOUS, INVALID = 4, 5
LONGEST_WORD = 8  # bases in 16 bits


def _letter_codes() -> NDArray[np.uint8]:
    codes = np.full(256, INVALID, np.uint8)
    for code, letters in enumerate(["A", "C", "G", "TU", "RYSWKMBDHVN"]):
        codes[list((letters + letters.lower()).encode())] = code
    return codes


#: For each byte, its position in `BASES`, or `AMBIGUOUS` for another IUPAC code, or `INVALID`.
LETTER_CODES = _letter_codes()


class Sequences(NamedTuple):
    """Sequences end to end, at two bytes a base.

    ``words[p]`` holds the eight bases from position p on, the first in its highest two bits, so
    that any shorter word is one shift away. Sites and words only count inside a *run*: a stretch
    of one sequence without ambiguous letters.
    """

    words: NDArray[np.uint16]
    ptr: Ints  # sequence i is at positions ptr[i]:ptr[i + 1]
    run_ptr: Ints  # and has runs run_ptr[i]:run_ptr[i + 1]
    runs: Ints  # (n_runs, 2): start and stop

    @classmethod
    def pack(cls, codes: NDArray[np.uint8], ptr: Ints) -> "Sequences":
        """Pack the `LETTER_CODES` of sequences, none of which may be `INVALID`."""
        words, run_ptr = np.empty(len(codes), np.uint16), np.zeros(len(ptr), np.int64)
        gaps = np.count_nonzero((codes[1:] == AMBIGUOUS) & (codes[:-1] != AMBIGUOUS))
        runs = np.empty((len(ptr) + gaps, 2), np.int64)
        _pack(frozen(codes), frozen(ptr), words, run_ptr, runs)
        return cls(frozen(words), frozen(ptr), frozen(run_ptr), frozen(runs[: run_ptr[-1]]))

    @property
    def n_sequences(self) -> int:
        return len(self.ptr) - 1

    def windows(self, positions: Ints, strands: NDArray[np.integer], width: int) -> Ints:
        """Return the bases of windows as read on their strands, (n, width)."""
        bases = (self.words[positions[:, None] + np.arange(width)] >> 14).astype(np.int64)
        return np.where(strands[:, None] < 0, 3 - bases[:, ::-1], bases)

    def word_counts(self, k: int, both_strands: bool) -> sparse.csr_array:
        """Count each sequence's words of length `k`, in the columns of `word_columns`."""
        columns = word_columns(k, both_strands)
        n_columns = int(columns.max()) + 1
        most = int(np.minimum(np.diff(self.ptr), n_columns).sum())
        counts, indices = np.empty(most, np.float32), np.empty(most, np.int32)
        indptr = np.zeros(len(self.ptr), np.int64)
        _count_words(self, k, columns, np.zeros(n_columns, np.int64), counts, indices, indptr)
        used = slice(indptr[-1])
        matrix = sparse.csr_array(
            (counts[used], indices[used], indptr), (len(indptr) - 1, n_columns)
        )
        matrix.sort_indices()
        return matrix


def word_bases(k: int) -> Ints:
    """Return the bases of all words of length `k` in order, (4**k, k)."""
    return (np.arange(4**k)[:, None] >> 2 * np.arange(k)[::-1]) & 3


@cache
def word_columns(k: int, both_strands: bool) -> Ints:
    """Number the words of length `k`; with `both_strands`, each shares its reverse complement's."""
    words = np.arange(4**k)
    if not both_strands:
        return frozen(words)
    reverse_complements = (3 - word_bases(k)) @ 4 ** np.arange(k)
    return frozen(np.unique(np.minimum(words, reverse_complements), return_inverse=True)[1])


@kernel
def word_at(words: NDArray[np.uint16], position: int, k: int) -> int:
    """Return the number of the word of `k` bases that starts at `position`."""
    return np.int64(words[position]) >> (2 * (LONGEST_WORD - k))


@kernel
def _pack(codes: NDArray[np.uint8], ptr: Ints, words: Ints, run_ptr: Ints, runs: Ints) -> None:
    word = 0
    for p in range(len(codes) - 1, -1, -1):
        word = (word >> 2) | (np.int64(codes[p] & 3) << 14)
        words[p] = word
    n_runs = 0
    for i in range(len(ptr) - 1):
        start = ptr[i]
        for p in range(ptr[i], ptr[i + 1] + 1):
            if p == ptr[i + 1] or codes[p] == AMBIGUOUS:
                if p > start:
                    runs[n_runs, 0], runs[n_runs, 1] = start, p
                    n_runs += 1
                start = p + 1
        run_ptr[i + 1] = n_runs


@kernel
def _count_words(
    sequences: Sequences,
    k: int,
    columns: Ints,
    tally: Ints,
    counts: NDArray[np.float32],
    indices: NDArray[np.int32],
    indptr: Ints,
) -> None:
    """Fill a CSR matrix of counts. `tally` has a zero for each column."""
    size = 0
    for i in range(len(indptr) - 1):
        for run in range(sequences.run_ptr[i], sequences.run_ptr[i + 1]):
            for p in range(sequences.runs[run, 0], sequences.runs[run, 1] - k + 1):
                column = columns[word_at(sequences.words, p, k)]
                if tally[column] == 0:
                    indices[size] = column
                    size += 1
                tally[column] += 1
        for entry in range(indptr[i], size):
            counts[entry], tally[indices[entry]] = tally[indices[entry]], 0
        indptr[i + 1] = size
