"""The child process of test_interrupts.py. It repeats public calls until Ctrl-C arrives, then checks what is left.

A scenario has `act`, which makes one call, and `check`, which raises unless the state is sound. Changes are
compared with a plain model, and pairs with every pair tested in NumPy.
"""

import copy
import itertools
import signal
import sys
import threading
import timeit
from functools import partial
from pathlib import Path

import numpy as np

import collisionlab as cl
from collisionlab.experiments import load_results, save_results
from collisionlab.paths import data_path

rng = np.random.default_rng(0)


def random_boxes(count, side=30):
    low = rng.uniform(0, side, (count, 2))
    return np.hstack([low, low + rng.uniform(0.5, 3, (count, 2))])


def box_pairs(ids, boxes):
    touching = (boxes[:, None, :2] <= boxes[None, :, 2:]).all(axis=2)
    return {(ids[i], ids[j]) for i, j in np.argwhere(np.triu(touching & touching.T, 1))}


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def on_another_thread(call):
    """The call's result, which never comes if this thread still holds a lock."""
    results = []
    thread = threading.Thread(target=lambda: results.append(call()), daemon=True)
    thread.start()
    thread.join(60)
    assert results, "a lock is still held, or the call failed"
    return results[0]


class Query:
    """A call that changes nothing gives the same answer afterwards."""

    def __init__(self, call, compare=True):
        self.act, self.expected = call, repr(call()) if compare else None

    def check(self):
        assert self.expected is None or repr(self.act()) == self.expected


class Changes:
    """`states` holds the models that the object may match: before the call in progress, and after it."""

    def change(self, call, after):
        self.states = [self.states[0], after]
        call()
        self.states = [after]


class IndexChanges(Changes):
    def __init__(self, method):
        boxes = random_boxes(60)
        self.index, self.states = cl.make_index(boxes, method), [boxes]
        self.calls = itertools.cycle([self.move, self.index.pairs, self.remove, self.watch, self.insert, self.ask])

    def act(self):
        next(self.calls)()

    def move(self):
        after = self.states[0].copy()
        ids = np.flatnonzero(~np.isnan(after[:, 0]))[::2]
        after[ids] = random_boxes(len(ids))
        self.change(partial(self.index.move, ids, after[ids]), after)

    def remove(self):
        if not np.isnan(self.states[0]).any():
            after, victim = self.states[0].copy(), int(rng.integers(60))
            after[victim] = np.nan
            self.change(partial(self.index.remove, victim), after)

    def insert(self):
        for free in np.flatnonzero(np.isnan(self.states[0][:, 0])):
            after = self.states[0].copy()
            after[free] = random_boxes(1)
            self.change(partial(self.index.insert, after[[free]]), after)

    def watch(self):
        self.index.structure(steps=100)

    def ask(self):
        self.index.query((0, 0, 9, 9))
        self.index.nearest([(5, 5)], 3)

    def check(self):
        pairs, seen = as_set(on_another_thread(self.index.pairs)), self.index.structure()
        boxes = np.where((seen.activity == cl.Activity.ACTIVE)[:, None], seen.boxes, np.nan)
        self.states = [state for state in self.states if np.array_equal(state, boxes, equal_nan=True)][:1]
        assert self.states, "the index is neither as before the call nor as after it"
        assert pairs == box_pairs(range(60), boxes) and len(self.index) == (~np.isnan(boxes[:, 0])).sum()
        assert self.index.query((-9, -9, 99, 99)).tolist() == np.flatnonzero(~np.isnan(boxes[:, 0])).tolist()


class WorldChanges(Changes):
    """Every object is a rectangle, but half of them are polygons. The model maps ids to boxes."""

    def __init__(self):
        self.world, self.next_id = cl.World(on_began=lambda i, j: None), 0
        self.states = [{}]
        self.calls = itertools.cycle([self.add, self.world.step, self.place, self.ask, self.remove, self.world.step])

    def act(self):
        next(self.calls)()

    def add(self):
        boxes = random_boxes(20).round()
        boxes[:, 2:] += 1
        shapes = {row: cl.Polygon(boxes[row][[[0, 1], [2, 1], [2, 3], [0, 3]]]) for row in range(0, 20, 2)}
        first = self.next_id = max(self.next_id, max(self.states[0], default=-1) + 1)
        after = self.states[0] | {first + row: (box, box) for row, box in enumerate(map(tuple, boxes.tolist()))}
        self.change(partial(self.world.add_boxes, boxes, shapes=shapes), after)

    def place(self):
        shift, ids = int(rng.integers(9)), list(self.states[0])[::3]
        moved = {i: (self.states[0][i][0], tuple(np.add(self.states[0][i][0], shift).tolist())) for i in ids}
        self.change(partial(self.world.place, ids, (shift, shift)), self.states[0] | moved)

    def remove(self):
        ids = list(self.states[0])[:-30]
        self.change(partial(self.world.remove, ids), {i: self.states[0][i] for i in list(self.states[0])[-30:]})

    def ask(self):
        self.world.cast(cl.Circle((-5, 9), 1), (50, 0))
        self.world.cast_rays([(-5, 9.5), (-5, 19.5)], (50, 0))
        self.world.contacts()
        copy.copy(self.world)

    def check(self):
        touching = as_set(self.world.events.began) | as_set(self.world.events.stayed)
        events, ids = on_another_thread(self.world.step), self.world.query((-9, -9, 99, 99)).tolist()
        boxes = {i: tuple(self.world.shape(i).box.tolist()) for i in ids}
        self.states = [state for state in self.states if {i: now for i, (_, now) in state.items()} == boxes][:1]
        assert self.states and len(self.world) == len(ids), "the world is neither as before the call nor as after it"
        corners = np.reshape(list(boxes.values()), (-1, 4))
        expected = box_pairs(ids, corners)
        assert [as_set(each) for each in events] == [expected - touching, expected & touching, touching - expected]
        in_the_way = corners[(corners[:, 1] < 9.5) & (corners[:, 3] > 9.5), 0]
        if len(in_the_way):
            assert np.isclose(self.world.cast_rays([(-5, 9.5)], (50, 0)).t[0], (in_the_way.min() + 5) / 50)


