"""Eight numbers that the processor's SIMD instructions treat as one, so that a ray tests eight boxes at once.

In plain Python they are a row of a NumPy array. numba finds no vector instructions by itself, so this file gives it
a type for them, and the LLVM instruction for each operation.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from ...boxes import Floats

LANES = 8
LOWEST_LANE = np.array([(mask & -mask).bit_length() - 1 for mask in range(1 << LANES)], np.int8)
Lanes = Any


def row_of(table: Floats, row: int | np.uint64) -> Lanes:
    return table[row]


def later(a: Lanes, b: Lanes | float) -> Lanes:
    return np.maximum(a, b)


def earlier(a: Lanes, b: Lanes | float) -> Lanes:
    return np.minimum(a, b)


def at_most(a: Lanes, b: Lanes) -> int:
    """A mask with one bit for each lane."""
    return int(np.packbits(a <= b, bitorder="little")[0])


class _LanesType(types.Type):
    """What numba takes for Lanes."""


_TYPE, _VECTOR = _LanesType("Lanes"), ir.VectorType(ir.DoubleType(), LANES)
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _teach(
    function: Callable[..., Any], emit: Callable[..., Any], result: Any = _TYPE, first: Any = _LanesType
) -> None:
    """Compile `function(a, b)` as `emit(builder, a, b)`. A float as b stands for that float in every lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = values
        if first is types.Array:
            a = context.make_array(signature.args[0])(context, builder, a).data
        if b.type == ir.DoubleType():
            b = builder.insert_element(_VECTOR(ir.Undefined), b, ir.IntType(32)(0))
            b = builder.shuffle_vector(b, b, ir.VectorType(ir.IntType(32), LANES)(None))
        return emit(builder, a, b)

    type_callable(function)(lambda _: lambda a, b: result if isinstance(a, first) else None)
    lower_builtin(function, first, types.Any)(lower)


def _load(builder: Any, data: Any, row: Any) -> Any:
    return builder.load(builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row]), align=8)


def _mask(builder: Any, a: Any, b: Any) -> Any:
    return builder.zext(builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(LANES)), ir.IntType(64))


_teach(row_of, _load, first=types.Array)
_teach(operator.sub, ir.IRBuilder.fsub)
_teach(operator.mul, ir.IRBuilder.fmul)
_teach(operator.getitem, ir.IRBuilder.extract_element, types.float64)
_teach(later, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_teach(earlier, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_teach(at_most, _mask, types.int64)
