"""A problem whose samples are whole shards, each answering with the sum of its planes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm.distributed._shards import Data, Shards
from sklearn_lssvm.solver import Planes, Problem, Rows


class Part(NamedTuple):
    """What a worker makes of a shard: an estimator that has seen it, and its problem."""

    draft: Any
    problem: Any


class ShardedProblem(Problem):
    """By default each shard makes its own start, from the same random numbers."""

    def __init__(self, parts: Shards) -> None:
        self.parts = parts.where(parts.gather(_n_samples))
        if not self.parts.numbers:
            raise ValueError("No shard has anything to learn from.")
        drafts, lengths = zip(*self.parts.gather(_describe), strict=True)
        self.draft, self.n_weights = drafts[0], lengths[0]
        self.sample_weight = np.ones(len(lengths))
        self._check_features(drafts, lengths)

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        return self.summed(_start, int(rng.integers(2**63)), attempt)

    def loss_augmented(self, weights: Floats) -> Planes:
        return self.summed(_loss_augmented, weights)

    def complete(self, weights: Floats) -> Planes:
        return self.summed(_complete, weights)

    def summed(self, inference: Callable[..., Planes], *args: Any) -> Planes:
        """Run ``inference(problem, *args)`` on every shard, and return a plane for each."""
        losses, totals = zip(*self.parts.gather(_summed, inference, args), strict=True)
        return Planes(np.array(losses), own=Rows.of(np.array(totals)))

    def each(self, function: Callable[..., Any], *args: Any) -> list[Any]:
        """Return ``function(problem, *args)`` of every shard."""
        return self.parts.gather(_on_problem, function, args)

    def _check_features(self, drafts: Any, lengths: Any) -> None:
        first = self.parts.numbers[0]
        for number, draft, length in zip(self.parts.numbers, drafts, lengths, strict=True):
            names = [list(getattr(one, "feature_names_in_", ())) for one in (draft, self.draft)]
            if length != self.n_weights or names[0] != names[1]:
                raise ValueError(
                    f"Every shard must have the same features, but those of shard {number} differ "
                    f"from those of shard {first} in number, name or order."
                )


def build_part(data: Data, estimator: Any, metadata: dict[str, Any]) -> Part:
    """Check a shard and build its problem, which need not hold every class."""
    draft = estimator._draft()
    problem = draft._build_problem(
        data.X, data.y, data.sample_weight, groups=data.groups, is_shard=True, **metadata
    )
    problem.n_threads = draft._n_threads()
    return Part(draft, problem)


def _n_samples(part: Part) -> int:
    return len(part.problem.sample_weight)


def _describe(part: Part) -> tuple[Any, int]:
    return part.draft, part.problem.n_weights


def _on_problem(part: Part, function: Callable[..., Any], args: Any) -> Any:
    return function(part.problem, *args)


def _summed(part: Part, inference: Callable[..., Planes], args: Any) -> tuple[float, Floats]:
    problem = part.problem
    return inference(problem, *args).summed(problem.sample_weight, problem.n_weights)


def _start(problem: Problem, seed: int, attempt: int) -> Planes:
    return problem.start(np.random.default_rng(seed), attempt)


def _loss_augmented(problem: Problem, weights: Floats) -> Planes:
    return problem.loss_augmented(weights)


def _complete(problem: Problem, weights: Floats) -> Planes:
    return problem.complete(weights)
