import numpy as np
import pytest

from collisionlab.narrow import Circle, Compound, Convex, Polygon, Polyline
from collisionlab.narrow.shapes import box_shape as box
from collisionlab.narrow.time_of_impact import swept_boxes, time_of_impact

UNIT = box((0, 0, 1, 1))
JOINT = Polyline([(-10, 0), (0, 0), (10, 0)])
ELL = Polygon([(-1, -1), (6, -1), (6, 6), (5, 6), (5, 0), (-1, 0)])
TILES = [box((x, -1, x + 1, 0)) for x in range(-1, 12)]
CORRIDOR = Polygon([(-2, -1), (12, -1), (12, 2), (-2, 2)], holes=[[(-1, 0), (3, 0), (11, 0), (11, 1), (-1, 1)]])
WALKERS = [UNIT, Circle((0.5, 0.5), 0.5), Polygon([(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)])]
WALKERS += [Convex([(0.25, 0.25), (0.75, 0.75)], 0.25), Convex(box((0.25, 0.25, 0.75, 0.75)).vertices, 0.25)]
PILL = Convex([(0, 1), (2, 1)], 1)


def point(x, y):
    return Polyline([(x, y)])


KNOWN = {
    "tunnelling": (UNIT, box((50, -5, 51, 5)), (100, 0), 0.49, (1, 0)),
    "circle on a joint": (Circle((0, 5), 1), JOINT, (0, -10), 0.4, (0, -1)),
    "ray on a joint": (point(0, 5), JOINT, (0, -10), 0.5, (0, -1)),
    "slanted ray on a joint": (point(-5, 5), JOINT, (10, -10), 0.5, (0, -1)),
    "arrow on a joint": (Polyline([(0, 5), (0, 7)]), JOINT, (0, -10), 0.5, (0, -1)),
    "ray on a seam": (point(2, 5), Compound(TILES), (0, -10), 0.5, (0, -1)),
    "arrow along a step": (
        Polyline([(-2, 0), (0, 0)]),
        Compound([box((0, -1, 2, 0)), box((1, 0, 2, 1))]),
        (2, 0),
        0.5,
        (1, 0),
    ),
    "a spike into the seam of a moving pair": (
        Compound([UNIT, UNIT.placed((0, 1))]),
        Polyline([(2, 1), (3, 1)]),
        (2, 0),
        0.5,
        (1, 0),
    ),
    "a bent chain, point first into a seam": (
        Polyline([(2, 1), (2, 3), (4, 3)]),
        Compound(TILES),
        (0, -2),
        0.5,
        (0, -1),
    ),
    "concave on concave, face on face": (ELL, ELL.placed((0, -7)), (0, -1), 0, (0, -1)),
    "corner on a seam": (UNIT.placed((0, 2)), Compound(TILES), (4, -4), 0.5, (0, -1)),
    "touching a circle": (Circle((0, 0), 1), Circle((2, 0), 1), (1, 0), 0, (1, 0)),
    "touching a square": (Circle((0, 0), 1), box((1, -1, 3, 1)), (1, 0), 0, (1, 0)),
    "face on face": (UNIT, box((1, 0, 2, 1)), (1, 0), 0, (1, 0)),
    "point on a face at a shallow angle": (point(0.5, 1), UNIT, (0.25, -1e-9), 0, (0, -1)),
    "overlap while leaving": (UNIT, box((0.75, 0, 2, 1)), (-5, 0), 0, (1, 0)),
    "inside and still": (Circle((0.5, 0.75), 0.1), UNIT, (0, 0), 0, (0, -1)),
    "arrival at the very end": (UNIT, box((3, 0, 4, 1)), (2, 0), 1, (1, 0)),
    "along a floor into its wall": (UNIT, ELL, (10, 0), 0.4, (1, 0)),
    "rolling into the wall": (Circle((0, 1), 1), ELL, (10, 0), 0.4, (1, 0)),
    "ray along a floor into its wall": (point(0, 0), ELL, (10, 0), 0.5, (1, 0)),
    "ray along a chain into its bend": (point(1, 0), Polyline([(0, 0), (3, 0), (6, 0), (6, 5)]), (10, 0), 0.5, (1, 0)),
    "flush and on a corner": (Polygon([(0, 0), (2, 0), (0, 3)]), Polyline([(0, 0), (0, 1)]), (-2, 4), 0, (-1, 0)),
    "over seams into a wall": (UNIT, Compound([*TILES, box((5, 0, 6, 1))]), (10, 0), 0.4, (1, 0)),
    "across a hole": (UNIT.placed((-1, 0)), CORRIDOR, (22, 0), 0.5, (1, 0)),
    "capsule, side on a corner": (PILL, WALKERS[2].placed((0.5, 4)), (0, 4), 0.5, (0, 1)),
    "capsules, side on side": (PILL, PILL.placed((1, 4)), (0, 4), 0.5, (0, 1)),
    "capsules, end on end": (PILL, PILL.placed((6, 0)), (4, 0), 0.5, (1, 0)),
    "an endless floor": (UNIT.placed((0, 0.001)), box((-1e12, -1, 1e12, 0)), (0, -0.002), 0.5, (0, -1)),
    "spheres": (Circle((0, 0, 0), 3), Circle((0, 3, 9), 2), (0, 0, 10), 0.5, (0, 0.6, 0.8)),
    "spheres head on": (Circle((0, 0, 0), 1), Circle((0, 7, 0), 1), (0, 10, 0), 0.5, (0, 1, 0)),
    "ray on a sphere": (Polyline([(0, 0, 0)]), Circle((0, 0, 6), 1), (0, 0, 10), 0.5, (0, 0, 1)),
}


