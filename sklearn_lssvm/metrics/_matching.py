"""The best one-to-one alignment of true and predicted clusters, which CEAF needs."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.sparse.csgraph import min_weight_full_bipartite_matching


def best_matching(
    row: NDArray[np.int64], column: NDArray[np.int64], gain: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Mark the cells of greatest total gain among which no row or column occurs twice."""
    if not len(gain):
        return np.zeros(0, dtype=bool)
    n_rows, n_columns = row.max() + 1, column.max() + 1
    spare = np.arange(n_rows)
    table = sp.csr_matrix(
        (np.r_[gain + 1.0, np.ones(n_rows)], (np.r_[row, spare], np.r_[column, n_columns + spare]))
    )
    return min_weight_full_bipartite_matching(table, maximize=True)[1][row] == column
