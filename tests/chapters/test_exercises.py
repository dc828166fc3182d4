"""Right answers pass in any style, wrong ones do not, and the verdict says why."""

import contextlib
import math
import pkgutil
import re
from importlib import import_module
from itertools import combinations
from random import Random

import nbformat
import numpy as np
import pytest
from book.render import body_of
from mutants import mutants
from nbformat.v4 import new_code_cell, new_notebook, new_output
from other_answers import ANSWERS, INPUTS, all_at_once, double_loop, is_right, ray_by_clipping, scan, touch

import collisionlab as cl
from collisionlab.boxes import boxes_overlap
from collisionlab.chapters import exercises
from collisionlab.views import Pen
from notebooks import CHAPTERS

NAMES = [module.name for module in pkgutil.iter_modules(exercises.__path__) if module.name != "common"]
QUICK = [name for name in NAMES if name != "your_algorithm"]  # That one runs `cl.check`, with its large scenes.
ALL = [*QUICK, pytest.param("your_algorithm", marks=pytest.mark.slow)]
WITH_LARGE_SCENES = ["sweep_lists", "your_algorithm"]
# A slip in the worked answer: the chapter, the right text, the wrong text, and what the student is told.
MISTAKES = [
    ("start_here", "range(i + 1, ", "range(i, ", "by mistake: (0, 0)"),
    ("start_here", "in range(i + 1, len(boxes))", "in set(range(len(boxes))) - {i}", "more than once: (0, 1)"),
    ("boxes_and_distance", ", 0)", ")", "side by side"),
    ("sweep_lists", ">= xmin", "> xmin", "boxes that only touch"),
    ("sweep_lists", "open_set.append(i)", "open_set = [i]", "Missing from your answer: (0, 2)"),
    ("quadtree_splits", "] > split", "] >= split", "ends on a split line"),
    ("box_hierarchies", "stack += below", "stack += below[:2]", "three children"),
    ("box_hierarchies", "if box[0] <=", "if isinstance(below, list) or box[0] <=", "too much work"),
    ("box_hierarchies", "stack.pop()", "stack[-1] if len(stack) > 1 else stack.pop()", "does not finish"),
    ("scaling_experiments", "in runs]", "in (runs[0], runs[-1])]", "smallest that was found"),
    ("a_32x_speedup", "movers[rank + 1 :] + resting", "resting", "two movers"),
    ("who_wins_where", "//", "/", "negative"),
    ("shape_hierarchies", "return all(", "return True or all(", "on one line, apart"),
    ("time", "c <= 0", "c < 0", "touching from the start"),
    ("time", "other[1] - ball[1]", "other[1] - ball[0]", "at random"),
    ("doing_less", " and category_b & mask_a != 0", "", "only b accepts"),
    ("your_scene", "[1:3] == (y, x)", "[1] == y", "is not a wall"),
    ("your_scene", "sorted(tiles, key=lambda tile: (tile[1], tile[0]))", "tiles", "1 would do"),
    ("your_scene", "(x, y, x + 1, y + 1)", "(x, y, x + 1, 10**30)", "is not a wall"),
    ("convex_shapes", ") < min", ") <= min", "[(0, 3), (3, 4), (0, 6)], [(3, 3), (6, 3), (6, 6), (3, 6)]"),
    ("rays_and_neighbours", "motion[axis] != 0", "True", "ZeroDivisionError"),
    ("your_algorithm", "int(right) + 1", "int(right)", "missed the pair"),
]


def load(name):
    return import_module(f"{exercises.__name__}.{name}").exercise


def printed_answer(name):
    """The worked answer as a student would copy it from the page."""
    return re.search(r"```python\n(.*)```", load(name).answer().data, re.DOTALL)[1]


def defined(name, source):
    exec(source, namespace := {})
    return namespace[load(name).worked.__name__]


def passes(name, function):
    return not load(name).judge(function).problem if name in QUICK else cl.check(function).passed


def unwritten(*arguments):
    raise NotImplementedError


