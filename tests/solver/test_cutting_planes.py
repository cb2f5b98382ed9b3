import numpy as np
import pytest

from sklearn_lssvm.solver.cutting_planes import Limit, NSlack, OneSlack
from sklearn_lssvm.solver.dual_qp import DualQP
from tests.oracles import dense_planes, qp_optimum
from tests.solver.tables import TableProblem

GIB = 2**30
both_solvers = pytest.mark.parametrize("Solver", [NSlack, OneSlack])


def optimum(problem, truth, C, sample_weight=None):
    costs = C * (problem.sample_weight if sample_weight is None else sample_weight)
    candidates = list(zip(problem.features, problem.losses, strict=True))
    return qp_optimum(candidates, dense_planes(truth, problem.n_weights), costs)[0]


def first_truth(problem, seed=0):
    return problem.start(np.random.default_rng(seed), 0)


@both_solvers
@pytest.mark.parametrize("form", ["dense", "sparse", "table", "mixed"])
@pytest.mark.parametrize("C", [0.01, 1.0, 1e4])
def test_solver_reaches_the_optimum_of_an_independent_qp_solver(Solver, form, C):
    for seed in range(5):
        problem = TableProblem(seed, n_latent=2, form=form)
        truth = first_truth(problem)
        solution = Solver(problem, C, GIB).solve(truth, 1e-7)
        assert solution.limit is None
        assert solution.objective == pytest.approx(optimum(problem, truth, C), rel=1e-6)


@pytest.mark.parametrize("face_work", [-1.0, np.inf], ids=["active set", "block ascent"])
def test_each_qp_method_reaches_the_optimum_alone(face_work, monkeypatch):
    monkeypatch.setattr(DualQP, "_face_work", lambda self: face_work)
    for seed in range(10):
        problem = TableProblem(seed, n_samples=40, n_weights=3 + 4 * seed, n_latent=2)
        truth = first_truth(problem)
        solution = NSlack(problem, 2.0, GIB).solve(truth, 1e-6)
        assert solution.objective == pytest.approx(optimum(problem, truth, 2.0), rel=2e-6)


@both_solvers
@pytest.mark.parametrize("tol", [0.3, 0.03, 1e-3])
def test_gap_is_a_certificate(Solver, tol):
    for seed in range(10):
        problem = TableProblem(seed, n_samples=30)
        truth = first_truth(problem)
        solution, best = Solver(problem, 1.0, GIB).solve(truth, tol), optimum(problem, truth, 1.0)
        assert solution.objective == pytest.approx(problem.objective(solution.weights, 1.0))
        assert solution.gap <= tol
        assert solution.objective * (1 - solution.gap) <= best * (1 + 1e-7)


@both_solvers
def test_one_solver_follows_changes_of_truth_and_costs(Solver):
    problem, rng = TableProblem(0, n_latent=3, form="sparse"), np.random.default_rng(0)
    solver = Solver(problem, 1.0, GIB)
    for step in range(8):
        truth, C = first_truth(problem, step), 10 ** rng.uniform(-1, 1)
        weights = problem.sample_weight if step % 2 else rng.choice([0.0, 1.0, 2.0], 12)
        solver.reweigh(C, weights)
        expected = optimum(problem, truth, C, weights)
        assert solver.solve(truth, 1e-6).objective == pytest.approx(expected, rel=2e-6)


@both_solvers
def test_planes_and_duals_carry_over(Solver):
    problem = TableProblem(0, n_samples=60, n_weights=20)
    solver, truth = Solver(problem, 1.0, GIB), first_truth(problem)
    solver.solve(truth, 1e-4)
    cold = solver.n_passes
    solver.solve(truth, 1e-4)
    assert cold > 3
    assert solver.n_passes == cold + 1


def test_idle_planes_are_evicted_under_a_tight_cap():
    problem = TableProblem(0, n_samples=200, n_weights=10)
    truth, roomy = first_truth(problem), NSlack(problem, 1.0, GIB)
    expected = roomy.solve(truth, 1e-5).objective
    cap = 0.9 * roomy._qp.store.n_bytes
    tight = NSlack(problem, 1.0, cap)
    solution = tight.solve(truth, 1e-5)
    assert solution.limit is None
    assert solution.objective == pytest.approx(expected, rel=2e-5)
    assert tight._qp.store.n_bytes <= cap


def test_solver_stops_when_the_planes_in_use_outgrow_the_cap():
    problem = TableProblem(0, n_samples=200)
    solution = NSlack(problem, 1.0, 1000).solve(first_truth(problem), 1e-5)
    assert solution.limit is Limit.MEMORY
    assert solution.objective == pytest.approx(problem.objective(solution.weights, 1.0))


@both_solvers
def test_a_tolerance_below_rounding_errors_ends(Solver):
    problem = TableProblem(1, n_samples=50, scale=1e3 / 7)
    solution = Solver(problem, 1.0, GIB).solve(first_truth(problem), 1e-300)
    assert solution.gap < 1e-6
    assert solution.limit is Limit.PRECISION or solution.gap == 0
