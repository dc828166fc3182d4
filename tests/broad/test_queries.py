"""The calls beside `pairs`: two sets, shared values, many queries, the nearest boxes and neighbours."""

import numpy as np
import pandas as pd
import pytest
from broad_oracle import VARIANT_IDS, VARIANTS, awkward_boxes, listed, true_pairs

import collisionlab as cl

every_variant = pytest.mark.parametrize(("method", "options"), VARIANTS, ids=VARIANT_IDS)
every_dim = pytest.mark.parametrize("dim", [1, 2, 3])


def touching(a, b, margin=0.0):
    dim = a.shape[1] // 2
    a, b = a[:, None], b[None]
    return ((a[..., :dim] <= b[..., dim:] + margin) & (b[..., :dim] <= a[..., dim:] + margin)).all(axis=2)


def sharing(a, b):
    return (a[:, None, :, None] == b[None, :, None, :]).any(axis=(2, 3))


@every_variant
@every_dim
def test_two_sets(method, options, dim):
    rng = np.random.default_rng(dim)
    for kind in range(9):
        a, b = (awkward_boxes(rng, rng.choice([0, 1, 15, 40, 90]), dim, kind) for _ in "ab")
        margin, of_a, of_b = rng.choice([0, 0.3]), rng.integers(9, size=(len(a), 1)), rng.integers(9, size=(len(b), 3))
        expected = touching(a, b, margin)
        assert listed(cl.find_pairs_between(a, b, method, margin=margin, **options)) == np.argwhere(expected).tolist()
        found = cl.find_pairs_between(a, b, method, margin=margin, skip_sharing=(of_a[:, 0], of_b), **options)
        assert listed(found) == np.argwhere(expected & ~sharing(of_a, of_b)).tolist()


@every_variant
@every_dim
def test_shared_values_and_many_queries_in_an_index_that_changes(method, options, dim):
    rng = np.random.default_rng(dim)
    boxes, shared = awkward_boxes(rng, 120, dim, 1), rng.integers(-5, 20, (120, 2))
    activity, mask = rng.choice(3, 120, p=[0.5, 0.4, 0.1]), rng.choice([0, 1, 1], 120)
    filters = {"activity": activity, "mask": mask, "skip_sharing": shared}
    index = cl.make_index(boxes[:70], method, margin=0.5, **{k: v[:70] for k, v in filters.items()}, **options)
    index.pairs()
    index.insert(boxes[70:], **{k: v[70:] for k, v in filters.items()})
    boxes[::3] = awkward_boxes(rng, 40, dim, 0)
    index.move(range(0, 120, 3), boxes[::3])
    queries = awkward_boxes(rng, 60, dim, 1)
    assert index.query_many(queries).tolist() == np.argwhere(touching(queries, boxes) & (activity < 2)).tolist()
    dropped = sharing(shared, shared)
    expected = [[i, j] for i, j in true_pairs(boxes, activity, mask=mask, margin=0.5) if not dropped[i, j]]
    assert listed(index.pairs()) == expected
    assert index.query_many([]).shape == (0, 2)


@pytest.mark.parametrize("method", ["bands", "bvh"])
def test_more_queries_than_one_task_takes(method):
    rng = np.random.default_rng(0)
    boxes, queries = awkward_boxes(rng, 30, 2, 0), awkward_boxes(rng, 17_000, 2, 0)
    assert np.array_equal(cl.make_index(boxes, method).query_many(queries), np.argwhere(touching(queries, boxes)))


def true_nearest(points, boxes, present, k):
    dim = points.shape[1]
    gaps = np.maximum(np.maximum(boxes[None, :, :dim] - points[:, None], points[:, None] - boxes[None, :, dim:]), 0)
    distances = np.pad(
        np.where(present, np.sqrt((gaps**2).sum(axis=2)), np.inf), ((0, 0), (0, k)), constant_values=np.inf
    )
    ids = np.argsort(distances, axis=1, kind="stable")[:, :k]
    distances = np.take_along_axis(distances, ids, axis=1)
    return np.where(distances < np.inf, ids, -1).tolist(), distances.tolist()


