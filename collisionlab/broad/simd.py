"""Eight box tests at once, with the processor's SIMD instructions.

The boxes must be stored column by column, so that eight xmin lie side by side, and be followed by eight spare
rows. An answer is a mask with one bit a lane. Each primitive is written twice: in Python, which says what it does,
and as the LLVM vector instructions that kernels use, since numba does not find those by itself.
"""

import inspect
from collections.abc import Callable
from functools import cache, partial, reduce
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import lower_builtin, type_callable

from ..boxes import Floats, Ints
from ..kernels import Function, direct_kernel, inline
from ..kernels.stack import pack, push_if, unsigned
from .aabb import AABB, dimension, overlaps_row

LANES = 8
MOST_NOTES = 64  # So many masks may wait for `list_noted`.

_SET = [[lane for lane in range(LANES) if mask >> lane & 1] for mask in range(1 << LANES)]
_COUNTS = np.array([len(lanes) for lanes in _SET], np.int8)
# Each entry lists the lanes of one mask, a byte for each.
_LISTS = np.array([int.from_bytes(bytes(lanes), "little") for lanes in _SET], np.int64)


# A kernel's argument `simd` is True or None. numba compiles each by itself, and leaves the other's branches out.
Simd = bool | None


@cache
def _scalar_twin(kernel: Callable[..., None]) -> Callable[..., None]:
    """A direct kernel takes one set of argument types, so `simd=None` needs its own. It compiles when first called."""
    return direct_kernel(inspect.unwrap(kernel))


def kernel_for(simd: Simd, kernel: Callable[..., None]) -> Callable[..., None]:
    """The form of a kernel that takes this value of `simd`, and so makes its box tests eight or one at a time."""
    return kernel if simd else _scalar_twin(kernel)


def empty_columns(count: int, width: int) -> Floats:
    return np.empty((count + LANES, width), order="F")


@inline
def overlap_lanes(box: AABB, boxes: Floats, first: int) -> int:
    """The box test, against the eight rows from `first`."""
    dim = dimension(boxes)
    mask = at_most(boxes[:, 0], first, box.xmax) & at_least(boxes[:, dim], first, box.xmin)
    if dim > 1:
        mask &= at_most(boxes[:, 1], first, box.ymax) & at_least(boxes[:, dim + 1], first, box.ymin)
    if dim > 2:
        mask &= at_most(boxes[:, 2], first, box.zmax) & at_least(boxes[:, 5], first, box.zmin)
    return mask


@inline
def lanes_before(stop: int, first: int) -> int:
    return (1 << min(stop - first, LANES)) - 1


@inline
def lane_count(mask: int) -> int:
    return int(_COUNTS[unsigned(mask)])


@inline
def push_lanes(stack: Ints, top: int, first: int, mask: int) -> int:
    """Push first + lane for each lane of the mask, with no branch. The stack needs room for all eight."""
    _write_lanes(stack, top, first, _LISTS[unsigned(mask)])
    return top + lane_count(mask)


@inline
def note_lanes(notes: Ints, count: int, first: int, mask: int) -> int:
    """Put off a `push_lanes`, for the reason that core/candidates.py gives. A note takes two items."""
    notes[unsigned(2 * count)], notes[unsigned(2 * count + 1)] = first, mask
    return count + 1


@inline
def list_noted(notes: Ints, count: int, hits: Ints) -> int:
    """Push the lanes of all notes. Returns the number of these hits."""
    top = 0
    for note in range(count):
        top = push_lanes(hits, top, notes[unsigned(2 * note)], notes[unsigned(2 * note + 1)])
    return top


@inline
def overlap_mask(box: AABB, boxes: Floats, first: int, stop: int, simd: Simd) -> int:
    """The box test, against at most eight rows."""
    if simd is None:
        mask = 0
        for row in range(first, stop):
            mask |= int(overlaps_row(box, boxes, row)) << (row - first)
        return mask
    return overlap_lanes(box, boxes, first) & lanes_before(stop, first)


@inline
def push_overlapping(stack: Ints, top: int, box: AABB, boxes: Floats, first: int, stop: int, simd: Simd) -> int:
    """Push each row from `first` to `stop` that overlaps the box. Returns the new top."""
    return push_overlapping_pairs(stack, top, 0, box, boxes, first, stop, simd)


@inline
def push_overlapping_pairs(
    stack: Ints, top: int, a: int, box: AABB, boxes: Floats, first: int, stop: int, simd: Simd
) -> int:
    """The same for the box of a, as packed pairs (a, row)."""
    if simd is None:
        for row in range(first, stop):
            top = push_if(stack, top, pack(a, row), overlaps_row(box, boxes, row))
        return top
    while True:
        top = push_lanes(stack, top, pack(a, first), overlap_lanes(box, boxes, first) & lanes_before(stop, first))
        first += LANES
        if first >= stop:
            return top


