import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics.pairwise import haversine_distances

from sklearn_lssvm.features import RecordPairs
from tests.fields.records.test_record_pairs import features


def compared(values, kind):
    """Return the features of one column, beside another that keeps every record ordinary."""
    table = pd.DataFrame({"a": pd.Series(values, dtype=object), "b": list("pqrstu")[: len(values)]})
    return features(table, RecordPairs({"a": kind, "b": "text"}).fit(table))


def difference(left, right):
    return left - right


def test_sets_are_compared_by_their_members_in_any_order_and_spelling():
    found = compared([["555-0101", "Ada"], ("ADA", 5550101, None), {"555 0101"}, "Tom", []], "set")
    assert found.loc[0, "a: equal"].tolist() == [1, -1, -1, 0]
    assert found.loc[0, "a: any shared"].tolist() == [1, 1, -1, 0]
    assert found.loc[0, "a: one missing"].tolist() == [0, 0, 0, 1]
    assert found.loc[(0, 2), "a: containment"] == pytest.approx(1)


def test_locations_are_compared_by_their_distance_on_the_earth():
    places = [(51.50, -0.12), (51.51, -0.12), (0.0, 179.99), (0.0, -179.99)]
    km = 6371 * haversine_distances(np.radians(places))[np.triu_indices(4, 1)]
    assert_allclose(compared(places, "location")["a: within 1 km"], 2 / (1 + km) - 1, atol=1e-6)


def test_a_location_may_be_a_pair_a_text_or_two_columns():
    found = compared([(51.5, -0.12), "51.5, -0.12", np.array([51.5, -0.12]), (None, 3)], "location")
    assert found.loc[0, "a: equal"].tolist() == [1, 1, 0]
    columns = {"lat": [51.5, 51.5, 40.0], "lon": [-0.12, -0.12, 3.0]}
    for table in (pd.DataFrame(columns), pl.DataFrame(columns)):
        graph = RecordPairs({("lat", "lon"): "location"}).fit_transform(table)
        assert graph.features[:, 0].tolist() == [1, -1, -1]


def test_close_locations_are_neighbours():
    rng, labels = np.random.default_rng(0), np.tile(np.arange(100), 2)
    places = rng.uniform(-60, 60, (100, 2))[labels] + rng.normal(0, 0.01, (200, 2))
    table = pd.DataFrame({"at": places.tolist()})
    assert RecordPairs({"at": "location"}, 1).fit(table).blocking_recall(table, labels) == 1


def test_a_function_gets_the_values_that_are_present_with_the_earlier_row_first():
    found = compared([5, None, 3, 10], difference)
    assert found["a: similarity"].tolist() == [0, 2, -5, 0, 0, -7]
    assert found["a: one missing"].tolist() == [1, 0, 0, 1, 1, 0]


def test_a_function_may_compare_vectors_and_return_several_columns():
    found = compared([[1.0, 2.0], np.array([3.0, 5.0])], lambda a, b: np.stack(a) * np.stack(b))
    assert found[["a: similarity 0", "a: similarity 1"]].to_numpy().tolist() == [[3, 10]]


def test_a_function_gets_a_bounded_number_of_pairs_at_once():
    sizes = []

    def noted(a, b):
        sizes.append(len(a))
        return a - b

    graph = RecordPairs({"a": noted}, n_neighbors=None).fit_transform(
        pd.DataFrame({"a": np.arange(200)}), np.arange(200) // 2
    )
    assert max(sizes) < 10_000 < len(graph.edges)
    assert_array_equal(graph.features[:, 0], np.subtract(*graph.edges.T))


def test_a_pickle_keeps_the_function():
    table = pd.DataFrame({"a": [1, 4, 9]})
    pairs = RecordPairs({"a": difference}).fit(table)
    assert_array_equal(
        pickle.loads(pickle.dumps(pairs)).transform(table).features[:, 0], [-3, -8, -5]
    )


@pytest.mark.parametrize(
    ("values", "kind", "message"),
    [
        ([(0, 0), (120, 30)], "location", r"latitude .* row 1 has \(120, 30\)"),
        ([(0, 0), "London"], "location", "row 1 has 'London'"),
        ([(0, 0, 0), (0, 0)], "location", "row 0"),
        ([{1.0, 2.0}, (0, 0)], "location", "row 0"),
        ([["a"], [["b"]]], "set", "lists of single values, but row 1"),
        ([["a"], {"b": 1}], "set", "row 1"),
        ([1, 2, 3], lambda a, b: 1.0, "column 'a' of X must return a number"),
        ([1, 2, 3], lambda a, b: a * np.nan, r"returned \[nan\] for rows"),
        (["x", "y"], lambda a, b: a + b, "must return numbers"),
        ([1, 2, 3, 4], lambda a, b: np.outer(a, b), "always return as many"),
    ],
)
def test_bad_cells_and_functions_are_named(values, kind, message):
    with pytest.raises(ValueError, match=message):
        compared(values, kind)
