"""time_of_impact against shapely, on a small integer grid where touching and sliding are the rule."""

import itertools
from collections import Counter

import numpy as np
import pytest

from collisionlab.narrow import Circle, Compound, Convex, Polygon, Polyline
from collisionlab.narrow.time_of_impact import time_of_impact

shapely = pytest.importorskip("shapely", minversion="2.1")

CASES = 150


def shifted(geometry, offset):
    return shapely.transform(geometry, lambda points: points + offset)


def draw_solid(rng):
    if rng.random() < 0.5:  # tiles, which may enclose a hole
        cells = np.argwhere(rng.random(rng.integers(1, 4, 2)) < 0.8)
        pieces = [shapely.box(x, y, x + 1, y + 1) for x, y in cells]
        if rng.random() < 0.5:
            pieces = shapely.get_parts(shapely.union_all(pieces))
    else:
        pieces = [shapely.Polygon(rng.integers(0, 4, (rng.integers(3, 6), 2)))]
    if not len(pieces) or not all(piece.is_valid for piece in pieces):
        return draw_solid(rng)
    polygons = [Polygon(p.exterior.coords, [hole.coords for hole in p.interiors]) for p in pieces]
    return polygons[0] if len(polygons) == 1 else Compound(polygons), shapely.union_all(pieces)


def draw(rng, kind):
    if kind == "solid":
        return draw_solid(rng)
    points = rng.integers(0, 4, ({"point": 1, "segment": 2, "chain": 4}[kind], 2))
    return Polyline(points), shapely.LineString(points) if np.ptp(points, axis=0).any() else shapely.Point(points[0])


def convex_pieces(geometry):
    if geometry.area:
        return map(shapely.get_coordinates, shapely.constrained_delaunay_triangles(geometry).geoms)
    points = shapely.get_coordinates(geometry)
    return [points[k : k + 2] for k in range(max(len(points) - 1, 1))]


def penetrates(a, b):
    if a.area and b.area:
        return a.buffer(-1e-7).intersects(b.buffer(-1e-7))
    if a.area or b.area:
        return a.buffer(-1e-7).intersects(b) or b.buffer(-1e-7).intersects(a)
    return a.crosses(b) and shapely.distance(a.boundary | b.boundary, a & b) > 1e-7


def touches(a, b, motion):
    """The times at which the path goes into or out of the Minkowski difference of two convex pieces."""
    pairs = itertools.product(convex_pieces(a), convex_pieces(b))
    hulls = shapely.convex_hull([shapely.multipoints((q[:, None] - p).reshape(-1, 2)) for p, q in pairs])
    ends = shapely.get_coordinates(shapely.intersection(hulls, shapely.LineString([(0, 0), motion])))
    return sorted(set((ends @ motion / (motion @ motion)).round(12)))


def expected_impact(a, b, motion):
    """(t, kind): the first touch that goes on into a penetration."""
    if penetrates(a, b):
        return 0.0, "overlap"
    times = touches(a, b, motion)
    for t in times:
        if penetrates(shifted(a, (t + 1e-4) * motion), b):
            return t, "block"
    return None, "miss" if not times else "graze" if times[0] else "slide"


def is_pinched(a, b, motion, t):
    """Whether a path a little to either side is blocked by the time t, as that of a point between two corners is."""
    aside = np.array([-motion[1], motion[0]]) * 1e-5
    nudged = (expected_impact(shifted(a, sign * aside), b, motion)[0] for sign in (1, -1))
    return all(when is not None and when < t + 1e-3 for when in nudged)


def draw_motion(rng):
    motion = rng.integers(-2, 3, 2) * rng.integers(1, 4)
    return motion.astype(float) if motion.any() else draw_motion(rng)


def disguised_impact(rng, a, b, motion):
    """The impact, half the time found in a turned and distant frame where nothing touches exactly."""
    turn, offset = (rng.uniform(0, 7), rng.normal(0, 100, 2)) if rng.random() < 0.5 else (0.0, np.zeros(2))
    back = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    found = time_of_impact(a.placed(offset, turn), b.placed(offset, turn), back @ motion)
    return found and found._replace(normal=found.normal @ back, point=(found.point - offset) @ back)


