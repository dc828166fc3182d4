"""Changes to the level rather than to the method, each measured before and after."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...broad import Activity, find_pairs
from ...formats.tiled import write_rectangles
from ...scenes import Frame, Scene
from ...scenes.merge import merge_tiles
from ..contenders import filters_of
from ..schedule import take_turns
from .race import Entry, Race
from .scene_statistics import History
from .tuning import with_options

_MASK_SHARE = 0.1  # A mask that drops less than this share of the pairs is not worth advising.
_PAIR_SAMPLE = 10_000
_MORE_ROUNDS = 4


class Fix(NamedTuple):
    name: str
    advice: str
    before: Entry
    after: Entry


def _refiltered(scene: Scene, **filters: NDArray[Any]) -> Scene:
    """The scene with another category and mask for each object, as it first appears."""

    def changed(frame: Frame, start: int) -> Frame:
        return frame._replace(**{name: values[start : start + len(frame.boxes)] for name, values in filters.items()})

    changes, start = [], len(scene)
    for change in map(scene.change, range(1, scene.n_frames)):
        changes.append(replace(change, inserted=changed(change.inserted, start)))
        start += len(change.inserted.boxes)
    return scene.replace(**changed(scene.frame(0), 0)._asdict(), changes=changes)


def _with_passive(scene: Scene, still: NDArray[np.bool_]) -> tuple[Scene, str] | None:
    """The scene with the active objects that stand still marked as passive, and those objects in words."""
    idle = np.flatnonzero(still[: len(scene)] & (scene.activity == Activity.ACTIVE))
    if not len(idle):
        return None
    activity = scene.activity.copy()
    activity[idle] = Activity.PASSIVE
    commonest = [(kind, count) for kind, count in Counter(scene.types[idle]).most_common(3) if kind]
    kinds = ", ".join(f"{count:,} of type {kind!r}" for kind, count in commonest)
    lead = "such as " if sum(count for _, count in commonest) < len(idle) else ""
    objects = f"the {len(idle):,} active objects that never move" + (f" ({lead}{kinds})" if kinds else "")
    return scene.replace(activity=activity), objects


def _masks(scene: Scene) -> Iterator[tuple[str, str, Scene]]:
    """The fix that drops the pairs within the type that has the most of them, if the scene has no masks yet."""
    frame = scene.frame(scene.n_frames - 1)
    filters = filters_of(frame)
    if filters.keys() - {"activity"}:
        return
    pairs = find_pairs(frame.boxes, **filters)
    sample = pairs[:: len(pairs) // _PAIR_SAMPLE + 1]
    first, second = scene.types[sample].T
    for kind, count in Counter(first[(first == second) & (first != "")]).most_common(1):
        chosen = scene.types == kind
        if count >= _MASK_SHARE * len(first) and not chosen.all():
            category, mask = np.where(chosen, 2, 1).astype(np.uint64), np.where(chosen, 1, 3).astype(np.uint64)
            advice = f"If objects of type {kind!r} need not meet each other, give them category 2 and mask 1"
            yield "masks", advice, _refiltered(scene, category=category, mask=mask)


def _levels(scene: Scene, still: NDArray[np.bool_]) -> Iterator[tuple[str, str, Scene]]:
    """Each fix as its name, its advice and the changed scene. The advice names all that is changed."""
    if passive := _with_passive(scene, still):
        resting, objects = passive
        condition = "if they need not meet each other or any passive object"
        yield "passive", f"Mark {objects} as passive, {condition}", resting
    merged = merge_tiles(scene)
    if len(merged) < len(scene):
        advice = f"Merge neighbouring passive tiles, which leaves {len(merged):,} boxes of {len(scene):,}"
        yield "merged tiles", advice, merged
    if passive and len(both := merge_tiles(resting)) < len(merged):
        advice = f"Mark {objects} as passive and merge them, which leaves {len(both):,} boxes of {len(scene):,}"
        yield "passive + merged tiles", advice, both
    yield from _masks(scene)


def try_fixes(race: Race, current: Entry, quadtree: Entry, still: NDArray[np.bool_], until: float) -> list[Fix]:
    """The fixes that apply, the best first. Before and after take turns, and get one even if the time is up."""
    before = race.new_entry(current.contender)
    levels = _levels(race.scene, still)
    fixes = [Fix(name, advice, before, race.new_entry(current.contender, level)) for name, advice, level in levels]

    # The aligned root is measured on the user's quadtree, unless it has one already, or else on the tuned quadtree.
    tile, tree = race.scene.tile_size, current if current.contender.method == "quadtree" else quadtree
    if tile and tree.ok and not (tree is current and "tile_size" in tree.contender.options):
        plain = before if tree is current else race.new_entry(with_options(tree.contender, tile_size=None))
        advice = f"In a quadtree, put the split lines between the tiles, with tile_size={tile}"
        fixes.append(Fix("aligned root", advice, plain, race.new_entry(with_options(tree.contender, tile_size=tile))))

    entries = dict.fromkeys(entry for fix in fixes for entry in (fix.before, fix.after))
    take_turns(entries, 1)
    race.repeat(entries, _MORE_ROUNDS, until)
    fixes = [fix for fix in fixes if fix.before.ok and fix.after.ok]
    # A fix that was measured on another method than the current one comes last.
    return sorted(fixes, key=lambda fix: (fix.before is not before, fix.after.over(fix.before)))


def export_merged(scene: Scene, path: str | os.PathLike[str]) -> int:
    """Write what stands still, merged, as an object layer of a new Tiled map. Returns the number of rectangles.

    Slopes and other shapes are left out, as their boxes would be walls where the level has none.
    """
    still = History.of(scene).still[: len(scene)] & (scene.activity != Activity.INACTIVE) & ~scene.shaped[: len(scene)]
    if not still.any():
        raise ValueError("the scene has no rectangles that stand still, so there is nothing to merge")
    rows = np.flatnonzero(still)
    labels: dict[str, Any] = {name: getattr(scene, name)[rows] for name in ("category", "mask", "types", "layers")}
    walls = merge_tiles(Scene(scene.boxes[rows], activity=Activity.PASSIVE, tile_size=scene.tile_size, **labels))
    write_rectangles(walls, path)
    return len(walls)