class Saving:
    """Two contents are saved in turn under one name."""

    def __init__(self, path, contents, save, load):
        self.path, self.save, self.load, self.contents = path, save, load, itertools.cycle(contents)
        self.path.parent.mkdir()
        self.whole = []
        for _ in contents:
            self.act()
            self.whole.append(path.read_bytes())

    def act(self):
        self.save(next(self.contents), self.path)
        self.load(self.path)

    def check(self):
        assert self.path.read_bytes() in self.whole and list(self.path.parent.iterdir()) == [self.path]


def scenarios(folder):
    boxes, many, points = random_boxes(100), random_boxes(20_000, 600), rng.random((30, 3))
    hull, ball = cl.Convex(points), cl.Circle((0.5, 0.5, 0.5), 0.3)
    corner, disc = cl.Polygon([(0, 0), (6, 0), (6, 1), (1, 1), (1, 6), (0, 6)]), cl.Circle((3, 3), 1)
    level = cl.World()
    level.add_boxes([(x, -1, x + 1, 0) for x in range(20)], activity=cl.Activity.PASSIVE)
    queries = {
        "workers": lambda: cl.find_pairs(many, workers=2).sum(),
        "between": lambda: cl.find_pairs_between(boxes, boxes[:40]),
        "neighbors": lambda: cl.find_neighbors(points, 0.3),
        "Convex": lambda: cl.Convex(points).points,
        "shapes": lambda: cl.Compound([cl.Mesh(points, np.arange(30).reshape(-1, 3)), ball]).box,
        "intersects": lambda: cl.intersects(cl.Polygon(corner.vertices), disc),
        "closest_points": lambda: (cl.closest_points(cl.Polygon(corner.vertices), disc), cl.distance(hull, ball)),
        "touching_parts": lambda: cl.touching_parts(cl.Polyline(points[:, :2])),
        "contact": lambda: (cl.contact(hull, ball), cl.contact_points(disc, disc.placed((1, 0)))),
        "time_of_impact": lambda: (cl.time_of_impact(disc, corner, (-5, 0)), cl.swept_boxes(boxes, (1, 1))),
        "spin": lambda: cl.time_of_impact(corner, disc, (0, 0), spin_a=((0, 0), 1.0)),
        "slide": lambda: level.slide(disc, (5, -4)),
        "rays": lambda: level.cast_rays([(1, 3), (2, 3)], (1, -5), radius=0.1),
        "load_scene": lambda: [len(cl.load_scene(data_path(name))) for name in ("room.tmj", "parcels.geojson")],
        "scene": lambda: len(cl.scenes.uniform(50, frames=3).to_world().step().began),
    }
    queries |= {f"find_pairs {method}": partial(cl.find_pairs, boxes, method) for method in ("auto", *cl.METHODS)}
    found = {name: Query(call) for name, call in queries.items()}
    found |= {f"index {method}": IndexChanges(method) for method in ("auto", *cl.METHODS)}
    found |= {f"world {number}": WorldChanges() for number in range(6)}
    measure = partial(cl.measure, ["sweep"], n=[20], progress=False)
    experiments = {
        "measure": measure,
        "check": lambda: cl.check(cl.find_pairs),
        "advise": lambda: cl.advise(boxes, budget=0.05, show=False),
    }
    found |= {name: Query(call, compare=False) for name, call in experiments.items()}
    scenes, table = [cl.scenes.uniform(count) for count in (5, 9)], measure()
    found["Scene.save"] = Saving(folder / "scene" / "scene.csv", scenes, cl.Scene.save, cl.load_scene)
    found["save_results"] = Saving(
        folder / "rows" / "rows.csv", [table, table[:1]], partial(save_results, overwrite=True), load_results
    )
    return found


def interrupt(number, frame):
    """Python's own handler, but it leaves a trail for the report of a failure."""
    print(f"Ctrl-C at {frame.f_code.co_filename}:{frame.f_lineno}", file=sys.stderr)
    signal.alarm(10)
    raise KeyboardInterrupt


def press_again(number, frame):
    """Python drops a Ctrl-C that lands in a finalizer, and NumPy one in its look for `__array_ufunc__` on an enum."""
    print("pressed again", file=sys.stderr)
    signal.raise_signal(signal.SIGINT)


def main(count, folder):
    signal.signal(signal.SIGINT, interrupt)
    signal.signal(signal.SIGALRM, press_again)
    chosen = scenarios(folder)
    seconds = {}
    for name, scenario in chosen.items():
        for _ in range(6 if isinstance(scenario, Changes) else 1):
            scenario.act()  # No Ctrl-C should have to wait for the compiler.
        scenario.check()
        seconds[name] = timeit.timeit(scenario.act, number=6 if isinstance(scenario, Changes) else 1)
    for name in itertools.islice(itertools.cycle(chosen), count):
        try:
            print(name, seconds[name], flush=True)
            while True:
                chosen[name].act()
        except KeyboardInterrupt:
            signal.alarm(0)
        chosen[name].check()
    for scenario in chosen.values():
        scenario.act()
        scenario.check()


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
