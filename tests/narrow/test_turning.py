"""The time of impact of turning shapes: known answers, counts of rounds, and dense sampling of time with shapely."""

from collections import Counter
from math import acos, asin, pi

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.narrow.shapes import box_shape as box
from collisionlab.narrow.turning import turning_impact
from collisionlab.narrow.turning.turning_impact import Spin, advancement_log

ORIGIN, STILL = (0, 0), (0, 0)
UNIT, FLOOR, STICK = box((0, 0, 1, 1)), box((-20, -1, 20, 0)), cl.Polyline([(0, 0), (2, 0)])
TILES = [box((x, -1, x + 1, 0)) for x in range(-5, 12)]
CHAIN = cl.Polyline([(x, 0) for x in range(-5, 13)])
WALL = box((5, 0, 6, 9))
DIAMOND = cl.Polygon([(0, 0), (1, 1), (0, 2), (-1, 1)])
DOOR = cl.Convex([(0, 0), (2, 0)], 0.25)


def point(x, y):
    return cl.Polyline([(x, y)])


# a, b, motion, spin, and t and normal or None
KNOWN = {
    "thin bat, tiny ball": (STICK, cl.Circle((0, 1), 1e-7), STILL, (ORIGIN, pi), (0.5 - 1e-7 / pi, (-1, 0))),
    "thin bat, point": (STICK, point(0, 1), STILL, (ORIGIN, 2 * pi), (0.25, (-1, 0))),
    "backward": (STICK, point(0, 1), STILL, (ORIGIN, -2 * pi), (0.75, (1, 0))),
    "out of reach": (STICK, point(0, 2.000001), STILL, (ORIGIN, 200 * pi), None),
    "arrival at the very end": (STICK, point(0, 1), STILL, (ORIGIN, pi / 2), (1, (-1, 0))),
    "a later graze": (STICK, box((-1, 2, 1, 3)), STILL, (ORIGIN, pi), (0.5, (0, 1))),
    "overlap": (UNIT, box((0.75, 0, 2, 1)), (-5, 0), (ORIGIN, 1), (0, (1, 0))),
    "inside": (cl.Circle((0.5, 0.75), 0.1), UNIT, STILL, (ORIGIN, 0.01), (0, (0, -1))),
    "door, flat on its wall": (STICK, cl.Polyline([(0, 0), (0, 2)]), STILL, (ORIGIN, pi), (0.5, (-1, 0))),
    "door, short of its wall": (STICK, cl.Polyline([(0, 0), (0, 2)]), STILL, (ORIGIN, -4.7), None),
    "solid door": (box((0, 0, 2, 0.1)), box((-3, -1, 0, 0)), STILL, (ORIGIN, 2 * pi), (0.25, (0, -1))),
    "round hinge": (DOOR, cl.Circle((-0.5, 0), 0.25), STILL, (ORIGIN, 1.5), None),
    "round hinge, to its stop": (DOOR, cl.Circle((-0.5, 0), 0.25), STILL, (ORIGIN, pi), (0.5, (-1, 0))),
    "flat on a face of its own size": (UNIT, box((-1, -1, 0, 0)), STILL, (ORIGIN, pi), (0.5, (0, -1))),
    "a stick falls on a chain": (cl.Polyline([(0, 0), (0, 1)]), CHAIN, (8, 0), (ORIGIN, -pi), (0.5, (0, -1))),
    "a point comes back to a chain": (point(0, 0), CHAIN, STILL, ((1, 0), -2 * pi), (0.5, (0, -1))),
    "round a ledge": (UNIT.placed((-0.5, 0)), box((-5, -1, 0, 0)), STILL, (ORIGIN, -2 * pi), (0.25, (-1, 0))),
    "orbit": (cl.Circle((2, 0), 1), cl.Circle(ORIGIN, 1), STILL, (ORIGIN, 100), None),
    "point through a joint": (
        point(1, 0),
        cl.Polyline([(1, 0), (3, 3), (0, 3), (0, 1), (0, 0.5)]),
        STILL,
        (ORIGIN, pi),
        (0.5, (-1, 0)),
    ),
    "corner into a corner": (DIAMOND, cl.Compound([DIAMOND.placed((0, -2))]), (0, -1), (ORIGIN, 0.1), (0, None)),
}
for name, ground in {"floor": [FLOOR], "tiles": TILES, "chain": [CHAIN]}.items():
    level, room = cl.Compound(ground), cl.Compound([*ground, WALL])
    hub = cl.Compound([cl.Circle((0, 1), 1), cl.Polyline([(0, 1), (0.5, 1)])])
    KNOWN |= {
        f"wheel, {name}": (hub, level, (9, 0), ((0, 1), -900), None),
        f"wheel to a wall, {name}": (hub, room, (8, 0), ((0, 1), -8), (0.5, (1, 0))),
        f"cam, {name}": (cl.Circle((0, 1), 1), level, STILL, ((0, 1.5), 1), None),
        f"cam that presses, {name}": (cl.Circle((0, 1), 1), level, STILL, ((0, 0.5), 1), (0, (0, -1))),
        f"cam that comes back, {name}": (cl.Circle((0, 1), 1), level, STILL, ((1, 1), -2 * pi), (0.5, (0, -1))),
        f"tipping, {name}": (UNIT, level, STILL, (ORIGIN, 1.5), None),
        f"tipping over, {name}": (UNIT, level, STILL, (ORIGIN, pi), (0.5, (0, -1))),
        f"tipping just over, {name}": (UNIT, level, STILL, (ORIGIN, pi / 2), (1, (0, -1))),
        f"tipping into it, {name}": (UNIT, level, STILL, (ORIGIN, -1), (0, (0, -1))),
        f"turning on the spot, {name}": (UNIT, level, STILL, ((0.5, 0.5), 1), (0, (0, -1))),
        f"jumping, {name}": (UNIT, level, (0, 3), ((0.5, 0.5), 1), None),
        f"skating, {name}": (DIAMOND, level, (9, 0), (ORIGIN, 0.7), None),
        f"skating to a fall, {name}": (DIAMOND, level, (8, 0), (ORIGIN, -pi / 2), (0.5, (0, -1))),
        f"landing on a seam, {name}": (DIAMOND.placed((-1, 1)), level, (2, -2), ((-1, 1), 0.1), (0.5, (0, -1))),
        f"hardly turning, {name}": (UNIT, room, (8, 0), (ORIGIN, 1e-13), (0.5, (1, 0))),
    }


