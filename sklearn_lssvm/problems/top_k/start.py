"""The ranker's start: a least-squares classifier of relevance within queries."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm.problems.top_k.queries import is_mixed, owners
from sklearn_lssvm.problems.top_k.spread import moments, unit_scale
from sklearn_lssvm.solver import Rows

# The classifier works on a float64 copy of a sample. That holds about this many values, but no
# less than this fraction of a large training set.
_VALUES_SEEN = 2**21
_LONGEST_STRIDE = 16

_QUERIES_PER_FEATURE = 0.25  # at which the penalty is half of its greatest value
_TOL = 1e-3
_MOST_STEPS = 100


def relevance_classifier(
    documents: Rows, worth: np.ndarray, order: Ints, ptr: Ints, query_weights: Floats
) -> Floats:
    """Return the weights that minimise Σ_q s_q var_q(w·x − worth) + λ Σⱼ vⱼ wⱼ².

    Query q owns the documents ``order[ptr[q]:ptr[q + 1]]``, and var_q is the variance over them.
    So every query has an intercept of its own, and a long one counts no more than a short one.
    As vⱼ = Σ_q s_q var_q(xⱼ), the scores do not depend on the features' units. λ falls from 1
    towards 0 as the queries come to outnumber the features.
    """
    query, target = owners(ptr), worth[order]
    useful = np.flatnonzero(is_mixed(target, ptr) & (query_weights > 0))
    if not len(useful):
        return np.zeros(documents.width)
    seen = _sample(useful, query, target > 0, len(documents.data) / documents.n_rows)
    queries, sizes = np.unique(query[seen], return_counts=True)
    shares = query_weights[queries] / query_weights[queries].sum()
    features = documents.matrix()[order[seen]].astype(np.float64, copy=False)
    return _ridge(features, target[seen].astype(np.float64), sizes, shares)


def _sample(useful: Ints, query: Ints, relevant: np.ndarray, row_size: float) -> Ints:
    """Return the positions of evenly spaced queries, thinned if they are few and long."""
    sizes = np.bincount(query)
    n_rows = sizes[useful].sum()
    most_rows = max(_VALUES_SEEN / max(row_size, 1), n_rows / _LONGEST_STRIDE)
    seen = np.flatnonzero(np.isin(query, useful[:: int(np.ceil(n_rows / most_rows))]))
    stride = max(int(len(seen) / most_rows), 1)
    return np.sort(np.r_[seen[relevant[seen]][::stride], seen[~relevant[seen]][::stride]])


def _ridge(
    features: Floats | sparse.csr_array, target: Floats, sizes: Ints, shares: Floats
) -> Floats:
    """Solve the normal equations by conjugate gradients, which leaves sparse features sparse."""
    n_rows, n_features = features.shape
    ptr = np.append(0, np.cumsum(sizes))
    averaging = sparse.csr_array((np.repeat(1 / sizes, sizes), np.arange(n_rows), ptr))
    row_weights = np.repeat(shares / sizes, sizes)

    scale = unit_scale(*moments(features, row_weights, averaging @ features, shares))
    n_varying = np.count_nonzero(scale)
    penalty = n_varying / (n_varying + len(sizes) / _QUERIES_PER_FEATURE)

    def covariance_with(values: Floats) -> Floats:
        centred = values - np.repeat(averaging @ values, sizes)
        return scale * ((row_weights * centred) @ features)

    normal_matrix = LinearOperator(
        (n_features, n_features),
        lambda weights: covariance_with(features @ (scale * weights)) + penalty * weights,
        dtype=np.float64,
    )
    weights, _ = cg(normal_matrix, covariance_with(target), rtol=_TOL, maxiter=_MOST_STEPS)
    return scale * weights
