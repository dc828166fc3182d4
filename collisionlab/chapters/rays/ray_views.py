"""Sight lines on a level, the slab test, and one ray's walk down a tree."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ...boxes import Floats, bounds, corners
from ...broad import Activity
from ...narrow.rays.ray_walk import Step, slab, slab_test, slabs_of
from ...narrow.vectors import read_vector
from ...scenes import Scene
from ...views import Box, Pen, Point, Slider, Steps, Toggle, View, picture, style
from ...world import World
from ..common.convex import ball_points
from ..common.tree_diagram import TreeDiagram
from ..common.tree_editing import editable, is_small
from ..common.trees import box_around, box_side, boxes_of
from .walks import FANOUT, balls_in, layout_of, search_among, watched

_SLAB_COLORS = style.ACTIVE, style.NODE


def sight_view(level: Scene | ArrayLike, rays: int = 200, reach: float = 40) -> View:
    """What can be seen from a point. `reach` counts bricks, and the eye starts at an open place near the middle."""
    boxes, world = boxes_of(level), World()
    world.add_boxes(boxes, activity=Activity.PASSIVE)
    radius, (low, high) = reach * box_side(boxes), corners(bounds(boxes))
    spots = np.random.default_rng(0).uniform(0.3, 0.7, (30, 2)) * (high - low) + low
    fan = radius * ball_points(32, 2)
    # The best spot sees far, but not so far that most of its rays hit nothing: a median of 1 counts as 0.
    start = max(spots, key=lambda spot: np.median(world.cast_rays(spot, fan).t.clip(0, 1)) % 1)

    @picture(eye=Point(start), count=Slider("rays", max(int(rays), 1), 10, 1000, 10))
    def view(p: Pen, eye: Floats, count: int) -> None:
        """Rays fan out from a point on a level, and each ends at the first brick that it meets."""
        motions = radius * ball_points(count, 2)
        hits = world.cast_rays(eye, motions)
        ends, seen = eye + hits.t.clip(0, 1)[:, None] * motions, np.unique(hits.id[hits.id >= 0])
        p.look_at(box_around(start, 0.75 * radius), 0, y_down=getattr(level, "tile_size", None) is not None)
        p.objects(boxes, "passive", "brick")
        p.segments(np.hstack([np.broadcast_to(eye, ends.shape), ends]), "query", "sight line", width=0.6)
        p.boxes(boxes[seen], "touching", "brick that is seen", fill=0.9, width=0.6)
        p.dots(eye, "query", "eye", size=10)
        p.say(f"{count:,} sight lines see {len(seen):,} of the {len(boxes):,} bricks")
        p.count({"rays that hit a brick": (hits.id >= 0).sum(), "tests by brute force": count * len(boxes)})

    return view


def _draw_ray(p: Pen, start: Floats, end: Floats, share: float = 1.0) -> None:
    """An arrow, which is dashed beyond a share of its length."""
    p.arrows([*start, *end], "query", "", width=1.2, dashed=share < 1)
    p.segments([*start, *(start + share * (end - start))], "query", "ray", width=3)
    p.dots(start, "query", "", size=9)


def slab_view(box: ArrayLike, start: ArrayLike, end: ArrayLike) -> View:
    """The stretch of a ray in each slab of a box, in the scene and along t."""
    window = np.vstack([box, np.tile([start, end], 2)])
    far = 100 * np.abs(window).max()
    hint = "Drag either end of the ray, the box or its edges."

    @picture("AAABB", charts="B", hint=hint, box=Box(box), start=Point(start), end=Point(end))
    @np.errstate(over="ignore")  # A ray that is parallel to a slab stays in it for ever.
    def view(p: Pen, box: Floats, start: Floats, end: Floats) -> None:
        """A ray crosses the two slabs of a box. Beside it are the intervals of t that it spends in each."""
        (scene, chart), motion, walls = p.panels, end - start, box[:, None]
        scene.look_at(window, 0.15)
        chart.chart("time t", "", xlim=(-1.1, 1.6), ylim=(2.6, -0.7), xticks=[-1, 0, 1], yticks=[])
        chart.segments([[0, -1, 0, 3], [1, -1, 1, 3]], "query", "", width=1.2, dashed=True)
        chart.labels([(0.5, row - 0.4) for row in range(3)], ["in the x slab", "in the y slab", "in both"])
        ray = slabs_of(read_vector(start), read_vector(motion), (1e-12 * far,) * 3, 2)
        strips = [box[0], -far, box[2], far], [-far, box[1], far, box[3]]
        spans = np.array([slab(ray[axis], walls) for axis in range(2)]).reshape(2, 2)
        for axis, (span, strip, color) in enumerate(zip(spans.clip(-2, 2), strips, _SLAB_COLORS, strict=True)):
            scene.boxes(strip, color, f"{'xy'[axis]} slab", fill=0.15, width=1)
            scene.dots([start + t * motion for t in span if 0 <= t <= 1], color, size=10)
            chart.boxes([span[0], axis - 0.25, span[1], axis + 0.25], color, fill=0.6)
        scene.boxes(box, style.INK, fill=0.1, width=2)
        _draw_ray(scene, start, end)

        enter, leave = np.ravel(slab_test(ray, walls, 1.0))
        hits, _ = watched(search_among(box[None]), start, motion)
        is_hit = hits.id[0] == 0
        inside = [*(start + enter * motion), *(start + leave * motion)] if is_hit else []
        scene.segments(inside, "touching", "in the box", width=6)
        last_entry, first_exit = spans[:, 0].max(), spans[:, 1].min()
        if last_entry <= first_exit:
            both = np.clip([last_entry, 1.75, first_exit, 2.25], -3, 3)
            chart.boxes(both, "touching" if is_hit else "passive", "", fill=0.8)
        if is_hit:
            p.say(f"Hit: the ray is in both slabs from t = {enter:.2f} to {leave:.2f}")
        elif enter <= leave:
            p.say("Miss: the ray touches the box, but does not go into it")
        elif last_entry <= first_exit and motion.any():
            p.say(f"Miss: the box lies {'behind the start' if leave < 0 else 'beyond the end'} of the ray")
        else:
            p.say("Miss: the ray is never in both slabs at once")

    return view


def _deciding_walk(steps: Floats, hit: int) -> Floats:
    """A ray that lines up with an edge is tried on each side of it. These are the steps of the try that counted."""
    walks = np.split(steps, np.flatnonzero(steps[:, 0] == Step.START)[1:])
    ending_there = [walk for walk in walks if hit in walk[walk[:, 0] == Step.EXACT_TEST, 2][-1:]]
    return (ending_there or walks)[-1][1:]


def _told(step: Floats, length: float) -> str:
    kind, tested, hit, t = *step[:3], max(step[3], 0) / length
    if kind == Step.SLAB_TEST:
        return f"Slab test: the ray {f'reaches this node at t = {t:.2f}' if t < math.inf else 'misses this node'}"
    if kind == Step.OPEN:
        return f"Open the node on top of the stack, which the ray reaches at t = {t:.2f}"
    if kind == Step.DROP:
        return f"Drop this node unopened: it begins at t = {t:.2f}, behind the hit"
    verdict = f"a hit at t = {t:.2f}, which shortens the ray" if tested == hit else "the ray does not go into it"
    return f"Exact test of object {tested:.0f}: {verdict}"


def walk_view(scene: Scene | ArrayLike, start: ArrayLike, end: ArrayLike) -> View:
    """One ray's log, step by step, in the scene and in a binary tree."""
    window = np.vstack([boxes_of(scene), np.tile([start, end], 2)])

    @picture(
        "AB",
        hint="Drag either end of the ray, a box or its edges.",
        boxes=editable(scene),
        start=Point(start),
        end=Point(end),
        nearest_first=True,
        balls=Toggle("a ball in each box"),
        so_far=Steps(summary=True),
    )
    def view(
        p: Pen, boxes: Floats, start: Floats, end: Floats, nearest_first: bool, balls: bool, so_far: Steps
    ) -> None:
        """A ray among boxes, with the nodes that it opens, those that wait and those that it never opens."""
        (stage, side), length = p.panels, math.dist(start, end) or 1.0
        search = p.keep(search_among, boxes, balls=balls)
        hits, steps = watched(search, start, end - start, nearest_first=nearest_first)
        done, tree = so_far(_deciding_walk(steps, hits.id[0])), p.keep(layout_of, search)
        kind, distance = done[:, 0], done[:, 3]
        exact, best = so_far.of(Step.EXACT_TEST)[:, :2].T.astype(np.int64)
        nodes = (FANOUT * done[:, 1] + done[:, 2]).astype(np.int64)
        nodes[kind == Step.EXACT_TEST] = tree.home[exact]
        opened = nodes[np.isin(kind, (Step.OPEN, Step.EXACT_TEST))]
        closed = nodes[(kind == Step.DROP) | ((kind == Step.SLAB_TEST) & (distance == math.inf))]

        stage.caption("The scene")
        stage.look_at(window, 0.05)
        side.caption("The tree")
        diagram = TreeDiagram([stage], side, tree)
        diagram.nodes(nodes[len(nodes) - len(so_far.current) :], "this step", scale=2.6)
        diagram.nodes(closed, "skipped", "node missed or dropped", scale=2, marker="X")
        diagram.nodes(opened, "node", "node opened", fill=0.04, width=1.6)
        stage.shapes(balls_in(boxes) if balls and is_small(boxes) else [], fill=0.4)
        nearest = best[best >= 0][-1:]
        diagram.objects(boxes, {("tested", "object tested exactly"): exact, ("touching", "nearest hit"): nearest})
        waiting = np.setdiff1d(nodes, np.append(opened, closed))
        diagram.nodes(waiting, "tested", "node waiting on the stack", fill=0, width=2.5)
        _draw_ray(stage, start, end, np.clip(distance[kind == Step.EXACT_TEST].min(initial=length) / length, 0, 1))

        counted = {"slab tests": Step.SLAB_TEST, "exact tests": Step.EXACT_TEST, "nodes dropped": Step.DROP}
        p.count({label: len(so_far.of(step)) for label, step in counted.items()})
        p.csv(lambda: {"step": [_told(step, length) for step in done]})
        if so_far.at_end:
            p.say(
                f"The ray hits object {hits.id[0]} at t = {hits.t[0]:.2f}" if len(nearest) else "The ray hits nothing"
            )
        else:
            p.say(_told(done[-1], length) if len(done) else "The walk starts at the root")

    return view
