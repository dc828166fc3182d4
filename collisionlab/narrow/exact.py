"""The geometric questions in exact arithmetic, for the few cases in which floating point is in doubt.

A float is a whole number times a power of two. Counted in the smallest such power among the inputs, every
coordinate is a whole number, and each question is the sign of a polynomial in them. Kernels have no big
integers, so a number here is an array of signed digits, lowest first. Nothing rounds, overflows or underflows.
"""

import math

import numpy as np

from ..boxes import Ints
from ..jit import allocating_kernel, inline
from .vectors import Triangle, Vector

BITS = 26  # a digit; thousands of products of two digits add up within 64 bits
NO_EXPONENT = 1024

Big = Ints
BigVector = tuple[Big, Big, Big]


@allocating_kernel
def _zero(digits: int) -> Big:
    return np.zeros(digits, np.int64)


@allocating_kernel
def _carried(number: Big) -> Big:
    """Bring each digit within half the base, so that the highest has the number's sign. Zero has no digits."""
    carry, used = 0, 0
    for k in range(len(number)):
        total = int(number[k]) + carry
        carry = (total + (1 << BITS - 1)) >> BITS
        number[k] = total - (carry << BITS)
        if number[k]:
            used = k + 1
    return number[:used]


@inline
def _sign(number: Big) -> int:
    return 0 if len(number) == 0 else 1 if number[-1] > 0 else -1


@inline
def _lowest_exponent(point: Vector) -> int:
    lowest = NO_EXPONENT
    for value in point:
        if value != 0:
            lowest = min(lowest, math.frexp(value)[1])
    return lowest


@allocating_kernel
def _big(value: float, lowest: int) -> Big:
    """`value` in units of 2 ** (lowest - 53)."""
    fraction, exponent = math.frexp(value)
    whole, shift = int(fraction * 2.0**53), max(exponent - lowest, 0)
    number = _zero(shift // BITS + 4)
    number[shift // BITS] = (whole & (1 << BITS) - 1) << shift % BITS
    number[shift // BITS + 1] = whole >> BITS << shift % BITS
    return _carried(number)


@allocating_kernel
def _sum(a: Big, b: Big, factor: float) -> Big:
    """a + b or a - b, for a factor of 1 or -1."""
    total = _zero(max(len(a), len(b)) + 1)
    for k in range(len(a)):
        total[k] = a[k]
    for k in range(len(b)):
        total[k] += int(factor) * b[k]
    return _carried(total)


@allocating_kernel
def _times(a: Big, b: Big) -> Big:
    product = _zero(len(a) + len(b) + 1)
    for i in range(len(a)):
        for j in range(len(b)):
            product[i + j] += a[i] * b[j]
    return _carried(product)


@allocating_kernel
def _arrow(start: Vector, end: Vector, lowest: int) -> BigVector:
    return (
        _sum(_big(end[0], lowest), _big(start[0], lowest), -1.0),
        _sum(_big(end[1], lowest), _big(start[1], lowest), -1.0),
        _sum(_big(end[2], lowest), _big(start[2], lowest), -1.0),
    )


@allocating_kernel
def _dot(a: BigVector, b: BigVector) -> Big:
    return _sum(_sum(_times(a[0], b[0]), _times(a[1], b[1]), 1.0), _times(a[2], b[2]), 1.0)


@allocating_kernel
def _minor(a: Big, b: Big, c: Big, d: Big) -> Big:
    """ab - cd."""
    return _sum(_times(a, b), _times(c, d), -1.0)


@allocating_kernel
def _cross(a: BigVector, b: BigVector) -> BigVector:
    return _minor(a[1], b[2], a[2], b[1]), _minor(a[2], b[0], a[0], b[2]), _minor(a[0], b[1], a[1], b[0])


@allocating_kernel
def exact_side(a: Vector, b: Vector, c: Vector, d: Vector) -> int:
    """The sign of the volume that b - a, c - a and d - a span."""
    lowest = min(_lowest_exponent(a), _lowest_exponent(b), _lowest_exponent(c), _lowest_exponent(d))
    return _sign(_dot(_cross(_arrow(a, b, lowest), _arrow(a, c, lowest)), _arrow(a, d, lowest)))


@allocating_kernel
def exact_reach(centre: Vector, radius: float, other_radius: float, corners: Triangle) -> bool:
    """Whether a triangle, which may be degenerate, comes within the sum of two radii of `centre`."""
    a, b, c = corners
    lowest = min(_lowest_exponent(a), _lowest_exponent(b), _lowest_exponent(c))
    lowest = min(lowest, _lowest_exponent(centre), _lowest_exponent((radius, other_radius, 0.0)))
    reach = _sum(_big(radius, lowest), _big(other_radius, lowest), 1.0)
    square = _times(reach, reach)
    normal = _cross(_arrow(a, b, lowest), _arrow(a, c, lowest))
    over_face = True
    for k in range(3):
        start, end = corners[k], corners[(k + 1) % 3]
        edge, away = _arrow(start, end, lowest), _arrow(start, centre, lowest)
        if _sign(_sum(_dot(away, away), square, -1.0)) <= 0:
            return True
        along, edge_square, area = _dot(away, edge), _dot(edge, edge), _cross(edge, away)
        beside_edge = _sign(along) > 0 and _sign(_sum(along, edge_square, -1.0)) < 0
        if beside_edge and _sign(_sum(_dot(area, area), _times(square, edge_square), -1.0)) <= 0:
            return True
        over_face = over_face and _sign(_dot(area, normal)) > 0
    height = _dot(normal, _arrow(a, centre, lowest))
    return over_face and _sign(_minor(height, height, square, _dot(normal, normal))) <= 0
