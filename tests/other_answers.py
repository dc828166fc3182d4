"""Right answers to each exercise in other styles than the worked one, and inputs that the exercise does not use.

The first answer of each is the oracle. It is exact, and shares no code with the package.
"""

import bisect
import copy
import heapq
import math
import statistics
from collections import defaultdict
from fractions import Fraction
from itertools import combinations, groupby, product

import numpy as np

import collisionlab as cl
from collisionlab.boxes import box_distance, boxes_overlap
from collisionlab.scenes import Scene
from collisionlab.scenes.merge import merge_tiles


def touch(a, b):
    return all(max(a[k], b[k]) - min(a[k + 2], b[k + 2]) <= 0 for k in (0, 1))


def touch_by_centres(a, b):
    for k in (0, 1):
        centre_a, centre_b = (a[k] + a[k + 2]) / 2, (b[k] + b[k + 2]) / 2
        half_a, half_b = (a[k + 2] - a[k]) / 2, (b[k + 2] - b[k]) / 2
        if abs(centre_a - centre_b) > half_a + half_b:
            return False
    return True


def double_loop(boxes):
    return [(i, j) for i, j in combinations(range(len(boxes)), 2) if touch(boxes[i], boxes[j])]


def all_at_once(boxes):
    rows = np.reshape(boxes, (-1, 4))
    return np.argwhere(np.triu(boxes_overlap(rows[:, None], rows), 1))


def scan(boxes, test=touch, stop=True):
    order = sorted((box, i) for i, box in enumerate(copy.deepcopy(boxes)))
    for rank, (box, i) in enumerate(order):
        for other, j in order[rank + 1 :]:
            if other[0] <= box[2]:
                yield from [[j, i]] * bool(test(box, other))
            elif stop:
                break


def endpoint_sweep(boxes):
    events = sorted((box[side], side, i) for i, box in enumerate(boxes) for side in (0, 2))
    pairs, open_set = set(), set()
    for _, side, i in events:
        if side:
            open_set.remove(i)
        else:
            pairs |= {frozenset((i, j)) for j in open_set if boxes_overlap(boxes[i], boxes[j])}
            open_set.add(i)
    return pairs


def heap_sweep(boxes):
    pairs, ends = [], []
    for i in np.argsort([box[0] for box in boxes]):
        while ends and ends[0][0] < boxes[i][0]:
            heapq.heappop(ends)
        pairs += [(i, j) for _, j in ends if touch(boxes[i], boxes[j])]
        heapq.heappush(ends, (boxes[i][2], i))
    return pairs


def array_sweep(boxes):
    rows = np.reshape(boxes, (-1, 4))
    order = np.argsort(rows[:, 0])
    for rank, stop in enumerate(np.searchsorted(rows[order, 0], rows[order, 2], side="right")):
        i, later = order[rank], order[rank + 1 : stop]
        yield from ((i, j) for j in later[(rows[later, 1] <= rows[i, 3]) & (rows[i, 1] <= rows[later, 3])])


def sweep_of_floats(boxes):
    rows = sorted(([float(x) for x in box], i) for i, box in enumerate(boxes))
    starts = [box[0] for box, _ in rows]
    for rank, (box, i) in enumerate(rows):
        yield from ((i, j) for other, j in rows[rank + 1 : bisect.bisect(starts, box[2])] if touch(box, other))


def grid_of_floors(boxes):
    boxes, cells = [list(box) for box in boxes], defaultdict(list)
    size = max([1.0] + [box[k + 2] - box[k] for box in boxes for k in (0, 1)])
    for i, box in enumerate(boxes):
        for cell in product(*(range(math.floor(box[k] / size), math.floor(box[k + 2] / size) + 1) for k in (0, 1))):
            cells[cell].append(i)
    return {(i, j) for mates in cells.values() for i, j in combinations(mates, 2) if touch(boxes[i], boxes[j])}


def distance_by_clamping(a, b):
    on_b = [min(max(a[k], b[k]), b[k + 2]) for k in (0, 1)]
    return math.dist(on_b, [min(max(on_b[k], a[k]), a[k + 2]) for k in (0, 1)])


def distance_by_centres(a, b):
    (low_a, high_a), (low_b, high_b) = np.reshape([a, b], (2, 2, 2)).astype(np.float32)
    return np.linalg.norm(np.maximum(abs(low_a + high_a - low_b - high_b) - (high_a - low_a + high_b - low_b), 0)) / 2


