"""Vectors of 32 numbers for Numba, with comparisons that return bit masks.

These are LLVM's portable vector operations, so they compile for any processor. A scalar given
beside a vector is rounded to the vector's type and stands in every lane.

Numba notices a change only in the file that defines a cached function. After editing any file
in this folder, delete the folder's `__pycache__`.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model
from numpy.typing import DTypeLike, NDArray

WIDTH = 32

# Numba supplies the first parameter of an intrinsic, which its type hints do not say.
intrinsic: Any = extending.intrinsic


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray:
    """Like `np.empty`, but starting on a cache line, so that no vector straddles two."""
    length = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(length + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % 64)


class Lanes(types.Type):
    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), WIDTH))


def _as_vector(context: Any, builder: Any, value: Any, given: types.Type, lanes: Lanes) -> Any:
    if isinstance(given, Lanes):
        return value
    empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.dtype), ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    element = builder.gep(data, [builder.mul(arguments[1], arguments[1].type(WIDTH))])
    return builder.bitcast(element, context.get_value_type(Lanes(array.dtype)).as_pointer())


@intrinsic
def load(typing_context: Any, array: Any, row: Any) -> Any:
    """Read one row of a C-contiguous array, viewed as rows of 32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(typing_context: Any, array: Any, row: Any, values: Any) -> Any:
    """Write one row of a C-contiguous array, viewed as rows of 32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, types.intp, Lanes(array.dtype)), generate


@intrinsic
def filled(typing_context: Any, like: Any, value: Any) -> Any:
    """Put one value in every lane, with the element type of the array `like`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[1], value, signature.return_type)

    return Lanes(like.dtype)(like, value), generate


def _lanewise(emit: Callable[[Any, Any, Any], Any], *, mask: bool = False) -> Any:
    """Make an operation on two operands, of which at least one is a vector."""

    @intrinsic
    def operation(typing_context: Any, left: Any, right: Any) -> Any:
        lanes = left if isinstance(left, Lanes) else right

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = _as_vector(context, builder, arguments[0], left, lanes)
            result = emit(builder, first, _as_vector(context, builder, arguments[1], right, lanes))
            return (
                builder.zext(builder.bitcast(result, ir.IntType(WIDTH)), ir.IntType(64)) if mask else result
            )

        return (types.int64 if mask else lanes)(left, right), generate

    return operation


def _add_square(builder: Any, total: Any, term: Any) -> Any:
    if isinstance(total.type.element, ir.DoubleType):
        # Unfused, so that float64 lanes give the very same bits as the scalar definition.
        return builder.fadd(total, builder.fmul(term, term))
    return _call(builder, f"llvm.fmuladd.v{WIDTH}f32", total.type, [term, term, total])


def _on_bits(builder: Any, name: str, left: Any, right: Any) -> Any:
    """Non-negative floats are ordered as their bits are, and integer comparisons are quicker."""
    bits = 64 if isinstance(left.type.element, ir.DoubleType) else 32
    integers = ir.VectorType(ir.IntType(bits), WIDTH)
    operands = [builder.bitcast(left, integers), builder.bitcast(right, integers)]
    return builder.bitcast(_call(builder, f"llvm.{name}.v{WIDTH}i{bits}", integers, operands), left.type)


def _call(builder: Any, name: str, returns: Any, operands: list[Any], **flags: Any) -> Any:
    shape = ir.FunctionType(returns, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), operands, **flags)


add = _lanewise(lambda builder, a, b: builder.fadd(a, b))
subtract = _lanewise(lambda builder, a, b: builder.fsub(a, b))
multiply = _lanewise(lambda builder, a, b: builder.fmul(a, b))
add_square = _lanewise(_add_square)
# Right unless both operands are negative.
minimum = _lanewise(lambda builder, a, b: _on_bits(builder, "smin", a, b))
maximum = _lanewise(lambda builder, a, b: _on_bits(builder, "smax", a, b))
# Right unless both operands are positive.
most_negative = _lanewise(lambda builder, a, b: _on_bits(builder, "umax", a, b))
# Comparisons with NaN are false, which is how the padding of the last leaf is ignored.
at_most = _lanewise(lambda builder, a, b: builder.fcmp_ordered("<=", a, b), mask=True)
below = _lanewise(lambda builder, a, b: builder.fcmp_ordered("<", a, b), mask=True)


@intrinsic
def where_equal(typing_context: Any, labels: Any, label: Any, chosen: Any, otherwise: Any) -> Any:
    """Take `chosen` in the lanes that hold the integer `label`, and `otherwise` in the rest."""
    lanes = otherwise if isinstance(otherwise, Lanes) else Lanes(otherwise)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        equal = builder.icmp_signed(
            "==", arguments[0], _as_vector(context, builder, arguments[1], label, labels)
        )
        yes = _as_vector(context, builder, arguments[2], chosen, lanes)
        return builder.select(equal, yes, _as_vector(context, builder, arguments[3], otherwise, lanes))

    return lanes(labels, label, chosen, otherwise), generate


_TALLY = Lanes(types.int32)


@intrinsic
def empty_tally(typing_context: Any) -> Any:
    """A count for each lane. Over many rows it is cheaper than counting the bits of masks."""
    return _TALLY(), lambda context, builder, signature, _: ir.Constant(context.get_value_type(_TALLY), None)


@intrinsic
def tally_at_most(typing_context: Any, tally: Any, values: Any, limit: Any) -> Any:
    """Add one to the lanes whose value is at most `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        within = builder.fcmp_ordered(
            "<=", arguments[1], _as_vector(context, builder, arguments[2], limit, values)
        )
        return builder.sub(arguments[0], builder.sext(within, arguments[0].type))

    return _TALLY(tally, values, limit), generate


@intrinsic
def tally_sum(typing_context: Any, tally: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = _call(builder, f"llvm.vector.reduce.add.v{WIDTH}i32", ir.IntType(32), [arguments[0]])
        return builder.sext(total, ir.IntType(64))

    return types.int64(tally), generate


@intrinsic
def lane_count(typing_context: Any, mask: Any) -> Any:
    """The number of lanes in a mask."""
    return types.int64(types.int64), lambda context, builder, signature, masks: builder.ctpop(masks[0])


@intrinsic
def first_lane(typing_context: Any, mask: Any) -> Any:
    """The lowest lane of a mask that is not empty. `mask &= mask - 1` then removes it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


@intrinsic
def keep_loops_rolled(typing_context: Any) -> Any:
    """Stop LLVM unrolling the calling function's loops. They are short, so set-up would dominate."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add("optsize")
        builder.function.attributes.add("noinline")  # Inlining into Numba's wrapper would drop the first.
        return context.get_dummy_value()

    return types.void(), generate


@intrinsic
def least_lane(typing_context: Any, values: Any, mask: Any) -> Any:
    """The least value among the lanes of a mask, or infinity if there is none."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.bitcast(
            builder.trunc(arguments[1], ir.IntType(WIDTH)), ir.VectorType(ir.IntType(1), WIDTH)
        )
        vector = builder.select(chosen, arguments[0], ir.Constant(arguments[0].type, [math.inf] * WIDTH))
        name = f"llvm.vector.reduce.fmin.v{WIDTH}f{values.dtype.bitwidth}"
        return _call(builder, name, vector.type.element, [vector], fastmath=("nnan",))

    return values.dtype(values, types.int64), generate
