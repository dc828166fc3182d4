import itertools

import numpy as np
import pytest

from collisionlab import METHODS, Activity
from collisionlab.narrow import Circle, Compound, Polygon, Polyline, intersects
from collisionlab.narrow.shapes import box_shape as box
from collisionlab.narrow.time_of_impact import time_of_impact
from collisionlab.rules import Rules
from collisionlab.world import World

UNIT = box((0, 0, 1, 1))
SHAPES = [
    box((0, 0, 2, 1)),
    Circle((0, 0), 1),
    Polygon([(0, 0), (4, 0), (4, 1), (1, 1), (1, 4), (0, 4)]),
    Polygon([(0, 0), (5, 0), (5, 5), (0, 5)], holes=[[(1, 1), (4, 1), (4, 4), (1, 4)]]),
    Polyline([(0, 0), (2, 2), (4, 0)]),
    Polyline([(0, 0)]),
    Compound([UNIT, Circle((3, 0), 1)]).placed((1, 0), 0.5),
]
every_method = pytest.mark.parametrize("method", ["auto", *METHODS])


def lists(events):
    return [pairs.tolist() for pairs in events]


@every_method
def test_a_removal_ends_a_contact_once(method):
    world = World(method)
    world.add_shapes([UNIT, UNIT.placed((0.5, 0))])
    assert lists(world.step()) == [[[0, 1]], [], []]
    world.remove(0)
    assert world.add(UNIT.placed((9, 9))) == 2
    assert lists(world.step()) == [[], [], [[0, 1]]]
    assert lists(world.step()) == [[], [], []]


@every_method
def test_events_do_not_repeat_while_nothing_moves(method):
    world = World(method)
    world.add_shapes([UNIT, UNIT])
    assert [lists(world.step()) for _ in range(10)] == [[[[0, 1]], [], []]] + [[[], [[0, 1]], []]] * 9


@every_method
def test_a_cast_heeds_its_mask(method):
    world = World(method)
    water, wall = world.add_boxes([(20, -5, 21, 5), (50, -5, 51, 5)], category=[2, 1])
    assert world.cast(UNIT, (100, 0), mask=~2)[:2] == (wall, 0.49)
    assert world.cast(UNIT, (100, 0))[:2] == (water, 0.19)
    assert world.cast(UNIT, (100, 0), ignore=water).id == wall
    assert world.cast(UNIT, (100, 0), ignore={0, 1, 99}) is None


@every_method
def test_random_operations_agree_with_testing_every_pair(method):
    rng, world = np.random.default_rng(3), World(method)
    objects, before, issued, seen = {}, set(), 0, np.zeros(4, int)

    def meet(a, b):
        return (
            a["activity"] + b["activity"] < 2
            and a["category"] & b["mask"]
            and b["category"] & a["mask"]
            and intersects(a["now"], b["now"])
        )

    for _ in range(500):
        action, spot = rng.integers(9), rng.integers(0, 8, 2)
        ids = rng.permutation(list(objects))[: rng.integers(1, 4)].tolist()
        visible = {i: o["now"] for i, o in objects.items() if o["activity"] < 2 and o["category"] & 5}
        if action < 2 and len(objects) < 20:
            filters = {"activity": rng.choice([0, 0, 1]), "category": rng.integers(1, 8), "mask": rng.integers(1, 8)}
            if action:
                shape = SHAPES[rng.integers(len(SHAPES))].placed(spot)
                assert world.add(shape, **filters) == issued
            else:
                shape = box((*spot, *spot + 2))
                assert world.add_boxes([shape.box], **filters).tolist() == [issued]
            objects[issued], issued = {"added": shape, "now": shape, **filters}, issued + 1
        elif action == 2 and ids:
            offsets, turn = rng.integers(-2, 3, (len(ids), 2)), rng.choice([None, 0.3, np.pi / 2])
            world.place(ids, offsets, turn)
            for i, offset in zip(ids, offsets, strict=True):
                objects[i]["now"] = objects[i]["added"].placed(offset, turn)
        elif action == 3 and ids:
            objects[ids[0]]["activity"] = rng.integers(3)
            world.set_activity(ids[0], objects[ids[0]]["activity"])
        elif action == 4 and ids:
            world.remove(ids[0])
            del objects[ids[0]]
        elif action == 5:
            view = box((*spot, *spot + 2))
            assert world.query(view.box, mask=5).tolist() == [
                i for i, s in visible.items() if intersects(box(s.box), view)
            ]
        elif action == 6:
            shape, motion = SHAPES[rng.integers(len(SHAPES))].placed(2 * spot - 4), 3 * (4 - spot)
            impacts = {i: time_of_impact(shape, other, motion) for i, other in visible.items() if i not in ids}
            first = min(((round(found.t, 12), i) for i, found in impacts.items() if found), default=None)
            hit = world.cast(shape, motion, mask=5, ignore=ids)
            assert (hit and round(hit.t, 12)) == (first and first[0])
            assert not hit or impacts[hit.id].t == pytest.approx(hit.t)
            seen[3] += bool(hit and hit.t)
        else:
            now = {(i, j) for i, j in itertools.combinations(objects, 2) if meet(objects[i], objects[j])}
            expected = [sorted(map(list, pairs)) for pairs in (now - before, now & before, before - now)]
            assert lists(world.step()) == expected
            assert len(world) == len(objects)
            before = now
            seen[:3] += list(map(len, expected))
    assert seen.min() > 10