@pytest.mark.parametrize("name", NAMES)
def test_the_worked_answer_passes(name):
    verdict = load(name).check(defined(name, printed_answer(name)))
    assert bool(verdict) is verdict.passed is True


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in WITH_LARGE_SCENES)) for name in NAMES]
)
def test_right_answers_in_other_styles_pass(name):
    assert [k for k, answer in enumerate(ANSWERS[name]) if not passes(name, answer)] == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ALL)
def test_no_mutant_of_the_worked_answer_passes_unless_it_is_right(name):
    functions = [(line, defined(name, source)) for source, line in mutants(printed_answer(name))]
    rng, oracle, caught = Random(1), ANSWERS[name][0], 0
    cases = [INPUTS[name](rng) for _ in range(500)]
    cases = [(case, list(answer) if np.iterable(answer := oracle(*case)) else answer) for case in cases]
    for line, mutant in functions:
        with contextlib.suppress(Exception):
            if all(is_right(name, mutant(*case), answer, case) for case, answer in cases):
                continue
        assert not passes(name, mutant), line
        caught += 1
    assert caught > len(functions) / 2


@pytest.mark.parametrize(("name", "right", "wrong", "words"), MISTAKES)
def test_a_typical_mistake_is_named_and_drawn(name, right, wrong, words):
    verdict = load(name).check(defined(name, printed_answer(name).replace(right, wrong)))
    assert bool(verdict) is verdict.passed is False
    assert words in verdict.text
    pictures = [repr(ax.all_marks()) for ax in verdict.view.axes if ax.all_marks()]
    assert len(set(pictures)) == len(pictures) > 0


@pytest.mark.parametrize("name", QUICK)
def test_any_rubbish_gets_a_verdict_and_any_case_a_picture(name):
    exercise = load(name)
    for rubbish in (None, "no", math.nan, -1e300, [[1], 2], [(0, 99)], np.ones((2, 2)), np.array(1.0), print):
        assert exercise.judge(lambda *_, rubbish=rubbish: rubbish).problem in ("kind", "wrong")
    view = exercise.check(lambda *_: -1e300).view
    for arguments in exercise.cases.values():
        exercise.picture(Pen(view, view.ax), exercise.read(exercise.worked(*arguments), *arguments), *arguments)


def sorted_first(function):
    return lambda boxes: function(boxes if sorted(boxes) else [])


def with_numpy(boxes, dtype=None):
    rows = np.array(boxes, dtype).reshape(-1, 4)
    before = (rows[:, None, :2] <= rows[:, 2:]).all(axis=2)
    return [(i, j) for i, j in np.argwhere(np.triu(before & before.T, 1)) if touch(boxes[i], boxes[j])]


def with_the_box_test(boxes):
    return [(i, j) for i, j in combinations(range(len(boxes)), 2) if boxes_overlap(boxes[i], boxes[j])]


def skipping(objects):
    moves = [activity == "active" for _, activity in objects]
    pairs = [(i, j) for i, j in combinations(range(len(objects)), 2) if moves[i] or moves[j]]
    return [(i, j) for i, j in pairs if touch(objects[i][0], objects[j][0])]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "function", "problem"),
    [
        ("sweep_lists", double_loop, "wasteful"),
        ("sweep_lists", lambda boxes: scan(boxes, stop=False), "wasteful"),
        ("sweep_lists", sorted_first(with_the_box_test), "wasteful"),
        ("sweep_lists", sorted_first(all_at_once), "wasteful"),
        ("sweep_lists", sorted_first(with_numpy), "wasteful"),
        ("sweep_lists", lambda boxes: double_loop([list(map(float, box)) for box in boxes]), "wasteful"),
        ("sweep_lists", sorted_first(lambda boxes: all_at_once(np.array(boxes, np.float32))), "wasteful"),
        ("sweep_lists", sorted_first(lambda boxes: cl.find_pairs(np.reshape(boxes, (-1, 4)), "brute")), "uncounted"),
        ("a_32x_speedup", skipping, "wasteful"),
    ],
)
def test_a_brute_force_cannot_hide(name, function, problem):
    assert load(name).judge(function).problem == problem