@pytest.mark.parametrize("case", KNOWN)
@pytest.mark.parametrize(("shift", "turn"), [(0, 0), (3, 0.7), (1e6, 2.0)])
def test_known_impacts_in_any_frame_whichever_shape_turns(case, shift, turn):
    a, b, motion, (pivot, radians), expected = KNOWN[case]
    if shift > 3 and case in ("out of reach", "thin bat, tiny ball"):
        return  # finer than the rounding out there
    matrix = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    a, b, motion, pivot = a.placed((shift, 0), turn), b.placed((shift, 0), turn), matrix @ motion, matrix @ pivot
    spin = pivot + np.array([shift, 0]), radians
    found, log = advancement_log(a, b, motion, Spin(*spin))
    mirrored = cl.time_of_impact(b, a, STILL, motion, spin_b=spin)
    assert len(log) < 200 + 100 * abs(radians) + 2000 * (len(b.geometry.parts) > 4)
    if expected is None:
        assert found is mirrored is None
        return
    t, normal = expected
    error = (1e-6 if case in ("a later graze", "round hinge, to its stop") else 1e-12) * (1 + shift)
    assert (found.t, mirrored.t) == pytest.approx((t, t), abs=min(error, 1e-3))
    if normal:
        assert [*found.normal, *-mirrored.normal] == pytest.approx(
            [*matrix @ normal] * 2, abs=1e-3 if shift > 3 else 1e-6
        )


def test_no_spin_is_the_straight_answer_exactly():
    ball = cl.Circle((0.1, 1.3), 0.7)
    for a, spin in ((DIAMOND, ((3, 4), 0)), (ball, (ball.center, 5))):
        straight, spun = cl.time_of_impact(a, WALL, (7, 1)), cl.time_of_impact(a, WALL, (7, 1), spin_a=spin)
        assert np.hstack(straight).tolist() == np.hstack(spun).tolist()


def test_a_ball_flies_between_the_blades_for_a_thousand_turns_until_it_is_in_reach():
    radians = 2000 * pi
    found = cl.time_of_impact(STICK, cl.Circle((0, 12), 1e-6), STILL, (0, -10.5), spin_a=(ORIGIN, radians))
    assert found.t == pytest.approx(0.95325, abs=1e-9)  # in reach from 0.95238, and the stick is upright at .00025


@pytest.mark.parametrize("scale", [1e-120, 1e-9, 1e9, 1e140])
def test_the_unit_of_length_does_not_matter(scale):
    bat, ball = cl.Convex([(0, 0), (2 * scale, 0)], scale / 4), cl.Circle((0, scale), scale / 4)
    found = cl.time_of_impact(bat, ball, STILL, spin_a=(ORIGIN, 2))
    assert (found.t, *found.normal) == pytest.approx((acos(0.5) / 2, -np.sin(acos(0.5)), 0.5))
    assert np.hypot(*(found.point / scale - (0, 1))) == pytest.approx(0.25)


