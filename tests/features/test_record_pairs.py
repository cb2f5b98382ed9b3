import datetime
import pickle
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer

from sklearn_lssvm.features import RecordPairs, _blocking, _fields


def features(table, pairs=None):
    """Return a DataFrame of features, indexed by the pair of index labels, the smaller first."""
    graph = RecordPairs().fit_transform(table) if pairs is None else pairs.transform(table)
    index = pd.MultiIndex.from_arrays(np.sort(np.array(graph.items)[graph.edges]).T)
    return pd.DataFrame(graph.features, index, graph.feature_names).sort_index()


def people(n_entities, seed=0):
    """Return two records for each person, the second with a typing error, and their labels."""
    rng = np.random.default_rng(seed)
    letters = list("abcdefghijklmnop")
    names = [
        "".join(rng.choice(letters, 6)) + " " + "".join(rng.choice(letters, 8))
        for _ in range(n_entities)
    ]
    labels = np.tile(np.arange(n_entities), 2)
    table = pd.DataFrame(
        {
            "name": names + [name[:3] + "z" + name[4:] for name in names],
            "town": rng.choice(["Leeds", "York", "Hull"], n_entities)[labels],
            "age": rng.integers(20, 30, n_entities)[labels],
        }
    )
    return table, labels


@pytest.fixture(params=["exact", "approximate"])
def search(request, monkeypatch):
    if request.param == "approximate":
        monkeypatch.setattr(_blocking, "_MAX_EXACT", 0)
        monkeypatch.setattr(_blocking, "_POSTINGS", 30)
        monkeypatch.setattr(_blocking, "_ROWS_PER_CHUNK", 70)
        monkeypatch.setattr(_fields, "_ENTRIES_PER_CHUNK", 5000)


def test_kinds_follow_from_the_values():
    table = pd.DataFrame(
        {
            "string": ["a", None],
            "string category": pd.Categorical(["a", "b"]),
            "mixed": ["a", 1],
            "empty": [np.nan, np.nan],
            "nullable": pd.array([1, None], dtype="Int64"),
            "duration": pd.to_timedelta([1, 2], unit="D"),
            "time": pd.to_datetime(["2020-01-01", None], utc=True),
            "day": [datetime.date(1815, 12, 10), None],
            "month": pd.period_range("2020-01", periods=2, freq="M"),
            "flag": [True, None],
            "code": pd.Categorical([1, 2]),
        }
    )
    pairs = RecordPairs().fit(table)
    expected = ["text"] * 4 + ["number"] * 2 + ["date"] * 3 + ["category"] * 2
    assert list(pairs.fields_.values()) == expected
    assert np.abs(pairs.transform(table).features).max() == 1


def test_text_is_compared_without_case_accents_and_punctuation():
    found = features(pd.DataFrame({"a": ["Zoë's CAFÉ-Bar", " zoes cafe bar.", "東京", "京都"]}))
    assert found["a: equal"].tolist() == [1, -1, -1, -1, -1, -1]
    assert not found["a: one missing"].any()


@pytest.mark.parametrize(
    ("name", "options"),
    [("words", {}), ("trigrams", {"analyzer": "char_wb", "ngram_range": (3, 3)})],
)
def test_cosines_match_scikit_learn(name, options):
    texts = ["red lion inn", "the red lion", "blue lion", "the ship inn"]
    vectors = TfidfVectorizer(binary=True, **options).fit_transform(texts).toarray()
    expected = [2 * first @ second - 1 for first, second in combinations(vectors, 2)]
    assert_allclose(features(pd.DataFrame({"a": texts}))[f"a: {name}"], expected, atol=1e-6)


def test_containment_and_digits():
    found = features(pd.DataFrame({"a": ["12 high st", "12 high st york", "no14 high st", "high"]}))
    assert found.loc[(0, 1), "a: containment"] == pytest.approx(1)
    assert found.loc[(0, 2), "a: containment"] < 0.5
    assert found.loc[0, "a: digits"].tolist() == [1, -1, 0]