def child_by_containment(node, box):
    xs, ys = ((node[k], Fraction(node[k] + node[k + 2]) / 2, node[k + 2]) for k in (0, 1))
    for row, column in product((1, 0), repeat=2):
        if xs[column] <= box[0] and box[2] <= xs[column + 1] and ys[row] <= box[1] and box[3] <= ys[row + 1]:
            return 2 * row + column
    return None


def child_by_low_side(node, box):
    middle = np.add(node[:2], node[2:]) / 2
    low, high = box[2:] <= middle, box[:2] >= middle
    return ~low @ np.array([1, 2]) if (low | high).all() else None


def recursive_descent(node, query, test=touch):
    box, below = node
    if not test(box, query):
        return set()
    if isinstance(below, int):
        return {below}
    return set().union(*(recursive_descent(child, query, test) for child in below))


def descent_by_levels(root, query):
    level = [root]
    while level:
        hits = [level[k][1] for k in np.flatnonzero(boxes_overlap([box for box, _ in level], query))]
        yield from (below for below in hits if not isinstance(below, list))
        level = [child for below in hits if isinstance(below, list) for child in below]


def slope_by_pairs(runs):
    steps = [(math.log2(n / m), math.log2(cost / other)) for (n, cost), (m, other) in combinations(runs, 2)]
    return sum(dx * dy for dx, dy in steps) / sum(dx * dx for dx, _ in steps)


def movers_against_all(objects, test=touch):
    movers = [i for i, (_, activity) in enumerate(objects) if activity != "passive"]
    hits = ((i, j) for i in movers for j in range(len(objects)) if i != j and test(objects[i][0], objects[j][0]))
    return {(min(pair), max(pair)) for pair in hits}


def movers_in_arrays(objects):
    rows = np.reshape([box for box, _ in objects], (-1, 4))
    moves = np.array([activity == "active" for _, activity in objects])
    for i in np.flatnonzero(moves):
        yield from ((i, j) for j in np.flatnonzero(boxes_overlap(rows[i], rows)) if j > i or not moves[j])


def cells_by_walking(box, size):
    def span(low, high):
        return [k for k in range(-40, 40) if k * size <= high and (k + 1) * size > low]

    return product(span(box[0], box[2]), span(box[1], box[3]))


def cells_by_floor(box, size):
    left, bottom, right, top = np.floor(np.divide(box, size))
    return np.mgrid[left : right + 1, bottom : top + 1].reshape(2, -1).T


def cross(p, q, r):
    return (q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])


def on_segment(p, q, r):
    return cross(p, q, r) == 0 and (r[0] - p[0]) * (r[0] - q[0]) + (r[1] - p[1]) * (r[1] - q[1]) <= 0


def segments_by_parameters(a, b, c, d):
    if determinant := cross(a, b, d) - cross(a, b, c):
        return 0 <= Fraction(cross(c, d, a), determinant) <= 1 and 0 <= Fraction(-cross(a, b, c), determinant) <= 1
    return any(on_segment(*ends) for ends in ((a, b, c), (a, b, d), (c, d, a), (c, d, b)))


def segments_by_signs(a, b, c, d):
    triples = (a, b, c), (a, b, d), (c, d, a), (c, d, b)
    s = np.sign([cross(*triple) for triple in triples])
    return (s[0] * s[1] < 0) & (s[2] * s[3] < 0) | any(on_segment(*triple) for triple in triples)


def impact_by_bisection(ball, other, motion):
    x, y, dx, dy = map(Fraction, (ball[0] - other[0], ball[1] - other[1], *motion))

    def touching(t):
        return (x + t * dx) ** 2 + (y + t * dy) ** 2 <= Fraction(ball[2] + other[2]) ** 2

    early, late = 0, min(max(-(x * dx + y * dy) / (dx * dx + dy * dy or 1), 0), 1)
    if not touching(late):
        return None
    for _ in range(24):
        middle = Fraction(early + late, 2)
        early, late = (early, middle) if touching(middle) else (middle, late)
    return late


def impact_by_school_formula(ball, other, motion):
    offset = np.subtract(ball[:2], other[:2])
    a, b, c = np.dot(motion, motion), 2 * offset @ motion, offset @ offset - (ball[2] + other[2]) ** 2
    if c <= 0:
        return 0
    if a == 0 or b**2 < 4 * a * c:
        return None
    t = (-b - (b**2 - 4 * a * c) ** 0.5) / (2 * a)
    return t if 0 <= t <= 1 else None


