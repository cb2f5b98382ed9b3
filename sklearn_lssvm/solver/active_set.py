"""An active-set method for the dual: dear steps, but as few at a large C as at a small one.

The *face* is a set of free directions. Each moves weight to one plane of a sample, its *head*,
from that sample's reference plane, its *tail*, and so changes w by −z, z = Φ(head) − Φ(tail).
The method keeps the dual maximal over the face. It adds one violated direction at a time, takes
Newton steps, and drops a direction when its head or tail runs out of weight. The Cholesky factor
of the directions' Gram matrix is updated in place, at O(size²) a step.
"""

from typing import NamedTuple

import numpy as np

from sklearn_lssvm._kernels import Floats, Ints, inlined, kernel, subroutine
from sklearn_lssvm._simd import add, dot
from sklearn_lssvm.solver.block_ascent import block_gap
from sklearn_lssvm.solver.planes import (
    Records,
    Space,
    plane_add,
    plane_clear,
    plane_dots,
)

# A direction that depends on the others gets this share of its squared length as its pivot. The
# Newton step then runs along the flat direction to a bound, which restores independence.
_LEAST_PIVOT = 1e-13


class Face(NamedTuple):
    """The first ``size[0]`` entries of each array describe the free directions."""

    size: Ints  # (1,)
    sample: Ints
    head: Ints  # positions in the store
    tail: Ints
    factor: Floats  # upper triangular R, with RᵀR = ZᵀZ
    slope: Floats  # the dual's derivative along each direction
    step: Floats  # scratch, by direction
    outflow: Floats  # scratch, by sample: the weight that a step takes from its tail

    @classmethod
    def empty(cls, capacity: int, n_samples: int) -> "Face":
        sample, head, tail = np.zeros((3, capacity), np.int64)
        slope, step = np.zeros((2, capacity))
        size, factor = np.zeros(1, np.int64), np.zeros((capacity, capacity))
        return cls(size, sample, head, tail, factor, slope, step, np.zeros(n_samples))

    def follow(self, moved: Ints) -> None:
        """Renumber the planes after the store has moved them."""
        for positions in (self.head[: self.size[0]], self.tail[: self.size[0]]):
            positions[:] = moved[positions]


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
    face: Face,
    negligible: float,
    most_steps: int,
) -> tuple[int, int]:
    """Bring each sample's most violated direction into the face, if its gap is not `negligible`.

    The other arguments are those of `sweep_blocks`. Stops after about `most_steps` Newton steps,
    and returns the number of samples visited and of steps taken.
    """
    gradient, pair = scratch[0], scratch[1]
    for k in range(face.size[0]):  # Measure the slopes anew, or rounding errors would add up.
        loss = records[face.head[k]]["loss"] - records[face.tail[k]]["loss"]
        face.slope[k] = loss + _direction_dot(face, k, records, space, weights, pair)
    n_steps = _maximise(face, records, space, weights)

    for k in range(len(order)):
        first = ptr[order[k]]
        planes = records[first : ptr[order[k] + 1]]
        gaps[k] = block_gap(planes, space, weights, gradient)
        if gaps[k] > negligible and face.size[0] < len(face.head):
            tail = _reference(face, planes, first)
            head = _most_violated(planes, gradient, tail)
            if head >= 0:
                new = face.size[0]
                face.sample[new], face.slope[new] = order[k], gradient[head] - gradient[tail]
                face.head[new], face.tail[new] = first + head, first + tail
                _extend(face, records, space, zeros, pair)
                n_steps += _maximise(face, records, space, weights)
        if n_steps >= most_steps:
            return k + 1, n_steps
    return len(order), n_steps


@subroutine
def _direction_dot(
    face: Face, k: int, records: Records, space: Space, vector: Floats, pair: Floats
) -> float:
    plane_dots(records, face.head[k], face.head[k] + 1, space, vector, pair)
    head = pair[0]
    plane_dots(records, face.tail[k], face.tail[k] + 1, space, vector, pair)
    return head - pair[0]


@inlined
def _reference(face: Face, planes: Records, first: int) -> int:
    """Return the tail that the sample's directions share or, if it has none, its heaviest plane."""
    for k in range(face.size[0]):
        if first <= face.tail[k] < first + len(planes):
            return face.tail[k] - first
    heaviest = 0
    for j in range(len(planes)):
        if planes[j]["dual"] > planes[heaviest]["dual"]:
            heaviest = j
    return heaviest


@inlined
def _most_violated(planes: Records, gradient: Floats, tail: int) -> int:
    """Return the plane outside the face that most needs to gain or lose weight, or -1."""
    head, most = -1, 0.0
    for j in range(len(planes)):
        violation = gradient[j] - gradient[tail]
        if planes[j]["dual"] > 0.0:
            violation = abs(violation)
        if violation > most and not planes[j]["in_face"]:
            head, most = j, violation
    return head


