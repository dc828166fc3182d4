"""`trace_view` shows what a reader's function really does, however it is written and however it fails."""

import cProfile
import sys
from itertools import combinations

import numpy as np
import pytest
from numba import njit
from other_answers import ANSWERS, double_loop, grid_of_floors, touch

from collisionlab.boxes import boxes_overlap
from collisionlab.chapters.exercises import start_here, sweep_lists, your_algorithm
from collisionlab.views import trace_view

BOXES = [(4, 0, 7, 3), (0, 1, 4, 4), (11, 2, 14, 5), (2, 3, 3, 6), (8, 2, 10, 6), (9, 5, 12, 7)]
PAIRS = [(0, 1), (1, 3), (2, 5), (4, 5)]


def hasty_sweep(boxes):
    rows = boxes.tolist()
    order = sorted(range(len(rows)), key=lambda i: rows[i][0])
    pairs = []
    for rank, i in enumerate(order):
        for j in order[rank + 1 :]:
            if rows[j][0] >= rows[i][2]:
                break
            if rows[j][1] <= rows[i][3] and rows[i][1] <= rows[j][3]:
                pairs.append((i, j))
    return pairs, {"box_tests": 0}


def texts(view):
    """The view's text at each step."""
    stepper = view.inputs["so_far"]
    return [view.text for stepper.value in range(stepper.max + 1)]


def compared(view):
    return list(map(tuple, view.table()[["box", "other box"]].to_numpy().tolist()))


def test_each_step_has_its_line_its_boxes_and_the_count_so_far():
    view = trace_view(start_here.brute_force, BOXES)
    steps = texts(view)[1:-1]
    for count, (text, (i, j)) in enumerate(zip(steps, combinations(range(6), 2), strict=True), 1):
        assert f"box {i} with box {j}" in text and "if boxes_overlap(boxes[i], boxes[j]):" in text
        assert f"i = {i}, j = {j}" in text and ("They touch" in text) == ((i, j) in PAIRS)
        assert f"compared so far: {count}, pairs that brute force compares: 15" in text
    assert "brute_force is right" in view.text


def test_a_missed_pair_leads_to_the_comparison_that_lost_it():
    view = trace_view(hasty_sweep, BOXES)
    assert "hasty_sweep missed 1 pair" in view.text and "(0, 1), which it last compared in step 4" in view.text
    steps = texts(view)
    assert "not available" not in repr(view.axes[1].all_marks())
    assert "calls sorted" in steps[1] and "compared so far: 0" in steps[1]
    assert "box 0's xmin (4) >= box 1's xmax (4) is True" in steps[4] and "if rows[j][0] >= rows[i][2]:" in steps[4]


def test_the_function_runs_again_on_edited_boxes():
    view = trace_view(hasty_sweep, BOXES)
    view.boxes = [(3.5, 0, 7, 3), *BOXES[1:]]
    assert "is right on these boxes: it finds 4 pairs" in view.text
    view.boxes = []
    assert "it finds 0 pairs" in view.text


@pytest.mark.parametrize(
    "function", [*ANSWERS["sweep_lists"][:-1], *ANSWERS["start_here"], grid_of_floors, your_algorithm.grid]
)
def test_any_style_is_followed(function):
    view = trace_view(function, BOXES)
    assert "is right" in view.text and set(compared(view)) >= set(PAIRS)