@every_dim
def test_the_nearest_boxes_follow_changes(dim):
    rng = np.random.default_rng(dim)
    for kind in range(8):
        count = rng.choice([0, 3, 200])
        boxes, activity = awkward_boxes(rng, count, dim, kind), rng.integers(3, size=count)
        index = cl.make_index(boxes, activity=activity, margin=1.0)
        for k, movers in ((1, activity == 0), (5, activity == 1), (2, activity == 2)):
            points = awkward_boxes(rng, 30, dim, kind)[:, :dim]
            found = index.nearest(points, k)
            assert (found.ids.tolist(), found.distances.tolist()) == true_nearest(points, boxes, activity < 2, k)
            boxes[movers] = awkward_boxes(rng, movers.sum(), dim, kind)
            index.move(np.flatnonzero(movers), boxes[movers])


def test_the_nearest_box_at_a_scale_whose_squares_vanish():
    found = cl.make_index(np.array([[6, 8, 9, 9], [3, 4, 5, 5]]) * 2.0**-600).nearest((0, 0), 2)
    assert (found.ids.tolist(), (found.distances * 2.0**600).tolist()) == ([[1, 0]], [[5, 10]])


def true_neighbors(points, radius, period):
    gaps = abs(points[:, None] - points)
    return np.argwhere(np.triu(np.linalg.norm(np.minimum(gaps, period - gaps), axis=2) <= radius, 1)).tolist()


@every_dim
def test_neighbours_open_and_periodic(dim):
    rng = np.random.default_rng(dim)
    for kind in range(8):
        for radius in (0, 0.1, 0.3, 1, np.sqrt(3), 2, 5, 1e4):
            points = awkward_boxes(rng, rng.choice([0, 1, 150]), dim, kind)[:, :dim]
            assert listed(cl.find_neighbors(points, radius)) == true_neighbors(points, radius, np.inf)
            period = rng.choice([0.7, 3, 4, 10, 21, np.inf], dim)
            inside = np.where(period < np.inf, points % period, points)
            assert listed(cl.find_neighbors(points, radius, period=period)) == true_neighbors(inside, radius, period)


@pytest.mark.parametrize("period", [None, 1.0])
@every_dim
def test_neighbours_of_many_points_are_scipys(dim, period):
    spatial = pytest.importorskip("scipy.spatial")
    points, radius = np.random.default_rng(dim).random((12_000, dim)), [4e-4, 0.01, 0.05][dim - 1]
    expected = spatial.KDTree(points, boxsize=period).query_pairs(radius, output_type="ndarray")
    found = cl.find_neighbors(points, radius, period=period)
    assert listed(found) == sorted(expected.tolist())
    assert np.array_equal(cl.find_neighbors(points, radius, period=period, workers=3), found)


def test_points_may_be_tiny_flat_or_labelled():
    assert cl.find_neighbors(np.array([[0, 0], [3, 4], [9, 9]]) * 2.0**-600, 5 * 2.0**-600).tolist() == [[0, 1]]
    assert cl.find_neighbors([0, 5, 1], 1).tolist() == [[0, 2]]
    table = pd.DataFrame({"id": [7, 8], "Y": [0, 9], "X": [9, 0]})
    assert cl.make_index([(9, 0, 9, 0), (0, 9, 0, 9)]).nearest(table).ids.tolist() == [[0], [1]]


def test_shared_values_may_be_a_table_of_nullable_integers():
    boxes, big = [(0, 0, 1, 1)] * 3, 2**62
    for kinds in ("Int64", {"a": "Int64", "b": "UInt8"}):
        table = pd.DataFrame({"a": [big, big + 1, big + 1], "b": [1, 2, 3]}).astype(kinds)
        assert listed(cl.find_pairs(boxes, skip_sharing=table)) == [[0, 1], [0, 2]]
        assert listed(cl.find_pairs(boxes, skip_sharing=table["a"])) == [[0, 1], [0, 2]]
    with pytest.raises(TypeError, match="none missing"):
        cl.find_pairs(boxes, skip_sharing=pd.DataFrame({"a": [1, None, 3], "b": 4}, dtype="Int64"))