def impact_by_projection(ball, other, motion):
    radius, length = ball[2] + other[2], math.hypot(*motion)
    if math.dist(ball[:2], other[:2]) <= radius:
        return 0.0
    local = length and complex(other[0] - ball[0], other[1] - ball[1]) / (complex(*motion) / length)
    if local.real <= 0 or abs(local.imag) > radius:
        return None
    distance = local.real - math.sqrt(radius**2 - local.imag**2)
    return distance / length if distance <= length else None


def filter_by_sets(a, b):
    def bits(number):
        return {k for k in range(8) if number >> k & 1}

    awake = sorted([a[0], b[0]]) in (["active", "active"], ["active", "passive"])
    return awake and not bits(a[1]).isdisjoint(bits(b[2])) and not bits(b[1]).isdisjoint(bits(a[2]))


def filter_by_ranks(a, b):
    rank = {"active": 2, "passive": 1, "inactive": 0}
    return rank[a[0]] + rank[b[0]] >= 3 and a[1] & b[2] and b[1] & a[2]


def runs_by_groups(tiles):
    by_rows = enumerate(sorted((y, x) for x, y in tiles))
    for (y, _), group in groupby(by_rows, lambda item: (item[1][0], item[1][1] - item[0])):
        xs = [x for _, (_, x) in group]
        yield xs[0], y, xs[-1] + 1, y + 1


def stacked_runs(tiles):
    scene = Scene(np.reshape([(x, y, x + 1, y + 1) for x, y in tiles], (-1, 4)), activity=cl.Activity.PASSIVE)
    return merge_tiles(scene).boxes


def separates(axis, a, b):
    one, other = ([x * axis[0] + y * axis[1] for x, y in polygon] for polygon in (a, b))
    return max(one) < min(other) or max(other) < min(one)


def axis_of_any_two_corners(a, b):
    normals = ((q[1] - p[1], p[0] - q[0]) for polygon in (b, a) for p, q in combinations(polygon, 2))
    ends = (normal for normal in normals if separates(normal, a, b))
    return next(ends, None)


def unit_axis(a, b):
    for polygon in (a, b):
        for k, (x, y) in enumerate(polygon):
            dx, dy = x - polygon[k - 1][0], y - polygon[k - 1][1]
            if separates(axis := (-dy / math.hypot(dx, dy), dx / math.hypot(dx, dy)), a, b):
                return axis
    return None


def best_unit_axis(a, b):
    edges = np.vstack([np.roll(polygon, -1, axis=0) - polygon for polygon in (a, b)]) @ [[0, -1], [1, 0]]
    axes = np.vstack([edges, -edges]) / np.tile(np.linalg.norm(edges, axis=1), 2)[:, None]
    gaps = (b @ axes.T).min(axis=0) - (a @ axes.T).max(axis=0)
    return axes[gaps.argmax()] if gaps.max() > 0 else None


def ray_by_clipping(origin, motion, box):
    first, last = Fraction(0), Fraction(99)
    for k, sign in product((0, 1), (-1, 1)):
        speed, room = sign * Fraction(motion[k]), sign * Fraction(box[k + 1 + sign] - origin[k])
        if speed == 0 and room <= 0:
            return None
        first, last = max(first, room / speed) if speed < 0 else first, min(last, room / speed) if speed > 0 else last
    return first if first < last and first <= 1 else None


def ray_by_reciprocals(origin, motion, box):
    spans = [(0, 2)]
    for k in (0, 1):
        if motion[k]:
            spans.append(sorted((side - origin[k]) * (1 / motion[k]) for side in box[k::2]))
        elif not box[k] < origin[k] < box[k + 2]:
            return None
    enters, leaves = zip(*spans, strict=True)
    return max(enters) if 1 >= max(enters) < min(leaves) else None


def with_test(function, test):
    return lambda *arguments: function(*arguments, test)