def test_a_near_miss_costs_few_rounds_however_near():
    for gap in 10.0 ** -np.arange(1, 13):
        found, log = advancement_log(DOOR, cl.Circle((0, 2.5 + gap), 0.25), np.zeros(2), Spin(np.zeros(2), 3.0))
        assert found is None
        assert len(log) < 40


def test_a_shape_turned_to_its_impact_can_turn_back_but_not_go_on():
    rng = np.random.default_rng(2)
    for a in [DOOR, STICK, box((0, 0, 2, 0.3))] * 20:
        b = (
            [UNIT, DIAMOND, cl.Circle(ORIGIN, 0.4)][rng.integers(3)]
            .placed(ORIGIN, rng.uniform(-0.5, 0.5))
            .placed((-0.3, 1.3))
        )
        landed = a.placed(ORIGIN, 3 * cl.time_of_impact(a, b, STILL, spin_a=(ORIGIN, 3)).t)
        assert cl.time_of_impact(landed, b, STILL, spin_a=(ORIGIN, 1)).t < 1e-12
        assert cl.time_of_impact(landed, b, STILL, spin_a=(ORIGIN, -1)) is None


def test_running_out_of_rounds_is_an_error():
    log = turning_impact.new_log()
    log.rows[0, 0] = turning_impact.ADVANCEMENT_ROUNDS - 3
    with pytest.raises(RuntimeError, match="split the motion"):
        turning_impact.turning_impact(STICK, point(0, 1), np.zeros(2), Spin(np.zeros(2), -99.0), None, log)


@pytest.mark.parametrize(
    ("spin", "message"),
    [
        (1.5, r"spin_a must be \(pivot, radians\)"),
        ((0, 0, 1.5), r"spin_a must be \(pivot, radians\)"),
        ((1.5, ORIGIN), "pivot in spin_a"),
        (((0, np.nan), 1), "pivot.*NaN"),
        (([ORIGIN, ORIGIN], 1), "one pivot"),
        ((ORIGIN, np.nan), "one angle"),
        ((ORIGIN, 1e9), "one angle within"),
        ((ORIGIN, (1, 2)), "one angle"),
    ],
)
def test_a_bad_spin_names_the_cause(spin, message):
    with pytest.raises(ValueError, match=message):
        cl.time_of_impact(UNIT, WALL, STILL, spin_a=spin)


def test_nothing_spins_in_3d():
    ball = cl.Circle((0, 0, 0), 1)
    with pytest.raises(ValueError, match="spin_b is for 2D"):
        cl.time_of_impact(ball, ball, (1, 0, 0), spin_b=((0, 0, 0), 1))


def test_a_cast_sees_all_that_the_turn_passes():
    world = cl.World()
    world.add_shapes(TILES)
    wall, ball = world.add(WALL), world.add(cl.Circle((0, 1.5), 0.5), category=2)
    assert world.cast(STICK, STILL, spin=(ORIGIN, 3))[:2] == (ball, pytest.approx((pi / 2 - asin(1 / 3)) / 3))
    assert world.cast(STICK, STILL, spin=(ORIGIN, 3), ignore=ball) is None
    hit = world.cast(STICK, STILL, spin=(ORIGIN, 2 * pi), ignore=ball)
    assert (hit.t, *hit.normal) == pytest.approx((0.5, 0, -1))
    assert cl.distance(point(*hit.point), world.shape(hit.id)) < 1e-12
    assert world.cast(UNIT.placed((2, 0)), (4, 0), spin=((3, 0), -1e-13))[:2] == (wall, pytest.approx(0.5))
    assert world.cast(UNIT.placed((4.5, 3)), STILL, spin=(ORIGIN, 1))[:2] == (wall, 0)
    assert world.cast(UNIT.placed((50, 3)), STILL, spin=((50, 3), 9)) is None


