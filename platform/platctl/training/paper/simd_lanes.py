"""A numba type for 32 float32 numbers that are computed on together, in SIMD registers.

Left to itself, the compiler checks every short loop for overlapping arrays, and keeps running
sums in memory. With this type the kernel says what it means, and LLVM fits it to any processor.
"""

# mypy: disable-error-code="no-untyped-call"

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FUSED = ("contract",)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _load(typing: Any, array: Any, row: Any, start: Any) -> Any:
    """array[row, start : start + LANES]"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _lanes(array, types.intp, types.intp), generate


def _store(typing: Any, array: Any, row: Any, start: Any, values: Any) -> Any:
    """array[row, start : start + LANES] = values"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, array, *arguments[:3]), align=4)
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp, _lanes), generate


def _total(typing: Any, values: Any) -> Any:
    """The sum, by halves."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, half = arguments[0], LANES // 2
        while half:
            halves = (_picked(builder, vector, range(at, at + half)) for at in (0, half))
            vector, half = builder.fadd(*halves), half // 2
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(_lanes), generate


load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
total: Any = intrinsic(_total)


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, start: Any) -> Any:
    view = context.make_array(kind)(context, builder, array)
    pointer = cgutils.get_item_pointer(context, builder, kind, view, [row, start])
    return builder.bitcast(pointer, _VECTOR.as_pointer())


def _picked(builder: Any, vector: Any, positions: Any) -> Any:
    mask = ir.VectorType(ir.IntType(32), len(positions))(list(positions))
    return builder.shuffle_vector(vector, vector, mask)


def _spread(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return _picked(builder, first, [0] * LANES)


def _define(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """Let `function` take two of these, or one and a float32."""
    pairs = [(_lanes, _lanes), (_lanes, types.float32), (types.float32, _lanes)]
    type_callable(function)(lambda _: lambda a, b: _lanes if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(function, *pair)(
            lambda _, builder, __, values: emit(builder, *(_spread(builder, v) for v in values))
        )


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
