"""A World over a long life, in copies, and between threads."""

import copy
import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import FunctionType, ModuleType

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.boxes import boxes_overlap
from collisionlab.narrow.shapes import box_shape as box

UNIT = box((0, 0, 1, 1))
COPIERS = {"copy": copy.copy, "deepcopy": copy.deepcopy, "pickle": lambda thing: pickle.loads(pickle.dumps(thing))}
every_copier = pytest.mark.parametrize("copied", COPIERS.values(), ids=COPIERS)


def held_bytes(root):
    seen, waiting, total = set(), [root], 0
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | ModuleType | FunctionType):
            seen.add(id(thing))
            total += sys.getsizeof(thing)
            waiting += [thing.base] if isinstance(thing, np.ndarray) else gc.get_referents(thing)
    return total


def row_of_boxes(count, pitch=2):
    return np.arange(count)[:, None] * (pitch, 0, pitch, 0) + (0.0, 0, 1, 1)


def lists(events):
    return [pairs.tolist() for pairs in events]


@pytest.mark.parametrize("steps", [True, False])
def test_memory_follows_the_living_over_a_million_bullets(steps):
    world, bullets, held = cl.World(), row_of_boxes(5000), []
    world.add(UNIT)
    for volley in range(200):
        ids = world.add_boxes(bullets)
        if steps:
            assert lists(world.step()) == [[[0, ids[0]]], [], [[0, ids[0] - 5000]] if volley else []]
        world.remove(ids)
        if volley in (5, 199):
            held.append(held_bytes(world))
    assert world.add(UNIT) == 1_000_001
    assert held[1] < held[0] + 1000 < 100_000
    with pytest.raises(KeyError, match="17 was removed"):
        world.shape(17)


def test_a_world_that_was_large_and_crowded_shrinks():
    world = cl.World()
    ids = world.add_boxes(row_of_boxes(20_000, pitch=0.5))
    world.step()
    assert held_bytes(world) > 2_000_000
    world.remove(ids[2:])
    assert len(world.step().ended) == 2 * 20_000 - 4
    assert lists(world.step()) == [[], [[0, 1]], []]
    assert held_bytes(world) < 100_000


def test_the_geometry_of_a_removed_shape_is_let_go():
    world = cl.World()
    world.add_shapes([UNIT, UNIT.placed((1, 1))])
    large = world.add(cl.Polyline(np.zeros((20_000, 2))))
    assert held_bytes(world) > 2_000_000
    world.remove(large)
    assert held_bytes(world) < 100_000
    assert world.step().began.tolist() == [[0, 1]]


@pytest.mark.parametrize("method", ["auto", "quadtree"])
def test_ids_keep_their_meaning_while_rows_are_dropped(method):
    rng, world, boxes, before = np.random.default_rng(0), cl.World(method), {}, set()
    for _ in range(25):
        new = np.tile(rng.integers(0, 30, (150, 2)), 2) + np.array([0, 0, 1, 1])
        ids = world.add_boxes(new, shapes={row: box(new[row]) for row in range(0, 150, 10)})
        world.place(ids[::3], (2, 0))
        new[::3] += (2, 0, 2, 0)
        boxes.update(zip(ids.tolist(), new, strict=True))
        for i in rng.permutation(list(boxes))[100:].tolist():
            world.remove(i)
            del boxes[i]
        ids, table = np.array(list(boxes)), np.array(list(boxes.values()))
        assert world.query((5, 5, 20, 20)).tolist() == ids[boxes_overlap(table, (5, 5, 20, 20))].tolist()
        assert world.shape(ids[7]).box.tolist() == table[7].tolist()
        inside = cl.Polyline([table[7, :2] + 0.5])
        assert world.cast(inside, (0, 0), ignore=ids[:7]).id == ids[7]
        if rng.random() < 0.6:
            now = set(map(tuple, ids[np.argwhere(np.triu(boxes_overlap(table[:, None], table), 1))].tolist()))
            assert lists(world.step()) == [sorted(map(list, p)) for p in (now - before, now & before, before - now)]
            before = now


