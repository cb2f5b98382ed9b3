"""The classifier's problems over shards, which must agree on classes and on what a state means."""

import numpy as np

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm.distributed._problem import Part, ShardedProblem
from sklearn_lssvm.distributed._shards import Data, Shards
from sklearn_lssvm.estimators.classifier import Census, check_labels, take_census
from sklearn_lssvm.problems.bags import rough_svm
from sklearn_lssvm.problems.subclasses import SubclassProblem, k_means
from sklearn_lssvm.solver import Planes
from sklearn_lssvm.solver.cutting_planes import OneSlack
from sklearn_lssvm.validation.weights import check_sample_weight


def census_of(shards: Shards) -> Census:
    """Return the classes of all shards, and the total weight of each."""
    classes, totals = zip(*shards.gather(_census), strict=True)
    if len({found.dtype.kind in "biuf" for found in classes}) > 1:
        raise ValueError("Some shards have numbers for labels, and others strings. Use one kind.")
    return take_census(np.concatenate(classes), np.concatenate(totals))


def _census(data: Data) -> Census:
    y = check_labels(data.y, data.X.shape[0] if hasattr(data.X, "shape") else len(data.X))
    return take_census(y, check_sample_weight(data.sample_weight, len(y)))


class ShardedSubclasses(ShardedProblem):
    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Cluster the shards' own k-means centres, and give each sample the nearest result."""
        seed = int(rng.integers(2**63))
        found, weights = map(np.array, zip(*self.each(_centres, seed), strict=True))
        centres = np.zeros(found.shape[1:])
        for label, points in enumerate(found.swapaxes(0, 1)):
            used = weights[:, label] > 0
            if used.any():
                centres[label] = k_means(
                    points[used], weights[:, label][used], len(centres[0]), rng
                )
        return self.summed(SubclassProblem.nearest, centres)


def _centres(problem: SubclassProblem, seed: int) -> tuple[Floats, Floats]:
    """Return a shard's centres, and the weight of the samples nearest to each."""
    centres = problem.centres(np.random.default_rng(seed))
    block = problem.nearest(centres).records["offset"] // problem.table.width
    weights = np.bincount(block, problem.sample_weight, len(problem.owner)).astype(float)
    return centres, weights.reshape(centres.shape[:2])


class ShardedBags(ShardedProblem):
    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        """Pick witnesses by one SVM on the means of all shards' bags."""
        means = ShardedProblem(self.parts.derive(_of_means, int(rng.integers(2**63)), attempt))
        return self.complete(rough_svm(means, OneSlack))


def _of_means(part: Part, seed: int, attempt: int) -> Part:
    return part._replace(problem=part.problem.of_means(np.random.default_rng(seed), attempt))
