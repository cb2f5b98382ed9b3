"""Telling a list of sets from flat rows."""

from typing import Any

import numpy as np

from sklearn_lssvm.sets._pair_graph import PairGraph


def is_list_of_sets(X: Any) -> bool:
    """Whether the elements of `X` are whole sets: matrices, 3-D arrays, frames or `PairGraph`s.

    A numeric array is never a list of sets, whatever its shape, and nor is an empty list.
    """
    holds_objects = getattr(X, "dtype", None) == np.dtype(object)
    if isinstance(X, list | tuple) or (holds_objects and X.ndim == 1):
        # An empty element could be an empty set or an empty row, so a later one decides.
        for element in X:
            if isinstance(element, PairGraph) or len(getattr(element, "shape", ())) >= 2:
                return True
            if not _is_vector(element):
                return False
            if len(element):
                return _is_vector(next(iter(element)))
        return len(X) > 0
    return False


def _is_vector(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) >= 1
