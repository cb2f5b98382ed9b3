"""From pairs of tables with what is known of their links to the matching problem."""

from sklearn_lssvm.problems.forest.packing import Clustered
from sklearn_lssvm.problems.forest.recipe import ForestRecipe, known_part
from sklearn_lssvm.problems.matching import bipartite
from sklearn_lssvm.problems.matching.problem import MatchingProblem
from sklearn_lssvm.solver import Pieces


class MatchingRecipe(ForestRecipe):
    def build(self, data: Pieces) -> Pieces:
        """Guess no cluster: one false link cannot merge many items here, so known pairs will do."""
        return data.derive(self._problem)

    def _problem(self, piece: Clustered) -> MatchingProblem:
        graphs, features, labels, weights = known_part(piece)
        if graphs is not piece.graphs:  # The known edges may have two sides where all have not.
            bipartite.across(piece.graphs)
        return MatchingProblem(graphs, features, labels, weights, self.costs, self.init)