def test_numbers_are_compared_on_the_scale_learned_in_fit():
    pairs = RecordPairs().fit(pd.DataFrame({"x": [0, 100, 200, 200, 200]}))
    assert pairs.scales_ == {"x": 100}
    found = features(pd.DataFrame({"x": [20, 30]}), pairs).iloc[0]
    names = ["x: equal", "x: very close", "x: close", "x: roughly close", "x: ratio"]
    assert_allclose(found[names], [-1, -9 / 11, 0, 9 / 11, 3 / 5], atol=1e-6)


def test_dates_are_compared_in_days_across_time_zones():
    table = pd.DataFrame({"t": ["2020-01-01", "2020-01-01T02:00+02:00", "2020-01-11"]})
    pairs = RecordPairs({"t": "date"}).fit(table)
    assert pairs.scales_ == {"t": 5}
    found = features(table, pairs)
    assert found["t: equal"].tolist() == [1, -1, -1]
    assert_allclose(found["t: roughly close"], [1, -1 / 3, -1 / 3], atol=1e-6)


def test_long_integers_are_not_rounded_before_they_are_compared():
    assert features(pd.DataFrame({"id": [2**60, 2**60 + 1]}))["id: equal"].item() == -1


def test_a_whole_float_equals_its_integer():
    table = pd.DataFrame({"zip": pd.Series([7.0, "7", 7], dtype=object)})
    assert features(table)["zip: equal"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("values", [["x", None, " "], [1.5, np.nan, np.nan], [True, pd.NA, None]])
def test_missing_values_are_marked_and_never_similar(values):
    found = features(pd.DataFrame({"a": values})).filter(like="a: ")
    assert found.pop("a: one missing").tolist() == [1, 1, 0]
    assert found.pop("a: both missing").tolist() == [0, 0, 1]
    assert not found.to_numpy().any()


def test_the_whole_record_finds_swapped_fields():
    found = features(pd.DataFrame({"first": ["ada", "king"], "last": ["king", "ada"]})).iloc[0]
    assert found["first: words"] == -1
    assert found["whole record: words"] == pytest.approx(1)


@pytest.mark.usefixtures("search")
def test_blocking_keeps_the_duplicates_among_few_pairs():
    table, labels = people(150)
    pairs = RecordPairs(n_neighbors=2).fit(table)
    assert len(pairs.transform(table).edges) <= 3 * len(table)
    assert pairs.blocking_recall(table, labels) == 1


@pytest.mark.usefixtures("search")
def test_results_do_not_depend_on_the_order_of_rows_or_columns():
    table, _ = people(100)
    pairs = RecordPairs(n_neighbors=4).fit(table)
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    pd.testing.assert_frame_equal(features(shuffled, pairs), features(table, pairs), atol=1e-6)


def test_the_index_only_names_the_items():
    table, _ = people(20)
    plain = RecordPairs().fit_transform(table)
    named = RecordPairs().fit_transform(table.set_axis(["x"] * 40))
    assert named.items == ["x"] * 40
    assert_array_equal(named.features, plain.features)


@pytest.mark.usefixtures("search")
def test_many_copies_do_not_crowd_out_a_near_duplicate():
    table = pd.DataFrame({"a": ["red lion", "red lyon", "ship", "ships", None] * 30})
    pairs = RecordPairs(n_neighbors=2).fit(table)
    assert pairs.blocking_recall(table, [0, 0, 1, 1, 2] * 30, connected=True) == 1


def test_close_numbers_are_neighbours_though_their_digits_differ():
    rng = np.random.default_rng(0)
    labels = np.tile(np.arange(100), 2)
    table = pd.DataFrame(rng.normal(size=(100, 3))[labels] + rng.normal(0, 0.02, (200, 3)))
    assert RecordPairs(n_neighbors=3).fit(table).blocking_recall(table, labels) == 1


def test_blocking_recall_matches_enumeration():
    table, _ = people(20)
    labels = np.random.default_rng(0).integers(4, size=40)
    pairs = RecordPairs(n_neighbors=3).fit(table)
    true = {(i, j) for i, j in combinations(range(40), 2) if labels[i] == labels[j]}
    kept = true & set(map(tuple, pairs.transform(table).edges.tolist()))
    assert pairs.blocking_recall(table, labels) == len(kept) / len(true)
    both = pairs.blocking_recall([table, table[:2]], [labels, ["a", "a"]])
    assert both == (len(kept) + 1) / (len(true) + 1)


@pytest.mark.usefixtures("search")
@pytest.mark.parametrize("value", ["a", None])
def test_tables_of_no_one_or_identical_records(value):
    tables = [pd.DataFrame({"a": [value] * n, "b": [np.nan] * n}) for n in (0, 1, 4)]
    pairs = RecordPairs({"a": "text", "b": "number"}, n_neighbors=1)
    graphs = pairs.fit_transform(tables)
    assert [(graph.n_items, len(graph.edges)) for graph in graphs] == [(0, 0), (1, 0), (4, 3)]
    assert {graph.features.shape[1] for graph in graphs} == {len(pairs.get_feature_names_out())}


def test_a_pickle_holds_no_record_and_gives_the_same_graph():
    table, _ = people(30)
    pairs = RecordPairs(["name", "town"]).fit(table)
    stored = pickle.dumps(pairs)
    assert len(stored) < 400
    assert b"_record_pairs" not in stored
    for copy in (pickle.loads(stored), clone(pairs).fit(table)):
        assert_array_equal(copy.transform(table).features, pairs.transform(table).features)


def test_labels_left_among_the_columns_give_a_warning():
    table, labels = people(5)
    with pytest.warns(UserWarning, match="'entity' is the same as y"):
        RecordPairs().fit(table.assign(entity=labels), labels)


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({}, "people.csv", "X is a str"),
        ({}, ["ada", "tom"], r"X\[0\] is a str"),
        ({}, np.ones((2, 2)), "X is a ndarray"),
        ({}, [], "empty list"),
        ({}, pd.DataFrame(), "no column to compare"),
        ({}, [pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})], r"X\[1\] has no column 'a'"),
        ({}, pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than one column 'a'"),
        ({}, pd.DataFrame({"a": [1, np.inf]}), "'a' of X .* row 1 has inf"),
        ({}, pd.DataFrame({"a": [["x"], ["y"]]}), "list in row 0"),
        ({"fields": "a"}, pd.DataFrame({"a": [1]}), "list of columns"),
        ({"fields": ["b"]}, pd.DataFrame({"a": [1]}), "no column 'b'"),
        ({"fields": {"a": "word"}}, pd.DataFrame({"a": [1]}), "Choose from"),
        ({"fields": {"a": "number"}}, pd.DataFrame({"a": ["1", "n/a"]}), "row 1 has 'n/a'"),
        ({"fields": {"a": "date"}}, pd.DataFrame({"a": ["01/02/2020"]}), "ISO 8601"),
        ({"n_neighbors": 0}, pd.DataFrame({"a": [1]}), "n_neighbors must be"),
        ({"n_neighbors": None}, pd.DataFrame({"a": range(7000)}), "24,496,500 candidate pairs"),
    ],
)
def test_bad_input_is_named(params, X, message):
    with pytest.raises(ValueError, match=message):
        RecordPairs(**params).fit_transform(X)


def test_transform_needs_fit_and_recall_needs_a_label_for_each_record():
    table, labels = people(5)
    with pytest.raises(NotFittedError):
        RecordPairs().transform(table)
    with pytest.raises(ValueError, match="10 records"):
        RecordPairs().fit(table).blocking_recall(table, labels[1:])


def test_records_without_a_rare_term_still_get_similar_neighbours(monkeypatch):
    monkeypatch.setattr(_blocking, "_MAX_EXACT", 0)
    monkeypatch.setattr(_blocking, "_POSTINGS", 1)
    table = pd.DataFrame(product(["ant", "bee", "cow"], ["red", "tan"], ["big", "wee"]))
    graph = RecordPairs(n_neighbors=1).fit_transform(table.sample(frac=1, random_state=0))
    assert set(graph.edges.ravel()) == set(range(12))
    i, j = np.array(graph.items)[graph.edges].T
    assert ((table.to_numpy()[i] == table.to_numpy()[j]).sum(axis=1) == 2).all()


def test_a_date_field_may_be_wholly_missing():
    table = pd.DataFrame({"t": [pd.NaT, pd.NaT]})
    found = features(table, RecordPairs({"t": "date"}).fit(table))
    assert found["t: both missing"].item() == 1