def test_what_a_callback_changes_shows_in_the_next_step():
    calls = []

    def began(i, j):
        calls.append(("began", i, j))
        if j in world:
            world.remove(j)

    world = World(on_began=began, on_ended=lambda i, j: calls.append(("ended", i, j)))
    world.add_shapes([UNIT] * 3)
    pairs = [[0, 1], [0, 2], [1, 2]]
    assert lists(world.step()) == [pairs, [], []]
    assert lists(world.step()) == [[], [], pairs]
    assert calls == [(kind, *pair) for kind in ("began", "ended") for pair in pairs]


def test_a_callback_that_raises_loses_nothing():
    calls = []

    def began(i, j):
        calls.append(("began", i, j))
        if (i, j) == (0, 2):
            world.step()

    world = World(on_began=began, on_stayed=lambda i, j: calls.append(("stayed", i, j)))
    world.add_shapes([UNIT] * 3)
    with pytest.raises(RuntimeError, match="from a callback"):
        world.step()
    pairs = [[0, 1], [0, 2], [1, 2]]
    assert lists(world.events) == [pairs, [], []]
    assert lists(world.step()) == [[], pairs, []]
    assert calls == [(kind, *pair) for kind in ("began", "stayed") for pair in pairs]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w: w.add(UNIT, activity=7), ValueError, "activity"),
        (lambda w: w.add(UNIT, mask=1.5), TypeError, "mask"),
        (lambda w: w.add((0, 0, 1, 1)), TypeError, "tuple"),
        (lambda w: w.add(Circle((0, 0, 0), 1)), ValueError, "is 2D, not 3D"),
        (lambda w: w.add_boxes([(0, 0, 1, 1), (5, 5, 3, 3)]), ValueError, "row 1"),
        (lambda w: w.add_boxes([(0, 1)]), ValueError, "1D"),
        (lambda w: w.add_boxes([(0, 0, 1, 1)], shapes={1: UNIT}), ValueError, "row 1"),
        (lambda w: w.place([0, 1], [(9, 9), (np.nan, 0)]), ValueError, "row 1 holds NaN"),
        (lambda w: w.place([0, 2], (9, 9)), KeyError, "2 was removed"),
        (lambda w: w.place(-1, (9, 9)), KeyError, "-1"),
        (lambda w: w.remove([0, 0]), ValueError, "0 more than once"),
        (lambda w: w.remove([0, 3]), KeyError, "id 3"),
        (lambda w: w.remove(10**30), KeyError, "no object"),
        (lambda w: w.remove(0.0), TypeError, "integer"),
        (lambda w: w.remove(True), TypeError, "integer"),
        (lambda w: w.remove([0, True]), TypeError, "integer"),
        (lambda w: w.set_activity([0, 1], [2, 3]), ValueError, "row 1"),
        (lambda w: w.set_activity(0, None), TypeError, "not None"),
        (lambda w: w.set_activity([0, 1], [2, None]), TypeError, "None"),
        (lambda w: w.add_boxes([(0, 0, 1, 1)], shapes=[UNIT]), TypeError, "maps rows"),
        (lambda w: w.cast(UNIT, (1, 2, 3)), ValueError, "motion"),
        (lambda w: w.query((0, 0, 1)), ValueError, "shape"),
    ],
)
def test_a_failed_call_leaves_the_world_as_it_was(call, error, message):
    world = World()
    world.add_shapes([UNIT] * 3)
    world.remove(2)
    world.step()
    with pytest.raises(error, match=message):
        call(world)
    assert world.add(UNIT) == 3
    assert lists(world.step()) == [[[0, 3], [1, 3]], [[0, 1]], []]


def test_a_step_with_too_many_pairs_can_be_tried_again():
    world = World(max_pairs=2)
    world.add_shapes([UNIT] * 3)
    with pytest.raises(MemoryError, match="max_pairs"):
        world.step()
    world.remove(1)
    assert lists(world.step()) == [[[0, 2]], [], []]


def test_bad_settings_fail_at_once_and_an_empty_world_works():
    for settings in ({"method": "octree"}, {"cell_size": 1}, {"on_began": 3}, {"mask": 1}):
        with pytest.raises((ValueError, TypeError), match=next(iter(settings))):
            World(**settings)
    world = World()
    assert [pairs.shape for pairs in world.step()] == [(0, 2)] * 3
    assert world.cast(UNIT, (1, 0)) is None
    assert world.query((0, 0, 1, 1)).tolist() == world.add_boxes([]).tolist() == []
    world.remove(world.add(UNIT))
    assert lists(world.step()) == [[], [], []]


