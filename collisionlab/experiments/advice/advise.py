"""`advise`: which method suits this scene, with which options, and why."""

import math
import os
from typing import Any

import pandas as pd
from numba.core.event import install_listener

from ...arguments import positive, whole_number
from ...broad import METHODS
from ...formats import load_scene
from ...scenes import Scene
from ..contenders import Contender, as_contender
from ..play import COUNTERS
from ..progress import Progress, progress_bar
from ..schedule import COMPILING
from ..timing.plan import labelled
from ..timing.results import one_line
from . import report
from .fixes import Fix, try_fixes
from .race import Clock, Entry, Race, one_turn
from .scene_statistics import History, excerpt, scene_statistics
from .tuning import tune, with_options

BUDGET, FRAME_MS = 12.0, 1000 / 60
_TUNED, _RACED = 0.55, 0.8  # Tuning and the final end at these shares of the budget. The fixes get the rest.
_LEAST_TIME_LIMIT = 0.4  # A method gets at least so many seconds before it counts as too slow.
_OWN_ALLOWANCE = 2.0  # The user's own methods may take this many times as long before they are given up.
_CLOSE = 2.0  # A contender within this factor of the leader runs in the final.


def advise(
    scene: Any,
    *,
    baseline: Any = None,
    extra: Any = (),
    frame_ms: float = FRAME_MS,
    movers: int | None = None,
    budget: float = BUDGET,
    show: bool = True,
    progress: Progress = True,
) -> pd.DataFrame:
    """Tune, verify and rank every method on `scene`: a Scene, a path, a DataFrame or boxes.

    The result has a row per method, the best first; `make_index(boxes, row.method, **row.options)` uses one.
    Its `attrs` hold the "report" as text and as "sections", the line of "code", the "scene" and the "fixes".

    baseline: what you use now: a name, a function, a class, or (any of those, {options}).
    extra: more of those to rank, as a list or a dict of label -> method. They are not tuned.
    frame_ms: the time that a frame may take.
    movers: how many simulated movers a level without motion gets; by default one per 100 objects, 10 to 1,000.
    budget: seconds to spend, compiling aside. Each method gets one try, however small this is.
    show: print the report.
    progress: False for no bar, or a function of (done, total).
    """
    frame_ms, budget = positive("frame_ms", frame_ms), positive("budget", budget)
    yours = None if baseline is None else with_options(as_contender(baseline))
    extras = [with_options(as_contender(*item)) for item in labelled(extra)]
    given = _as_scene(scene)
    if yours and isinstance(yours.method, str):
        Scene(given.boxes[:0]).make_index(yours.method, **yours.options)  # A bad value is the caller's error.

    with (
        progress_bar(100, "advise", progress) as show_progress,
        install_listener(COMPILING, clock := Clock(lambda spent: show_progress(min(int(100 * spent / budget), 99)))),
    ):
        moving, history = _in_motion(given, movers)
        race = _race_on(moving, history.busiest, clock, budget)
        facts = scene_statistics(race.scene)
        current = race.enter(yours, _OWN_ALLOWANCE) if yours else None
        others = [race.enter(contender, _OWN_ALLOWANCE) for contender in extras]
        tuned = _tuned(race, facts.size, budget)
        entries = [entry for entry in dict.fromkeys([*tuned.values(), *others, current]) if entry]
        ranked = _final(race, entries, current, frame_ms / 1e3, budget)
        best, failed = ranked[0], [entry for entry in entries if not entry.ok]
        fixed_on = current if current and current.ok else best
        until = max(budget, clock() + (1 - _RACED) * budget)  # A fix often gains more than any method does.
        fixes = try_fixes(race, fixed_on, tuned["quadtree"], history.still, until)
        show_progress(100)

    added = len(moving) - len(given)
    sections = {
        "Scene": [f"The scene is called {given.name}. {facts}", _played(race.scene, moving, added)],
        "Advice": report.pick(ranked, current, frame_ms / 1e3),
        "Code": [_loading(scene) + report.code(best, given)],
        "Why": report.reason(ranked, facts.objects),
        "Your method": report.baseline(current, best) if current else [],
        "Frame budget": report.budget(current, best, frame_ms / 1e3),
        "Fixes to the level": [f"{k}. {report.fix(fix)}" for k, fix in enumerate(fixes, 1)],
        "Not ranked": [*map(report.failure, failed)],
    }
    sections = {heading: [*map(one_line, lines)] for heading, lines in sections.items() if lines}
    table = pd.DataFrame([_row(entry, best, current, frame_ms) for entry in ranked + failed])
    table.attrs = {
        "report": report.as_text(sections),
        "sections": sections,
        "code": sections["Code"][0],
        "scene": {"name": given.name, **facts._asdict(), "movers": added, "frames": race.scene.n_frames - 1},
        "fixes": [_fix_row(fix) for fix in fixes],
    }
    if show:
        print(table.attrs["report"])
    return table


def _as_scene(source: Any) -> Scene:
    if isinstance(source, str | os.PathLike | pd.DataFrame):
        source = load_scene(source)
    scene = source if isinstance(source, Scene) else Scene(source)
    if not scene.n_objects:
        raise ValueError("the scene has no objects, so there is nothing to advise on")
    return scene