@pytest.mark.parametrize("kinds", ["solid solid", "point solid", "solid segment", "chain solid"])
def test_straight_edged_shapes_agree_with_shapely(kinds):
    rng, seen = np.random.default_rng(7), Counter()
    for _ in range(CASES):
        (a, oracle_a), (b, oracle_b) = (draw(rng, kind) for kind in kinds.split())
        solids = [shape for shape in (oracle_a, oracle_b) if shape.area]
        if len(solids) == 1 and not solids[0].boundary.is_simple:
            continue  # solids that share a corner stop a ray, which this oracle would let through
        offset, motion = rng.integers(-2, 3, 2), draw_motion(rng)
        a, oracle_a = a.placed(offset), shifted(oracle_a, offset)
        found, (t, kind) = disguised_impact(rng, a, b, motion), expected_impact(oracle_a, oracle_b, motion)
        case = f"{oracle_a} by {motion} against {oracle_b}: {found}, expected {kind} at {t}"
        seen[kind] += 1
        if found and found.t < (2 if t is None else t - 1e-9):
            assert len(solids) == 1 and is_pinched(oracle_a, oracle_b, motion, found.t), case
            continue
        assert (found is None) == (t is None), case
        if found is None:
            continue
        assert found.t == pytest.approx(t, abs=1e-9), case
        assert np.hypot(*found.normal) == pytest.approx(1), case
        landed = shifted(oracle_a, t * motion)
        assert shapely.distance(shapely.Point(found.point), [landed, oracle_b]).max() < 1e-9, case
        if kind == "overlap":
            continue
        assert found.normal @ motion > 1e-3, case
        if all(shape.equals(shape.convex_hull) for shape in (oracle_a, oracle_b)):
            reach_a, reach_b = (shapely.get_coordinates(shape) @ found.normal for shape in (landed, oracle_b))
            assert reach_a.max() == pytest.approx(reach_b.min(), abs=1e-9), case
    assert len(seen) == 5


@pytest.mark.parametrize("kind", ["point", "segment", "chain"])
def test_thin_shapes_hit_a_chain_at_a_touch_and_never_cross_it(kind):
    rng, hits = np.random.default_rng(6), 0
    for _ in range(CASES):
        (a, oracle_a), (b, oracle_b), motion = draw(rng, kind), draw(rng, "chain"), 2 * draw_motion(rng)
        start = -motion / 2 + (rng.random(2) if rng.random() < 0.5 else 0)
        a, oracle_a = a.placed(start), shifted(oracle_a, start)
        if oracle_a.intersects(oracle_b):
            continue
        found, times = disguised_impact(rng, a, b, motion), [t for t in touches(oracle_a, oracle_b, motion) if t > 0]
        case = f"{oracle_a} by {motion} to {oracle_b}: {found}"
        if (start % 1).any():  # Nothing lines up, so the first touch is a hit.
            assert (found and found.t) == pytest.approx(times[0] if times else None, abs=1e-9), case
        else:
            for t in times[:3] if kind != "chain" else ():  # Each segment of a chain may dodge to a side of its own.
                assert not is_pinched(oracle_a, oracle_b, motion, t) or found.t < t + 1e-9, case
            assert not found or np.isclose(found.t, times, rtol=0, atol=1e-9).any(), case
        hits += bool(found)
    assert hits > 25


@pytest.mark.parametrize("kind", ["solid", "chain", "point"])
def test_circles_agree_with_shapely_distances(kind):
    rng, seen = np.random.default_rng(8), Counter()
    for _ in range(CASES):
        b, oracle = draw(rng, kind)
        centre, radius, motion = rng.integers(-4, 10, 2) / 2, rng.integers(1, 4) / 2, draw_motion(rng)
        if kind == "point" and rng.random() < 0.5:
            b, own_radius = Circle(oracle.coords[0], radius / 2), radius / 2
        else:
            own_radius = radius
        found = disguised_impact(rng, Circle(centre, own_radius), b, motion)
        case = f"{centre} r {radius} by {motion} against {oracle}: {found}"
        start = shapely.Point(centre).distance(oracle) - radius
        if start < -1e-9:
            assert found.t == 0, case
            continue
        end = centre + (found.t if found else 1) * motion
        least = shapely.MultiPoint([centre, end]).convex_hull.distance(oracle) - radius
        assert least > -1e-9, case
        if found:
            assert shapely.Point(end).distance(oracle) == pytest.approx(radius), case
            assert found.point == pytest.approx(end + own_radius * found.normal, abs=1e-6), case
            assert shapely.Point(end + radius * found.normal).distance(oracle) < 1e-6, case
            assert shapely.Point(end + 1e-5 * motion).distance(oracle) < radius - 1e-9, case
            assert found.normal @ motion > 1e-4, case
            seen[found.t > 0] += 1
    assert len(seen) == 2


