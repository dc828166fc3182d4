"""Each kind of failure can be drawn, and the map of verdicts puts a bug where it is."""

import nbformat
import numpy as np
import pytest

import collisionlab as cl
from collisionlab.chapters.your_algorithm import checking
from collisionlab.paths import COURSE


def all_pairs(boxes, before=np.less_equal):
    low, high = np.split(boxes, 2, axis=1)
    reaches = before(low[:, None], high[None]).all(axis=2)
    return np.argwhere(np.triu(reaches & reaches.T, 1))


def strict(boxes):
    return all_pairs(boxes, np.less)


def rounded(boxes):
    return all_pairs(boxes.astype(np.float32))


def twice(boxes):
    return np.repeat(all_pairs(boxes), 2, axis=0)


def raises(boxes):
    raise RuntimeError(r"$\oops$ " * 50)


def needs_a_box(boxes):
    boxes.max()
    return all_pairs(boxes)


class Frozen:
    def __init__(self, boxes):
        self.boxes = boxes

    def move(self, ids, boxes):
        pass

    def pairs(self):
        return all_pairs(self.boxes)


@pytest.mark.parametrize(
    ("method", "dim", "title"),
    [
        (strict, 1, "strict missed the pair (0, 1)"),
        (strict, 3, "strict missed the pair (0, 1)"),
        (rounded, 2, "rounded invented the pair (0, 1)"),
        (twice, 2, "twice repeated the pair (0, 1)"),
        (raises, 2, "raises raised RuntimeError"),
        (needs_a_box, 2, "needs_a_box raised ValueError"),
        (all_pairs, 2, "all_pairs passed"),
    ],
)
def test_a_report_is_drawn(method, dim, title):
    assert checking.report_view(cl.check(method, dim=dim, scenes=0)).text.startswith(title)


def test_a_failure_that_takes_two_frames_can_be_stepped():
    view = checking.report_view(cl.check(Frozen, scenes=0))
    assert "the pair (0, 1)" in view.title
    view.controls[0].value = 0
    assert "is right" in view.text and view.table().empty


def test_the_method_is_judged_anew_on_edited_boxes():
    view = checking.report_view(cl.check(strict, scenes=0), strict)
    view.boxes = [[0, 0, 2, 2], [1, 1, 3, 3]]
    assert "is right" in view.text and view.table().empty
    view.boxes = [[0, 0, 2, 2], [1, 1, 3, 3], [3, 0, 4, 1]]
    assert view.table().to_numpy().tolist() == [["missed", 1, 2]]


def test_a_crash_does_not_stop_the_notebook_and_cites_the_students_line():
    def crashing(boxes):
        return np.stack([boxes, boxes[0]])

    cells = nbformat.read(COURSE / "notebooks" / "12_your_algorithm.ipynb", 4).cells
    imports, _, *rest = (cell.source for cell in cells if cell.cell_type == "code")
    names = {"my_sweep": crashing}
    for source in (imports, *rest[:4]):
        exec(source, names)
    assert "return np.stack([boxes, boxes[0]])" in checking.report_view(names["report"]).text


def test_a_conservative_method_may_report_too_much():
    def generous(boxes):
        return [(0, 1)]

    generous.conservative = True
    view = checking.probe_view(generous, x=7.0)
    assert view.counters["verdict there"].startswith("allowed") and "missed" not in set(view.table()["verdict"])


# Box 1 meets box 0 while its centre is in a rectangle of 13 by 11 marks, which has 44 on its rim.
@pytest.mark.parametrize(
    ("method", "wrong", "here"),
    [(all_pairs, 0, "correct: a pair"), (strict, 44, "missed"), (twice, 143, "repeated"), (raises, 435, "an error")],
)
def test_the_map_of_verdicts(method, wrong, here):
    view = checking.probe_view(method, x=5.0, y=2.0)
    assert (~view.table()["verdict"].str.startswith("correct")).sum() == wrong and f" {wrong} of " in view.text
    assert view.counters["verdict there"].startswith(here)
