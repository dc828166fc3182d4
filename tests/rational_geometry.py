"""An oracle for the narrow phase in Fraction arithmetic, by a method that the package does not use."""

from fractions import Fraction
from itertools import combinations, product


def rational(points):
    return [[Fraction(float(x)) for x in point] for point in points]


def difference(a, b):
    return [x - y for x, y in zip(a, b, strict=True)]


def inner(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def determinant(rows):
    if not rows:
        return 1
    minors = ([row[:k] + row[k + 1 :] for row in rows[1:]] for k in range(len(rows)))
    return sum((-1) ** k * rows[0][k] * determinant(minor) for k, minor in enumerate(minors))


def orientation(points):
    first, *others = rational(points)
    volume = determinant([difference(point, first) for point in others])
    return (volume > 0) - (volume < 0)


def squared_distance(one, other):
    """Between two convex hulls of up to three points: least squares on every pair of their faces."""
    one, other = rational(one), rational(other)
    scale = max(x.denominator for point in one + other for x in point)  # integers are much faster
    faces = [
        [face for size in (1, 2, 3) for face in combinations(points, size)]
        for points in ({tuple(int(x * scale) for x in point) for point in hull} for hull in (one, other))
    ]
    squares = []
    for a, b in product(*faces):
        columns = [difference(p, a[0]) for p in a[1:]] + [difference(b[0], q) for q in b[1:]]
        target = difference(b[0], a[0])
        gram = [[inner(u, v) for v in columns] for u in columns]
        if len(columns) > len(target) or not (whole := determinant(gram)):
            continue
        right = [inner(u, target) for u in columns]
        weights = [determinant([*gram[:k], right, *gram[k + 1 :]]) for k in range(len(columns))]
        split = len(a) - 1
        if min(weights, default=0) >= 0 and max(sum(weights[:split]), sum(weights[split:])) <= whole:
            squares.append(inner(target, target) - Fraction(inner(weights, right), whole))
    return min(squares) / scale**2
