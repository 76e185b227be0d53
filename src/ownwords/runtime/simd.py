"""Primitives for kernels: float32 vectors of the host's width, prefetch and random numbers.

Positions count elements from the start of a C-contiguous array of any shape. The vectors are
LLVM's own, so the same source compiles to AVX-512, AVX2, SSE or NEON.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from ownwords.runtime.kernels import inline


def _lanes() -> int:
    chosen = vars(config)["CPU_FEATURES"]
    features = (get_host_cpu_features() if chosen is None else chosen).split(",")
    if "+avx512f" in features:
        return 16
    return 8 if "+avx" in features else 4


LANES = _lanes()
_I32 = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _VectorType(types.Type):
    pass


_vector = _VectorType(f"float32x{LANES}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _primitive(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def _address(context: Any, builder: Any, kind: Any, args: Any, target: Any) -> Any:
    data = context.make_array(kind)(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), target.as_pointer())


def _call(builder: Any, name: str, args: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(args))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, args)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes)
    )


def _in_every_lane(builder: Any, number: Any) -> Any:
    one = builder.insert_element(ir.Constant(_VECTOR, ir.Undefined), number, _I32(0))
    return _shuffle(builder, one, one, [0] * LANES)


def _is_floats(array: Any, writing: bool = False) -> bool:
    return array.dtype == types.float32 and array.layout == "C" and (array.mutable or not writing)


@_primitive
def load(_: Any, array: Any, position: Any) -> Any:
    """Read LANES numbers from a float32 or int8 array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = ir.VectorType(context.get_data_type(array.dtype), LANES)
        value = builder.load(_address(context, builder, array, args, stored), align=1)
        return value if array.dtype == types.float32 else builder.sitofp(value, _VECTOR)

    usable = array.dtype in (types.float32, types.int8) and array.layout == "C"
    return (_vector(array, types.intp), build) if usable else None


@_primitive
def store(_: Any, array: Any, position: Any, value: Any) -> Any:
    """Write LANES numbers to a float32 array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args, _VECTOR), align=1)

    usable = _is_floats(array, writing=True)
    return (types.void(array, types.intp, _vector), build) if usable else None


@_primitive
def load_word(_: Any, array: Any, position: Any) -> Any:
    """Read eight bytes as one little-endian number; the array must extend that far."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args, ir.IntType(64)), align=1)

    return types.uint64(array, types.intp), build


