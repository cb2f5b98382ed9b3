"""DNA packed for scanning, and words counted in it."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_lssvm.fields.dna.sequences import AMBIGUOUS
from sklearn_lssvm.runtime.kernels import Floats, Ints, frozen, inlined, kernel, run_in_ranges

LONGEST_WORD = 8  # bases in 16 bits
_WORK_PER_PACKED_BASE = 512  # overstated, so that a range's temporaries fit the cache


class Sequences(NamedTuple):
    """Sequences end to end, at two bytes a base.

    ``words[p]`` holds the eight bases from position p on, the first in its highest two bits, so
    that any shorter word is one shift away. Sites and words only count inside a *run*: a stretch
    of one sequence without ambiguous letters.
    """

    words: NDArray[np.uint16]  # ends in eight spare entries, which a scan may read
    ptr: Ints  # sequence i is at positions ptr[i]:ptr[i + 1]
    run_ptr: Ints  # and has runs run_ptr[i]:run_ptr[i + 1]
    runs: Ints  # (n_runs, 2): start and stop

    @classmethod
    def pack(cls, codes: NDArray[np.uint8], ptr: Ints, n_threads: int = 1) -> "Sequences":
        """Pack the `letter_codes` of sequences."""
        words = np.zeros(len(codes) + LONGEST_WORD, np.uint16)
        run_in_ranges(_pack, len(codes), _WORK_PER_PACKED_BASE, n_threads, codes, words)

        is_base = codes != AMBIGUOUS
        cuts = np.union1d(ptr, np.flatnonzero(is_base[1:] != is_base[:-1]) + 1)
        runs = np.column_stack([cuts[:-1], cuts[1:]])[is_base[cuts[:-1]]]
        run_ptr = np.searchsorted(runs[:, 0], ptr)
        return cls(frozen(words), *(frozen(part, np.int64) for part in (ptr, run_ptr, runs)))

    @property
    def n_sequences(self) -> int:
        return len(self.ptr) - 1

    def codes(self) -> NDArray[np.uint8]:
        """Undo `pack`."""
        lengths = np.diff(self.runs.ravel(), prepend=0, append=self.ptr[-1])
        is_base = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
        bases = (self.words[: len(is_base)] >> 14).astype(np.uint8)
        return np.where(is_base, bases, np.uint8(AMBIGUOUS))

    def masked(self, positions: Ints, width: int) -> "Sequences":
        """Return the sequences with the windows at `positions` made ambiguous."""
        codes = self.codes()
        codes[positions[:, None] + np.arange(width)] = AMBIGUOUS
        return self.pack(codes, self.ptr)

    def words_around(
        self, positions: Ints, offsets: range, k: int
    ) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
        """Return the words of length `k` at `offsets` from each position, (n, len(offsets)).

        The second array tells which of them lie within the position's run.
        """
        steps = np.array(offsets, np.int64)
        words = self.words.take(positions[:, None] + steps, mode="clip")
        run = self.runs[np.searchsorted(self.runs[:, 0], positions, "right") - 1]
        room = run - positions[:, None] - [0, k]
        words >>= np.uint16(2 * (LONGEST_WORD - k))
        return words, (room[:, :1] <= steps) & (steps <= room[:, 1:])

    def cells(self, positions: Ints, strands: NDArray[np.int8], width: int) -> NDArray[np.uint16]:
        """Return the entries of a flat (width, 4) matrix that windows use, (n, width)."""
        bases = self.words.take(positions[:, None] + np.arange(width), mode="clip") >> 14
        cells = bases + np.arange(0, 4 * width, 4, dtype=np.uint16)
        # Reversed and complemented, the entries run backwards.
        return np.where(strands[:, None] < 0, 4 * width - 1 - cells, cells)

    def word_counts(
        self, k: int, both_strands: bool, gap: int = 0, n_threads: int = 1
    ) -> sparse.csr_array:
        """Count each sequence's words of `k` bases, in the columns of `word_columns`, unsorted.

        A word of even length may skip `gap` bases in its middle.
        """
        columns = word_columns(k, both_strands)
        n_columns = int(columns.max()) + 1
        indptr = np.append(0, np.cumsum(np.minimum(np.diff(self.ptr), n_columns) + 1))
        entries = np.zeros(indptr[-1]), np.zeros(indptr[-1], np.int32)

        def count(begin: int, end: int) -> None:
            tally = np.zeros(n_columns, np.int64)
            _count_words(begin, end, self, int(k), gap, columns, tally, *entries, indptr)

        run_in_ranges(count, self.ptr, 16, n_threads)
        narrow = indptr.astype(np.int32) if indptr[-1] < 2**31 else indptr  # or SciPy widens both
        counts = sparse.csr_array((*entries, narrow), (self.n_sequences, n_columns))
        counts.eliminate_zeros()
        return counts

    def word_frequencies(self, k: int, both_strands: bool, n_threads: int = 1) -> sparse.csr_array:
        """Return `word_counts` over their sum in each sequence; no columns if `k` is 0."""
        if not k:
            return sparse.csr_array((self.n_sequences, 0))
        counts = self.word_counts(k, both_strands, n_threads=n_threads)
        counts.data /= np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
        return counts


def word_bases(k: int, words: Ints) -> Ints:
    """Spell the words of length `k` with these numbers, (n, k)."""
    return (words[:, None] >> 2 * np.arange(k)[::-1]) & 3


@cache
def word_columns(k: int, both_strands: bool) -> Ints:
    """Number the words of length `k`; with `both_strands`, each shares its reverse complement's."""
    words = np.arange(4**k)
    if not both_strands:
        return frozen(words)
    reverse_complements = (3 - word_bases(k, words)) @ 4 ** np.arange(k)
    return frozen(np.unique(np.minimum(words, reverse_complements), return_inverse=True)[1])


