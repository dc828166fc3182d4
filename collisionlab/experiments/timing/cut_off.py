"""Cutting off a method that hangs. A thread cannot be stopped, so the method runs in a process of its own."""

import faulthandler
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any

import cloudpickle
from numba.core.event import Listener, install_listener

from ...interrupts import uninterruptible
from ..play import Step
from ..schedule import COMPILING
from ..user_code import summary

GRACE = 1.0  # A call is cut off this many seconds after twice the budget.
UNTIMED = 3  # Importing, converting and the first build may take this many times as long.


class Watchdog(Listener):
    """Steps that end the process if one takes too long, compiling aside. It needs no GIL, so it stops any code."""

    def __init__(self, steps: Iterator[Step], seconds: float) -> None:
        self._steps, self._seconds = steps, seconds
        self._allowed, self._compiling = 0.0, 0

    def _allow(self, seconds: float) -> None:
        self._allowed = seconds
        faulthandler.cancel_dump_traceback_later()
        if seconds and not self._compiling:
            faulthandler.dump_traceback_later(seconds, exit=True)

    def on_start(self, event: Any) -> None:
        self._compiling += 1
        self._allow(self._allowed)

    def on_end(self, event: Any) -> None:
        self._compiling -= 1
        self._allow(self._allowed)

    def __iter__(self) -> Iterator[Step]:
        with install_listener(COMPILING, self):
            try:
                self._allow(UNTIMED * self._seconds)
                for step in self._steps:
                    self._allow(self._seconds)
                    yield step
                    self._allow(UNTIMED * self._seconds)
            finally:
                self._allow(0)


class Worker:
    """A process that keeps one callable and calls it on request. It starts when needed, and again after an end."""

    def __init__(self) -> None:
        self._process: Any = None
        self._holds: object = None

    @uninterruptible
    def _start(self) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
        paths = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._output, env=paths)

    def call(self, function: Callable[..., Any], *arguments: Any, modules: Collection[ModuleType]) -> Any:
        """Raises TimeoutError if a watchdog ends the process, and ChildProcessError if it crashes.

        `modules` go along as they are now, since importing them anew would undo what was assigned to them.
        """
        package = None if function is self._holds else _pickled(function, modules)
        if self._process is None:
            self._start()
        try:
            pickle.dump((package, arguments), self._process.stdin)
            self._process.stdin.flush()
            self._holds = function
            result, problem = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):  # On Windows, a dead process's pipe raises EINVAL.
            code = self._process.wait()
            self._output.seek(0)
            timed_out = code == 1 and b"Timeout (" in self._output.read()
            self.close()
            raise (TimeoutError if timed_out else ChildProcessError)(f"its process ended with code {code}") from None
        if problem:
            raise RuntimeError(f"cut_off runs the methods in another process, where this went wrong: {problem}")
        return result

    @uninterruptible
    def close(self) -> None:
        if self._process:
            with suppress(OSError), self._output, self._process:
                self._process.kill()
        self._process = self._holds = None


def _pickled(function: Any, modules: Collection[ModuleType]) -> bytes:
    known = cloudpickle.list_registry_pickle_by_value()
    own = [m for m in modules if m.__name__ not in known]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except (TypeError, pickle.PicklingError) as error:
        raise TypeError(f"cut_off must send the methods to another process, but: {error}") from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def serve() -> None:
    """The worker's side. It ends with its input, so it does not outlive the caller."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a method prints must not get into the replies.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    function: Any = None
    while requests.peek(1):
        package, arguments = pickle.load(requests)
        try:
            function = pickle.loads(package) if package else function
            reply = function(*arguments), ""
        except Exception as error:
            reply = None, summary(error)
        pickle.dump(reply, replies)
        replies.flush()
