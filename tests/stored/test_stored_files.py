"""What users stored with a release opens whole. The files beside this one were written by it: never edit them."""

import csv
from pathlib import Path

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.experiments import compare_counts, fit_exponents, load_results

HERE = Path(__file__).parent
DIGESTS = {
    "uniform": "b01e19ce31a7cf1c",
    "clustered": "cdba3adfd1216b5c",
    "mixed_sizes": "187775924cefea9b",
    "slivers": "4b54e7ab32575b21",
    "tile_walls": "1873aef821a1483a",
    "brick_level": "88701167d468a812",
}


def test_generators_make_the_scenes_that_stored_results_name():
    digests = {name: cl.scenes.GENERATORS[name](50, frames=3, seed=1).digest() for name in DIGESTS}
    assert digests == DIGESTS


def test_a_scene_of_format_1_opens_whole():
    scene = cl.load_scene(HERE / "scene_format_1.csv")
    last = scene.frame(2)
    assert last.boxes.tolist() == [[0, 0, 8, 16], [1.5, 1.5, 2.5, 2.5], [5, 5, 6, 7]]
    assert [column.tolist() for column in last[1:]] == [[2, 0, 2], [2**63 + 1, 2, 1], [2**64 - 1, 1, 0]]
    assert (scene.ids.tolist(), scene.types.tolist()) == (["007", "ball", "ball"], ["=1+1", "NA", '\' a, "b" '])
    assert (scene.layers.tolist(), scene.shaped.tolist()) == (["walls", "", ""], [False, True, False])
    assert (scene.frame_numbers.tolist(), scene.tile_size, scene.digest()) == ([2, 4, 6], (8, 16), "ed3a664e56077bbc")


def test_a_result_table_of_format_1_opens_whole():
    results = load_results(HERE / "results_format_1.csv")
    with (HERE / "results_format_1.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(results) == len(rows) == 18
    for column in rows[0].keys() - {"collisionlab_format"}:
        for cell, row in zip(results[column], rows, strict=True):
            if isinstance(cell, str):
                assert cell == row[column].removeprefix("'")
            else:
                np.testing.assert_equal(float(cell), float(row[column] or "nan"))
    assert fit_exponents(results).exponent[0] == pytest.approx(np.log2(780 / 190))
    assert compare_counts(results, results)