def test_a_grid_is_not_charged_for_measuring_from_a_corner():
    def columns(boxes):
        left = boxes[1][0]
        cells = [{(x - left) // 8 for x in box[::2]} for box in boxes]
        return [(i, j) for i, j in combinations(range(6), 2) if cells[i] & cells[j] and touch(boxes[i], boxes[j])]

    assert compared(trace_view(columns, BOXES)) == [(0, 1), (0, 3), (1, 3), (2, 4), (2, 5), (4, 5)]


def test_invented_and_repeated_pairs_are_named():
    view = trace_view(lambda b: [(i, j) for i in range(6) for j in range(6) if boxes_overlap(b[i], b[j])], BOXES)
    assert "invented 6 pairs and repeated 4 pairs" in view.text
    assert view.counters["times a pair was compared again"] == 15


def idles(boxes):
    while True: pass  # fmt: skip  # noqa: E701


def compares(boxes):
    while touch(boxes[0], boxes[1]):
        pass


def swallows(boxes):
    while True:
        try:  # noqa: SIM105
            boxes[99]
        except:  # noqa: E722
            pass


def swallows_in_a_call(boxes):
    while True:
        try:
            idles(boxes)
        except BaseException:
            continue


def yields(boxes):
    while True:
        yield 0, 1


@pytest.mark.parametrize(
    "function", [idles, pytest.param(compares, marks=pytest.mark.slow), swallows, swallows_in_a_call, yields]
)
def test_an_endless_loop_ends(function):
    hooks = sys.gettrace(), sys.getprofile()
    assert f"{function.__name__} does not finish" in trace_view(function, BOXES).text
    assert (sys.gettrace(), sys.getprofile()) == hooks


@pytest.mark.slow
def test_a_slow_brute_force_is_not_taken_for_an_endless_loop():
    boxes = [(k, 0, k + 1, 1) for k in range(50)]
    assert "it finds 49 pairs" in trace_view(double_loop, boxes).text


def test_an_error_shows_its_line_after_the_steps_before_it():
    def off_by_one(boxes):
        for i in range(len(boxes)):
            touch(boxes[i], boxes[i + 1])

    def recurs(boxes):
        return recurs(boxes)

    view = trace_view(off_by_one, BOXES)
    assert "raised IndexError" in view.text and "touch(boxes[i], boxes[i + 1])" in view.text and "i = 5" in view.text
    assert compared(view) == [(i, i + 1) for i in range(5)]
    assert "missing 1 required positional argument" in trace_view(touch, BOXES).text
    assert "raised RecursionError" in trace_view(recurs, BOXES).text
    assert "TypeError: 'int' object" in trace_view(lambda boxes: boxes[0][0][0], BOXES).text


@pytest.mark.parametrize(("result", "words"), [(None, "Is a return missing?"), ([(0, 9)], "out of range"), (3, "3")])
def test_a_result_that_is_no_list_of_pairs(result, words):
    text = trace_view(lambda boxes: result, BOXES).text
    assert "does not return a list of pairs" in text and words in text


def test_what_cannot_be_watched_is_still_judged():
    def needs_floats(boxes):
        return double_loop(boxes[np.isfinite(boxes).all(axis=1)])

    for function in (needs_floats, lambda boxes: double_loop(boxes.astype(np.float32))):
        text = trace_view(function, np.array(BOXES)).text
        assert "is right" in text and "are not shown" in text


def test_a_compiled_function_and_one_without_source_are_stepped():
    exec("def typed(boxes):\n    return [(0, 1)] * (boxes[0][0] <= boxes[1][2])", namespace := {})
    for function in (namespace["typed"], njit(namespace["typed"])):
        assert "Line 2 compares box 0 with box 1" in texts(trace_view(function, BOXES))[1]


def test_an_exercise_steps_through_its_counter_example():
    verdict = sweep_lists.exercise.check(lambda boxes: hasty_sweep(np.reshape(boxes, (-1, 4)))[0])
    verdict.children[-1].click()
    assert "missed the pair (0, 1)" in verdict.children[-1].text
    assert verdict.children[-1].boxes.tolist() == [[2, 0, 4, 2], [0, 0, 2, 2]]


@pytest.mark.parametrize(
    ("function", "boxes", "cause"),
    [([], BOXES, "takes a function"), (touch, [(0, 0, 0, 1, 1, 1)], "2D"), (touch, BOXES * 51, "up to 300")],
)
def test_bad_input_names_its_cause(function, boxes, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        trace_view(function, boxes)


def test_a_cell_that_is_profiled_can_trace_a_function():
    with cProfile.Profile() as profile:
        view = trace_view(double_loop, BOXES)
        assert sys.getprofile() is profile
    assert "double_loop" in view.text
