"""Cutting planes for the convex structural SVM that a completion leaves.

minimise ½‖w‖² + C Σᵢ sᵢ [ max over (ŷ, ĥ) of (w·Φ(xᵢ, ŷ, ĥ) + Δ) − w·truthᵢ ]
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from typing import NamedTuple

import numpy as np

from sklearn_lssvm.runtime.kernels import Floats, inner
from sklearn_lssvm.solver.dual_qp import DualQP
from sklearn_lssvm.solver.planes import Planes
from sklearn_lssvm.solver.problem import Problem
from sklearn_lssvm.solver.rows import NO_ROWS, Rows
from sklearn_lssvm.solver.store import PlaneStore

_MOST_PASSES = 5000  # of one solve, which ordinarily takes tens
_MOST_STALLS = 100  # passes in a row that move neither the gap nor the dual by `_PROGRESS`
_PROGRESS = 0.01
_QP_SHARE = 0.5  # of the duality gap, to which each QP is solved
_ROUNDING = 1e-12  # of a plane's value: a smaller gain is no news
_SUMMED_PATIENCE = 50  # A sum of all samples is dear to find again, and one is cheap to keep.

# The reach grows after a pass that lowers the objective, and shrinks after any other. Their
# product is below 1, so a reach that fails half of the time goes down.
_GROWTH, _SHRINKAGE, _LEAST_REACH = 1.5, 0.6, 0.1

_INEXACT = 1e-5  # wide enough for an oracle that computes in float32

_NEARBY = 0.05  # of the length of w: this moves a score by several times a final temperature

# A loose solve ends once it has gained more than it can still gain, and its relative gap is this.
_LOOSE_GAP = 0.3

# Where J can fall by less than this share of J(0), `tol` shrinks in proportion, down to a floor.
_SMALL_FALL = 0.1
_TIGHTEST_TOL = 1e-11


class Limit(Enum):
    """What ended training before it converged."""

    ROUNDS = "rounds"
    WORK = "work"
    PRECISION = "precision"
    MEMORY = "memory"


class ConvexSolution(NamedTuple):
    weights: Floats
    objective: float
    gap: float  # (objective − dual) / objective
    tol: float  # that the gap had to meet: the one asked for, or a tighter one
    limit: Limit | None = None

    @property
    def is_tight(self) -> bool:
        return self.gap <= self.tol


class _Progress:
    """Notices a solve that goes on without narrowing the gap or raising the dual."""

    def __init__(self) -> None:
        self._gap, self._dual, self._passes, self._stalls = np.inf, 0.0, 0, 0

    def limit(self, primal: float, dual: float) -> Limit | None:
        self._passes += 1
        self._stalls += 1
        if primal - dual < (1 - _PROGRESS) * self._gap or dual > (1 + _PROGRESS) * self._dual:
            self._gap, self._dual = min(self._gap, primal - dual), max(self._dual, dual)
            self._stalls = 0
        if self._stalls > _MOST_STALLS:
            return Limit.PRECISION
        return Limit.WORK if self._passes >= _MOST_PASSES else None


class NSlack:
    """Keeps planes for each sample, so that few oracle passes are needed.

    The solver remembers the best weights that it has asked the oracle about, and only ever
    returns those. The objective and the gap therefore rest on a full, uncached pass, and a solve
    cannot end above where it began, however loose it is. Planes, duals and those weights carry
    over from one solve to the next.
    """

    def __init__(
        self, problem: Problem, C: float, max_bytes: float, weights: Floats | None = None
    ) -> None:
        self.problem = problem
        self.weights = np.zeros(problem.n_weights) if weights is None else weights
        self.n_passes = 0
        #: Where the oracle first gave a worse answer than one already held, in words.
        self.inexact_on: str | None = None
        self._max_bytes = max_bytes
        self._reach = 1.0  # how far from the best weights towards the QP's the oracle is asked
        self._augmented: Floats | None = None  # each sample's maximum at the best weights
        self._at_zero = np.empty(0)  # and at w = 0
        self._C, self._sample_weight = C, problem.sample_weight
        self._clear()

    def reweigh(self, C: float, sample_weight: Floats) -> None:
        """Change the costs C·sᵢ for the next solve."""
        self._C, self._sample_weight = C, sample_weight

    def rebind(self, problem: Problem, max_bytes: float) -> None:
        """Carry on with another object that holds the same samples."""
        self.problem, self._qp.store.table = problem, self._table(problem)
        self._max_bytes = self._qp.store.max_bytes = max_bytes

    @contextmanager
    def working_on(self, part: Problem) -> Iterator[None]:
        """Ask for a while a problem with the same samples and only some of their answers.

        Its planes stay valid, but not its maxima: call `move_to` afterwards.
        """
        whole, inexact_on, self.problem = self.problem, self.inexact_on, part
        yield
        self.problem, self.inexact_on = whole, inexact_on

    def objective(self, truth: Planes) -> float:
        """Return the objective of the best weights for `truth`: J, if that is their completion."""
        assert self._augmented is not None
        scores = self._reduce(truth).values(self.weights, self.problem.n_threads)
        return self._primal(self.weights, self._augmented, scores)

    def solve(self, truth: Planes, tol: float, *, loose: bool = False) -> ConvexSolution:
        """Lower the objective until the relative gap is `tol` or, if `loose`, mostly closed."""
        qp = self._qp
        qp.store.set_truth(self._reduce(truth))
        qp.store.set_costs(self._costs())
        qp.restart()
        if self._augmented is None:
            self._at_zero = self._augmented = self._cut(np.zeros_like(self.weights))[1]
            if self.weights.any():
                self._augmented = self._cut(self.weights)[1]
        if self._objective_at_zero() == 0:  # Damped steps would near this optimum without end.
            self.weights, self._augmented = np.zeros_like(self.weights), self._at_zero
        first = best = self.objective(truth)
        dual, progress = max(qp.objective, 0.0), _Progress()

        while True:
            qp.maximise(_QP_SHARE * max(best - dual, self._tightened(tol, dual) * best))
            query = self.weights + self._reach * (qp.weights - self.weights)
            primal, augmented = self._cut(query)
            if self.inexact_on:  # Newer planes may show that the best weights were flattered.
                held = qp.store.values(self.weights, self.problem.n_threads)[1]
                self._augmented = np.maximum(self._augmented, held)
                best = self.objective(truth)
            self._adapt_reach(improved=primal < best)
            if primal < best:
                best, self.weights, self._augmented = primal, query, augmented

            dual = max(qp.objective, 0.0)
            limit = progress.limit(best, dual) or self._resource_limit()
            if limit or best - dual <= self._tightened(tol, dual) * best:
                solution = self._solution(best, qp.certificate(), tol)
                if solution.is_tight or limit:
                    return solution if solution.is_tight else solution._replace(limit=limit)
            elif loose and best - dual <= min(first - best, _LOOSE_GAP * best):
                return self._solution(best, dual, tol)

    def move_to(self, weights: Floats, temperature: float = 0.0) -> Planes:
        """Go on from `weights`, whatever their objective, and return their completion.

        If they minimise J with its maxima softened at a `temperature`, the shares of the planes in
        those maxima are nearly optimal duals. The oracle is then asked nearby, to find the planes.
        """
        truth, store = self.problem.complete(weights), self._qp.store
        store.set_truth(self._reduce(truth))
        self._qp.restart()
        if self._augmented is None:
            self._at_zero = self._reduce(self.problem.loss_augmented(0 * weights)).loss
        if temperature:
            noise = np.random.default_rng(0).standard_normal(len(weights))
            noise *= _NEARBY * np.sqrt(inner(weights, weights) / len(weights))
            for step in (noise, -noise, -_NEARBY * weights):
                self._cut(weights + step)
        self.weights, self._augmented = weights, self._cut(weights)[1]
        if temperature:
            store.share_out(weights, temperature, self._costs())
        return truth

    def stay_near(self) -> None:
        """Ask the oracle close to the best weights next, which a QP of few planes cannot match."""
        self._reach = _LEAST_REACH

    def _cut(self, weights: Floats) -> tuple[float, Floats]:
        """Ask the oracle at `weights`, and keep the planes that are news.

        Returns the objective there, and each sample's loss-augmented maximum.
        """
        planes = self._reduce(self.problem.loss_augmented(weights))
        self.n_passes += 1
        answers = planes.values(weights, self.problem.n_threads)
        scores, held = self._qp.store.values(weights, self.problem.n_threads)
        gain, scale = answers - held, np.abs(held) + np.abs(planes.loss)
        if self.inexact_on is None and (worse := gain < -_INEXACT * (1 + scale)).any():
            self.inexact_on = f"sample {worse.argmax()}" if len(worse) > 1 else "some sample"
        self._qp.add(planes, np.flatnonzero((gain > _ROUNDING * scale) & (self._costs() > 0)))
        augmented = np.maximum(answers, held)
        return self._primal(weights, augmented, scores), augmented

    def _tightened(self, tol: float, dual: float) -> float:
        """Resolve the fall from J(0), which decides the direction of w however small it is."""
        if (at_zero := self._objective_at_zero()) <= 0:
            return tol
        return min(tol, max(tol * (1 - dual / at_zero) / _SMALL_FALL, _TIGHTEST_TOL))

    def _objective_at_zero(self) -> float:
        return inner(self._costs(), self._at_zero) - self._qp.truth_loss

    def _resource_limit(self) -> Limit | None:
        if self._qp.store.n_bytes > self._max_bytes:
            return Limit.MEMORY
        return Limit.WORK if self._qp.exhausted else None

    def _adapt_reach(self, *, improved: bool) -> None:
        """Damp the query point, which otherwise swings widely while the planes are few."""
        reach = self._reach * (_GROWTH if improved else _SHRINKAGE)
        self._reach = min(max(reach, _LEAST_REACH), 1.0)

    def _primal(self, weights: Floats, augmented: Floats, scores: Floats) -> float:
        slacks = np.maximum(augmented - scores, 0.0)
        return inner(weights, weights) / 2 + inner(self._costs(), slacks)

    def _solution(self, primal: float, dual: float, tol: float) -> ConvexSolution:
        gap = max(primal - max(dual, 0.0), 0.0) / primal if primal > 0 else 0.0
        return ConvexSolution(self.weights, primal, gap, self._tightened(tol, dual))

    def _clear(self) -> None:
        problem = self.problem
        store = PlaneStore(
            self._table(problem), len(self._costs()), self._patience(), self._max_bytes
        )
        # Sums over all samples are nearly parallel, however the features are scaled.
        is_well_scaled = problem.is_well_scaled and not isinstance(self, OneSlack)
        self._qp = DualQP(store, problem.n_weights, is_well_scaled)
        self._augmented = None

    def _reduce(self, planes: Planes) -> Planes:
        return planes

    def _costs(self) -> Floats:
        return self._C * self._sample_weight

    def _table(self, problem: Problem) -> Rows:
        return problem.table

    def _patience(self) -> int:
        return self.problem.patience


class OneSlack(NSlack):
    """Treats the weighted sum of all samples as one sample (Joachims, Finley and Yu, 2009).

    It needs many more oracle passes, but its memory does not grow with the number of samples.
    """

    def reweigh(self, C: float, sample_weight: Floats) -> None:
        stale = not np.array_equal(sample_weight, self._sample_weight)
        super().reweigh(C, sample_weight)
        if stale:  # The planes are sums under the old weights.
            self._clear()

    def _reduce(self, planes: Planes) -> Planes:
        loss, total = planes.summed(self._sample_weight, self.problem.n_weights)
        return Planes(np.array([loss]), own=Rows.of(total[None]))

    def _costs(self) -> Floats:
        return np.array([self._C])

    def _table(self, problem: Problem) -> Rows:
        return NO_ROWS

    def _patience(self) -> int:
        return _SUMMED_PATIENCE
