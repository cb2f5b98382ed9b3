"""Bad input gets a ValueError before training; odd input gets the model that plain input does."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone

from sklearn_lssvm import Bags, LatentSSVMClassifier, LatentSSVMClusterer, LatentSSVMRanker
from tests.estimators.cases import every_case, flat, make_case

KINDS = {"bags": "bag", "clusterer": "set", "ranker": "query"}
every_set_case = pytest.mark.parametrize(("name", "kind"), KINDS.items())


@pytest.fixture
def refused(monkeypatch):
    """Assert that a fit fails with a message, and that it never reaches the solver."""
    monkeypatch.setattr("sklearn_lssvm.estimators.base.train", lambda *_: pytest.fail("trained"))

    def check(message, estimator, *args, **kwargs):
        with pytest.raises(ValueError, match=f"(?i){message}"):
            estimator.fit(*args, **kwargs)

    return check


@pytest.mark.parametrize(
    ("parameter", "value"),
    [
        *[("C", value) for value in (0, -1, np.nan, np.inf, "1", None)],
        *[("tol", 0), ("max_iter", 0), ("max_iter", 2.5), ("solver", "sgd"), ("n_init", 0)],
        *[("self_paced", "yes"), ("cache_size", 0), ("warm_start", 1), ("n_jobs", 0)],
        *[("verbose", -1), ("latent", "bags"), ("fit_intercept", None), ("class_weight", "equal")],
    ],
)
def test_a_bad_parameter_is_named(parameter, value, refused):
    refused(f"^{parameter} must", *make_case("subclasses", **{parameter: value})[:3])


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e200])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, pd.DataFrame])
def test_a_bad_feature_is_located(value, form, refused):
    estimator, X, y, _ = make_case("subclasses")
    X[7, 1] = value
    refused("X contains .* row 7, feature 1", estimator, form(X), y)


@every_set_case
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_bad_feature_in_a_set_is_located(name, kind, form, refused):
    estimator, X, y, _ = make_case(name)
    X[3][2, 1] = np.nan
    refused(f"{kind} 3 contains NaN.* row 2, feature 1", estimator, list(map(form, X)), y)


@every_set_case
def test_sets_of_different_widths_are_named(name, kind, refused):
    estimator, X, y, _ = make_case(name)
    X[4] = X[4][:, :2]
    refused(f"{kind} 4 has 2 and {kind} 0 has 5", estimator, X, y)


@every_set_case
def test_frames_with_columns_in_another_order_are_named(name, kind, refused):
    estimator, X, y, _ = make_case(name)
    frames = [pd.DataFrame(rows, columns=list("abcde")) for rows in X]
    frames[2] = frames[2][list("bacde")]
    refused(f"{kind} 2 differ", estimator, frames, y)


@pytest.mark.parametrize("name", ["clusterer", "ranker"])
def test_labels_that_do_not_match_their_set_are_named(name, refused):
    estimator, X, y, _ = make_case(name)
    y[5] = y[5][1:]
    refused(rf"{KINDS[name]} 5 needs {len(X[5])} labels, but y\[5\] has", estimator, X, y)


@every_case
@pytest.mark.parametrize("value", [np.nan, np.inf, -1.0])
def test_a_bad_weight_is_located(name, value, refused):
    estimator, X, y, _ = make_case(name)
    weights = np.where(np.arange(len(y)) == 6, value, 1.0)
    refused(f"sample_weight .* 6 has {value}", estimator, X, y, sample_weight=weights)


@every_case
def test_no_samples_are_refused(name, refused):
    refused("no samples|no sequences|one or more bags", make_case(name).estimator, [], [])


@pytest.mark.parametrize("name", ["subclasses", "bags", "motif", "clusterer", "ranker"])
def test_one_class_is_refused(name, refused):
    estimator, X, y, _ = make_case(name)
    refused("one class", estimator, X, [np.ones_like(labels) for labels in y])


def test_a_sparse_index_out_of_range_is_refused(refused):
    estimator, X, y, _ = make_case("subclasses")
    X = sparse.csr_array(X)
    X.indices[5] = 99
    refused("column index out of range", estimator, X, y)


def test_a_model_too_large_for_memory_is_refused(refused):
    X = sparse.csr_array(([1.0, 1.0], [0, 1], [0, 1, 2]), shape=(2, 10**9))
    refused("the limit is", LatentSSVMClassifier(), X, [0, 1])


def strided(matrix):
    return np.repeat(matrix, 2, axis=1)[:, ::2]


def read_only(matrix):
    matrix = matrix.copy()
    matrix.flags.writeable = False
    return matrix


FORMS = [
    *[np.asfortranarray, strided, read_only, np.ndarray.tolist, pd.DataFrame],
    *[sparse.csr_array, sparse.csc_matrix, sparse.coo_array],
    *[lambda m, dtype=dtype: m.astype(dtype) for dtype in ("f4", "f2", "u1", "i2", ">f8", object)],
]


@pytest.mark.parametrize("name", ["subclasses", "bags", "clusterer", "ranker"])
def test_every_form_of_the_same_numbers_gets_the_same_scores(name):
    estimator, X, y, good_score = make_case(name)
    low = np.vstack(X).min()
    parts = [np.round(4 * (part - low)) for part in ([X] if name == "subclasses" else X)]

    def given(form):
        return form(parts[0]) if name == "subclasses" else [form(part) for part in parts]

    expected = flat(estimator.fit(given(np.asarray), y).decision_function(given(np.asarray)))
    for form in FORMS:
        assert_allclose(flat(estimator.decision_function(given(form))), expected, atol=1e-9)
        assert clone(estimator).fit(given(form), y).score(given(form), y) > good_score


def random_task(rng):
    """Draw an estimator and data of an odd shape, scale, type and layout, full of ties."""
    n_features, scale = rng.integers(1, 12), 10.0 ** rng.choice([-200, -30, -6, 0, 0, 6, 25, 40])
    form = FORMS[rng.integers(8)]
    sets = [
        scale * rng.integers(-1, 2, (size, n_features)) * rng.integers(2, size=n_features)
        for size in rng.integers(1, 7, rng.integers(1, 9))
    ]
    per_row = [rng.integers(3, size=len(rows)) for rows in sets]
    X = [form(rows) for rows in sets]
    estimator, X, y = [
        (LatentSSVMClassifier(), form(np.vstack(sets)), np.concatenate(per_row)),
        (LatentSSVMClassifier(Bags()), X, rng.integers(3, size=len(X))),
        (LatentSSVMClusterer(structure=rng.choice(["forest", "antecedent"])), X, per_row),
        (LatentSSVMRanker(k=rng.integers(1, 5)), X, per_row),
    ][rng.integers(4)]
    estimator.set_params(
        C=10.0 ** rng.choice([-20, -3, 0, 3, 20]),
        solver=rng.choice(["n_slack", "one_slack"]),
        self_paced=rng.random() < 0.3,
        n_init=rng.integers(1, 3),
        random_state=0,
    )
    return estimator, X, y, rng.choice([0, 1e-3, 1, 1, 50], len(y))


@pytest.mark.parametrize("seed", range(200))
def test_odd_input_gives_finite_weights_or_a_clear_error(seed, monkeypatch):
    # Hopeless scales would otherwise use the whole work limit, for many seconds each.
    monkeypatch.setattr("sklearn_lssvm.solver.dual_qp._LEAST_BUDGET", 1e8)
    estimator, X, y, weights = random_task(np.random.default_rng(seed))
    refusal = None
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        warnings.simplefilter("error", RuntimeWarning)
        try:
            estimator.fit(X, y, sample_weight=weights)
        except ValueError as error:
            refusal = str(error)
    if refusal is None:
        assert np.isfinite(estimator.objective_)
        assert np.isfinite(estimator.coef_).all()
        assert np.isfinite(flat(estimator.decision_function(X))).all()
    else:
        assert any(cause in refusal for cause in ("one class", "a value beyond", "weight is zero"))
