import numpy as np
import pytest
from numpy.testing import assert_array_equal

from sklearn_lssvm.solver.cutting_planes import Limit
from sklearn_lssvm.solver.self_paced import _easiest
from sklearn_lssvm.solver.training import Settings, resume, train
from tests.oracles import dense_planes, qp_optimum
from tests.solver.tables import TableProblem


def trained(problem, settings, seed):
    return train(problem, problem.start, settings, seed)


def latent_problem(seed):
    return TableProblem(seed, n_samples=40, n_weights=8, n_latent=4)


@pytest.mark.parametrize("solver", ["n_slack", "one_slack"])
@pytest.mark.parametrize("self_paced", [False, True])
@pytest.mark.parametrize("tol", [0.2, 1e-3])
def test_objective_never_rises_and_is_that_of_the_full_problem(solver, self_paced, tol):
    for seed in range(10):
        problem = latent_problem(seed)
        solution = trained(
            problem, Settings(tol=tol, solver=solver, self_paced=self_paced), 0
        ).solution
        assert (np.diff(solution.curve) <= 0).all()
        assert solution.objective == pytest.approx(problem.objective(solution.weights, 1.0))
        assert solution.gap <= tol


def test_training_ends_where_another_round_gains_nothing():
    for seed in range(5):
        problem = latent_problem(seed)
        solution = trained(problem, Settings(tol=1e-6), 0).solution
        truths = dense_planes(problem.complete(solution.weights), problem.n_weights)
        candidates = list(zip(problem.features, problem.losses, strict=True))
        further, _ = qp_optimum(candidates, truths, problem.sample_weight)
        assert further == pytest.approx(solution.objective, rel=1e-4)


@pytest.mark.parametrize("max_iter", [1, 2])
def test_the_last_round_allowed_is_solved_tightly(max_iter):
    solution = trained(latent_problem(0), Settings(tol=1e-5, max_iter=max_iter), 0).solution
    assert (solution.limit, len(solution.curve)) == (Limit.ROUNDS, max_iter)
    assert solution.gap <= 1e-5


def test_a_convex_problem_converges_in_one_round():
    assert trained(TableProblem(0), Settings(max_iter=1), 0).solution.limit is None


@pytest.mark.parametrize("settings", [Settings(n_init=5), Settings(self_paced=True)])
def test_restarts_and_pacing_never_do_worse_and_sometimes_do_better(settings):
    gains = [
        trained(latent_problem(seed), Settings(), 0).solution.objective
        - trained(latent_problem(seed), settings, 0).solution.objective
        for seed in range(5)
    ]
    assert min(gains) >= 0
    assert max(gains) > 0


def test_restarts_do_not_depend_on_the_number_of_jobs():
    one, two = (trained(latent_problem(0), Settings(n_init=4, n_jobs=n), 0) for n in (1, 2))
    assert_array_equal(one.solution.weights, two.solution.weights)


def test_resuming_from_weights_never_ends_above_them():
    problem = latent_problem(0)
    weights = trained(problem, Settings(C=0.5), 0).solution.weights
    assert resume(problem, Settings(), weights).solution.curve[0] <= problem.objective(weights, 1.0)


def test_auto_takes_one_slack_only_when_planes_would_not_fit():
    problem = TableProblem(0, n_samples=500)
    assert type(trained(problem, Settings(), 0).solver).__name__ == "NSlack"
    assert type(trained(problem, Settings(max_bytes=50_000), 0).solver).__name__ == "OneSlack"


def test_self_paced_learning_takes_the_same_share_of_each_class():
    problem = TableProblem(0, n_samples=6)
    problem.strata, problem.sample_weight = np.array([0, 0, 0, 1, 1, 1]), np.ones(6)
    assert _easiest(problem, np.array([0.0, 2, 1, 7, 9, 8]), 0.5).tolist() == [1, 0, 1, 1, 0, 1]
