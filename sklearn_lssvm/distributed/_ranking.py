"""The ranker's problem over shards."""

import numpy as np

from sklearn_lssvm._kernels import Floats
from sklearn_lssvm.distributed._problem import ShardedProblem
from sklearn_lssvm.distributed._shards import Shards
from sklearn_lssvm.problems.top_k import TopKProblem
from sklearn_lssvm.solver import Planes


class ShardedTopK(ShardedProblem):
    """Offers what the ranker asks of a `TopKProblem` after training."""

    def __init__(self, parts: Shards) -> None:
        super().__init__(parts)
        self.k = self.draft.k
        self.starts_from_classifier = self.each(getattr, "starts_from_classifier")[0]
        self.is_informative = any(self.each(getattr, "is_informative"))
        if not self.is_informative:
            raise ValueError(
                "In no shard has a query both a relevant and an irrelevant document, so there is "
                "only one class to learn from. Relevant means y >= "
                f"min_relevance={self.draft.min_relevance}."
            )

    def start(self, rng: np.random.Generator, attempt: int) -> Planes:
        if attempt == 0 and self.starts_from_classifier:
            return self.complete(self.classifier())
        return super().start(rng, attempt)

    def classifier(self) -> Floats:
        """Average the shards' relevance classifiers, by the weight of their queries."""
        classifiers, weights = zip(*self.each(_classifier), strict=True)
        return np.average(classifiers, axis=0, weights=weights)


def _classifier(problem: TopKProblem) -> tuple[Floats, float]:
    return problem.classifier(), problem.sample_weight.sum()