def _primitive(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile calls `function(array, first, *more)` as `emit(builder, lanes, *more)`.

    `lanes(column)` points at the eight values from row `first`. If `emit` returns eight answers, they become the mask.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, number = context.make_array(signature.args[0])(context, builder, values[0]), ir.IntType(64)
        vector = ir.VectorType(context.get_data_type(signature.args[0].dtype), LANES)

        def lanes(column: int = 0) -> Any:
            above = builder.mul(builder.extract_value(array.shape, 0), number(column))
            return builder.bitcast(builder.gep(array.data, [builder.add(above, values[1])]), vector.as_pointer())

        answers = emit(builder, lanes, *values[2:])
        return builder.zext(builder.bitcast(answers, ir.IntType(LANES)), number) if answers else number(0)

    def register(function: Function) -> Function:
        if numba.config.BOUNDSCHECK:
            return inline(function)
        type_callable(function)(lambda context: lambda array, first, a=None, b=None: numba.int64)
        lower_builtin(function, numba.types.Array, numba.types.VarArg(numba.types.Any))(lower)
        return function

    return register


def _in_every_lane(builder: Any, value: Any) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))


def _field(builder: Any, numbers: Any, index: int) -> Any:
    return _in_every_lane(builder, builder.extract_value(numbers, index))


def _comparison(operator: str) -> Callable[..., Any]:
    def emit(builder: Any, lanes: Any, bound: Any) -> Any:
        compare = builder.fcmp_ordered if bound.type == ir.DoubleType() else builder.icmp_signed
        return compare(operator, builder.load(lanes(), align=8), _in_every_lane(builder, bound))

    return emit


@_primitive(_comparison("<="))
def at_most(values: Any, first: int, bound: float) -> int:
    mask = 0
    for lane in range(LANES):
        mask |= int(values[first + lane] <= bound) << lane
    return mask


@_primitive(_comparison(">="))
def at_least(values: Any, first: int, bound: float) -> int:
    mask = 0
    for lane in range(LANES):
        mask |= int(values[first + lane] >= bound) << lane
    return mask


def _emit_write(builder: Any, lanes: Any, first: Any, steps: Any) -> None:
    steps = builder.zext(builder.bitcast(steps, ir.VectorType(ir.IntType(8), LANES)), ir.VectorType(first.type, LANES))
    builder.store(builder.add(_in_every_lane(builder, first), steps), lanes(), align=8)


@_primitive(_emit_write)
def _write_lanes(values: Ints, start: int, first: int, steps: int) -> int:
    for lane in range(LANES):
        values[start + lane] = first + (steps >> 8 * lane & 0xFF)
    return 0


def _emit_in_ball(builder: Any, lanes: Any, centre: Any, ball: Any, periodic: bool = False) -> Any:
    field, squares = partial(_field, builder), []
    all_but_sign = _in_every_lane(builder, ir.IntType(64)(2**63 - 1))
    for axis in range(3):
        gap = builder.fsub(builder.load(lanes(axis), align=8), field(centre, axis))
        if periodic:
            gap = builder.bitcast(builder.and_(builder.bitcast(gap, all_but_sign.type), all_but_sign), gap.type)
            around = builder.fsub(field(ball, axis), gap)
            gap = builder.fmul(builder.select(builder.fcmp_ordered("<", around, gap), around, gap), field(ball, 3))
        squares.append(builder.fmul(gap, gap))
    return builder.fcmp_ordered("<=", reduce(builder.fadd, squares), field(ball, 4))


@_primitive(partial(_emit_in_ball, periodic=True))
def in_periodic_ball(points: Floats, first: int, centre: tuple[float, ...], ball: tuple[float, ...]) -> int:
    """`ball` is the period of x, y and z, a scale for differences, and the largest square of a distance after it."""
    mask = 0
    for lane in range(LANES):
        square = 0.0
        for axis in range(3):
            gap = abs(points[first + lane, axis] - centre[axis])
            gap = min(gap, ball[axis] - gap) * ball[3]  # The nearest periodic image counts.
            square += gap * gap
        mask |= int(square <= ball[4]) << lane
    return mask


@_primitive(_emit_in_ball)
def in_ball(points: Floats, first: int, centre: tuple[float, ...], ball: tuple[float, ...]) -> int:
    """The same without the periods and the scale, in less than half the instructions."""
    return in_periodic_ball(points, first, centre, (np.inf, np.inf, np.inf, 1.0, ball[4]))


def _emit_prefetch(builder: Any, lanes: Any) -> None:
    address, word = builder.bitcast(lanes(), ir.IntType(8).as_pointer()), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    builder.call(
        builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), [address, word(0), word(3), word(1)]
    )


@_primitive(_emit_prefetch)
def prefetch(values: Any, first: int) -> int:
    """A hint that this value will soon be needed. It is harmless beyond the ends of the array."""
    return 0
