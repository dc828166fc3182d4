import itertools
import sys
from collections import defaultdict

import numba
import numpy as np
import pytest
from user_methods import Keeper, all_pairs

import collisionlab as cl
from collisionlab import METHODS
from collisionlab.experiments import Contender, check


def touching(a, b):
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def sweep(boxes):
    order = sorted(range(len(boxes)), key=lambda i: boxes[i, 0])
    boxes = boxes.tolist()
    for place, i in enumerate(order):
        for j in itertools.takewhile(lambda j: boxes[j][0] <= boxes[i][2], order[place + 1 :]):  # noqa: B023
            if touching(boxes[i], boxes[j]):
                yield i, j


def grid(boxes):
    cells = defaultdict(list)
    for i, (left, bottom, right, top) in enumerate((boxes // 10).astype(int).tolist()):
        for cell in itertools.product(range(left, right + 1), range(bottom, top + 1)):
            cells[cell].append(i)
    near = (pair for members in cells.values() for pair in itertools.combinations(members, 2))
    return [(i, j) for i, j in near if touching(boxes[i], boxes[j])]


def open_boxes(boxes):
    return [(i, j) for i, j in all_pairs(boxes) if boxes[i, 2] != boxes[j, 0]]


def only_x(boxes):
    return all_pairs(boxes[:, ::2])


def single_precision(boxes):
    return all_pairs(boxes.astype(np.float32))


def with_itself(boxes):
    return [*all_pairs(boxes), *((i, i) for i in range(len(boxes)))]


class Forgetful(Keeper):
    def move(self, ids, boxes):
        self.boxes[ids[1:]] = boxes[1:]


@pytest.mark.parametrize("method", [all_pairs, sweep, Keeper, lambda boxes: all_pairs(boxes)[::-1, ::-1]])
def test_right_methods_pass(method):
    report = check(method, scenes=20)
    assert report
    assert report.scenes_run > 40
    assert "passed" in repr(report)


@pytest.mark.parametrize("dim", [1, 3])
def test_other_dimensions(dim):
    seen = set()
    assert check(lambda boxes: seen.add(boxes.shape[1]) or all_pairs(boxes), dim=dim, scenes=10)
    assert seen == {2 * dim}


@pytest.mark.parametrize("method", METHODS)
def test_the_packages_methods_pass(method):
    assert check(method, scenes=10)


@pytest.mark.parametrize(
    ("method", "problem", "pair", "size"),
    [
        (open_boxes, "missed", [0, 1], 2),
        (only_x, "invented", [0, 1], 2),
        (single_precision, "invented", [0, 1], 2),
        (grid, "repeated", [0, 1], 2),
        (with_itself, "invented", [0, 0], 1),
    ],
)
def test_a_planted_bug_shrinks_to_the_fewest_boxes(method, problem, pair, size):
    report = check(method)
    assert not report
    assert report.problem == problem
    assert len(report.boxes) == size
    assert getattr(report, problem).tolist() == [pair]
    assert report.expected.tolist() == all_pairs(report.boxes).tolist()
    assert report.found.tolist() == [list(found) for found in method(report.boxes)]
    assert f"{problem} {tuple(pair)}" in repr(report)


def test_coordinates_become_simple():
    def blind_far_out(boxes):
        return [(i, j) for i, j in all_pairs(boxes) if boxes[i, 1] < 500]

    report = check(blind_far_out)
    assert report.case.startswith("random scene")
    assert len(report.boxes) == 2
    assert (report.boxes == report.boxes.round()).all()
    assert np.abs(report.boxes[:, ::2]).max() <= 3
    assert repr(report) == repr(check(blind_far_out))


def test_a_bug_that_needs_a_crowd_keeps_just_that_crowd():
    report = check(lambda boxes: all_pairs(boxes[:16]))
    assert (report.problem, len(report.boxes)) == ("missed", 17)


def test_a_class_is_checked_through_moves():
    report = check(Forgetful)
    assert (report.scene.n_frames, len(report.boxes)) == (2, 2)
    assert len(report.scene.change(1).moved) == 1
    assert "->" in repr(report)


def test_a_function_that_takes_activity_is_checked_with_it():
    def skips_passive(boxes, activity):
        return [(i, j) for i, j in all_pairs(boxes) if activity[i] == 0]

    report = check(skips_passive)
    assert report.problem == "missed"
    assert report.scene.activity.tolist() == [1, 0]
    assert "activity: [1, 0]" in repr(report)


@pytest.mark.parametrize(
    ("method", "words"),
    [
        (lambda boxes: None, "got None"),
        (lambda boxes: all_pairs(boxes).ravel(), "shape"),
        (lambda boxes: all_pairs(boxes) * 1.0, "integers"),
        (lambda boxes: all_pairs(boxes) + 1, "out of range"),
        (lambda boxes: [(0, 1), (2,)], "pairs of row numbers"),
    ],
)
def test_malformed_answers(method, words):
    report = check(method)
    assert report.problem == "malformed"
    assert words in repr(report)


def test_an_exception_is_reported_with_its_place():
    def needs_a_box(boxes):
        assert boxes[0] is not None
        return all_pairs(boxes)

    report = check(needs_a_box)
    assert (report.problem, report.case, len(report.boxes)) == ("exception", "no boxes", 0)
    assert isinstance(report.error, IndexError)
    assert "IndexError" in repr(report)
    assert "in needs_a_box, line" in repr(report)


def test_a_grid_that_walks_a_huge_box_is_stopped_early(monkeypatch):
    monkeypatch.setattr(sys.modules[check.__module__], "SLOW_SECONDS", 0.02)
    report = check(lambda boxes: set(grid(boxes)), scenes=3)
    assert (report.problem, report.case) == ("slow", "a huge box")


def test_bad_arguments():
    with pytest.raises(ValueError, match="dim"):
        check(all_pairs, dim=4)
    with pytest.raises(TypeError, match="a function or a class"):
        check(7)
    with pytest.raises(TypeError, match="needs the methods move"):
        check(dict)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda pairs, boxes: pairs.astype(np.uint8),
        lambda pairs, boxes: pairs[:65_536],
        lambda pairs, boxes: pairs[: 0 if len(boxes) > 1024 else None],
    ],
    ids=["ids in a byte", "a fixed buffer", "a limit on the boxes"],
)
def test_a_fault_that_needs_a_large_scene_is_found(spoil):
    assert cl.check(lambda boxes: spoil(cl.find_pairs(boxes), boxes), scenes=0).problem == "missed"


