import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone

from sklearn_lssvm import LatentSSVMClusterer, PairGraph, datasets
from sklearn_lssvm.solver import NSlack
from sklearn_lssvm.tasks.cluster.forest import narrowing
from tests.cases import built

X, Y = datasets.make_cluster_sets(3, 40, 4, noise=0.6, random_state=0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_narrow_graph_has_the_same_maxima_at_the_weights_that_it_was_made_for(form):
    whole = built(LatentSSVMClusterer(), list(map(form, X)), Y).problem
    piece = narrowing._whole(whole)
    for weights in np.random.default_rng(0).normal(size=(3, whole.n_weights)):
        piece = narrowing._widened(piece, weights)
        assert piece.kept.mean() < 0.6
        for inference in ("loss_augmented", "complete"):
            found, expected = (getattr(p, inference)(weights) for p in (piece.narrow, whole))
            assert found.values(weights) == pytest.approx(expected.values(weights))


@pytest.mark.parametrize("reason", ["_MANY_CANDIDATES", "_MANY_WEIGHTS"])
def test_either_way_ends_on_the_whole_graph_and_below_the_first_round(reason, monkeypatch):
    model = LatentSSVMClusterer()
    task, plain = built(model, X, Y), clone(model).fit(X, Y)
    monkeypatch.setattr(narrowing, "_LEAST_EDGES", 0)
    monkeypatch.setattr(narrowing, reason, 0)
    solver = NSlack(task.problem, 1.0, 2**30)
    truth = narrowing.warm_up_forests(task.problems, solver, task.start(), 1.0)
    w, problem = solver.weights, task.problem
    slacks = problem.loss_augmented(w).values(w) - problem.complete(w).values(w)
    assert solver.objective(truth) == pytest.approx(w @ w / 2 + slacks.sum())
    assert solver.objective(truth) < min(plain.objective_curve_[0], 1.05 * plain.objective_)
    assert (solver.problem, solver.inexact_on) == (problem, None)


@pytest.mark.parametrize("seed", range(3))
def test_a_matching_that_starts_on_few_edges_reaches_the_optimum_of_all(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    edges = np.indices((30, 30)).reshape(2, -1).T
    features = rng.normal(size=(900, 4)) + 1.5 * np.equal(*edges.T)[:, None]
    graph, ids = PairGraph(60, edges + np.array([0, 30]), features), np.arange(60) % 30
    model = LatentSSVMClusterer(structure="matching", C=1, tol=1e-7)
    plain = clone(model).fit(graph, ids)
    monkeypatch.setattr(narrowing, "_LEAST_MATCHING_EDGES", 0)
    assert model.fit(graph, ids).objective_ == pytest.approx(plain.objective_, rel=1e-6)
    assert model.coef_ == pytest.approx(plain.coef_, abs=0.01)
