"""The loops that training spends its time in, as explicit vector instructions, and a prefetch.

LLVM unrolls these loops for long arrays and leaves up to 31 entries to scalar code. Rows are
short, so that code would do most of the work, several times slower. Here a row goes in steps of
eight entries, and what is left in at most one step each of four, two and one.

Kernels call `dot`, `add` and `mix`, on C-contiguous arrays that are indexed as if flat. The plain
loops at the end state what these compute, and stand in when Numba checks bounds or is off.
"""

from collections.abc import Iterator
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from sklearn_lssvm.runtime.numba_hooks import cgutils

_LANES = 8
_LINE = 64  # bytes of the cache
_FLAGS = ("reassoc", "contract", "nsz")
_DOUBLE = ir.DoubleType()


class _Stretch:
    """Emits loads and stores for an array, from a flat index on."""

    def __init__(self, context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> None:
        self._builder, self._entry = builder, context.get_data_type(array_type.dtype)
        self._first = builder.gep(
            context.make_array(array_type)(context, builder, array).data, [start]
        )

    def load(self, at: Any, lanes: int) -> Any:
        vector = self._builder.load(self._address(at, lanes), align=1)
        if self._entry == _DOUBLE:
            return vector
        widen = self._builder.uitofp if isinstance(self._entry, ir.IntType) else self._builder.fpext
        return widen(vector, ir.VectorType(_DOUBLE, lanes))

    def index(self, at: Any) -> Any:
        return self._builder.zext(self._builder.load(self._builder.gep(self._first, [at])), at.type)

    def store(self, at: Any, vector: Any) -> None:
        self._builder.store(vector, self._address(at, vector.type.count), align=1)

    def _address(self, at: Any, lanes: int) -> Any:
        pointer = ir.VectorType(self._entry, lanes).as_pointer()
        return self._builder.bitcast(self._builder.gep(self._first, [at]), pointer)


def _steps(builder: Any, n: Any) -> Iterator[tuple[Any, int]]:
    """Yield (position, lanes) within a loop over full vectors, then within a test for each bit."""
    with cgutils.for_range(builder, builder.sdiv(n, n.type(_LANES))) as loop:
        yield builder.mul(loop.index, n.type(_LANES)), _LANES
    for lanes in (4, 2, 1):
        with builder.if_then(cgutils.is_not_null(builder, builder.and_(n, n.type(lanes)))):
            yield builder.and_(n, n.type(-2 * lanes)), lanes


def _stretches(context: Any, builder: Any, signature: Any, args: Any) -> list[_Stretch]:
    return [_Stretch(context, builder, signature.args[k], args[k], args[k + 1]) for k in (0, 2)]


@intrinsic
def _vector_dot(typing: Any, left: Any, i: Any, right: Any, j: Any, n: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = _stretches(context, builder, signature, args)
        zeros = ir.VectorType(_DOUBLE, _LANES)(None)
        sums = cgutils.alloca_once_value(builder, zeros)
        for at, lanes in _steps(builder, args[4]):
            product = builder.fmul(left.load(at, lanes), right.load(at, lanes), flags=_FLAGS)
            padded = _shuffle(builder, product, [min(k, lanes) for k in range(_LANES)])
            builder.store(builder.fadd(builder.load(sums), padded, flags=_FLAGS), sums)
        total = builder.load(sums)
        for half in (4, 2, 1):
            low, high = (_shuffle(builder, total, range(k, k + half)) for k in (0, half))
            total = builder.fadd(low, high)
        return builder.extract_element(total, cgutils.int32_t(0))

    return types.float64(left, types.intp, right, types.intp, types.intp), emit


@intrinsic
def _vector_add(typing: Any, source: Any, i: Any, target: Any, j: Any, n: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target = _stretches(context, builder, signature, args)
        one = builder.insert_element(ir.VectorType(_DOUBLE, 1)(None), args[5], cgutils.int32_t(0))
        for at, lanes in _steps(builder, args[4]):
            factors = _shuffle(builder, one, [0] * lanes)
            product = builder.fmul(factors, source.load(at, lanes), flags=_FLAGS)
            target.store(at, builder.fadd(target.load(at, lanes), product, flags=_FLAGS))
        return context.get_dummy_value()

    return types.none(source, types.intp, target, types.intp, types.intp, types.float64), emit


@intrinsic
def _vector_mix(typing: Any, factors: Any, rows: Any, i: Any, n: Any, table: Any, out: Any) -> Any:
    """Unlike a loop of `add`, this keeps its sums in registers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = context.make_array(signature.args[5])(context, builder, args[5]).nitems
        factors, rows, table, out = (
            _Stretch(context, builder, signature.args[k], args[k], start)
            for k, start in [(0, args[2]), (1, args[2]), (4, width.type(0)), (5, width.type(0))]
        )
        for at, lanes in _steps(builder, width):
            sums = cgutils.alloca_once_value(builder, out.load(at, lanes))
            with cgutils.for_range(builder, args[3]) as loop:
                row = table.load(builder.add(builder.mul(rows.index(loop.index), width), at), lanes)
                factor = _shuffle(builder, factors.load(loop.index, 1), [0] * lanes)
                product = builder.fmul(factor, row, flags=_FLAGS)
                builder.store(builder.fadd(builder.load(sums), product, flags=_FLAGS), sums)
            out.store(at, builder.load(sums))
        return context.get_dummy_value()

    return types.none(factors, rows, types.intp, types.intp, table, out), emit


@intrinsic
def _prefetch(typing: Any, array: Any, i: Any, n: Any) -> Any:
    """Ask for `n` entries from i on to be brought into the cache. Any range is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        ends, size = (args[1], builder.add(args[1], args[2])), args[1].type
        begin, end = (builder.ptrtoint(builder.gep(data, [at]), size) for at in ends)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        first_line = builder.and_(begin, size(-_LINE))
        with cgutils.for_range_slice(builder, first_line, end, size(_LINE)) as (line, _):
            address = builder.inttoptr(line, cgutils.voidptr_t)
            builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp), emit


def _shuffle(builder: Any, vector: Any, lanes: Any) -> Any:
    """Pick `lanes` of a vector. A lane past its end gives zero."""
    mask = ir.VectorType(cgutils.int32_t, len(lanes))(list(lanes))
    return builder.shuffle_vector(vector, vector.type(None), mask)


@register_jitable
def _plain_dot(left: NDArray[Any], i: int, right: NDArray[Any], j: int, n: int) -> float:
    first, second, total = left.reshape(left.size), right.reshape(right.size), 0.0
    for k in range(n):
        total += np.float64(first[i + k]) * second[j + k]
    return total


@register_jitable
def _plain_add(
    source: NDArray[Any], i: int, target: NDArray[Any], j: int, n: int, factor: float
) -> None:
    first, second = source.reshape(source.size), target.reshape(target.size)
    for k in range(n):
        second[j + k] += factor * np.float64(first[i + k])


@register_jitable
def _plain_mix(
    factors: NDArray[Any], rows: NDArray[Any], i: int, n: int, table: NDArray[Any], out: Any
) -> None:
    for k in range(i, i + n):
        _plain_add(table, rows[k] * out.size, out, 0, out.size, factors[k])


_IS_PLAIN = numba.config.BOUNDSCHECK or numba.config.DISABLE_JIT  # type: ignore[attr-defined]
dot: Any = _plain_dot if _IS_PLAIN else _vector_dot
add: Any = _plain_add if _IS_PLAIN else _vector_add
mix: Any = _plain_mix if _IS_PLAIN else _vector_mix
prefetch: Any = register_jitable(lambda array, i, n: None) if _IS_PLAIN else _prefetch