def world_in_mid_frame():
    world = cl.World("grid", cell_size=2)
    world.add_shapes([UNIT, cl.Circle((1, 1), 1), UNIT])
    world.add_boxes([(1, 0, 2, 1), (9, 9, 10, 10)])
    world.step()
    world.remove(2)
    world.place(4, (-9, -10))
    return world


@every_copier
def test_a_copy_of_a_world_is_whole_and_independent(copied):
    world, expected = world_in_mid_frame(), lists(world_in_mid_frame().step())
    twin = copied(world)
    assert lists(twin.step()) == expected and all(expected)
    twin.place(0, (50, 50))
    twin.remove(1)
    assert twin.add(cl.Circle((50, 50), 1)) == 5
    assert twin.step().began.tolist() == [[0, 5]]
    assert lists(world.step()) == expected
    assert world.add(UNIT) == 5
    assert lists(copied(cl.World()).step()) == [[], [], []]


def test_a_copy_makes_the_callbacks_that_are_still_due_too():
    calls = []

    def began(i, j):
        calls.append((i, j))
        if len(calls) == 1:
            raise ZeroDivisionError

    world = cl.World(on_began=began)
    world.add_shapes([UNIT] * 3)
    with pytest.raises(ZeroDivisionError):
        world.step()
    copy.deepcopy(world).step()
    world.step()
    assert calls == [(0, 1)] + [(0, 2), (1, 2)] * 2


@every_copier
def test_copies_of_shapes_and_rules_work(copied):
    ring = cl.Polygon([(0, 0), (9, 0), (9, 9), (0, 9)], holes=[[(1, 1), (8, 1), (8, 8), (1, 8)]])
    for shape in (ring, cl.Compound([ring, cl.Polyline([(0, 0)])])):
        assert cl.distance(shape, cl.Circle((4, 4), 1)) == cl.distance(copied(shape), copied(cl.Circle((4, 4), 1))) == 2
    assert cl.distance(copied(cl.Mesh(np.eye(3), [(0, 1, 2)]).placed((1, 0, 0))), cl.Circle((5, 0, 0), 1)) == 2
    rules = copied(cl.Rules(["a", "b"], lambda a, b: a != b))
    assert rules.bits("b") == {"category": 4, "mask": 3}  # Bit 0 is for objects without a type.
    assert not rules.table.flags.writeable


def test_a_pickled_world_works_in_another_process():
    code = "import pickle, sys; print([pairs.tolist() for pairs in pickle.load(sys.stdin.buffer).step()])"
    run = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(world_in_mid_frame()), capture_output=True)
    assert run.stdout.decode().strip() == str(lists(world_in_mid_frame().step())), run.stderr


@pytest.fixture
def threads():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(3) as pool:
        yield pool
    sys.setswitchinterval(interval)


def test_threads_share_a_world(threads):
    world = cl.World()
    world.add_boxes(row_of_boxes(300))

    def use(k):
        mine = world.add(UNIT.placed((2 * k, 5)))
        world.place(mine, (0, -4))
        answers = world.query((2 * k, 0, 2 * k + 1, 2)).tolist(), world.cast(UNIT.placed((2 * k, 9)), (0, -10)).id
        world.remove(mine)
        return answers == ([k, mine], mine)

    assert all(threads.map(use, range(300)))
    assert len(world) == 300


def test_a_callback_may_wait_for_a_thread_that_uses_the_world_but_does_not_step(threads):
    def began(i, j):
        assert threads.submit(world.query, (0, 0, 1, 1)).result(30).tolist() == [0, 1]
        threads.submit(world.step).result(30)

    world = cl.World(on_began=began)
    world.add_shapes([UNIT, UNIT])
    with pytest.raises(RuntimeError, match="another thread"):
        world.step()


def test_threads_share_shapes(threads):
    angles = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    outline = np.column_stack([np.cos(angles), np.sin(angles)])

    def answers(ring, x):
        other = ring.placed((x, 0.3), x)
        return cl.intersects(ring, other), cl.distance(ring, other), cl.time_of_impact(other, ring, (-9, 0)).t

    shared, xs = cl.Polygon(outline), np.linspace(1.9, 4, 60)
    assert list(threads.map(answers, [shared] * 60, xs)) == [answers(cl.Polygon(outline), x) for x in xs]