@inlined
def word_at(words: NDArray[np.uint16], position: int, k: int) -> np.uint64:
    """Return the number of the word of `k` bases that starts at `position`.

    Unsigned numbers spare each look-up the test for a negative index.
    """
    return np.uint64(words[np.uint64(position)]) >> np.uint64(2 * (LONGEST_WORD - k))


def _pack(begin: int, end: int, codes: NDArray[np.uint8], words: NDArray[np.uint16]) -> None:
    bases = np.append(codes[begin : end + LONGEST_WORD] & 3, np.zeros(LONGEST_WORD, np.uint8))
    pairs = bases[:-1] * 4 + bases[1:]
    fours = pairs[:-2] * 16 + pairs[2:]
    words[begin:end] = (fours[:-4] * np.uint16(256) + fours[4:])[: end - begin]


@kernel
def _count_words(
    begin: int,
    end: int,
    sequences: Sequences,
    k: int,
    gap: int,
    columns: Ints,
    tally: Ints,
    counts: Floats,
    indices: NDArray[np.int32],
    indptr: Ints,
) -> None:
    """Fill rows of a CSR matrix, each of which has an entry to spare. `tally` starts as zeros."""
    words, second_half = sequences.words, np.uint64((1 << k) - 1)
    for i in range(begin, end):
        size = indptr[i]
        for run in range(sequences.run_ptr[i], sequences.run_ptr[i + 1]):
            for p in range(sequences.runs[run, 0], sequences.runs[run, 1] - k - gap + 1):
                word = (
                    word_at(words, p, k) & ~second_half | word_at(words, p + gap, k) & second_half
                )
                column = np.uint64(columns[word])
                indices[size] = column  # kept only if it is new: a branch would be unpredictable
                size += tally[column] == 0
                tally[column] += 1
        for entry in range(indptr[i], size):
            counts[entry] = tally[indices[entry]]
            tally[indices[entry]] = 0