def draw(rng, shapely):
    """A shape on whole coordinates, and its members as pairs of a shapely core and a radius."""
    kind, points = rng.integers(6), rng.integers(0, 4, (rng.integers(1, 6), 2))
    if kind == 0:
        (a, cores_a), (b, cores_b) = draw(rng, shapely), draw(rng, shapely)
        return cl.Compound([a, b]), cores_a + cores_b
    if kind == 1:
        radius = rng.integers(1, 3) / 2
        return cl.Convex(points[:3], radius), [(shapely.MultiPoint(points[:3]).convex_hull, radius)]
    if kind == 2 and np.ptp(points, axis=0).any():
        return cl.Polyline(points), [(shapely.LineString(points), 0)]
    if kind == 3:
        tiles = [(x, y, x + 1, y + 1) for x, y in points]
        return cl.Compound(map(box, tiles)), [(shapely.union_all(shapely.box(*np.transpose(tiles))), 0)]
    if len(points) > 2 and shapely.Polygon(points).is_valid:
        return cl.Polygon(points), [(shapely.Polygon(points), 0)]
    return draw(rng, shapely)


@pytest.mark.parametrize("start", ["apart", "touching"])
def test_random_shapes_agree_with_dense_sampling(start, seed=3, cases=80):
    shapely, rng, seen = pytest.importorskip("shapely"), np.random.default_rng(seed), Counter()

    def at(core, motion, spin, times):
        times, z = np.reshape(times, (-1, 1)), shapely.get_coordinates(core) @ (1, 1j) - complex(*spin[0])
        z = (z * np.exp(1j * spin[1] * times) + complex(*spin[0]) + times * complex(*motion)).ravel()
        return shapely.set_coordinates(np.full(len(times), core), np.column_stack([z.real, z.imag]))

    def sample(one, other, times):
        """The gap at each time, and whether they clearly overlap."""
        gaps, sunk = np.inf, False
        for core_a, core_b, radius in ((p, q, r + s) for p, r in one[0] for q, s in other[0]):
            p, q = at(core_a, *one[1:], times), at(core_b, *other[1:], times)
            gap = shapely.distance(p, q) - radius
            deep = gap < -1e-9
            if not radius and (near := gap == 0).any():
                p, q = (shapely.buffer(g[near], -1e-9) if g[0].area else g[near] for g in (p, q))
                deep[near] = shapely.intersects(p, q)
            gaps, sunk = np.minimum(gaps, gap), sunk | deep
        return gaps, sunk

    while seen.total() < cases:
        (a, cores_a), (b, cores_b), offset = draw(rng, shapely), draw(rng, shapely), rng.integers(-5, 6, 2)
        if start == "touching" and all(any(not c.area + r for c, r in cores) for cores in (cores_a, cores_b)):
            continue  # shapely cannot tell lines that touch from lines that cross, once they are rounded
        b, cores_b = b.placed(offset), [(at(core, offset, (ORIGIN, 0), 1)[0], radius) for core, radius in cores_b]
        if cl.time_of_impact(a, b, STILL) or (cl.distance(a, b) < 1e-9) != (start == "touching"):
            continue
        touch = cl.closest_points(a, b).point_a
        one, other = (
            (
                cores,
                rng.integers(-3, 4, 2) * rng.integers(2),
                (touch if rng.random() < 0.4 else rng.integers(0, 4, 2), angle),
            )
            for cores, angle in ((cores_a, rng.choice([-9, -2, 0.3, pi])), (cores_b, rng.choice([0, 0, -2, 5])))
        )
        found = cl.time_of_impact(a, b, one[1], other[1], spin_a=one[2], spin_b=other[2])
        case = f"{one} against {other}: {found}"
        gaps, sunk = sample(
            one,
            other,
            np.linspace(0, found.t if found else 1, 1 if found and not found.t else 100)[:-1].tolist() or [0],
        )
        assert not sunk.any() if start == "touching" else gaps.min() > 0, case
        seen[found and found.t > 0] += 1
        if found:
            for cores, *move in (one, other):
                assert (
                    min(at(c, *move, found.t)[0].distance(shapely.Point(found.point)) - r for c, r in cores) < 1e-9
                ), case
            gaps, sunk = sample(one, other, found.t + np.array([0, 1e-6, 1e-4, 1e-3, 1e-2]))
            assert abs(gaps[0]) < 1e-9, case
            assert start == "apart" or sunk[1:].any(), case
            if a.geometry.is_convex and b.geometry.is_convex:  # the normal separates them
                reach_a, reach_b = (
                    shapely.get_coordinates(at(s[0][0][0], *s[1:], found.t)) @ found.normal for s in (one, other)
                )
                assert reach_a.max() + cores_a[0][1] < reach_b.min() - cores_b[0][1] + 1e-6, case
            moving = [
                complex(*v) + 1j * w * (complex(*found.point) - complex(*(p + found.t * v)))
                for _, v, (p, w) in (one, other)
            ]
            assert ((moving[0] - moving[1]) / complex(*found.normal)).real > -1e-5, case
    assert min(seen.values()) > 2
    assert len(seen) == 2 + (start == "touching")