ANSWERS = {
    "start_here": [double_loop, all_at_once, endpoint_sweep],
    "boxes_and_distance": [distance_by_clamping, distance_by_centres, box_distance],
    "sweep_lists": [
        *(scan, with_test(scan, boxes_overlap), with_test(scan, touch_by_centres)),
        *(endpoint_sweep, heap_sweep, array_sweep, sweep_of_floats),
    ],
    "quadtree_splits": [child_by_containment, child_by_low_side],
    "box_hierarchies": [
        *(recursive_descent, with_test(recursive_descent, boxes_overlap)),
        *(with_test(recursive_descent, touch_by_centres), descent_by_levels),
        with_test(recursive_descent, lambda a, b: box_distance(a, b) == 0),
    ],
    "scaling_experiments": [
        slope_by_pairs,
        lambda runs: statistics.linear_regression(*np.log10(runs).T).slope,
        lambda runs: np.divide(*np.cov(np.log(runs).T)[0, ::-1]),
    ],
    "a_32x_speedup": [movers_against_all, with_test(movers_against_all, boxes_overlap), movers_in_arrays],
    "who_wins_where": [cells_by_walking, cells_by_floor],
    "shape_hierarchies": [segments_by_parameters, segments_by_signs],
    "time": [impact_by_bisection, impact_by_school_formula, impact_by_projection],
    "doing_less": [filter_by_sets, filter_by_ranks],
    "your_scene": [runs_by_groups, stacked_runs],
    "your_algorithm": [lambda boxes: double_loop(boxes.tolist()), grid_of_floors],
    "convex_shapes": [axis_of_any_two_corners, unit_axis, best_unit_axis],
    "rays_and_neighbours": [ray_by_clipping, ray_by_reciprocals],
}


def numbers(rng, count, limit=6):
    return tuple(rng.randint(-limit, limit) / 2 for _ in range(count))


def box(rng):
    (left, right), (bottom, top) = sorted(numbers(rng, 2)), sorted(numbers(rng, 2))
    return left, bottom, right, top


def solid_box(rng):
    left, bottom, right, top = box(rng)
    return left, bottom, right + 0.5, top + 0.5


def boxes(rng):
    return [box(rng) for _ in range(rng.randint(1, 6))]


def tree(leaves):
    if len(leaves) == 1:
        return leaves[0]
    columns = list(zip(*(box for box, _ in leaves), strict=True))
    return (*map(min, columns[:2]), *map(max, columns[2:])), [tree(leaves[k::3]) for k in range(min(3, len(leaves)))]


def node_and_box(rng):
    xs, ys = (sorted(rng.sample(range(-5, 6), 4)) for _ in range(2))
    return (xs[0], ys[0], xs[3], ys[3]), (xs[rng.randint(0, 1)], ys[1], xs[2], ys[rng.randint(2, 3)])


def triangle(rng):
    x, y = rng.randint(-2, 2), rng.randint(-2, 2)
    corners = [(x + rng.randint(0, 3), y + rng.randint(0, 3)) for _ in range(3)]
    return corners if cross(*corners) > 0 else triangle(rng)


ACTIVITIES = ["active", "passive", "inactive"]
INPUTS = {
    "start_here": lambda rng: (boxes(rng),),
    "boxes_and_distance": lambda rng: (box(rng), box(rng)),
    "sweep_lists": lambda rng: (boxes(rng),),
    "quadtree_splits": node_and_box,
    "box_hierarchies": lambda rng: (tree([(box, i) for i, box in enumerate(boxes(rng))]), box(rng)),
    "scaling_experiments": lambda rng: ([(n, rng.uniform(0.1, 99)) for n in rng.sample(range(1, 99), 4)],),
    "a_32x_speedup": lambda rng: ([(box, rng.choice(ACTIVITIES[:2])) for box in boxes(rng)],),
    "who_wins_where": lambda rng: (box(rng), rng.choice([0.25, 1, 1.5, 3])),
    "shape_hierarchies": lambda rng: tuple((rng.randint(0, 3), rng.randint(0, 3)) for _ in range(4)),
    "time": lambda rng: (*((*numbers(rng, 2, 3), rng.randint(1, 2) / 2) for _ in range(2)), numbers(rng, 2, 4)),
    "doing_less": lambda rng: tuple((rng.choice(ACTIVITIES), rng.randrange(8), rng.randrange(8)) for _ in range(2)),
    "your_scene": lambda rng: (rng.sample(list(product(range(-3, 2), range(-1, 3))), rng.randint(0, 16)),),
    "your_algorithm": lambda rng: (np.array(boxes(rng) + boxes(rng)) ** 3,),
    "convex_shapes": lambda rng: (triangle(rng), triangle(rng)),
    "rays_and_neighbours": lambda rng: (numbers(rng, 2), numbers(rng, 2, 8), solid_box(rng)),
}


def is_right(name, got, expected, arguments):
    """Whether an answer is as good as the oracle's."""
    if got is None or expected is None:
        return got is expected
    if name == "convex_shapes":
        return separates(got, *arguments)
    if name in ("start_here", "sweep_lists", "a_32x_speedup", "your_algorithm"):
        return sorted(map(sorted, got)) == sorted(map(sorted, expected))
    if name in ("box_hierarchies", "who_wins_where", "your_scene"):
        return sorted(got) == sorted(expected)
    return abs(got - expected) < 1e-6
