from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from sklearn_lssvm.fields.records.columns.subsequences import Subsequences
from sklearn_lssvm.fields.records.columns.terms import mark_terms, mark_words_and_pairs


@pytest.mark.parametrize("letters", ["a", "ab", "abcdefghijklmnop ", "aé東😀\ud800"])
def test_the_edit_similarity_is_that_of_rapidfuzz_to_the_bit(letters):
    rng, lengths = np.random.default_rng(0), [1, 2, 7, 30, 63, 64, 65, 127, 128, 129, 200, 256]
    texts = np.array(["".join(rng.choice(list(letters), n)) for n in 2 * lengths], object)
    i, j = np.indices((len(texts), len(texts))).reshape(2, -1)
    expected = cpdist(texts[i].tolist(), texts[j].tolist(), scorer=Indel.normalized_similarity)
    assert_array_equal(Subsequences(texts).similarity(i, j), expected)


@pytest.mark.parametrize("texts", [["", "a b a b", "b", "", "b a c", "c a", ""], [""], ["a"]])
def test_words_and_pairs_get_the_columns_that_they_would_as_strings(texts):
    spelled = [[*words, *map(" ".join, pairwise(words))] for words in map(str.split, texts)]
    assert_array_equal(mark_words_and_pairs(texts).toarray(), mark_terms(spelled).toarray())
