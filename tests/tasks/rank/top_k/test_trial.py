from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_lssvm import LatentSSVMRanker
from sklearn_lssvm.datasets import make_queries
from sklearn_lssvm.runtime import kernels
from sklearn_lssvm.tasks.rank.top_k import trial

pytestmark = pytest.mark.filterwarnings("error")


def two_kinds():
    """A regression follows the many vague documents, though the few clear ones fill the top 3."""
    kind, centres = np.repeat([0, 1, 2], [60, 36, 4]), np.array([[0, 0], [0.7, -0.2], [0, 4]])
    return list(centres[kind] + np.random.default_rng(0).normal(size=(160, 100, 2))), [
        kind > 0
    ] * 160


def test_it_leaves_its_start_where_held_out_queries_gain():
    X, y = two_kinds()
    start, ours = (LatentSSVMRanker(k=3, C=C).fit(X[:80], y[:80]) for C in (1e-20, "auto"))
    assert start.score(X[80:], y[80:]) < 0.8 < 0.95 < ours.score(X[80:], y[80:])


def test_the_trial_uses_the_jobs_and_chooses_as_one_job_does(monkeypatch):
    monkeypatch.setattr(kernels, "_LEAST_WORK", 100)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(trial, "NSlack", solver := Mock(wraps=trial.NSlack))
    one, two = (LatentSSVMRanker(k=3, n_jobs=n).fit(*two_kinds()) for n in (1, 2))
    assert [call.args[0].n_threads for call in solver.call_args_list] == [1, 1, 2, 2]
    assert_array_equal(one.coef_, two.coef_)


@pytest.mark.parametrize("n_queries", [1, 6, 60])
def test_it_stays_at_its_start_where_that_is_the_right_model(n_queries):
    X, y = make_queries(n_queries, noise=2, random_state=0)
    start, ours = (LatentSSVMRanker(C=C).fit(X, y) for C in (1e-20, "auto"))
    assert_allclose(ours.coef_, start.coef_, atol=1e-5)


@pytest.mark.parametrize("bound", ["ramp", "hinge"])
def test_many_rare_features_do_not_drown_the_useful_ones(bound):
    X, y = make_queries(120, random_state=0)
    rng = np.random.default_rng(0)
    wide = [sparse.csr_array(np.hstack([x, rng.random((len(x), 1000)) < 0.003])) for x in X]
    plain, padded = (LatentSSVMRanker(bound=bound).fit(one[:50], y[:50]) for one in (X, wide))
    assert padded.score(wide[50:], y[50:]) > plain.score(X[50:], y[50:]) - 0.05


def test_restarts_converge_where_the_start_is_perfect():
    ranker = LatentSSVMRanker(k=1, init="random", n_init=8, random_state=0)
    assert ranker.fit([[[1, 0], [0, 1], [0, 0]]], [[1, 1, 0]]).objective_ == 0


def test_a_tiny_feature_far_from_zero_still_counts():
    X, y = make_queries(60, random_state=0)
    moved = [x * 1e-4 + 1e4 for x in X]
    expected = LatentSSVMRanker().fit(X, y).score(X, y)
    assert LatentSSVMRanker().fit(moved, y).score(moved, y) == pytest.approx(expected, abs=0.005)