@inlined
def _extend(face: Face, records: Records, space: Space, zeros: Floats, pair: Floats) -> None:
    """Take in the direction written after the last one, by adding its column to the factor."""
    size, column = face.size[0], face.step
    head, tail = face.head[size], face.tail[size]
    records[head]["in_face"] = records[tail]["in_face"] = True
    plane_add(records[head], space, 1.0, zeros)
    plane_add(records[tail], space, -1.0, zeros)
    for k in range(size + 1):
        column[k] = _direction_dot(face, k, records, space, zeros, pair)
    plane_clear(records[head], space, zeros)
    plane_clear(records[tail], space, zeros)

    _solve_transposed(face.factor, column[:size])
    for k in range(size):
        face.factor[k, size] = column[k]
    pivot = column[size] - dot(column, 0, column, 0, size)
    face.factor[size, size] = np.sqrt(max(pivot, _LEAST_PIVOT * column[size], 1e-150))
    face.size[0] += 1


@subroutine
def _maximise(face: Face, records: Records, space: Space, weights: Floats) -> int:
    """Take Newton steps, dropping the directions that block them, until one is taken in full."""
    n_steps = 0
    while face.size[0]:
        n_steps += 1
        step = face.step[: face.size[0]]
        for k in range(len(step)):
            step[k] = face.slope[k]
        _solve_transposed(face.factor, step)
        for k in range(len(step) - 1, -1, -1):
            above = dot(face.factor[k], k + 1, step, k + 1, len(step) - k - 1)
            step[k] = (step[k] - above) / face.factor[k, k]

        length, blocked = _longest_step(face, records)
        for k in range(len(step)):
            face.slope[k] *= 1.0 - length
            head, tail = records[face.head[k]], records[face.tail[k]]
            head["dual"] = max(head["dual"] + length * step[k], 0.0)
            plane_add(head, space, -length * step[k], weights)
            taken, face.outflow[face.sample[k]] = length * face.outflow[face.sample[k]], 0.0
            if taken != 0.0:
                tail["dual"] = max(tail["dual"] - taken, 0.0)
                plane_add(tail, space, taken, weights)
        if blocked < 0:
            break
        records[blocked]["dual"] = 0.0
        _drop(face, blocked, records)
    return n_steps


@inlined
def _longest_step(face: Face, records: Records) -> tuple[float, int]:
    """Return how much of the step keeps all duals feasible, and the plane that stops it, or -1.

    Also fills `face.outflow`, which must come as zeros.
    """
    for k in range(face.size[0]):
        face.outflow[face.sample[k]] += face.step[k]
    length, blocked = 1.0, -1
    for k in range(face.size[0]):
        outflow = face.outflow[face.sample[k]]
        for j, taken in ((face.head[k], -face.step[k]), (face.tail[k], outflow)):
            if length * taken > records[j]["dual"]:
                length, blocked = records[j]["dual"] / taken, j
    return length, blocked


@inlined
def _drop(face: Face, plane: int, records: Records) -> None:
    """Take a plane out of the face. If it is a tail, its first head becomes the reference."""
    size, factor = face.size[0], face.factor
    gone = 0
    while face.head[gone] != plane and face.tail[gone] != plane:
        gone += 1
    head, tail = face.head[gone], face.tail[gone]
    records[head]["in_face"] = records[tail]["in_face"] = False
    for k in range(size):
        if k != gone and face.tail[k] == tail:
            if plane == tail:  # zₖ − z_gone, which keeps the factor triangular as k > gone
                face.tail[k] = head
                face.slope[k] -= face.slope[gone]
                for row in range(gone + 1):
                    factor[row, k] -= factor[row, gone]
            records[face.tail[k]]["in_face"] = True

    for k in range(gone, size - 1):
        face.head[k], face.tail[k] = face.head[k + 1], face.tail[k + 1]
        face.sample[k], face.slope[k] = face.sample[k + 1], face.slope[k + 1]
    _delete_column(factor, size, gone)
    face.size[0] -= 1


@inlined
def _delete_column(factor: Floats, size: int, column: int) -> None:
    """Close the gap that a column leaves, and restore the triangle by Givens rotations."""
    for row in range(size):
        entries = factor[row, max(column, row - 1) : size]
        for k in range(len(entries) - 1):
            entries[k] = entries[k + 1]
    for row in range(column, size - 1):
        upper, lower = factor[row, row : size - 1], factor[row + 1, row : size - 1]
        radius = np.sqrt(upper[0] * upper[0] + lower[0] * lower[0])
        cos, sin = upper[0] / radius, lower[0] / radius
        for k in range(len(upper)):
            upper[k], lower[k] = cos * upper[k] + sin * lower[k], cos * lower[k] - sin * upper[k]


@subroutine
def _solve_transposed(factor: Floats, vector: Floats) -> None:
    """Overwrite `vector` with the solution x of Rᵀx = vector."""
    for k in range(len(vector)):
        vector[k] /= factor[k, k]
        if vector[k] != 0.0:
            add(factor[k], k + 1, vector, k + 1, len(vector) - k - 1, -vector[k])
