"""The views of the scaling chapter. What needs a notebook's cells is in test_bench_in_browser.py."""

import asyncio
import sys
from functools import partial

import numpy as np
import pytest

import collisionlab as cl
from collisionlab.chapters.scaling_experiments import scaling
from collisionlab.experiments import Contender, compare_counts, load_results
from collisionlab.scenes import GENERATORS
from collisionlab.views.panel import Panel

QUICK = "seeds=2, repeats=1, sample_seconds=0, budget=None"


@pytest.fixture(autouse=True)
def without_ticks(monkeypatch):
    """Painting them for a browser would take most of the time."""
    monkeypatch.setattr(Panel, "backdrop", lambda self: None)


@pytest.fixture(scope="module")
def reference():
    once = {"seeds": 2, "repeats": 1, "sample_seconds": 0}
    return cl.measure(["sweep", "grid"], ["uniform", "slivers"], n=[50, 100, 200], density=[0.2, 0.8], **once)


@pytest.mark.parametrize(
    ("method", "crowded", "exponent"),
    [("brute", False, 2), ("sweep", False, 1.5), ("grid", False, 1), ("grid", True, 2)],
)
def test_the_last_doubling_shows_the_exponent(method, crowded, exponent):
    view = scaling.doubling_view(method)
    view.inputs["crowded"].value, view.inputs["doublings"].value = crowded, 6
    assert float(view.counters["exponent"]) == pytest.approx(exponent, abs=0.15)


def test_the_ring_chooses_the_box_that_is_followed():
    view = scaling.doubling_view("sweep", density=2.0)
    view.inputs["ring"].value = (0.9, 0.1)
    *_, partners, followed = view.ax.marks["front"]
    np.testing.assert_allclose(followed.points.mean(axis=0), (0.9, 0.1), atol=0.06)
    low, high = partners.points.reshape(-1, 2, 2).transpose(1, 0, 2)
    assert ((low <= followed.points[1]) & (followed.points[0] <= high)).all(axis=0).any()  # They lie in one strip.
    assert view.table().n.tolist() == [25, 50, 100, 200, 400]


def every_pair(boxes):
    low, high = np.hsplit(boxes, 2)
    reaches = (low[:, None] <= high[None]).all(axis=2)
    return np.argwhere(np.triu(reaches & reaches.T, 1))


def road(n, seed=0, width=10.0):
    low = np.random.default_rng(seed).uniform(0, [5 * n / width, width], size=(n, 2))
    return np.hstack([low, low + 1])


def explorer(reference, *ticked, **arguments):
    """A bench whose rows do not depend on the machine's speed."""
    view = scaling.Explorer(reference, **arguments)
    view.more.value = QUICK
    for label in ticked:
        view.ticks[label].value = True
    return view


def saved(view, format):
    files = []
    view.stage.send = lambda message, buffers=(): files.extend(buffers)
    view.receive({"type": "save", "format": format})
    return files[0]


def test_controls_measure_nothing_and_the_button_runs_the_chosen_setting(reference):
    view = explorer(reference)
    view.scene_choice.value, view.density.value, view.sizes.value = "slivers", "0.8", "50 100"
    stored = reference.query("scene == 'slivers' and density == 0.8 and n <= 100")
    assert view.results.empty and view.table.equals(stored)
    view.button.click()
    assert compare_counts(view.results, stored) and "equal" in view.counters.values()


def test_a_curve_comes_from_one_run_and_the_saved_rows_are_those_on_the_screen(reference, tmp_path):
    view = explorer(reference, methods={"=mine": every_pair})
    view.rerun()
    view.ticks["sweep"].value = False
    view.rerun()
    view.ticks["sweep"].value = True
    assert view.shown.groupby("method").bench_run.agg(set).to_dict() == {"=mine": {2}, "grid": {2}, "sweep": {1}}
    view.scene_choice.value = "slivers"
    assert view.shown.empty
    view.rerun()
    assert (len(view.results), len(view.shown)) == (48, 18)
    (tmp_path / "rows.csv").write_bytes(saved(view, "csv"))
    assert load_results(tmp_path / "rows.csv").equals(view.shown)
    assert saved(view, "pdf").startswith(b"%PDF")


def test_a_run_notices_other_counts(reference):
    view = explorer(reference.assign(box_tests=reference.box_tests + (reference.method == "grid")))
    view.rerun()
    assert "different for grid" in view.counters.values()