def _prefetcher(writing: bool) -> Any:
    @_primitive
    def fetch(_: Any, array: Any, position: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
            address = _address(context, builder, array, args, ir.IntType(8))
            kind = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
            function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            builder.call(function, [address, _I32(int(writing)), _I32(3), _I32(1)])

        return types.void(array, types.intp), build

    return fetch


# Start fetching one cache line; a position outside the array is harmless. `claim` also takes the
# line away from other cores, which saves a second round trip when it is written.
prefetch, claim = _prefetcher(False), _prefetcher(True)


@_primitive
def splat(_: Any, value: Any) -> Any:
    """Return a vector with this number in every lane."""
    return _vector(types.float32), lambda _, builder, __, args: _in_every_lane(builder, args[0])


@_primitive
def splat_at(_: Any, array: Any, position: Any) -> Any:
    """Return a vector with one number of a float32 array in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        number = builder.load(_address(context, builder, array, args, ir.FloatType()))
        return _in_every_lane(builder, number)

    return (_vector(array, types.intp), build) if _is_floats(array) else None


@_primitive
def if_positive(_: Any, test: Any, value: Any, otherwise: Any) -> Any:
    """Return `value` in the lanes where `test` is above zero, and `otherwise` in the rest."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        positive = builder.fcmp_ordered(">", args[0], ir.Constant(_VECTOR, None))
        return builder.select(positive, args[1], args[2])

    return _vector(_vector, _vector, _vector), build


@_primitive
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a * b + c, fused where the processor can."""
    return _vector(_vector, _vector, _vector), lambda _, b, __, args: _call(b, "fmuladd", args)


@_primitive
def total(_: Any, value: Any) -> Any:
    """Add the lanes up, in a fixed order."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, width = args[0], LANES
        while width := width // 2:
            low = _shuffle(builder, value, value, list(range(width)))
            high = _shuffle(builder, value, value, list(range(width, 2 * width)))
            value = builder.fadd(low, high)
        return builder.extract_element(value, _I32(0))

    return types.float32(_vector), build


@_primitive
def store_totals(_: Any, array: Any, position: Any, values: Any) -> Any:
    """Add up the lanes of each of up to eight vectors, and store eight numbers."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def pairs(a: Any, b: Any) -> Any:  # Sums of neighbours, within blocks of four lanes.
            evens = [i + j for i in range(0, LANES, 4) for j in (0, 2, LANES, LANES + 2)]
            odds = [lane + 1 for lane in evens]
            return builder.fadd(_shuffle(builder, a, b, evens), _shuffle(builder, a, b, odds))

        vectors = (cgutils.unpack_tuple(builder, args[2]) + [ir.Constant(_VECTOR, None)] * 8)[:8]
        while len(vectors) > 2:
            vectors = [pairs(a, b) for a, b in zip(vectors[::2], vectors[1::2], strict=True)]
        blocks = ([i + j + k for j in (0, LANES) for k in range(4)] for i in range(0, LANES, 4))
        sums = reduce(builder.fadd, (_shuffle(builder, vectors[0], vectors[1], b) for b in blocks))
        builder.store(sums, _address(context, builder, array, args, sums.type), align=1)

    return types.void(array, types.intp, values), build


def _vectors_at(context: Any, builder: Any, kind: Any, args: Any, count: int) -> list[Any]:
    """Return the addresses of `count` vectors that follow one another."""
    first = _address(context, builder, kind, args, _VECTOR)
    return [builder.gep(first, [_I32(k)]) for k in range(count)]


# A row is a tuple of vectors, and stays in registers as far as there are enough of them.
@_primitive
def zero_row(_: Any, columns: Any) -> Any:
    """Return one vector of zeros for each item of the tuple `columns`."""
    row = types.UniTuple(_vector, len(columns))
    return row(columns), lambda context, *_: context.get_constant_null(row)


@_primitive
def load_row(_: Any, array: Any, position: Any, columns: Any) -> Any:
    """Read one vector for each item of the tuple `columns`."""
    row = types.UniTuple(_vector, len(columns))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _vectors_at(context, builder, array, args, len(row))
        return cgutils.pack_array(builder, [builder.load(place, align=1) for place in places])

    return (row(array, types.intp, columns), build) if _is_floats(array) else None


@_primitive
def plus_row(_: Any, array: Any, position: Any, factor: Any, row: Any) -> Any:
    """Return `row` plus `factor` times the row that is stored at this position."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = _vectors_at(context, builder, array, args, len(row))
        sums = [
            _call(builder, "fmuladd", [args[2], builder.load(place, align=1), vector])
            for place, vector in zip(places, cgutils.unpack_tuple(builder, args[3]), strict=True)
        ]
        return cgutils.pack_array(builder, sums)

    return (row(array, types.intp, _vector, row), build) if _is_floats(array) else None


def _row_writer(adding: bool) -> Any:
    @_primitive
    def write(_: Any, array: Any, position: Any, factor: Any, row: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
            places = _vectors_at(context, builder, array, args, len(row))
            for place, vector in zip(places, cgutils.unpack_tuple(builder, args[3]), strict=True):
                if adding:
                    stored = builder.load(place, align=1)
                    value = _call(builder, "fmuladd", [args[2], vector, stored])
                else:
                    value = builder.fmul(args[2], vector)
                builder.store(value, place, align=1)

        signature = types.void(array, types.intp, _vector, row)
        return (signature, build) if _is_floats(array, writing=True) else None

    return write


# Write `factor` times a row at a position, or add it to what is there.
store_row, add_row = _row_writer(False), _row_writer(True)


def _unary(emit: Callable[..., Any]) -> Any:
    @_primitive
    def apply(_: Any, a: Any) -> Any:
        return _vector(_vector), lambda _, builder, __, args: emit(builder, *args)

    return apply


def _binary(emit: Callable[..., Any]) -> Any:
    @_primitive
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _vector(_vector, _vector), lambda _, builder, __, args: emit(builder, *args)

    return apply


def _define(python: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    apply = _binary(instruction)
    overload(python)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _vector else None)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
larger = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
smaller = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
root = _unary(lambda builder, a: _call(builder, "sqrt", [a]))
_INTEGERS = ir.VectorType(_I32, LANES)
_from_bits = _unary(lambda builder, a: builder.bitcast(builder.fptosi(a, _INTEGERS), _VECTOR))


@inline
def _nearest(x: Any) -> Any:
    return (x + splat(1.5 * 2.0**23)) - splat(1.5 * 2.0**23)


@inline
def _power_of_two(n: Any) -> Any:
    return _from_bits(fma(n, splat(2.0**23), splat(127 * 2.0**23)))


@inline
def exp(x: Any) -> Any:
    """Return e ** x to five digits, for x within ±80."""
    n = _nearest(x * splat(1.442695041))
    r = fma(n, splat(-0.693147181), x)
    series = fma(fma(fma(r, splat(1 / 120), splat(1 / 24)), r, splat(1 / 6)), r, splat(0.5))
    return fma(series, r * r, r + splat(1.0)) * _power_of_two(n)


@inline
def log1p(x: Any) -> Any:
    """Return log(1 + x) to within 1e-4, for x from 0 to 1."""
    series = fma(fma(x, splat(-0.05875), splat(0.22568)), x, splat(-0.4713))
    return fma(series, x, splat(0.99745)) * x


@inline
def prefetch_row(matrix: Any, row: int) -> None:
    """Ask for every cache line of a row that will soon be needed."""
    width = matrix.shape[1]
    for column in range(0, width, 64 // matrix.itemsize):
        prefetch(matrix, row * width + column)


@inline
def scramble(value: Any) -> Any:
    """Return 64 well-mixed bits (SplitMix64). Over a counter, this is a random generator."""
    value = (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inline
def uniform(counter: Any) -> Any:
    """Return the random number in [0, 1) that belongs to `counter`."""
    return np.float32(np.int32(scramble(counter) >> np.uint64(40))) * np.float32(2.0**-24)
