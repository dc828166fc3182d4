"""Signs of polynomials in exact arithmetic, for the few cases in which floating point is in doubt.

A float is a whole number times a power of two. Counted in the smallest such power among the inputs, every
coordinate is a whole number, so nothing need round, overflow or underflow. Kernels have no big integers:
each formula is recorded as a list of sums and products, which `exact_sign` runs on arrays of digits.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..boxes import Ints
from ..kernels import allocating_kernel
from .vectors import Vector, cross, dot, minus

BITS = 26  # of a digit; thousands of products of two digits add up within 64 bits
INPUTS = 14  # four points and two radii
TIMES, PLUS, MINUS = 0, 1, -1


class _Recorded:
    """A stand-in for a number, which writes down the arithmetic done with it."""

    def __init__(self, steps: list[tuple[int, int, int]], operation: int, left: int, right: int) -> None:
        self.steps, self.number = steps, len(steps)
        steps.append((operation, left, right))

    def __add__(self, other: "_Recorded") -> "_Recorded":
        return _Recorded(self.steps, PLUS, self.number, other.number)

    def __sub__(self, other: "_Recorded") -> "_Recorded":
        return _Recorded(self.steps, MINUS, self.number, other.number)

    def __mul__(self, other: "_Recorded") -> "_Recorded":
        return _Recorded(self.steps, TIMES, self.number, other.number)


def _record(formula: Callable[..., Any]) -> Ints:
    """The steps of a formula in u = b - a, v = c - a, w = p - a and r, the sum of the radii.

    All its terms must have the same degree, at most 6. Steps that the result does not need are dropped.
    """
    steps: list[tuple[int, int, int]] = []
    x: Any = [_Recorded(steps, PLUS, k, k) for k in range(INPUTS)]
    a, b, c, p = x[0:3], x[3:6], x[6:9], x[9:12]
    needed = {formula(minus(b, a), minus(c, a), minus(p, a), x[12] + x[13]).number}
    for number in reversed(range(len(steps))):
        if number in needed:
            needed.update(steps[number][1:])
    return np.array([(number, *steps[number]) for number in sorted(needed)], np.int64)


def _square(a: Any) -> Any:
    return dot(a, a)


def _beyond_plane(normal: Any, w: Any, r: Any) -> Any:
    height = dot(normal, w)
    return height * height - r * r * _square(normal)


AREA = _record(lambda u, v, w, r: cross(u, v)[2])
VOLUME = _record(lambda u, v, w, r: dot(cross(u, v), w))
# Each of these is above 0 when p is...
PAST_CORNER = _record(lambda u, v, w, r: dot(u, w))  # past a, on the way to b
INSIDE_EDGE = _record(lambda u, v, w, r: dot(cross(u, w), cross(u, v)))  # on c's side of the edge ab
BEYOND_CORNER = _record(lambda u, v, w, r: _square(w) - r * r)  # farther than r from a
BEYOND_LINE = _record(lambda u, v, w, r: _square(cross(u, w)) - r * r * _square(u))  # ... from the line ab
BEYOND_PLANE = _record(lambda u, v, w, r: _beyond_plane(cross(u, v), w, r))  # ... from the plane abc


@allocating_kernel
def exact_sign(steps: Ints, a: Vector, b: Vector, c: Vector, p: Vector, radii: tuple[float, float]) -> int:
    """The sign of a recorded formula: -1, 0 or 1."""
    inputs = a + b + c + p + radii
    lowest, highest = 1024, -1074
    for value in inputs:
        if value != 0:
            exponent = math.frexp(value)[1]
            lowest, highest = min(lowest, exponent), max(highest, exponent)
    if lowest > highest:
        return 0
    # A row is one number: its count of digits, then the signed digits, lowest first.
    numbers = np.empty((steps[-1, 0] + 1, 6 * ((highest - lowest) // BITS + 4) + 2), np.int64)
    for step in range(len(steps)):
        number, operation = steps[step, 0], steps[step, 1]
        out, left, right = numbers[number], numbers[steps[step, 2]], numbers[steps[step, 3]]
        if number < INPUTS:
            fraction, exponent = math.frexp(inputs[number])
            whole, shift = int(fraction * 2.0**53), exponent - lowest if fraction else 0
            size = shift // BITS + 4
        else:
            size = (left[0] + right[0] if operation == TIMES else max(left[0], right[0])) + 1
        carry, out[0] = 0, 0
        for k in range(1, size + 1):
            total = carry
            if number < INPUTS:
                if k == size - 3:
                    total += (whole & (1 << BITS) - 1) << shift % BITS
                elif k == size - 2:
                    total += whole >> BITS << shift % BITS
            elif operation == TIMES:
                for i in range(max(1, k + 1 - right[0]), min(k, left[0]) + 1):
                    total += left[i] * right[k + 1 - i]
            else:
                total += (left[k] if k <= left[0] else 0) + (operation * right[k] if k <= right[0] else 0)
            # Digits stay within half the base, so the highest one has the sign of the number.
            carry = (total + (1 << BITS - 1)) >> BITS
            out[k] = total - (carry << BITS)
            if out[k]:
                out[0] = k
    result = numbers[-1]
    return 0 if result[0] == 0 else 1 if result[result[0]] > 0 else -1
