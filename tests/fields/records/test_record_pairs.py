import datetime
import pickle
from decimal import Decimal
from itertools import combinations, product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer

from sklearn_lssvm.features import RecordPairs
from sklearn_lssvm.fields.records import neighbours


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
        monkeypatch.setattr(neighbours, "MAX_EXACT", 0)
        monkeypatch.setattr(neighbours, "_POSTINGS", 30)
        monkeypatch.setattr(neighbours, "_ROWS_PER_CHUNK", 70)
        monkeypatch.setattr("sklearn_lssvm.fields.records.columns.fields._VALUES_PER_CHUNK", 20_000)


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
    table = pd.DataFrame({"a": values, "b": ["p", "q", "r"]})
    found = features(table).filter(like="a: ")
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
    assert pairs.blocking_recall(table, [0, 0, 1, 1, None] * 30, connected=True) == 1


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
@pytest.mark.parametrize(("value", "n_edges"), [("a", 3), (None, 0)])
def test_tables_of_no_one_or_identical_records(value, n_edges):
    tables = [pd.DataFrame({"a": [value] * n, "b": [np.nan] * n}) for n in (0, 1, 4)]
    pairs = RecordPairs({"a": "text", "b": "number"}, n_neighbors=1)
    graphs = pairs.fit_transform(tables)
    assert [(graph.n_items, len(graph.edges)) for graph in graphs] == [(0, 0), (1, 0), (4, n_edges)]
    assert {graph.features.shape[1] for graph in graphs} == {len(pairs.get_feature_names_out())}


def test_a_pickle_holds_no_record_and_gives_the_same_graph():
    table, _ = people(30)
    pairs = RecordPairs(["name", "town"]).fit(table)
    stored = pickle.dumps(pairs)
    assert len(stored) < 400
    assert b"_record_pairs" not in stored
    for copy in (pickle.loads(stored), clone(pairs).fit(table)):
        assert_array_equal(copy.transform(table).features, pairs.transform(table).features)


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
        ({"fields": {"a": "date"}}, pd.DataFrame({"a": ["today"]}), "row 0 has 'today'"),
        ({"fields": {"a": "date"}}, pd.DataFrame({"a": ["now"]}), "row 0 has 'now'"),
        ({"fields": {"a": "date"}}, pd.DataFrame({"a": [1984]}), "row 0 has 1984"),
        ({"fields": {"a": "date"}}, pd.DataFrame({"a": [19841307]}), "row 0 has 19841307"),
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
    monkeypatch.setattr(neighbours, "MAX_EXACT", 0)
    monkeypatch.setattr(neighbours, "_POSTINGS", 1)
    table = pd.DataFrame(product(["ant", "bee", "cow"], ["red", "tan"], ["big", "wee"]))
    graph = RecordPairs(n_neighbors=1).fit_transform(table.sample(frac=1, random_state=0))
    assert set(graph.edges.ravel()) == set(range(12))
    i, j = np.array(graph.items)[graph.edges].T
    assert ((table.to_numpy()[i] == table.to_numpy()[j]).sum(axis=1) == 2).all()


def test_a_date_field_may_be_wholly_missing():
    table = pd.DataFrame({"t": [pd.NaT, pd.NaT], "name": ["ada", "tom"]})
    found = features(table, RecordPairs({"t": "date", "name": "text"}).fit(table))
    assert found["t: both missing"].item() == 1


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ("バス", "パス", False),
        ("ข้าว", "ขาว", False),
        ("जरा", "ज़रा", False),
        ("мой", "мои", False),
        ("ﾊﾞｽ", "バス", True),
        ("Café", "cafe", True),
        ("Ёлка", "елка", True),
        ("שָׁלוֹם", "שלום", True),
        ("har\u00adbour", "harbour", True),
        ("har\u200bbour", "\u200eharbour\ufeff", True),
        ("har\tbour", "har bour", True),
    ],
)
def test_marks_count_only_where_they_make_another_letter(first, second, equal):
    assert features(pd.DataFrame({"a": [first, second]}))["a: equal"].item() == (1 if equal else -1)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("date", [19840307, 19840307.0, "19840307", "1984-03-07", datetime.date(1984, 3, 7)]),
        ("date", [datetime.date(9999, 12, 31), "9999-12-31", 99991231]),
        ("date", [datetime.date(1, 1, 1), "0001-01-01T00:00:00Z"]),
        ("number", [Decimal("1.0"), Decimal("1.00"), 1, "1.000", "\u200e1"]),
        ("category", [Decimal("2.50"), Decimal("2.5"), 2.5]),
        ("category", ["caf\u00e9", "cafe\u0301\u200b"]),
    ],
)
def test_spellings_of_one_value_are_equal(kind, values):
    table = pd.DataFrame({"a": pd.Series(values, dtype=object)})
    found = features(table, RecordPairs({"a": kind}).fit(table))
    assert found["a: equal"].tolist() == [1] * (len(values) * (len(values) - 1) // 2)


def test_a_polars_table_gives_the_graph_of_a_pandas_one():
    columns = {
        "name": ["ada", "adah", "tom", None, "tim"],
        "id": [2**60, 2**60 + 1, None, 7, 8],
        "size": [1.5, float("nan"), None, 2.0, 3.0],
        "born": [datetime.date(1815, 12, day) for day in range(1, 6)],
        "took": [datetime.timedelta(hours=hours) for hours in range(5)],
        "flag": [True, False, None, True, True],
    }
    expected = RecordPairs().fit(pd.DataFrame(columns | {"id": pd.array(columns["id"])}))
    table = pl.DataFrame(columns).with_columns(pl.col("name").cast(pl.Categorical))
    found = RecordPairs().fit(table)
    assert (found.fields_, found.scales_) == (expected.fields_, expected.scales_)
    assert_array_equal(
        found.transform([table[:, ::-1]])[0].features,
        expected.transform(pd.DataFrame(columns | {"id": pd.array(columns["id"])})).features,
    )


def test_a_table_with_too_many_pairs_is_refused_before_any_cell_is_read():
    unreadable = pd.DataFrame({"a": np.full(1_100_000, np.inf)})
    with pytest.raises(ValueError, match=r"X\[1\] would have about 22,000,000"):
        RecordPairs().fit_transform([unreadable[:5], unreadable])
    with pytest.raises(ValueError, match="candidate pairs"):
        RecordPairs().fit(pd.DataFrame({"a": [1, 2]})).transform([unreadable[:5], unreadable])


def test_the_exact_search_finds_the_nearest_by_trigram_cosine():
    texts = people(40)[0]["name"]
    vectorizer = TfidfVectorizer(binary=True, analyzer="char_wb", ngram_range=(3, 3))
    vectors = vectorizer.fit_transform(texts).toarray()
    cosines = vectors @ vectors.T - 2 * np.eye(80)
    paired = np.zeros((80, 80), bool)
    paired[tuple(RecordPairs(n_neighbors=3).fit_transform(texts.to_frame()).edges.T)] = True
    paired |= paired.T
    third = np.sort(cosines)[:, [-3]]
    assert paired[cosines > third + 1e-6].all()
    assert not paired[(cosines < third - 1e-6) & (cosines < third.T - 1e-6)].any()
    assert paired.sum(axis=1).min() >= 3
