"""Why two objects are a pair or not, in words and in the picture."""

import textwrap
from typing import Any

import ipywidgets as widgets
import numpy as np

from ...arguments import whole_number
from ...boxes import Floats, bounds, box_distance
from ...experiments.advice.explain import explain
from ...narrow import intersects
from ...scenes import Scene
from ...views import Frames, Pen, Selection, View, draw, picture, style
from .level import FlatScene, draw_objects, id_of, label, pair_table, sorted_pairs

_NEIGHBOURS = 1000  # objects in the close-up
_LETTERS = 41  # in a line of the panel of text
_HEADLINES = {
    "inactive": "an inactive object meets nothing",
    "passive": "both are passive",
    "mask": "a mask filters them out",
    "sharing": "they share a value of skip_sharing",
    "gap": "there is a gap between their boxes",
    "margin": "the margin bridges their gap",
    "overlap": "their boxes touch",
}


def _first_question(scene: Scene, a: int | None, b: int | None) -> list[int]:
    """The rows given. Any that is missing comes from the scene's first pair, or else from its first two rows."""
    if scene.n_objects < 2:
        raise ValueError(f"a pair takes two objects, but the scene has {scene.n_objects}")
    given = [row for row in (a, b) if row is not None]
    for row in given:
        whole_number("the row of an object", row, 0, scene.n_objects - 1)
    spare = [*sorted_pairs(scene.make_index())[:1].ravel(), 0, 1]
    return [*given, *(row for row in spare if row not in given)][:2]


def _row_called(scene: Scene, text: str) -> int | None:
    """The first object with this id, name or type."""
    wanted = text.removeprefix("id ").replace(" ", "")
    names = ((id_of(scene, row), scene.names[row], scene.types[row]) for row in range(scene.n_objects))
    return next((row for row, own in enumerate(names) if wanted in (name.replace(" ", "") for name in own)), None)


def why_view(
    scene: Scene, a: int | None = None, b: int | None = None, method: str = "quadtree", **options: Any
) -> View:
    """What decides about two objects, at first those in rows `a` and `b`. `options` go to `method`."""
    level = FlatScene(scene, method, **options)
    parameters = level.menus()
    if scene.n_frames > 1:
        parameters["frame"] = Frames(scene.n_frames, interval=200)
    search = widgets.Text(description="find an object", placeholder="id, name or type", continuous_update=False)

    def flat_boxes(frame: int = 0, plane: Any = (0, 1)) -> Floats:
        level.plane = plane
        return level.flat(level.frame(frame).boxes, lanes=True)

    @picture(
        "AAAABBB;AAAABBB;AAAACCC;AAAACCC;AAAACCC",
        height=560,
        hint="Click two objects to ask about them.",
        **parameters,
        wanted=search,
        chosen=Selection(flat_boxes, _first_question(scene, a, b), count=2),
    )
    def view(p: Pen, method: str, wanted: str, chosen: tuple[int, int], frame: int = 0, plane: Any = (0, 1)) -> None:
        """The scene, a close-up of two objects, and what decided about them."""
        whole, close_up, page = p.panels
        now, boxes, rows = p.keep(level.frame, frame), flat_boxes(frame, plane), list(chosen)
        index = p.keep(level.index, now, method)
        pairs = p.keep(sorted_pairs, index)
        level.draw(whole, now, pairs)
        p.csv(lambda: pair_table(scene, pairs))
        for pen, caption in zip(p.panels, ("the scene", "close-up of A and B", "the explanation"), strict=True):
            pen.caption(caption)
        if wanted and p.keep(_row_called, scene, wanted) is None:
            whole.caption(f"No object is called {wanted}.", style.TOUCHING)
        p.count({f"object {letter}": label(scene, row, 40) for letter, row in zip("AB", rows, strict=True)})

        why, both = explain(index, *rows, names=("A", "B")), bounds(boxes[rows])
        level.look_at(close_up, both + 0.3 * (both[2:] - both[:2]).max() * np.array([-1, -1, 1, 1]))
        draw_objects(close_up, boxes, now.activity, np.argsort(box_distance(boxes, both))[:_NEIGHBOURS])
        level.draw_shapes(close_up, rows)
        for pen in (whole, close_up):
            pen.boxes(level.flat(why.regions), "tested", "region that the text names", fill=0.12, width=2)
            pen.boxes(boxes[rows], style.CURRENT, fill=0.1, width=2)
            draw.box_badges(pen.ax, boxes[rows], ["A", "B"], style.CURRENT)
        sentences = list(why.sentences[1:])
        if why.reported and scene.n_frames == 1 and scene.shaped[rows].any():
            touch = intersects(*(scene.shapes[row] for row in rows))
            ending = "touch too" if touch else "do not touch, so the narrow phase drops this pair"
            sentences.append(f"The shapes inside the boxes {ending}.")
        page.rows([[line] for sentence in sentences for line in textwrap.wrap(sentence, _LETTERS)])
        p.view.about = " ".join(sentences)
        p.say(f"A and B are {'a pair' if why.reported else 'not a pair'}: {_HEADLINES[why.cause]}")

    def choose_the_one_found(change: Any) -> None:
        selection = view.inputs["chosen"]
        if change.new and (row := _row_called(scene, change.new)) not in (None, *selection.value):
            selection.value = selection.value[1], row

    search.observe(choose_the_one_found, "value")
    return view