def test_a_conservative_method_may_add_pairs_but_not_miss_or_repeat_one():
    report = check(Contender(only_x, conservative=True), scenes=3)
    assert report and report.false_positives > 0
    assert f"{report.false_positives:,} false positives" in repr(report)
    for method, problem in ((open_boxes, "missed"), (grid, "repeated"), (with_itself, "invented")):
        assert check(Contender(method, conservative=True)).problem == problem


def inside_numpy(boxes):
    return np.stack([boxes, boxes[0]])


def badly_typed(boxes):
    pairs = [(0, 0)]
    pairs.append(boxes[0, 0] + "a")
    return pairs


def divides(boxes):
    share = 1 // (len(boxes) - len(boxes))
    return [(share, share)]


@pytest.mark.parametrize(
    ("function", "wrap", "offset"), [(inside_numpy, None, 1), (badly_typed, numba.njit, 2), (divides, numba.njit, 1)]
)
def test_a_crash_inside_a_library_cites_the_students_line(function, wrap, offset):
    report = check(wrap(function) if wrap else function)
    assert f"line {function.__code__.co_firstlineno + offset}: " in report.detail
    assert "\n" not in report.detail and "\x1b" not in report.detail


def test_a_long_message_ends_with_a_whole_word():
    def wordy(boxes):
        raise ValueError("incomprehensible " * 40)

    assert "incomprehensible ... (in wordy" in check(wordy).detail


def test_a_method_that_takes_no_activity_is_told_nothing_about_passive_boxes():
    class ForgetsMovesAmongThree:
        def __init__(self, boxes):
            self.boxes = boxes.copy()

        def move(self, ids, boxes):
            if len(self.boxes) != 3:
                self.boxes[ids] = boxes

        def pairs(self):
            return all_pairs(self.boxes)

    report = check(ForgetsMovesAmongThree, scenes=0)
    assert report.problem == "missed" and "passive" not in repr(report)