def test_neighbours_among_outliers_that_a_sample_misses():
    points = np.random.default_rng(0).random((3000, 3)) * [30, 1e-9, 3]
    points[1:40:2] = points[0:40:2] = np.random.default_rng(1).choice([-1e100, -7.0, 5e3, 1e15], (20, 3))
    assert listed(cl.find_neighbors(points, 0.1)) == true_neighbors(points, 0.1, np.inf)


TWO = [(0, 0, 1, 1), (1, 1, 2, 2)]


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: cl.find_pairs(np.array(TWO), np.array(TWO)), ValueError, "find_pairs_between"),
        (lambda: cl.find_pairs(TWO, TWO), ValueError, "find_pairs_between"),
        (lambda: cl.find_pairs_between(TWO, [(0, 1)]), ValueError, "a are 2D, and those of b are 1D"),
        (lambda: cl.find_pairs_between(TWO, [(0, 0, 1, np.nan)]), ValueError, "b: .*row 0 holds NaN"),
        (lambda: cl.find_pairs_between(TWO, TWO, skip_sharing=np.eye(2, dtype=int)), ValueError, "two arrays"),
        (lambda: cl.find_pairs_between(TWO, TWO, skip_sharing=([1, 2], [1])), ValueError, r"skip_sharing\[1\]"),
        (lambda: cl.find_pairs_between(TWO, TWO, max_pairs=3), MemoryError, "max_pairs=3"),
        (lambda: cl.find_pairs(TWO, skip_sharing=[0.5, 1]), TypeError, "integers"),
        (lambda: cl.find_pairs(TWO, skip_sharing=[[1, 2], [3]]), ValueError, "one length"),
        (lambda: cl.make_index(TWO, skip_sharing=[1, 2]).insert(TWO), ValueError, "needs skip_sharing"),
        (lambda: cl.make_index(TWO, skip_sharing=[1, 2]).insert(TWO, skip_sharing=TWO), ValueError, "row of 1"),
        (lambda: cl.find_pairs(TWO, workers=0), ValueError, "-1 for all cores"),
        (lambda: cl.find_pairs(TWO, "bvh", build="best"), ValueError, "'sah'"),
        (lambda: cl.find_neighbors([(0, 0), (0, np.nan)], 1), ValueError, "points: row 1 holds NaN"),
        (lambda: cl.find_neighbors(TWO, 1), ValueError, r"not shape \(2, 4\)"),
        (lambda: cl.find_neighbors([(0, 0)], -1), ValueError, "radius"),
        (lambda: cl.find_neighbors([(0, 0)], 1, period=0), ValueError, "period must be positive"),
        (lambda: cl.find_neighbors([(0, 0)], 1, period=(1, 2, 3)), ValueError, "each of the 2 axes"),
        (lambda: cl.find_neighbors(np.zeros((9, 2)), 1, max_pairs=35), MemoryError, "max_pairs=35"),
        (lambda: cl.make_index(TWO).nearest([(0, 0, 0)]), ValueError, "needs 2 numbers"),
        (lambda: cl.make_index(TWO).nearest([(0, 0)], 0), ValueError, "k must be at least 1"),
    ],
)
def test_bad_input_is_named(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_points_with_names_are_read_by_them_or_refused():
    near = {"Y [m]": [0, 0, 5], "mass": [1.0, 9.0, 1.0], "X [m]": [0.0, 0.5, 0.0]}
    for table in (pd.DataFrame(near), near, pd.DataFrame(near).to_records(index=False)):
        assert cl.find_neighbors(table, 1).tolist() == [[0, 1]]
    for columns in (["x", "height"], ["x", "X"]):
        with pytest.raises(ValueError, match="which of the columns"):
            cl.find_neighbors(pd.DataFrame([[0, 0], [0, 9]], columns=columns), 1)
    for points in ([(2**60, 0.5), (2**60 + 9, 0.5)], pd.DataFrame({"x": [2**60, 2**60 + 9], "y": 0.5})):
        with pytest.raises(ValueError, match="rounded"):
            cl.find_neighbors(points, 1)
