from collections import Counter

import numpy as np
import pytest
from Bio.Seq import reverse_complement

from sklearn_lssvm.fields.dna.sequences import letter_codes
from sklearn_lssvm.fields.dna.training.packed import Sequences, word_columns
from sklearn_lssvm.fields.dna.training.sites import best_sites
from sklearn_lssvm.runtime import kernels

TEXTS = ["", "NACGTTGCANNGGATCCATTAGCAGGN", "", "TTGACGCGTAAAAAAAAAAC", "NN", "G", ""]


def pack(texts):
    return Sequences.pack(*letter_codes(texts, "X"))


def test_packing_keeps_every_letter_and_masking_hides_windows():
    def spell(sequences):
        return "".join("ACGTN"[code] for code in sequences.codes())

    assert spell(pack(TEXTS)) == "".join(TEXTS)
    assert spell(pack(["ACGTAC", "GGT"]).masked(np.array([1, 7]), 2)) == "ANNTACGNN"


@pytest.mark.parametrize("both_strands", [False, True])
@pytest.mark.parametrize(("k", "gap"), [(1, 0), (3, 0), (8, 0), (6, 1), (6, 9)])
def test_word_counts_equal_a_count_on_strings(k, gap, both_strands):
    def column(word):
        word = min(word, reverse_complement(word)) if both_strands else word
        return word_columns(k, both_strands)[int(word.translate(str.maketrans("ACGT", "0123")), 4)]

    counts = pack(TEXTS).word_counts(k, both_strands, gap).toarray()
    for text, row in zip(TEXTS, counts, strict=True):
        spans = [text[p : p + k + gap] for p in range(len(text) - k - gap + 1)]
        words = [span[: k // 2] + span[k // 2 + gap :] for span in spans if "N" not in span]
        assert {c: row[c] for c in np.flatnonzero(row)} == Counter(map(column, words))


@pytest.mark.parametrize("width", [1, 11, 12, 13, 25, 100])
def test_the_scan_finds_the_best_window_of_any_width(width):
    rng = np.random.default_rng(width)
    bases, matrix = rng.integers(4, size=300, dtype=np.uint8), rng.normal(size=(width, 4))
    windows = np.lib.stride_tricks.sliding_window_view(bases, width)
    scores = np.array([matrix[np.arange(width), w].sum(1) for w in (windows, 3 - windows[:, ::-1])])
    site = best_sites(Sequences.pack(bases, np.array([0, 300])), matrix, True)
    assert (site.position[0], site.strand[0] < 0) == divmod(scores.T.argmax(), 2)
    assert site.score[0] == pytest.approx(scores.max())


def test_equal_windows_tie_exactly_however_far_into_a_sequence():
    rng = np.random.default_rng(0)
    unit = "".join(rng.choice(list("ACGT"), 50))
    matrix, word_weights = rng.normal(size=(9, 4)), rng.normal(size=256)
    sites = best_sites(pack([unit * 3, unit * 20_000]), matrix, True, word_weights)
    assert sites.score[0] == sites.score[1]


@pytest.mark.parametrize("n_threads", [1, 2])
def test_words_are_the_same_when_the_work_is_cut_into_ranges(n_threads, monkeypatch):
    whole = pack(TEXTS)
    counts = whole.word_counts(3, True).toarray()
    monkeypatch.setattr(kernels, "MOST_WORK", 100)
    cut = Sequences.pack(*letter_codes(TEXTS, "X"), n_threads)
    assert cut.words.tolist() == whole.words.tolist()
    found = cut.word_counts(3, True, n_threads=n_threads)
    assert (found.toarray().tolist(), found.nnz) == (counts.tolist(), np.count_nonzero(counts))
