"""Checks of what is known about clusters: ids that may be missing, and judged pairs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.data.frames import as_vector
from sklearn_lssvm.data.ids import id_vector, number_partial_ids
from sklearn_lssvm.data.known_pairs import KnownPairs, join_pairs, pairs_within
from sklearn_lssvm.data.sets.groups import is_list_of_sets
from sklearn_lssvm.data.sets.layouts import Layout
from sklearn_lssvm.runtime.kernels import Ints

Mask = NDArray[np.bool_]

#: The way out where cross-validation routes the ids of entities to the clusterer as `groups`.
KEEP_GROUPS_FROM_CLUSTERER = (
    "If groups is meant for the splitter alone, under metadata routing, use "
    "LatentSSVMClusterer().set_fit_request(groups=False).set_score_request(groups=False), and "
    "clustering_scorer().set_score_request(groups=False) for a scorer."
)


class Truth(NamedTuple):
    """What is known of the items of packed sets. Labels have meaning within a set only.

    In a set that came with ids, `labels` is −1 for a missing one, and two labels are two entities.
    In one that came as `KnownPairs`, whose items are `judged`, a label is a group of items that are
    known to be one entity. Two such groups are only known to differ where one of `pairs` says so.
    """

    labels: Ints
    judged: Mask
    pairs: Ints
    same: Mask

    @classmethod
    def of_nothing(cls, n_items: int) -> "Truth":
        no_pairs = np.empty((0, 2), np.int64), np.empty(0, bool)
        return cls(np.full(n_items, -1), np.zeros(n_items, bool), *no_pairs)

    @property
    def has_id(self) -> Mask:
        return (self.labels >= 0) & ~self.judged

    def verdicts(self, edges: NDArray[np.integer]) -> tuple[Mask, Mask]:
        """Tell which edges are known, and which of them join one entity."""
        ends = self.labels.take(edges)
        left, right = ends.T
        is_known, is_inside = (left >= 0) & (right >= 0), left == right
        if self.judged.any():
            is_apart = among(ends, self.labels[self.pairs[~self.same]])
            is_known &= is_inside | is_apart | ~self.judged[edges[:, 0]]
        return is_known, is_known & is_inside


def among(pairs: NDArray[np.integer], others: NDArray[np.integer]) -> Mask:
    """Mark the `pairs` that are among the `others`, in either direction."""
    keys = (
        np.minimum(*ends.T).astype(np.int64) << 32 | np.maximum(*ends.T) for ends in (pairs, others)
    )
    return np.isin(*keys)


def check_truth(y: Any, layout: Layout) -> Truth:
    """Read each set's ids or judged pairs."""
    return read_ids(y, layout, "y")[1]


def read_ids(y: Any, layout: Layout, name: str) -> tuple[list[Any], Truth]:
    """Also return the ids as given: those of each set of a list, or of the flat rows."""
    n_items, parts, names = len(layout.order), _parts(y, layout), layout.names(name, name + "[{}]")
    judged, pairs, same = np.zeros(n_items, bool), [np.empty((0, 2), np.int64)], [np.empty(0, bool)]
    for i, (first, end) in enumerate(layout.bounds()):
        if i < len(parts) and isinstance(parts[i], KnownPairs):
            pairs.append(first + pairs_within(parts[i], end - first, names[i]))
            same.append(parts[i].same)
            parts[i], judged[first:end] = np.arange(end - first), True

    parts = list(map(id_vector, layout.label_parts(layout.answer(parts), "set", name), names))
    labels = layout.by_set(np.concatenate(number_partial_ids(parts, name)))
    rows, is_same = np.vstack(pairs), np.concatenate(same)
    if not judged.any():
        return parts, Truth(labels, judged, rows, is_same)
    packed = np.argsort(layout.order)[rows]
    for at in np.flatnonzero(np.not_equal(*np.searchsorted(layout.ptr, packed.T, "right"))):
        pair = tuple(rows[at].tolist())
        raise ValueError(f"Pair {at} of {name}, {pair}, is in two groups. Drop it.")
    labels = np.where(judged, join_pairs(packed[is_same], n_items), labels)
    return parts, Truth(labels, judged, packed, is_same)


def _parts(y: Any, layout: Layout) -> list[Any]:
    """Return y as a part for each set of a list, or as one part, not yet checked in length."""
    return list(map(as_vector, layout.parts(as_vector(y))))


def are_entities(groups: Any, y: Any) -> bool:
    """Whether `groups` puts the rows with an id together just as `y` does.

    Such groups are what a splitter needs to keep each entity of one table in one fold.
    """
    if groups is None or isinstance(y, KnownPairs | None) or is_list_of_sets(y, of_labels=True):
        return False
    (labels,) = number_partial_ids([id_vector(y, "y")], "y")
    (parts,) = number_partial_ids([id_vector(groups, "groups")], "groups")
    if len(labels) != len(parts):
        return False
    both = np.column_stack([labels, parts])[labels >= 0]
    return len(np.unique(both, axis=0)) == len(set(both[:, 0])) == len(set(both[:, 1]))


def without_unknown(y: Any, *others: Any) -> list[Any]:
    """Leave the items whose id is missing out of `y`, and out of `others` in the same layout.

    What has no entry for each item, such as None or a weight for each set, stays as it is.
    """
    if any(isinstance(part, KnownPairs) for part in (y if isinstance(y, list) else [y])):
        raise ValueError("A clustering scorer needs ids. With KnownPairs, use the model's score.")
    is_list = is_list_of_sets(y, of_labels=True)
    sets = number_partial_ids([id_vector(ids, "y") for ids in (y if is_list else [y])], "y")
    if is_list:
        predicted = [_known(*one) for one in zip(sets, others[0], strict=True)]
        return [[_known(labels, labels) for labels in sets], predicted, *others[1:]]
    return [_known(sets[0], values) for values in (sets[0], *others)]


def _known(labels: Ints, values: Any) -> Any:
    if labels.min(initial=0) >= 0 or not hasattr(values, "__len__") or len(values) != len(labels):
        return values
    return np.fromiter(as_vector(values), object)[labels >= 0].tolist()
