"""An active-set method for the dual: dear steps, but as few at a large C as at a small one.

The *face* is a set of free directions. Each moves weight to one plane of a sample, its *head*,
from that sample's reference plane, its *tail*, and so changes w by −z, z = Φ(head) − Φ(tail).
The method keeps the dual maximal over the face. It adds one violated direction at a time, takes
Newton steps, and drops a direction when its head or tail runs out of weight. The Cholesky factor
of the directions' Gram matrix is updated in place, at O(size²) a step.
"""

from typing import Any

import numpy as np

from sklearn_lssvm._kernels import Floats, Ints, inlined, kernel, subroutine
from sklearn_lssvm.solver.block_ascent import block_gap
from sklearn_lssvm.solver.cholesky import append_column, delete_column, solve
from sklearn_lssvm.solver.planes import Records, Space, plane_add, plane_clear, plane_dots

_DIRECTION = np.dtype(
    [
        ("sample", np.int64),
        ("head", np.int64),  # a position in the store
        ("tail", np.int64),
        ("slope", np.float64),  # the dual's derivative along the direction
    ]
)


class Face:
    """The first `size` `directions`, and the factor of their Gram matrix."""

    def __init__(self, capacity: int, n_samples: int) -> None:
        self.size = 0
        self.directions = np.zeros(capacity, _DIRECTION)
        # With the factor go a step along each direction, and what it takes from each sample's tail.
        self.arrays: tuple[Any, Any, Any, Any] = (
            self.directions,
            np.zeros((capacity, capacity)),
            np.zeros(capacity),
            np.zeros(n_samples),
        )

    def follow(self, moved: Ints) -> None:
        """Renumber the planes after the store has moved them."""
        for end in ("head", "tail"):
            self.directions[end][: self.size] = moved[self.directions[end][: self.size]]


@kernel
def sweep_face(
    order: Ints,
    records: Records,
    ptr: Ints,
    space: Space,
    weights: Floats,
    gaps: Floats,
    zeros: Floats,
    scratch: Floats,
    face: Records,
    factor: Floats,
    step: Floats,
    outflow: Floats,
    size: int,
    negligible: float,
    most_steps: int,
) -> tuple[int, int, int]:
    """Bring each sample's most violated direction into the face, if its gap is not `negligible`.

    The arguments are those of `sweep_blocks`, then a `Face`'s arrays and size. It stops after
    about `most_steps` Newton steps, and returns the samples visited, the steps and the new size.
    """
    gradient = scratch[0]
    _products(face, size, records, space, weights, outflow, step)
    for k in range(size):  # Measure the slopes anew, or rounding errors would add up.
        loss = records[face[k]["head"]]["loss"] - records[face[k]["tail"]]["loss"]
        face[k]["slope"] = step[k] + loss

    n_visited, n_steps, is_maximal = 0, 0, size == 0
    while not is_maximal or (n_visited < order.size and n_steps < most_steps):
        if is_maximal:
            sample, first = order[n_visited], ptr[order[n_visited]]
            planes = records[first : ptr[sample + 1]]
            gaps[n_visited] = gap = block_gap(planes, space, weights, gradient)
            n_visited += 1
            if gap <= negligible or size == face.size:
                continue
            if not _choose_direction(face, size, sample, planes, first, gradient):
                continue
            head, tail = records[face[size]["head"]], records[face[size]["tail"]]
            head["in_face"] = tail["in_face"] = True
            plane_add(head, space, 1.0, zeros)
            plane_add(tail, space, -1.0, zeros)
            _products(face, size + 1, records, space, zeros, outflow, step)
            plane_clear(head, space, zeros)
            plane_clear(tail, space, zeros)
            append_column(factor, size, step)
            size += 1

        for k in range(size):
            step[k] = face[k]["slope"]
        solve(factor, size, step)
        blocked = _advance(face, size, step, outflow, records, space, weights)
        if blocked >= 0:
            _drop(face, size, factor, blocked, records)
            size -= 1
        n_steps, is_maximal = n_steps + 1, blocked < 0 or size == 0
    return n_visited, n_steps, size


