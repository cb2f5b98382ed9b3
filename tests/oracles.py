"""Slow, obvious references that the tests compare against."""

import clarabel
import numpy as np
from scipy import sparse


def dense_planes(planes, n_weights):
    """Return each plane's Φ as a row."""
    return np.array([planes.total(one, n_weights) for one in np.eye(len(planes))])


def qp_optimum(candidates, truths, costs):
    """Solve a structural SVM with all its constraints by an interior-point method.

    ``candidates[i]`` is (features, losses) for every (y, h) of sample i, ``truths[i]`` its fixed
    Φ(x, y, h) and ``costs[i]`` its C·s. Returns the optimal value and weights.
    """
    n_samples, n_weights = len(truths), len(truths[0])
    differences = np.vstack([f - truth for (f, _), truth in zip(candidates, truths, strict=True)])
    losses = np.concatenate([loss for _, loss in candidates]).astype(float)
    owners = np.repeat(np.arange(n_samples), [len(loss) for _, loss in candidates])
    slack = sparse.identity(n_samples, format="csr")
    constraints = sparse.bmat([[sparse.csr_matrix(differences), -slack[owners]], [None, -slack]])
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    solution = clarabel.DefaultSolver(
        sparse.diags(np.r_[np.ones(n_weights), np.zeros(n_samples)], format="csc"),
        np.r_[np.zeros(n_weights), costs],
        constraints.tocsc(),
        np.r_[-losses, np.zeros(n_samples)],
        [clarabel.NonnegativeConeT(constraints.shape[0])],
        settings,
    ).solve()
    assert str(solution.status) == "Solved"
    return solution.obj_val, np.array(solution.x[:n_weights])
