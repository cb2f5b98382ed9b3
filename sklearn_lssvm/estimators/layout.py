"""The two layouts for sets, as the clusterer and the ranker read them and answer in them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm._kernels import Floats, Ints
from sklearn_lssvm._warnings import warn
from sklearn_lssvm.estimators.checks import check_sample_weight
from sklearn_lssvm.metrics._scorers import TWO_WAYS_OUT
from sklearn_lssvm.sets import group_rows, group_weights


class Layout(NamedTuple):
    """Set s owns the rows ``order[ptr[s]:ptr[s + 1]]``. A list's rows are numbered through."""

    order: Ints
    ptr: Ints
    is_list: bool
    is_grouped: bool

    @classmethod
    def of_list(cls, ptr: Ints, groups: Any) -> "Layout":
        if groups is not None:
            raise ValueError(
                "X is a list of sets, so groups is not needed: it belongs with flat rows, one id "
                "for each row. Drop it."
            )
        return cls(np.arange(ptr[-1]), ptr, is_list=True, is_grouped=False)

    @classmethod
    def of_rows(cls, n_rows: int, groups: Any) -> "Layout":
        if groups is None:
            return cls(np.arange(n_rows), np.array([0, n_rows]), is_list=False, is_grouped=False)
        return cls(*group_rows(groups, n_rows), is_list=False, is_grouped=True)

    @property
    def is_one_set(self) -> bool:
        """Whether the rows count as one set for want of `groups`."""
        return not (self.is_list or self.is_grouped)

    def split(self, values: NDArray[Any], ptr: Ints | None = None) -> Any:
        """Cut results that run set after set into a list, unless one set alone came in."""
        if self.is_one_set:
            return values
        return np.split(values, (self.ptr if ptr is None else ptr)[1:-1])

    def label_parts(self, y: Any, kind: str) -> list[Any]:
        """Return `y` as a part for each set of a list, or one for flat rows, checked in length."""
        y = np.asarray(y) if hasattr(y, "__array__") else y
        if isinstance(y, str) or not np.iterable(y):
            raise ValueError(f"y must hold a label for each row of X, got {y!r:.60}.")
        if not self.is_list:
            y = y if isinstance(y, np.ndarray) else list(y)
            if len(y) != len(self.order):
                raise ValueError(f"X has {len(self.order)} rows, but y has {len(y)} labels.")
            return [y]
        parts, sizes = list(y), np.diff(self.ptr)
        if len(parts) != len(sizes):
            raise ValueError(
                f"y must hold an array of labels for each {kind}, but X has {len(sizes)} and y has "
                f"{len(parts)}."
            )
        for i, (part, size) in enumerate(zip(parts, sizes, strict=True)):
            is_array = np.iterable(parts[i]) and not isinstance(part, str)
            n_labels = len(part) if is_array else None
            if n_labels != size:
                found = f"is {part!r:.60}" if n_labels is None else f"has {n_labels}"
                raise ValueError(
                    f"{kind.capitalize()} {i} needs {size} labels, but y[{i}] {found}."
                )
        return parts

    def weights(self, sample_weight: Any, kind: str) -> Floats:
        """Return a weight for each set, from weights for a list's sets or for flat rows."""
        if self.is_list:
            return check_sample_weight(sample_weight, len(self.ptr) - 1, kind)
        by_row = check_sample_weight(sample_weight, len(self.order), "row")
        if self.is_grouped:
            return group_weights(by_row, self.order, self.ptr)
        if np.ptp(by_row):
            warn(
                f"Without groups all rows are one {kind}, which has one weight: the mean of "
                "sample_weight is used."
            )
        return by_row.mean(keepdims=True)

    def require_groups(self, fitted_with_groups: bool) -> None:
        """Refuse to score flat rows as one set where training knew better."""
        if fitted_with_groups and self.is_one_set:
            raise ValueError(
                f"This model was fitted with groups, but score got none. {TWO_WAYS_OUT}"
            )