@pytest.mark.parametrize("case", KNOWN)
def test_known_impacts_whichever_shape_moves(case):
    a, b, motion, t, normal = KNOWN[case]
    found, mirrored = time_of_impact(a, b, motion), time_of_impact(b, a, np.zeros(a.dim), motion)
    assert (found.t, mirrored.t) == pytest.approx((t, t), abs=1e-12)
    assert found.normal == pytest.approx(normal)
    assert mirrored.normal == pytest.approx(-found.normal)


@pytest.mark.parametrize(
    ("a", "b", "motion"),
    [
        (Circle((0, 0), 1), Circle((2, 0), 1), (-1, 0)),
        (Circle((0, 0), 1), Circle((2, 0), 1), (0, 1)),
        (Circle((0, 0, 0), 1), Circle((2, 0, 0), 1), (0, 1, 1)),
        (UNIT, box((1, 0, 2, 1)), (-1, 0)),
        (UNIT, box((1, 0, 2, 1)), (0, 0)),
        (point(1, 1), UNIT, (1, 1)),
        (point(0, 0.5), UNIT, (0, 0)),
        (point(0, 0), JOINT, (0, 1)),
        (Circle((-5, 1), 1), JOINT, (10, 0)),
        (UNIT, box((3, 0, 4, 1)), (1.999999, 0)),
        (UNIT, box((5, -1, 6, 0)), (10, 0)),
        (point(-5, 1), UNIT, (10, 0)),
        (point(-1, 0), UNIT, (2, 2)),
        (Circle((0, 0), 1), Circle((5, 2), 1), (10, 0)),
        (Circle((0, 0, 0), 1), Circle((5, 0, 2), 1), (10, 0, 0)),
        (UNIT, Compound([TILES[1], TILES[6]]), (10, 0)),
        (Convex([(0.5, 1), (-9, 3)], 1), Compound([TILES[1], TILES[6]]), (9, 0)),
    ],
)
def test_sliding_grazing_leaving_and_falling_short_are_no_impacts(a, b, motion):
    assert time_of_impact(a, b, motion) is None
    assert time_of_impact(b, a, np.negative(motion)) is None


def test_a_ray_does_not_slip_between_tiles_that_meet_in_a_point():
    found = time_of_impact(point(0, 2), Compound([UNIT, box((1, 1, 2, 2))]), (2, -2))
    assert found.t == 0.5 and found.normal.tolist() in ([1, 0], [0, -1])
    rounded = Compound([WALKERS[4], WALKERS[4].placed((1, 0))])
    assert time_of_impact(point(1, 2.75), rounded, (0, -4)).t == pytest.approx(0.5)


def test_a_shape_that_lies_within_a_concave_one_overlaps_it_whichever_moves():
    speck = Compound([Circle((2, -0.5), 0.1), Circle((20, 20), 1)])
    assert time_of_impact(ELL, speck, (0.1, 0)).t == time_of_impact(speck, ELL, (0.1, 0)).t == 0


@pytest.mark.parametrize("walker", WALKERS)
@pytest.mark.parametrize(("shift", "turn"), [(0, 0), (0.1, 0.3), (0, np.pi / 4), (1e4, 2.0), (1e8, 0), (1e8, 0.3)])
def test_nothing_snags_in_a_corridor_or_on_seams_at_any_angle(walker, shift, turn):
    def put(shape):
        return shape.placed((shift, -shift), turn)

    forward = np.array([np.cos(turn), np.sin(turn)])
    tiled = Compound([*TILES, *(tile.placed((0, 2)) for tile in TILES)])
    for walls in (CORRIDOR, tiled, Compound(TILES)):
        assert time_of_impact(put(walker), put(walls), 9 * forward) is None
    assert time_of_impact(put(walker), put(CORRIDOR), 20 * forward).t == pytest.approx(0.5, abs=1e-7)


