from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from sklearn_lssvm.metrics import precision_at_k


@pytest.mark.parametrize(
    ("y", "scores", "options", "expected"),
    [
        ([1, 1, 0, 0], [0, 0, 0, 0], {"k": 2}, 0.5),
        ([0, 0, 1, 1], [0, 0, 0, 0], {"k": 2}, 0.5),
        ([1, 0, 0, 1], [9, 8, 2, 1], {"k": 1, "groups": [1, 1, 2, 2]}, 0.5),
        ([1, 0, 0], [3, 2, 1], {"k": 2, "groups": [1, 2, 2]}, 0.25),
        ([2, 1, 0], [3, 2, 1], {"k": 2, "min_relevance": 2}, 0.5),
        ([[1, 0], [], [0]], [[2, 1], [], [1]], {"k": 1}, 1 / 3),
        ([[1, 0], [0]], [[2, 1], [1]], {"k": 1, "sample_weight": [3, 1]}, 0.75),
        ([1, 0, 0], [2, 1, 1], {"k": 1, "groups": list("aba"), "sample_weight": [3, 1, 3]}, 0.75),
        (np.eye(2), np.array([[2, 1], [2, 1]]), {"k": 1}, 0.5),
        ([True, False, False], [np.inf, np.inf, -np.inf], {"k": 1}, 0.5),
        ([0, 1], np.array([0, 200], dtype=np.uint8), {"k": 1}, 1),
        ([0, 1], [2**60, 2**60 + 1], {"k": 1}, 1),
        (pd.Series([0, 1], index=[1, 0]), np.array([[1.0], [2.0]]), {"k": 1}, 1),
    ],
)
def test_values_worked_by_hand(y, scores, options, expected):
    assert precision_at_k(y, scores, **options) == pytest.approx(expected)


@pytest.mark.parametrize("k", [1, 2, 4, 7])
def test_ties_are_averaged_over_every_order_of_the_rows(k):
    rng = np.random.default_rng(k)
    sizes = rng.integers(1, 7, size=20)
    y, scores = ([rng.integers(n_values, size=size) for size in sizes] for n_values in (2, 3))
    expected = np.mean(
        [
            np.mean(
                [
                    labels[sorted(order, key=lambda i, s=score: -s[i])[:k]].sum() / k
                    for order in permutations(range(len(labels)))
                ]
            )
            for labels, score in zip(y, scores, strict=True)
        ]
    )
    assert precision_at_k(y, scores, k=k) == pytest.approx(expected)

    rows = rng.permutation(sizes.sum())
    flat = np.concatenate(y)[rows], np.concatenate(scores)[rows]
    groups = np.repeat(range(20), sizes)[rows]
    assert precision_at_k(*flat, k=k, groups=groups) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("y", "scores", "options", "message"),
    [
        ([1, 0], [1, 0], {"k": 0}, "k must be an integer from 1"),
        ([1, 0], [1, 0], {"k": 1.5}, "k must be an integer from 1"),
        ([1, 0], [1, 0], {"min_relevance": np.nan}, "min_relevance"),
        ([1, 0], [1, np.nan], {}, "y_score is NaN at position 1"),
        ([[1], [np.nan]], [[1], [0]], {}, "y_true of query 1 is NaN"),
        (["1", "0"], [1, 0], {}, "one number per document"),
        ([1, 0], [1], {}, "y_true has 2 values, but y_score has 1"),
        ([1, 0], np.eye(2), {}, "y_score is a list of sets"),
        ([], [], {}, "no documents"),
        ([1, 0, 1, 0], [1, 2, 3, 4], {"groups": [2, 2]}, "group sizes"),
    ],
)
def test_bad_input_is_named(y, scores, options, message):
    with pytest.raises(ValueError, match=message):
        precision_at_k(y, scores, **{"k": 1, **options})