def test_sorting_first_does_not_hide_a_brute_force_in_numpy():
    assert load("sweep_lists").judge(sorted_first(lambda boxes: with_numpy(boxes, float))).problem == "uncounted"


def test_an_answer_that_converts_its_boxes_passes_once_it_follows_the_advice():
    def in_numpy(objects, dtype=float):
        boxes = np.array([box for box, _ in objects], dtype).reshape(-1, 4)
        movers = [i for i, (_, activity) in enumerate(objects) if activity == "active"]
        touch = {i: ((boxes[i, :2] <= boxes[:, 2:]) & (boxes[:, :2] <= boxes[i, 2:])).all(axis=1) for i in movers}
        return [(i, j) for i in movers for j in np.flatnonzero(touch[i]) if j not in movers or i < j]

    assert "Write np.array(boxes) in place of" in load("a_32x_speedup").check(in_numpy).text
    assert load("a_32x_speedup").check(lambda objects: in_numpy(objects, None))


def test_a_grid_whose_cells_have_no_size_is_stopped():
    def cells_as_large_as_the_largest_box(boxes):
        size = (boxes[:, 2:] - boxes[:, :2]).max(initial=0)
        for x, _, right, _ in boxes:
            while x <= right:
                x += size
        return double_loop(boxes)

    verdict = load("your_algorithm").check(cells_as_large_as_the_largest_box)
    assert not verdict and "does not finish" in verdict.text and "[(3, 3, 3, 3), (3, 3, 3, 3)]" in verdict.text
    assert "cells_as_large_as_the_largest_box" in verdict.trace().text


@pytest.mark.parametrize("samples", [8, 1000, 2520])
def test_trying_times_along_a_ray_does_not_pass(samples):
    def first_sample_inside(*case):
        t = ray_by_clipping(*case)
        return t and math.ceil(t * samples) / samples

    assert not passes("rays_and_neighbours", first_sample_inside)


def test_a_crash_cites_the_line_and_only_the_smallest_case_prints(capsys):
    def off_by_one(boxes):
        print("length", len(boxes))
        return [boxes[len(boxes)] for _ in boxes]

    text = load("start_here").check(off_by_one).text
    assert "IndexError" in text and "return [boxes[len(boxes)] for _ in boxes]" in text
    assert re.findall(r"length \d", text) == ["length 1"]
    assert capsys.readouterr().out == ""


def test_other_faults_are_named():
    check = load("start_here").check
    assert "changes its input" in check(lambda boxes: boxes.sort() or double_loop(boxes)).text
    assert "Is a return missing?" in check(lambda boxes: None).text
    assert "stops with an error" in check(lambda boxes: double_loop(boxes) if boxes else unwritten()).text
    with pytest.raises(TypeError, match="the function itself"):
        check([])


def test_the_answer_is_folded_in_the_book():
    output = new_output("display_data", {"text/markdown": load("time").answer().data})
    details = body_of(new_notebook(cells=[new_code_cell("exercise.answer()", outputs=[output])])).details
    assert not details.has_attr("open")
    assert "def impact" in details.pre.get_text() and "Minkowski" in details.p.get_text()


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda chapter: chapter.name)
def test_a_chapter_has_its_stub_its_answer_and_its_readings(chapter):
    cells = [cell.source for cell in nbformat.read(chapter, as_version=4).cells]
    stub, call = cells[cells.index("exercise.answer()") - 1].rsplit("\n", 1)
    exec(stub, namespace := {})
    assert namespace["exercise"] is load(chapter.stem[3:])
    verdict = eval(call, namespace)
    assert not verdict and "is not written yet" in verdict.text and "Expected: " in verdict.text
    (readings,) = (cell for cell in cells if cell.startswith("## Read on"))
    assert readings.count("\n- ") in (2, 3)
