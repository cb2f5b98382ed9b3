"""Reading true and predicted values, in either layout, as sets with a weight each."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklearn_lssvm.sets import group_rows, group_weights


def holds_sets(values: Any) -> bool:
    """Whether the elements of `values` are whole sets. A tuple is a label, not a set."""
    if isinstance(values, Mapping) or not hasattr(values, "__len__"):
        return False
    if getattr(values, "ndim", 1) != 1:
        return values.ndim > 1 and not hasattr(values, "columns") and values.shape[1] != 1
    return _is_set(next(iter(values), None))


def _is_set(value: Any) -> bool:
    return isinstance(value, list | range | Mapping) or getattr(value, "ndim", 0) > 0


def paired_sets(
    true: Any, predicted: Any, names: tuple[str, str], sample_weight: ArrayLike | None
) -> tuple[list[tuple[Any, Any]], NDArray[np.float64]]:
    """Pair up one set or a list of sets from each side, and return the weights of the sets."""
    for values, name in zip((true, predicted), names, strict=True):
        if isinstance(values, str | bytes | Set) or not hasattr(values, "__len__"):
            raise ValueError(f"{name} must be an array or a list of arrays, got {values!r:.60}.")
    if holds_sets(true) != holds_sets(predicted):
        many, one = names if holds_sets(true) else names[::-1]
        raise ValueError(f"{many} is a list of sets, but {one} is not. Give both in one layout.")
    if not holds_sets(true):
        _check_lengths(true, predicted, names, "")
        return [(true, predicted)], _lone_weight(sample_weight, len(true))
    if len(true) != len(predicted):
        raise ValueError(f"{names[0]} has {len(true)} sets, but {names[1]} has {len(predicted)}.")
    pairs = list(zip(true, predicted, strict=True))
    for index, pair in enumerate(pairs):
        if not all(_is_set(side) or isinstance(side, tuple) for side in pair):
            raise ValueError(f"Set {index} is a single value, but the first set is an array.")
        _check_lengths(*pair, names, f" in set {index}")
    return pairs, _set_weights(sample_weight, len(pairs))


def grouped_rows(
    true: Any, predicted: Any, names: tuple[str, str], groups: Any, sample_weight: ArrayLike | None
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return the set of each flat row, numbered from 0, and the weights of the sets."""
    if any(holds_sets(side) or isinstance(side, Mapping) for side in (true, predicted)):
        raise ValueError("groups goes with flat rows. For a list of sets or a mapping, omit it.")
    paired_sets(true, predicted, names, None)
    order, ptr = group_rows(groups, len(true))
    set_of_row = np.empty_like(order)
    set_of_row[order] = np.repeat(np.arange(len(ptr) - 1), np.diff(ptr))
    return set_of_row, _not_all_zero(group_weights(sample_weight, order, ptr))


def _check_lengths(true: Any, predicted: Any, names: tuple[str, str], where: str) -> None:
    if isinstance(true, Mapping) != isinstance(predicted, Mapping):
        raise ValueError(
            f"Only one of {names[0]} and {names[1]} is a mapping{where}. Give two mappings, or "
            "two arrays."
        )
    if not isinstance(true, Mapping) and len(true) != len(predicted):
        raise ValueError(
            f"{names[0]} has {len(true)} values{where}, but {names[1]} has {len(predicted)}."
        )


def _lone_weight(sample_weight: ArrayLike | None, n_rows: int) -> NDArray[np.float64]:
    """Check the weight of a lone set, given once or for each row. It changes no ratio."""
    if sample_weight is not None and n_rows and np.size(sample_weight) != 1:
        _not_all_zero(group_weights(sample_weight, np.arange(n_rows), np.array([0, n_rows])))
    elif sample_weight is not None and n_rows:
        _set_weights(sample_weight, 1)
    return np.ones(1)


def _set_weights(sample_weight: ArrayLike | None, n_sets: int) -> NDArray[np.float64]:
    weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_sets, weights)
    if weights.shape != (n_sets,):
        raise ValueError(
            f"sample_weight must hold one weight per set: got shape {weights.shape} for "
            f"{n_sets} sets."
        )
    invalid = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(invalid):
        raise ValueError(
            "sample_weight must not be negative, NaN or infinity, but "
            f"set {invalid[0]} has {weights[invalid[0]]}."
        )
    return _not_all_zero(weights)


def _not_all_zero(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    if len(weights) and not weights.any():
        raise ValueError("sample_weight is zero for every set, which leaves nothing to score.")
    return weights
