import numpy as np
import pytest
from broad_oracle import VARIANT_IDS, VARIANTS, awkward_boxes, listed, true_pairs

import collisionlab as cl

pytestmark = [
    pytest.mark.parametrize(("method", "options"), VARIANTS, ids=VARIANT_IDS),
    pytest.mark.parametrize("dim", [1, 2, 3]),
]


def random_filters(rng, count):
    return {
        "activity": rng.choice(3, count, p=[0.45, 0.45, 0.1]),
        "category": rng.choice(np.array([1, 2, 3, 1 << 63], np.uint64), count),
        "mask": rng.choice(np.array([1, 2, 2**64 - 1, 2**64 - 1, 1 << 63], np.uint64), count),
    }


def test_small_scenes_and_sizes_around_a_full_node(method, options, dim):
    rng = np.random.default_rng(dim)
    for count in [*range(20), 31, 32, 33, 63, 64, 65, 100]:
        boxes = awkward_boxes(rng, count, dim)
        assert listed(cl.find_pairs(boxes, method, **options)) == true_pairs(boxes)


def test_filters_and_margin_on_every_kind_of_scene(method, options, dim):
    rng = np.random.default_rng(10 + dim)
    for kind in range(9):
        boxes, filters = awkward_boxes(rng, 150, dim, kind), random_filters(rng, 150)
        margin = rng.choice([0, 0.1, 1.0])
        found = cl.find_pairs(boxes, method, margin=margin, **filters, **options)
        assert listed(found) == true_pairs(boxes, margin=margin, **filters)


@pytest.mark.parametrize("seed", [0, 2])
def test_random_sequences_of_changes(method, options, dim, seed):
    rng = np.random.default_rng([seed, dim])
    margin, room = [0.0, 0.0, 0.3][seed], 600
    boxes, alive = np.zeros((room, 2 * dim)), np.arange(room) < [0, 90, 40][seed]
    state = {"activity": np.zeros(room, int), "category": np.ones(room, np.uint64), "mask": ~np.zeros(room, np.uint64)}
    boxes[alive], state["activity"][alive] = (awkward_boxes(rng, alive.sum(), dim, 1), rng.random(alive.sum()) < 0.7)
    index = cl.make_index(boxes[alive], method, activity=state["activity"][alive], margin=margin, **options)
    for _ in range(70):
        ids = rng.permutation(np.flatnonzero(alive))[: rng.choice([1, 3, 12])]
        match rng.integers(6):
            case 0:
                boxes[ids] = awkward_boxes(rng, len(ids), dim)
                index.move(ids, boxes[ids])
            case 1 | 2:
                if rng.random() < 0.7:
                    ids = np.flatnonzero(alive & (state["activity"] == 0))
                boxes[ids] += np.tile(rng.integers(-2, 3, (len(ids), dim)) / 2, 2)
                index.move(ids, boxes[ids])
            case 3:
                new = awkward_boxes(rng, rng.integers(16), dim, rng.integers(3))
                given = random_filters(rng, len(new)) if rng.random() < 0.5 else {}
                ids = index.insert(new, **given)
                assert not alive[ids].any()
                boxes[ids], alive[ids] = new, True
                for name, default in {"activity": 0, "category": 1, "mask": 2**64 - 1}.items():
                    state[name][ids] = given.get(name, default)
            case 4:
                alive[ids] = False
                index.remove(ids)
            case 5:
                state["activity"][ids] = rng.integers(3, size=len(ids))
                index.set_activity(ids, state["activity"][ids])
        if method == "quadtree" and rng.random() < 0.2:
            index.compact()
        live = np.flatnonzero(alive)
        assert len(index) == len(live)
        if rng.random() < 0.5:
            box = awkward_boxes(rng, 1, dim, rng.choice([0, 1, 3, 7]))[0]
            inside = (boxes[:, :dim] <= box[dim:]).all(1) & (box[:dim] <= boxes[:, dim:]).all(1)
            assert index.query(box).tolist() == np.flatnonzero(inside & alive & (state["activity"] < 2)).tolist()
        if rng.random() < 0.7:
            expected = true_pairs(boxes[live], margin=margin, **{name: column[live] for name, column in state.items()})
            assert listed(index.pairs()) == live[np.array(expected, int).reshape(-1, 2)].tolist()