def test_a_ray_in_a_hollow_corner_is_stopped_by_the_wall_at_any_angle():
    for turn in np.linspace(0, 6, 40):
        forward, (ray, ell) = ((np.cos(turn), np.sin(turn)), (s.placed((300, 70), turn) for s in (point(5, 0), ELL)))
        assert time_of_impact(ray, ell, forward).normal == pytest.approx(forward)


def test_a_shape_moved_to_its_impact_can_leave_but_not_go_on():
    rng, hits = np.random.default_rng(1), 0
    for _ in range(150):
        a, b = (WALKERS[rng.integers(len(WALKERS))].placed(rng.random(2) + x, rng.uniform(0, 7)) for x in (100, 104))
        motion = 6 + rng.random(2)
        if found := time_of_impact(a, b, motion):
            hits += 1
            landed = a.placed(found.t * motion)
            slide = motion - (motion @ found.normal) * found.normal
            assert time_of_impact(landed, b, motion).t == 0
            assert time_of_impact(landed, b, -motion) is None
            assert time_of_impact(landed, b, slide) is None
    assert hits > 40


@pytest.mark.parametrize("scale", [1e-100, 1e-9, 1e9, 1e140])
def test_the_unit_of_length_does_not_matter(scale):
    ell = Polygon(ELL.vertices * scale)
    for walker in (Polygon(UNIT.vertices * scale), Circle((0, scale), scale), point(0, 0)):
        found = time_of_impact(walker, ell, (10 * scale, 0))
        assert found.point[0] == pytest.approx(5 * scale, rel=1e-12, abs=0)
        assert found.normal == pytest.approx((1, 0))
        assert time_of_impact(walker, ell, (scale, 0)) is None


def test_the_point_is_where_both_are_at_that_time():
    found = time_of_impact(Circle((0, 0), 1), box((9, -4, 11, 4)), (6, 2), (-10, 0))
    assert (found.t, found.point.tolist()) == (0.5, [4, 1])


def test_a_shape_of_many_parts_is_met_at_its_nearest_tooth():
    xs = np.arange(20_001.0)
    saw = Polyline(np.column_stack([xs, xs % 2]))
    assert time_of_impact(point(-1, 0.5), saw, (30_000, 0)).point == pytest.approx([0.5, 0.5])
    assert time_of_impact(box((-1, 1, 500, 2)), saw, (30_000, 0)) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((UNIT, UNIT, (np.nan, 0)), "motion_a.*NaN"),
        ((UNIT, UNIT, (1, 0), (1, 0, 0)), "motion_b needs 2"),
        ((UNIT, UNIT, [(1, 0), (1, 0)]), "one displacement"),
        ((UNIT, Circle((0, 0, 0), 1), (1, 0)), "cannot mix"),
    ],
)
def test_bad_input_names_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        time_of_impact(*arguments)


@pytest.mark.parametrize("slope", [0, 0.5])
def test_a_long_row_slides_along_a_long_floor_to_the_wall(slope):
    row = Compound(box((0, 0, 0.25, 1)).placed((k / 2, 0)) for k in range(40))
    level = Compound([*(TILES[1].placed((k, 0)) for k in range(80)), box((60, 0, 61, 2))])
    found = time_of_impact(
        row.placed((0, 0), slope), level.placed((0, 0), slope), (80 * np.cos(slope), 80 * np.sin(slope))
    )
    assert 80 * found.t == pytest.approx(60 - 19.75)


def test_swept_boxes_cover_the_whole_way():
    boxes = [(0, 0, 1, 1), (5, 5, 6, 6)]
    assert swept_boxes(boxes, [(2, -3), (0, 0)]).tolist() == [[0, -3, 3, 1], [5, 5, 6, 6]]
    assert swept_boxes(boxes, (1, 0)).tolist() == [[0, 0, 2, 1], [5, 5, 7, 6]]
    assert swept_boxes(boxes[0], (1, 0)).tolist() == [[0, 0, 2, 1]]
    assert swept_boxes([], []).shape == (0, 4)
    with pytest.raises(ValueError, match="one per box"):
        swept_boxes(boxes, np.zeros((3, 2)))