def test_a_function_is_measured_as_it_is_defined_now_however_it_was_given(reference, monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "mine", every_pair, raising=False)
    forms = [every_pair, (every_pair, {}), partial(every_pair), Contender(every_pair, prepare=np.array)]
    methods = {f"<form {k}>": form for k, form in enumerate(forms)}
    view = explorer(reference, methods=methods)
    view.rerun()
    assert set(view.shown.query("status == 'ok'").method) == {"sweep", "grid", *methods}
    monkeypatch.setattr(sys.modules["__main__"], "mine", lambda boxes: [])
    view.refresh()
    assert set(view.shown.method) == {"sweep", "grid"}
    view.rerun()
    assert set(view.shown.query("status == 'ok'").method) == {"sweep", "grid"}
    assert "&lt;form 3&gt;: wrong" in view.status.value


def test_stop_and_an_interrupt_keep_the_rows_so_far(reference):
    def interrupted(boxes):
        if len(boxes) > 100:
            raise KeyboardInterrupt
        return every_pair(boxes)

    async def run_and_stop():
        view.button.click()
        while view.shown.empty:
            await asyncio.sleep(0)
        view.stop_button.click()
        while view.button.disabled:
            await asyncio.sleep(0)

    view = explorer(reference, methods=interrupted)
    asyncio.run(asyncio.wait_for(run_and_stop(), 120))
    assert len(view.results) == 1
    with pytest.raises(KeyboardInterrupt):
        view.rerun()
    assert len(view.results.query("n <= 100")) == 1 + 12 and not view.button.disabled


@pytest.mark.parametrize(
    ("setting", "column", "values"),
    [
        ({"scene_choice": "road", "second_scene": "uniform"}, "scene", ["road", "uniform"]),
        ({"scene_choice": "fixed"}, "n", [40]),
        ({"more": f"dim=3, {QUICK}", "sizes": "1e2, 0.2k"}, "dim", [3]),
        ({"sizes": "80", "more": f"capacity=[2, 8], {QUICK}"}, "capacity", [2, 8]),
        ({"sizes": "80", "density": "10%, 0.5"}, "density", [0.1, 0.5]),
        ({"more": f"frames=3, phase='frame', {QUICK}"}, "frame", [1, 2]),
    ],
)
def test_the_call_gives_the_rows_on_the_screen(reference, setting, column, values):
    own = {"methods": {"mine $": every_pair}, "scenes": {"road": road, "fixed": road(40)}}
    view = explorer(reference, "quadtree", **own)
    for name, value in setting.items():
        getattr(view, name).value = value
    view.rerun()
    assert sorted(view.shown[column].dropna().unique()) == values
    assert set(view.shown.method) == {"sweep", "grid", "quadtree", "mine $"}
    assert view.ax.get_xlabel().startswith(column if column in ("capacity", "density") else "n")
    assert compare_counts(view.shown, eval(view.call, {"cl": cl, "explorer": view}))


def test_every_generator_is_on_offer(reference):
    view = explorer(reference)
    for view.scene_choice.value in GENERATORS:
        assert not view.button.disabled, view.status.value


def test_a_methods_own_counter_can_be_charted(reference):
    view = explorer(
        reference, methods={"counting": lambda boxes: (every_pair(boxes), {"cache_lines": len(boxes) ** 3})}
    )
    view.rerun()
    view.left.value = "cache_lines"
    assert any("3.00 ± 0.00" in mark.look.get("texts", ()) for mark in view.axes[2].marks["front"])


def test_a_mistyped_control_says_why_and_loses_nothing(reference):
    view = explorer(reference)
    view.rerun()
    for field, text, cause in [
        (view.sizes, "300, many", "is not a number"),
        (view.sizes, "1,000, 2,500", "1,000 may be one number or two"),
        (view.more, "seeds 3", "expected keywords"),
        (view.more, "n=5", "n has a control of its own"),
        (view.more, "capacity=4", "no scene or method here takes"),
        (view.density, "-1", "density must"),
    ]:
        good, field.value = field.value, text
        assert cause in view.stage.stale and view.button.disabled and view.shown.empty
        field.value = good
    assert len(view.shown) == 12 and not view.stage.stale
    view.more.value = "repeats=0"
    view.button.click()
    assert "repeats must" in view.status.value and not view.button.disabled


def test_a_reference_may_hold_what_cannot_be_run_here():
    view = scaling.Explorer(cl.measure({"theirs": every_pair}, {"even": "uniform"}, n=50, repeats=1), "even")
    assert "theirs" in view.title and view.button.disabled
