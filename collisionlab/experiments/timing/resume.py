"""Which rows of a saved study may be kept. The rule is that one curve never holds two versions of a method."""

import hashlib
import itertools
from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd

from ...broad import find_pairs
from ...kernels.cache import _source_key
from ...scenes import Scene
from ..play import COUNTERS
from .cut_off import Worker
from .jobs import Job
from .plan import Case, describe, plain
from .results import COLUMNS, Journal, Row
from .snapshot import UNKNOWN, Snapshot
from .trials import Settings

_OTHER_SPEED = 4.0  # A busy machine does not change a method's time by this factor twice in a row.


def study_id(cases: list[Case], settings: Settings) -> str:
    """A hash of a study's arguments, which tells whether a results file belongs to it.

    It includes the source of the package's methods, because an edit may change their time and none of their counts.
    """
    parts: list[object] = [version("collisionlab"), _source_key(find_pairs), *settings]
    for case in cases:
        origin = case.source.origin
        scene = origin.digest() if isinstance(origin, Scene) else plain(origin)
        methods = [(each.name, plain(each.method), describe(each.options)) for each in case.contenders]
        parts.append((case.source.name, scene, describe(case.settings), case.n, case.seed, methods))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


class OwnCode:
    """The functions and classes that a study was given as methods, and their `state` when it began."""

    def __init__(self, cases: Sequence[Case]) -> None:
        contenders = {id(each): each for case in cases for each in case.contenders}.values()
        self._methods = [contender for contender in contenders if callable(contender.method)]
        self.state = Snapshot(self._methods).state

    def stamped(self, rows: list[Row]) -> list[Row]:
        """The rows with that state. It is unknown once the code has changed, as one that counts its calls does."""
        if not self._methods:
            return rows
        state = self.state if Snapshot(self._methods).state == self.state else UNKNOWN
        return [row | {"method_state": state} for row in rows]


def _differences(job: Job, row: Row, worker: Worker) -> set[str]:
    """How a new measurement differs from a stored row."""
    new = job.measure_again(row, worker)
    if not new.get("verified"):
        return {f"was right, and now its status is {new.get('status')!r}"}
    # A name that is no standard column is a counter of the user's own.
    counts = (name for name in new if name in (*COUNTERS, "pairs") or name not in COLUMNS)
    found = {
        f"had {name} = {row.get(name)}, and now has {new[name]}"
        for name in counts
        if new[name] != row.get(name) and pd.notna(new[name])
    }
    faster, slower = sorted((row["seconds"], new["seconds"]))
    if callable(job.contender_of(row).method) and slower > _OTHER_SPEED * faster:
        found.add(f"took {row['seconds']:.3g} s, and now its time differs more than {_OTHER_SPEED:g}-fold")
    return found


def _hand_out(journal: Journal, jobs: list[Job]) -> list[tuple[Job, Row]]:
    """Give each job its stored rows, and list them with their jobs."""
    stored = {trial: list(rows) for trial, rows in itertools.groupby(journal.rows(), lambda row: row["trial"])}
    for job in jobs:
        job.stored = {(trial, row["frame"]): row for trial in job.trials for row in stored.get(trial, [])}
    return [(job, row) for job in jobs for row in job.stored.values()]


def resume(journal: Journal, jobs: list[Job], own_code: OwnCode, worker: Worker) -> None:
    """Give the jobs the stored rows that still hold, or raise if a method has changed."""
    stored = _hand_out(journal, jobs)
    states = {row["method_state"] for _, row in stored if row.get("method_state")}
    if UNKNOWN not in states and states - {own_code.state}:
        raise journal.refusal("your method's code, or a variable that it reads, has changed")

    # A method may also read a file or the environment, so one of its rows is measured again. The last in this order
    # is taken: within the budget, of the largest scene, and the fastest there, because a hiccup may be in the others.
    verified = [(job, row) for job, row in stored if row["verified"]]
    verified.sort(key=lambda pair: (pair[1]["status"] == "ok", pair[1]["n"], -pair[1]["seconds"]))
    samples = {(row["method"], row["options"], row["phase"]): (job, row) for job, row in verified}
    for job, row in samples.values():
        # A difference counts if it shows twice alike, because a random method's counts differ every time.
        found = _differences(job, row, worker)
        if found and (lasting := found & _differences(job, row, worker)):
            raise journal.refusal(f"{row['method']} has changed: at n = {row['n']} it {min(lasting)}")

    if UNKNOWN in states:  # Nothing shows that the code is the same, so each of its curves must come from one run.
        journal.discard({row["trial"] for job, row in stored if callable(job.contender_of(row).method)})
        _hand_out(journal, jobs)
