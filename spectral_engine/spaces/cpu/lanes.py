"""A 16-lane vector type for Numba. One value holds one row of a panel.

The intrinsics emit plain LLVM vector code, which LLVM splits into the registers of the host: AVX-512,
AVX2 or Neon. Arithmetic takes two vectors, or a scalar and a vector, and may fuse into multiply-adds;
nothing is reassociated.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

WIDTH = 16
_I32 = ir.IntType(32)
intrinsic: Any = extending.intrinsic  # its type hints count the typing context as an argument


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _splat(builder: Any, scalar: Any) -> Any:
    undefined = ir.Constant(ir.VectorType(scalar.type, WIDTH), ir.Undefined)
    first = builder.insert_element(undefined, scalar, _I32(0))
    return builder.shuffle_vector(first, undefined, ir.Constant(ir.VectorType(_I32, WIDTH), None))


def _as_lanes(context: Any, builder: Any, value: Any, source: types.Type, lanes: Lanes) -> Any:
    if not isinstance(source, Lanes):
        return _splat(builder, context.cast(builder, value, source, lanes.dtype))
    convert = builder.fpext if source.dtype.bitwidth < lanes.dtype.bitwidth else builder.fptrunc
    return value if source == lanes else convert(value, context.get_value_type(lanes))


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    panel, row = signature.args[:2]
    data = context.make_array(panel)(context, builder, arguments[0]).data
    rows = builder.bitcast(data, context.get_value_type(Lanes(panel.dtype)).as_pointer())
    return builder.gep(rows, [context.cast(builder, arguments[1], row, types.intp)])


@intrinsic
def load(_: Any, panel: Any, row: Any) -> Any:
    """panel[row], for a C-contiguous panel."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row_pointer(context, builder, signature, arguments), align=4)

    return Lanes(panel.dtype)(panel, row), emit


@intrinsic
def store(_: Any, panel: Any, row: Any, value: Any) -> Any:
    """panel[row] = value, in the panel's precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _as_lanes(context, builder, arguments[2], value, Lanes(panel.dtype))
        builder.store(lanes, _row_pointer(context, builder, signature, arguments), align=4)

    return types.void(panel, row, value), emit


@intrinsic
def prefetch(_: Any, panel: Any, row: Any) -> Any:
    """Ask the cache for panel[row], which may lie past the panel's end."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = builder.bitcast(_row_pointer(context, builder, signature, arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, WIDTH * panel.dtype.bitwidth // 8, 64):
            builder.call(function, [builder.gep(start, [_I32(offset)]), _I32(0), _I32(3), _I32(1)])

    return types.void(panel, row), emit


@intrinsic
def zero(_: Any, like: Any) -> Any:
    """A vector of zeros, in the precision of the array `like`."""
    lanes = Lanes(like.dtype)
    return lanes(like), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)


@intrinsic
def zero_tile(typing: Any, like: Any) -> Any:
    """A tuple of zero vectors that fills half of the host's vector registers."""
    from numba.core.registry import cpu_target

    features = cpu_target.target_context.codegen().magic_tuple()[2]
    bits = 8192 if "+avx512f" in features else 2048
    tile = types.UniTuple(Lanes(like.dtype), bits // (WIDTH * like.dtype.bitwidth))
    return tile(like), lambda context, *_: ir.Constant(context.get_value_type(tile), None)


@intrinsic
def add_outer(_: Any, panel: Any, row: Any, column: Any, stride: Any, vector: Any, tile: Any) -> Any:
    """tile[i] + s[i] * vector, where s starts at panel[row, column] and moves `stride` entries a step."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = _row_pointer(context, builder, signature, arguments)
        entry = builder.gep(builder.bitcast(start, start.type.pointee.element.as_pointer()), [arguments[2]])
        result = arguments[5]
        for i in range(tile.count):
            term = builder.fmul(_splat(builder, builder.load(entry)), arguments[4], flags=["contract"])
            total = builder.fadd(builder.extract_value(result, i), term, flags=["contract"])
            result = builder.insert_value(result, total, i)
            entry = builder.gep(entry, [arguments[3]])
        return result

    return tile(panel, row, types.intp, types.intp, vector, tile), emit


@intrinsic
def add_tile(_: Any, panel: Any, row: Any, tile: Any) -> Any:
    """panel[row + i] += tile[i], in the panel's precision."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = _row_pointer(context, builder, signature, arguments)
        for i in range(tile.count):
            target = builder.gep(first, [_I32(i)])
            term = _as_lanes(
                context, builder, builder.extract_value(arguments[2], i), tile.dtype, Lanes(panel.dtype)
            )
            builder.store(builder.fadd(builder.load(target, align=4), term), target, align=4)

    return types.void(panel, row, tile), emit


@intrinsic
def pointer(_: Any, address: Any, like: Any) -> Any:
    """The integer `address` as a pointer to entries of the array `like`'s type."""
    kind = types.CPointer(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(kind))

    return kind(address, like), emit


def _define(function: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def operate(_: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = zip(arguments, signature.args, strict=True)
            a, b = (_as_lanes(context, builder, value, kind, lanes) for value, kind in operands)
            return getattr(builder, instruction)(a, b, flags=["contract"])

        return lanes(left, right), emit

    @overload(function)
    def _(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return operate(left, right)

        return implementation if isinstance(right, Lanes) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