def test_the_funnel_counts_each_stage_and_rest_costs_no_exact_test():
    world = World("brute")
    world.add_shapes([Circle(centre, 1) for centre in [(0, 0), (1.9, 1.9), (-2, 0), (9, 9)]])
    world.step()
    assert world.funnel == (6, 6, 2, 2, 1)
    world.place(2, (0.5, 0))
    world.step()
    assert world.funnel == (6, 6, 2, 1, 1)


def test_ties_go_to_the_lowest_id_whatever_the_rounding():
    for order in itertools.permutations(range(3)):
        world = World()
        world.add_shapes(UNIT.placed((x, 0)).placed((0.1, 0.2), 0.7) for x in order)
        plank = box((0, 4, 3, 5)).placed((0.1, 0.2), 0.7)
        hit = world.cast(plank, (6 * np.sin(0.7), -6 * np.cos(0.7)))
        assert (hit.id, hit.t) == (0, pytest.approx(0.5))


def test_a_slide_over_separate_tiles_reaches_the_wall():
    world = World()
    world.add_boxes([(x, y, x + 1, y + 1) for x in range(10) for y in (-1, 1)] + [(8, 0, 9, 1)])
    position, motion = np.array([0.1, 0]), np.array([9.3, 0])
    for _ in range(20):
        if hit := world.cast(UNIT.placed(position), motion):
            position, motion = position + hit.t * motion, (1 - hit.t) * motion
            motion -= (motion @ hit.normal) * hit.normal
    assert (position, motion.tolist()) == (pytest.approx((7, 0)), [0, 0])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("shape", "motion", "t"),
    [(Polyline([(1, 5)]), (0, -10), 0.5), (UNIT, (3, -1), 0), (UNIT.placed((-3, 1)), (6, -2), 0.5)],
)
def test_a_landing_on_a_seam_has_the_normal_of_the_floor(order, shape, motion, t):
    world = World()
    world.add_boxes([(0, -1, 1, 0), (1, -1, 2, 0)][::order])
    hit = world.cast(shape, motion)
    assert (hit.t, hit.normal.tolist()) == (t, [0, -1])


def test_three_dimensions():
    world = World()
    crate = world.add_boxes([(0, 0, 0, 4, 4, 4)])[0]
    ball = world.add(Circle((2, 2, 2), 1))
    assert lists(world.step())[0] == [[crate, ball]]
    world.place(ball, (2.9, 2.9, 0))
    assert lists(world.step())[2] == [[crate, ball]]
    assert world.cast(Polyline([(4.9, 4.9, 8)]), (0, 0, -10))[:2] == (ball, 0.5)


def test_a_rule_is_asked_once_a_pair_of_types_and_acts_before_exact_tests():
    asked, names = [], ["bullet", "friend", "tank", "plane", "water"]

    def meets(a, b):
        asked.append((a, b))
        return (a, b) != ("bullet", "friend") and (a != "water" or b == "tank")

    rules, world = Rules(names * 2, meets), World()
    world.add_shapes([UNIT] * 4, **rules.bits(names[:4]))
    world.add(UNIT, activity=Activity.PASSIVE, **rules.bits("water"))
    assert world.step().began.tolist() == [[0, 2], [0, 3], [1, 2], [1, 3], [2, 3], [2, 4]]
    assert world.funnel.exact_tests == 6
    assert world.query((0, 0, 1, 1), mask=rules.bits("water")["mask"]).tolist() == [2]
    assert asked == list(itertools.product(names, repeat=2))
    with pytest.raises(ValueError, match="unknown type 'boat'"):
        rules.bits(["tank", "boat"])


def test_rules_use_all_64_bits_and_no_more():
    assert Rules(map(str, range(64)), lambda a, b: True).bits("63") == {"category": 2**63, "mask": 2**64 - 1}
    with pytest.raises(ValueError, match="65 types"):
        Rules(map(str, range(65)), lambda a, b: True)


def test_a_margin_widens_the_broad_phase_and_changes_no_event():
    world = World(margin=0.5)
    world.add_boxes([(0, 0, 1, 1), (1.1, 0, 2, 1), (2, 0, 3, 1)])
    assert lists(world.step()) == [[[1, 2]], [], []]
    assert world.funnel.box_pairs > world.funnel.hits == 1
    assert world.query((1.02, 0, 1.08, 1)).tolist() == []
    assert world.cast(Polyline([(1.05, 2)]), (0, -5)) is None


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (5, "takes a box.*not 5"),
        (None, "not None"),
        ("box", "not 'box'"),
        (UNIT, "shape.box"),
        ((0, 0, 1), "4 numbers"),
    ],
)
def test_a_query_with_no_box_says_so_even_in_an_empty_world(bad, message):
    world = World()
    for _ in ("empty", "filled"):
        with pytest.raises(ValueError, match=message):
            world.query(bad)
        world.add(UNIT)
