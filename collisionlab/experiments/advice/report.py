"""The advice in words. Every sentence is made from the measurements."""

import math
import textwrap

from ...scenes import Scene
from ..contenders import filters_of
from ..timing.plan import describe
from .fixes import Fix
from .race import Entry

SMALL_SHARE = 0.1  # What takes less than this share of a frame is not the bottleneck.
_MORE_WORK = 1.2  # A rival with this many times the work is said to lose because of it.
_WORK = {"box_tests": "box tests", "node_visits": "node visits", "swaps": "swaps"}
_FAILURES = {"wrong": "gave wrong pairs", "error": "raised an error", "too slow": "is too slow to be timed"}


def _ms(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f} ms" if seconds >= 0.1 else f"{1e3 * seconds:.3g} ms"


def label(entry: Entry) -> str:
    options = describe(entry.contender.options)
    return entry.contender.name + (f" ({options})" if options else "")


def code(entry: Entry, scene: Scene) -> str:
    """A line that runs where `cl` is the package and `scene` the Scene."""
    contender = entry.contender
    filters = [f"{name}=scene.{name}" for name in filters_of(scene.frame(0)) if name in contender.filters]
    rest = "".join(f", {keyword}" for keyword in [*filters, describe(contender.options)] if keyword)
    if isinstance(contender.method, str):
        return f'index = cl.make_index(scene.boxes, "{contender.method}"{rest})'
    result = "index" if isinstance(contender.method, type) else "pairs"
    return f"{result} = {getattr(contender.method, '__name__', contender.name)}(scene.boxes{rest})"


def _work(entry: Entry) -> str:
    found = {words: round(entry.count(name)) for name, words in _WORK.items() if entry.count(name) > 0.5}
    counts = [f"{count:,} {words[:-1] if count == 1 else words}" for words, count in found.items()]
    if entry.contender.conservative:
        counts.append(f"{entry.count('false_positives'):,.0f} false positives")
    if counts:
        return " and ".join(counts)
    return "work that it does not count" if math.isnan(entry.count("box_tests")) else "no box tests"


def _times(entry: Entry) -> str:
    return f"{_ms(entry.median)} in the median frame and {_ms(entry.worst)} in the slowest"


def failure(entry: Entry) -> str:
    status, cause = entry.verdict
    return f"{label(entry)} {_FAILURES[status]}: {cause}."


def pick(ranked: list[Entry], current: Entry | None, frame_seconds: float) -> list[str]:
    best, *rivals = ranked
    lines = [f"{'Keep' if best is current else 'Use'} {label(best)}. It takes {_times(best)}."]
    if ties := [entry for entry in rivals if entry.ties_with(best)]:
        noise = max(entry.noise for entry in [best, *ties])
        lines.append(
            f"It ties with {', '.join(map(label, ties))}: their times differ by less than repeated measurements of "
            f"one method do, which is up to {noise:.0%}."
        )
    if best.contender.method == "grid" and "cell_size" not in best.contender.options:
        lines.append("Its cells are twice as long as a typical side of a box.")
    if len(best.turns) < 3:
        lines.append("There was little time to repeat the measurements. A larger budget gives more reliable times.")
    for entry in rivals:
        if entry.worst > frame_seconds >= best.worst and entry.over(best) < 1:
            lines.append(f"{label(entry)} has a lower median, but its slowest frame takes {_ms(entry.worst)}.")
    return lines


def _against(best: Entry, rival: Entry) -> str:
    # A counter that a method does not keep is NaN, which is not above 0.
    ours, theirs = (sum(entry.count(name) for name in _WORK if entry.count(name) > 0) for entry in (best, rival))
    facts = f"{label(rival)} takes {rival.over(best):,.2f} times as long, with {_work(rival)}."
    if not (ours and theirs) or rival.ties_with(best) or rival.over(best) < 1:
        return facts
    if theirs > _MORE_WORK * ours:
        return f"{facts} That is {theirs / ours:,.1f} times as many steps."
    return (
        f"{facts} It does not lose by the number of its steps, but because each step or the update of its structure "
        f"costs more. In your own code it may win."
    )


def reason(ranked: list[Entry], objects: int) -> list[str]:
    best = ranked[0]
    pairs = f"{best.count('pairs'):,.0f} of the {math.comb(objects, 2):,} possible pairs"
    found = f"In an average frame, {best.contender.name} reports {pairs}, and finds them with {_work(best)}."
    return [found, *(_against(best, rival) for rival in ranked[1:3])]


def baseline(current: Entry, best: Entry) -> list[str]:
    if not current.ok:
        return [failure(current)]
    facts = f"{label(current)} takes {_times(current)}, with {_work(current)}."
    if current is best:
        return [facts, "Keep it. No method that suits your frame is faster by more than the noise of the measurement."]
    return [facts, f"Its median frame takes {current.over(best):,.1f} times as long as that of {label(best)}."]


def budget(current: Entry | None, best: Entry, frame_seconds: float) -> list[str]:
    judged = current if current and current.ok else best
    share = judged.worst / frame_seconds
    facts = f"The slowest frame of {judged.contender.name} takes {share:,.1%} of your {_ms(frame_seconds)}."
    if share < SMALL_SHARE and judged is (current or best):  # Nothing can be said for a baseline that failed.
        condition = "Collisions" if current else f"With {best.contender.name}, collisions"
        return [
            f"{condition} are not the bottleneck. {facts}",
            f"If the game is slow, profile it, and look at what it does with the {judged.count('pairs'):,.0f} pairs.",
        ]
    if best.worst > frame_seconds:
        return [f"No method fits into a frame. {facts} The level needs fewer objects, or fewer that move."]
    after = "" if judged is best else f" With the advised method it takes {best.worst / frame_seconds:,.1%}."
    return [f"{'A change is needed' if share > 1 else 'It fits into a frame'}. {facts}{after}"]


def fix(found: Fix) -> str:
    before, after = found.before, found.after
    speedup = before.over(after)
    effect = f"{speedup:,.1f} times as fast" if speedup > 1 else f"{1 / speedup:,.1f} times as slow"
    effect = "no faster than before" if after.ties_with(before) else effect
    counts = "".join(
        f" The {words} per frame go from {before.count(name):,.0f} to {after.count(name):,.0f}."
        for name, words in {"box_tests": "box tests", "pairs": "pairs"}.items()
        if abs(before.count(name) - after.count(name)) >= 1
    )
    return f"{found.advice}. Then {before.contender.name} is {effect}.{counts}"


def as_text(sections: dict[str, list[str]]) -> str:
    lines = []
    for heading, paragraphs in sections.items():
        lines.append(heading)
        for paragraph in paragraphs:
            width = 10_000 if heading == "Code" else 100
            lines += textwrap.wrap(paragraph, width, initial_indent="  ", subsequent_indent="    ")
    return "\n".join(lines)