@inlined
def _products(
    face: Records,
    size: int,
    records: Records,
    space: Space,
    vector: Floats,
    by_sample: Floats,
    out: Floats,
) -> None:
    """Set ``out[k]`` to zₖ·vector. The zeros `by_sample` hold each tail's product meanwhile."""
    for k in range(size):
        sample, head, tail = face[k]["sample"], face[k]["head"], face[k]["tail"]
        if by_sample[sample] == 0.0:
            plane_dots(records, tail, tail + 1, space, vector, by_sample[sample:])
        plane_dots(records, head, head + 1, space, vector, out[k:])
        out[k] -= by_sample[sample]
    for k in range(size):
        by_sample[face[k]["sample"]] = 0.0


@subroutine
def _choose_direction(
    face: Records, size: int, sample: int, planes: Records, first: int, gradient: Floats
) -> bool:
    """Write the sample's most violated direction to ``face[size]``, if it has one.

    Its tail is that of the sample's other directions or, without any, its heaviest plane.
    """
    tail = 0
    for j in range(planes.size):
        tail = j if planes[j]["dual"] > planes[tail]["dual"] else tail
    for k in range(size):
        tail = face[k]["tail"] - first if face[k]["sample"] == sample else tail
    new, most = face[size], 0.0
    for j in range(planes.size):
        slope = gradient[j] - gradient[tail]
        violation = abs(slope) if planes[j]["dual"] > 0.0 else slope
        if violation > most and not planes[j]["in_face"]:
            most, new["slope"], new["head"] = violation, slope, first + j
    new["sample"], new["tail"] = sample, first + tail
    return most > 0.0


@inlined
def _advance(
    face: Records,
    size: int,
    step: Floats,
    outflow: Floats,
    records: Records,
    space: Space,
    weights: Floats,
) -> int:
    """Take as much of `step` as is feasible; return the plane that stops it, or -1."""
    length, blocked = _longest_step(face, size, step, outflow, records)
    for k in range(size):
        direction = face[k]
        direction["slope"] *= 1.0 - length
        # The sample's first direction settles the account of the tail that they all share.
        for j, gain in (
            (direction["head"], length * step[k]),
            (direction["tail"], -length * outflow[direction["sample"]]),
        ):
            if gain != 0.0:
                dual = records[j]["dual"] + gain
                records[j]["dual"] = dual if dual > 0.0 and j != blocked else 0.0
                plane_add(records[j], space, -gain, weights)
        outflow[direction["sample"]] = 0.0
    return blocked


@subroutine
def _longest_step(
    face: Records, size: int, step: Floats, outflow: Floats, records: Records
) -> tuple[float, int]:
    """Return the feasible share of `step` and the plane that limits it. Also fills `outflow`."""
    for k in range(size):
        outflow[face[k]["sample"]] += step[k]
    length, blocked = 1.0, -1
    for k in range(size):
        head, tail, taken = face[k]["head"], face[k]["tail"], outflow[face[k]["sample"]]
        if -length * step[k] > records[head]["dual"]:
            length, blocked = -records[head]["dual"] / step[k], head
        if length * taken > records[tail]["dual"]:
            length, blocked = records[tail]["dual"] / taken, tail
    return length, blocked


@subroutine
def _drop(face: Records, size: int, factor: Floats, plane: int, records: Records) -> None:
    """Take a plane out of the face. If it is a tail, its first head becomes the reference."""
    gone = 0
    while face[gone]["head"] != plane and face[gone]["tail"] != plane:
        gone += 1
    head, tail = face[gone]["head"], face[gone]["tail"]
    records[head]["in_face"] = records[tail]["in_face"] = False
    for k in range(size):
        if k != gone and face[k]["tail"] == tail:
            if plane == tail:  # zₖ − z_gone, which keeps the factor triangular as k > gone
                face[k]["tail"] = head
                face[k]["slope"] -= face[gone]["slope"]
                for row in range(gone + 1):
                    factor[row, k] -= factor[row, gone]
            records[face[k]["tail"]]["in_face"] = True
    for k in range(gone, size - 1):
        face[k] = face[k + 1]
    delete_column(factor, size, gone)
