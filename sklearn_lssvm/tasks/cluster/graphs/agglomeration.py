"""Average linkage on a graph: two clusters merge while the pairs between them vote for it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_lssvm.runtime.kernels import Floats, Ints, compiled, kernel, run_in_ranges, subroutine
from sklearn_lssvm.tasks.cluster.graphs.spanning import root

# Sums of multiples of this are exact, so they do not depend on the order of the items.
_GRID = 2.0**-26
_EDGES_PER_ITEM = 4


def agglomerate(
    groups: NDArray[np.integer],
    edges: NDArray[np.integer],
    votes: Floats,
    quorum: float,
    is_closed: NDArray[np.bool_],
) -> Ints:
    """Merge `groups` of items, best first, while the mean vote between two exceeds `quorum`.

    A vote is from 0 to 1, or −∞ to keep its two items apart. Two groups that both have an item
    that `is_closed` stay apart too.

    Pairs that are no edge count too, or a few stray edges could join large groups where no others
    are candidates. The best merge has the highest mean over all its pairs, with 0 for those. And
    the quorum is taken over at least m · min(m, 4) edges, for m items in the smaller group.
    """
    n_items, n_halves = len(groups), 2 * len(edges)
    # Each edge has a half in the linked list of either end: 2e leads to its first item.
    target = groups.astype(np.int32)[edges].ravel()
    total = np.repeat(np.ceil(votes / _GRID), 2)
    halves = target, np.empty(n_halves, np.int32), total, np.ones(n_halves, np.int32)
    first, last, slot = np.full((3, n_items), -1)
    size, parent = np.bincount(groups, minlength=n_items), np.arange(n_items)
    closed = np.bincount(groups, is_closed, n_items) > 0
    clusters = parent, size, closed, first, last, slot
    _thread(target, halves[1], first, last)
    run_in_ranges(_merge, n_items, 50 * n_halves / max(n_items, 1), 1, halves, clusters, quorum)
    while np.any(parent[parent] != parent):
        parent = parent[parent]
    return parent[groups]


@kernel
def _thread(target: Any, following: Any, first: Ints, last: Ints) -> None:
    for half in range(len(target)):
        owner = target[half ^ 1]
        following[half], first[owner] = first[owner], half
        if last[owner] < 0:
            last[owner] = half


@compiled
def _merge(begin: int, end: int, halves: Any, clusters: Any, quorum: float) -> None:
    """Walk from a cluster to ever nearer neighbours, and merge the two at the end of the walk."""
    following, (parent, size, closed, first, last, _) = halves[1], clusters
    for start in range(begin, end):
        if parent[start] != start:
            continue
        walk, previous, reached = [start], -1, 0.0
        while walk:
            here = root(parent, walk[-1])
            nearest, mean = _nearest(here, halves, clusters, quorum / _GRID)
            if mean > reached:
                walk.append(nearest)
                previous, reached = here, mean
                continue
            walk.pop()
            if previous >= 0:
                parent[here] = walk[-1] = previous
                size[previous] += size[here]
                closed[previous] |= closed[here]
                following[last[previous]], last[previous] = first[here], last[here]
            previous, reached = -1, 0.0


@subroutine
def _nearest(here: int, halves: Any, clusters: Any, quorum: float) -> tuple[int, float]:
    """Fold a cluster's list into one half for each neighbour. Return the best, and its mean."""
    target, following, total, count = halves
    parent, size, closed, first, last, slot = clusters
    half, first[here], last[here] = first[here], -1, -1
    while half >= 0:
        other, after = root(parent, target[half]), np.int64(following[half])
        if slot[other] >= 0:
            total[slot[other]] += total[half]
            count[slot[other]] += count[half]
        elif other != here:
            slot[other], target[half] = half, other
            following[half], first[here] = first[here], half
            if last[here] < 0:
                last[here] = half
        half = after

    half, nearest, best = first[here], -1, -np.inf
    while half >= 0:
        other = root(parent, target[half])
        fewer, mean = min(size[here], size[other]), total[half] / (size[here] * size[other])
        has_quorum = total[half] > quorum * max(count[half], fewer * min(fewer, _EDGES_PER_ITEM))
        if has_quorum and mean > best and not (closed[here] and closed[other]):
            nearest, best = other, mean
        slot[other], half = -1, np.int64(following[half])
    return nearest, best