def _loading(source: Any) -> str:
    """The statement that makes `scene` from a file, so that the line of code runs as it stands."""
    return f"scene = cl.load_scene({os.fspath(source)!r}); " if isinstance(source, str | os.PathLike) else ""


def _in_motion(scene: Scene, movers: int | None) -> tuple[Scene, History]:
    history = History.of(scene)
    if history.busiest:
        if movers:
            raise ValueError("movers is for a level without motion, and this scene has its own")
        return scene, history
    count = min(max(len(scene) // 100, 10), 1_000) if movers is None else whole_number("movers", movers, 1)
    moving = scene.with_movers(count)
    return moving, History.of(moving)


def _race_on(scene: Scene, busiest: int, clock: Clock, budget: float) -> Race:
    """A race on as many frames as the budget allows, judged by one frame of the default method."""
    pilot = one_turn(Contender("auto"), excerpt(scene, busiest, 1))
    frame = pilot.checked()[0].cost
    build = pilot.seconds - frame
    # The oracle builds each frame from scratch, and the contenders play it some hundred times.
    frames = min(max(int(budget / (20 * build + 400 * frame)), 2), scene.n_frames - 1)
    time_limit = max(budget / 8, _LEAST_TIME_LIMIT, 3 * (build + frames * frame))
    return Race(excerpt(scene, busiest, frames), clock, time_limit)


def _tuned(race: Race, size: float, budget: float) -> dict[str, Entry]:
    """The best entry of each method. The most promising are tuned first, and pass on the time they leave."""
    entries = {name: race.enter(with_options(Contender(name))) for name in METHODS}
    order = sorted(entries, key=lambda name: entries[name].median if entries[name].ok else math.inf)
    for left, name in zip(range(len(order), 0, -1), order, strict=True):
        # The time is shared among the methods that are left. The last two are the slowest, and get no share.
        now = race.clock()
        entries[name] = tune(race, entries[name], size, now + (_TUNED * budget - now) / max(left - 2, 1))
    return entries


def _final(race: Race, entries: list[Entry], current: Entry | None, frame_seconds: float, budget: float) -> list[Entry]:
    """The entries that have a time, the best first. Those whose slowest frame fits come before the others."""
    timed = [entry for entry in entries if entry.ok]
    if not timed:
        raise ValueError(f"no method could run this scene: {report.failure(entries[-1])}")
    # The leader is the yardstick, so it is the fastest of those that played the most frames.
    leader = min(timed, key=lambda entry: (-len(entry.seconds), entry.median))
    close = [entry for entry in timed if entry.over(leader) < _CLOSE]
    for entry in timed:  # After a single turn, any hiccup of the machine would count as the slowest frame.
        race.repeat([entry], 2 - len(entry.turns), (_TUNED + _RACED) / 2 * budget)
    race.repeat(close, 10, _RACED * budget)

    timed = [entry for entry in timed if entry.ok]
    leader = leader if leader.ok else timed[0]
    ranked = sorted(timed, key=lambda entry: (entry.worst > frame_seconds, entry.over(leader)))
    # The baseline may move to the front, unless it overruns the frame and the best does not.
    if current in ranked and (current.worst <= frame_seconds or ranked[0].worst > frame_seconds):
        ahead = ranked[: ranked.index(current)]
        if all(map(current.ties_with, ahead)):  # A gain within the noise is no reason to change a program.
            ranked.insert(0, ranked.pop(len(ahead)))
    return ranked


def _played(part: Scene, whole: Scene, movers: int) -> str:
    first, last = part.frame_numbers[[1, -1]]
    frames = f"Frames {first} to {last} were timed, and their pairs verified."
    if movers:
        return f"The level has no motion, so it got {movers:,} simulated movers, which are counted above. {frames}"
    if part.n_frames < whole.n_frames:
        return f"{frames} They include the busiest of all {whole.n_frames:,} frames."
    return frames


def _row(entry: Entry, best: Entry, current: Entry | None, frame_ms: float) -> dict[str, Any]:
    row: dict[str, Any] = {"method": entry.contender.name, "options": dict(entry.contender.options)}
    status, detail = entry.verdict
    verdict = {"baseline": entry is current, "status": status, "detail": detail}
    if not entry.ok:
        return row | verdict | {"fits": False, "leader": False, "frames": 0, "repeats": 0}
    row |= {
        "median_ms": 1e3 * entry.median,
        "worst_ms": 1e3 * entry.worst,
        "fits": 1e3 * entry.worst <= frame_ms,
        "leader": entry.ties_with(best),
        **verdict,
        "noise": entry.noise,
        "frames": len(entry.seconds),
        "repeats": len(entry.turns),
    }
    counters = [*COUNTERS, *entry.turns[0].answers[0].counts]
    return row | {f"own_{name}" if name in row else name: entry.count(name) for name in counters}


def _fix_row(fix: Fix) -> dict[str, Any]:
    row = {"fix": fix.name, "method": fix.before.contender.name, "speedup": fix.before.over(fix.after)}
    for when, entry in {"before": fix.before, "after": fix.after}.items():
        counts = {f"{name}_{when}": entry.count(name) for name in ("box_tests", "pairs")}
        row |= {f"median_ms_{when}": 1e3 * entry.median, **counts}
    return row
