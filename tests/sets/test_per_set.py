import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

from sklearn_lssvm.sets import PairGraph, PerSet

ROWS = np.random.default_rng(0).normal(size=(9, 2))
GRAPH = PairGraph(3, [(2, 0), (0, 1)], [[2.0], [3.0]], feature_names=["s"], items="abc")


class KeepsLabels(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.y_ = None if y is None else y.tolist()
        return self

    def transform(self, X):
        return X


def test_all_sets_share_one_fit_of_a_clone():
    scaler = StandardScaler()
    sets = PerSet(scaler).fit_transform([ROWS[:4], [], ROWS[4:].tolist()])
    assert [one.shape for one in sets] == [(4, 2), (0, 2), (5, 2)]
    assert_allclose(np.vstack(sets), (ROWS - ROWS.mean(axis=0)) / ROWS.std(axis=0))
    assert not hasattr(scaler, "mean_")


def test_sparse_sets_stay_sparse():
    sets = PerSet(MaxAbsScaler()).fit_transform([sp.csc_array(ROWS[:4]), sp.coo_matrix(ROWS[4:])])
    assert_allclose(sp.vstack(sets).toarray(), ROWS / abs(ROWS).max(axis=0))


@pytest.mark.parametrize("X", [ROWS, ROWS.reshape(3, 3, 2)])
def test_a_lone_set_comes_back_alone_in_its_shape(X):
    assert_allclose(PerSet(MaxAbsScaler()).fit(X).transform(X), X / abs(ROWS).max(axis=0))


def test_a_graph_keeps_its_edges_and_gets_the_new_names():
    model = PerSet(PolynomialFeatures(include_bias=False)).fit([GRAPH])
    graph = model.transform(GRAPH)
    assert graph.features.tolist() == [[2, 4], [3, 9]]
    assert (graph.n_items, graph.edges.tolist(), graph.items) == (3, [[2, 0], [0, 1]], list("abc"))
    assert graph.feature_names.tolist() == model.get_feature_names_out().tolist() == ["s", "s^2"]


def test_sets_without_rows_get_the_new_width():
    model = PerSet(PolynomialFeatures()).fit([GRAPH])
    assert model.transform([PairGraph(1, [], [])])[0].features.shape == (0, 3)
    assert model.transform([]) == []


def test_columns_of_frames_are_chosen_by_name():
    frames = [
        pd.DataFrame({"kind": ["a", "b"], "n": [1, 2]}),
        pd.DataFrame({"kind": ["b"], "n": 3}),
    ]
    model = PerSet(make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough"))
    assert [one.tolist() for one in model.fit_transform(frames)] == [
        [[1, 0, 1], [0, 1, 2]],
        [[0, 1, 3]],
    ]


def test_a_pipeline_set_to_pandas_gives_a_frame_for_each_set():
    frames = [pd.DataFrame({"n": [1.0, 2.0]}, index=[5, 6]), pd.DataFrame({"n": [4.0]}, index=[5])]
    pipeline = make_pipeline(PerSet(MaxAbsScaler())).set_output(transform="pandas")
    assert [one["n"].to_dict() for one in pipeline.fit_transform(frames)] == [
        {5: 0.25, 6: 0.5},
        {5: 1.0},
    ]


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        ([ROWS[:2], ROWS[:1]], [[0, 1], [2]], [0, 1, 2]),
        ([ROWS[:2], ROWS[:1]], ["a", "b"], ["a", "a", "b"]),
        (ROWS[:2], [0, 1], [0, 1]),
        (np.zeros((2, 3, 1)), [0, 1], [0, 0, 0, 1, 1, 1]),
        ([GRAPH], [["x", "y", "x"]], [True, False]),
        ([np.zeros((2, 2, 1))], [[5, 6]], [True, False, False, True]),
        ([ROWS[:2]], [[0, 1, 2]], None),
        ([ROWS[:2]], None, None),
    ],
)
def test_the_transformer_sees_a_label_for_each_row(X, y, expected):
    assert PerSet(KeepsLabels()).fit(X, y).transformer_.y_ == expected


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([ROWS, ROWS[:, :1]], "Set 1 has 1 features, but set 0 has 2"),
        ([ROWS, ROWS[0]], r"Set 1 has shape \(2,\)"),
        ([[[1, 2], [3]]], "Set 0 has rows of different lengths"),
        ([pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})], r"Set 1 has the features \['b'\]"),
        ([ROWS[:0]], "at least one row"),
    ],
)
def test_a_bad_set_is_named(X, message):
    with pytest.raises(ValueError, match=message):
        PerSet(StandardScaler()).fit(X)


def test_graphs_with_other_feature_names_are_refused():
    with pytest.raises(ValueError, match="was fitted on"):
        PerSet(StandardScaler()).fit(GRAPH).transform(
            PairGraph(2, [(0, 1)], [[1]], feature_names=["t"])
        )


def test_a_transformer_that_drops_rows_is_refused():
    with pytest.raises(ValueError, match="turned 9 rows into 8"):
        PerSet(FunctionTransformer(lambda rows: rows[1:])).fit([ROWS])


def test_transform_needs_a_fit():
    with pytest.raises(NotFittedError):
        PerSet(StandardScaler()).transform([ROWS])
