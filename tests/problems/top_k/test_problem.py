from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from sklearn_lssvm.problems.top_k.problem import TopKProblem, top_k
from sklearn_lssvm.solver import Rows
from sklearn_lssvm.solver.cutting_planes import NSlack, OneSlack
from tests.oracles import dense_planes, qp_optimum

N_FEATURES = 3


def random_problem(seed, k, container=np.asarray):
    """Make queries of 0 to 7 scattered rows, with small whole features so that scores tie."""
    rng = np.random.default_rng(seed)
    ptr = np.cumsum([0, *rng.permutation(8)])
    X = rng.integers(-1, 2, (ptr[-1], N_FEATURES)).astype(float)
    relevant = X[:, 0] + rng.normal(size=len(X)) > rng.normal()
    order, weights = rng.permutation(len(X)), rng.integers(0, 4, 8).astype(float)
    problem = TopKProblem(Rows.of(container(X)), relevant, order, ptr, weights, k)
    queries = [(X[rows], relevant[rows]) for rows in np.split(problem.order, problem.ptr[1:-1])]
    return problem, queries


def enumerate_top_k(documents, relevant, k):
    """Return Φ and Δ of every choice of k documents, or of all where there are fewer."""
    choices = [list(h) for h in combinations(range(len(documents)), min(k, len(documents)))]
    features = [documents[h].sum(axis=0) / max(len(h), 1) for h in choices]
    losses = [min(1, relevant.sum() / k) - relevant[h].sum() / k for h in choices]
    return np.array(features), np.array(losses)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("k", [1, 2, 3, 9])
@pytest.mark.parametrize("inference", ["loss_augmented", "complete"])
def test_training_inferences_equal_enumeration(inference, k, container):
    for seed in range(10):
        problem, queries = random_problem(seed, k, container)
        w = np.random.default_rng(seed).integers(-2, 3, N_FEATURES) / 2 * (seed > 0)
        planes = getattr(problem, inference)(w)
        for query, found, loss in zip(
            queries, dense_planes(planes, N_FEATURES), planes.loss, strict=True
        ):
            features, losses = enumerate_top_k(*query, k)
            allowed = np.isclose(losses, 0) | (inference == "loss_augmented")
            assert found @ w + loss == pytest.approx((features @ w + losses)[allowed].max())
            assert (np.isclose(features, found).all(1) & np.isclose(losses, loss) & allowed).any()


@pytest.mark.parametrize("k", [1, 2, 3, 9])
def test_prediction_equals_enumeration(k):
    for seed in range(10):
        problem, queries = random_problem(seed, k)
        w = np.random.default_rng(seed).integers(-2, 3, N_FEATURES) / 2
        chosen, ptr = top_k(problem.documents.scores(w), None, problem.order, problem.ptr, k, 1)
        for query, h, first in zip(queries, np.split(chosen, ptr[1:-1]), problem.ptr, strict=False):
            assert len(set(h)) == min(k, len(query[0]))
            found = query[0][h - first].sum(axis=0) / max(len(h), 1)
            assert found @ w == pytest.approx((enumerate_top_k(*query, k)[0] @ w).max())


@pytest.mark.parametrize("k", [1, 2, 7, 64, 299, 300, 1000])
def test_selection_is_the_head_of_a_stable_sort(k):
    rng = np.random.default_rng(k)
    keys, first = rng.integers(0, 40, 300).astype(float), rng.random(300) < 0.1
    order = rng.permutation(300)
    chosen, _ = top_k(keys, first, order, np.array([0, 300]), k, 1)
    assert chosen.tolist() == np.lexsort((-keys[order], ~first[order]))[:k].tolist()


@pytest.mark.parametrize("k", [1, 3, 9])
def test_the_slack_at_zero_is_the_greatest_loss(k):
    problem, queries = random_problem(1, k)
    expected = [enumerate_top_k(*query, k)[1].max() for query in queries]
    assert problem.slack_at_zero == pytest.approx(expected)


@pytest.mark.parametrize("solver", [NSlack, OneSlack])
@pytest.mark.parametrize("C", [0.1, 10.0])
@pytest.mark.parametrize("seed", range(3))
def test_with_a_fixed_completion_the_optimum_is_that_of_a_qp_solver(seed, C, solver):
    problem, queries = random_problem(seed, 2)
    truth = problem.complete(np.array([1.0, 0.1, -0.2]))
    optimum, weights = qp_optimum(
        [enumerate_top_k(*query, 2) for query in queries],
        dense_planes(truth, N_FEATURES),
        C * problem.sample_weight,
    )
    solution = solver(problem, C, 2**30).solve(truth, 1e-7)
    assert solution.objective == pytest.approx(optimum, rel=1e-6)
    assert solution.weights == pytest.approx(weights, abs=5e-3)
