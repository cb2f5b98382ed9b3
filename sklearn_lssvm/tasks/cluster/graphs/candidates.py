"""For transformers that make graphs: their base class, and their lists of candidate pairs."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from sklearn_lssvm.data.known_pairs import join_pairs
from sklearn_lssvm.data.parameters import check_integer
from sklearn_lssvm.runtime.kernels import Ints
from sklearn_lssvm.runtime.pickles import Versioned
from sklearn_lssvm.tasks.cluster.graphs.edge_features import Edges

MAX_PAIRS = 20_000_000
NO_PAIRS: Edges = np.empty((0, 2), np.int32)

_Self = TypeVar("_Self")


class GraphTransformer(Versioned, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """A subclass passes ``auto_wrap_output_keys=None`` too, or its graphs are put in frames."""

    def set_output(self: _Self, *, transform: str | None = None) -> _Self:
        """Accept a pipeline's choice of container. The output stays graphs, with feature names.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            Ignored.

        Returns
        -------
        object
            This transformer.
        """
        return self


def check_reach(value: Any, parameter: str) -> None:
    """Check a parameter that says how many others an item is paired with."""
    if value is not None:
        check_integer(parameter, value, 1)


def check_size(n_pairs: int, parameter: str, place: str) -> None:
    """Refuse a set that is too large before any work is done on it."""
    if n_pairs > MAX_PAIRS:
        raise ValueError(
            f"{place} would have about {n_pairs:,} candidate pairs, and the limit is "
            f"{MAX_PAIRS:,}. Set {parameter} to a smaller number, or split it."
        )


def recent_pairs(keys: NDArray[np.integer], items: NDArray[np.integer], reach: int) -> Edges:
    """Pair each entry of `items` with the `reach` entries before it that have the same key."""
    order = np.argsort(keys, kind="stable")
    keys, items = keys[order], items[order]
    counts = np.minimum(np.arange(len(keys)) - np.searchsorted(keys, keys), reach)
    later = np.repeat(np.arange(len(keys)), counts)
    steps = np.repeat(np.cumsum(counts), counts) - np.arange(len(later))
    return np.column_stack([items[later - steps], items[later]]).astype(np.int32)


def distinct_pairs(
    parts: Sequence[NDArray[np.integer]], n_items: int, *, by_earlier: bool = False
) -> Edges:
    """Join lists of pairs into one of distinct (i, j) with i < j, sorted by j or `by_earlier`."""
    first, second = np.concatenate(parts).astype(np.int64).T
    i, j = np.minimum(first, second), np.maximum(first, second)
    keys = np.sort((i * n_items + j if by_earlier else j * n_items + i)[i != j])
    major, minor = np.divmod(keys[np.diff(keys, prepend=-1) > 0], n_items)
    return np.column_stack([major, minor] if by_earlier else [minor, major]).astype(np.int32)


def count_true_pairs(
    edges: Edges, labels: Ints, sources: Ints | None, connected: bool
) -> tuple[int, int]:
    """Count the true pairs that are kept, as edges or as paths of true edges, and all of them."""
    true = edges[labels[edges[:, 0]] == labels[edges[:, 1]]]
    kept = _pairs_within(join_pairs(true, len(labels)), sources) if connected else len(true)
    return kept, _pairs_within(labels, sources)


def _pairs_within(labels: NDArray[np.integer], sources: Ints | None) -> int:
    """Count the pairs of equal label, but not those of equal source."""
    sizes = np.unique(labels, return_counts=True)[1]
    n_pairs = int(sizes @ (sizes - 1)) // 2
    if sources is None:
        return n_pairs
    return n_pairs - _pairs_within(sources * (labels.max() + 1) + labels, None)