def draw_rounded(rng, members):
    """A shape, and its members as pairs of a core and a radius."""
    drawn = [(rng.integers(0, 4, (rng.integers(1, 5), 2)), rng.integers(1, 3) / 2) for _ in range(members)]
    shapes = [Convex(*member) for member in drawn]
    cores = [(shapely.MultiPoint(points).convex_hull, radius) for points, radius in drawn]
    return Compound(shapes) if members > 1 else shapes[0], cores


@pytest.mark.parametrize("kind", ["solid", "chain", "point", "rounded"])
def test_capsules_and_rounded_polygons_agree_with_dense_sampling(kind):
    rng, seen = np.random.default_rng(10), Counter()
    for _ in range(CASES):
        a, cores_a = draw_rounded(rng, rng.integers(1, 3))
        b, cores_b = draw_rounded(rng, 1) if kind == "rounded" else draw(rng, kind)
        cores_b = cores_b if kind == "rounded" else [(cores_b, 0)]
        motion = draw_motion(rng)
        offset = rng.integers(-4, 5, 2) / 2 - 2 * np.sign(motion)
        found = disguised_impact(rng, a.placed(offset), b, motion)
        case = f"{cores_a} at {offset} by {motion} against {cores_b}: {found}"

        def gaps(times, shift=(0, 0), cores_a=cores_a, cores_b=cores_b, offset=offset, motion=motion):
            places = offset + shift + np.reshape(times, (-1, 1, 1)) * motion
            moved = [(shapely.multipoints(shapely.get_coordinates(core) + places), r) for core, r in cores_a]
            return np.min(
                [shapely.distance(shapely.convex_hull(p), q) - r - s for p, r in moved for q, s in cores_b], 0
            )

        before = gaps(np.linspace(0, found.t if found else 1, 49)[:-1])
        if before[0] < -1e-9:
            assert found.t == 0, case
        else:
            assert before.min() > -1e-9, case
        if found:
            landed = [(shifted(core, offset + found.t * motion), radius) for core, radius in cores_a]
            for cores in (landed, cores_b):
                assert min(core.distance(shapely.Point(found.point)) - radius for core, radius in cores) < 1e-9, case
        if found and before[0] > -1e-9:
            assert gaps(found.t + 1e-5)[0] < -1e-9 and found.normal @ motion > 1e-4, case
            assert gaps(found.t, 1e-4 * found.normal)[0] == pytest.approx(-1e-4, abs=1e-9), case
            seen[found.t > 0] += 1
    assert len(seen) == 2


def test_spheres_agree_with_the_roots_of_their_distance():
    rng, hits = np.random.default_rng(9), 0
    for _ in range(CASES):
        (p, q, u, v), (r, s) = rng.normal(0, 1.5, (4, 3)), rng.random(2) + 0.3
        found = time_of_impact(Circle(p, r), Circle(q, s), u, v)
        spare = (q - p) @ (q - p) - (r + s) ** 2
        roots = np.roots([(v - u) @ (v - u), 2 * (q - p) @ (v - u), spare])
        t = 0 if spare < 0 else min(roots[(roots.imag == 0) & (roots.real >= 0)].real, default=2)
        assert (found is None) == (t > 1)
        if found:
            hits += 1
            line = q - p + t * (v - u)
            assert found.t == pytest.approx(t)
            assert found.normal == pytest.approx(line / np.linalg.norm(line))
            assert t == 0 or found.point == pytest.approx(p + t * u + r * found.normal)
    assert hits > 15
