"""Real signals, sent to a child process at random moments of the public calls."""

import queue
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from collisionlab.interrupts import uninterruptible

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it cannot send SIGINT to one process")


@pytest.mark.slow
def test_interrupts_leave_no_crash_and_no_wrong_state(tmp_path):
    count, script = 1000, Path(__file__).with_name("interrupted_calls.py")
    command = [sys.executable, "-X", "faulthandler", script, str(count), tmp_path]
    errors, lines, moments = tmp_path / "errors.txt", queue.SimpleQueue(), random.Random(0)
    with errors.open("w") as file, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=file, text=True) as child:
        threading.Thread(target=lambda: [*map(lines.put, child.stdout), lines.put(None)], daemon=True).start()
        calls = []
        try:
            while call := lines.get(timeout=60 if calls else 900):
                calls.append(call)
                time.sleep(moments.uniform(0, 0.002 + float(call.split()[-1])))  # The child says how long it takes.
                child.send_signal(signal.SIGINT)
            child.wait(60)
        except queue.Empty:
            pytest.fail(f"no answer to Ctrl-C in {calls[-1:]}: {errors.read_text()[-3000:]}")
        finally:
            child.kill()
    assert (child.returncode, len(calls)) == (0, count), f"in {calls[-1:]}: {errors.read_text()[-3000:]}"
    # Each call gets about twenty interrupts, so one that swallowed them would need far more second presses.
    assert errors.read_text().count("pressed again") < 10


def test_a_held_interrupt_reaches_the_programs_own_handler_after_the_call():
    happened = []

    @uninterruptible
    def change(depth):
        signal.raise_signal(signal.SIGINT)
        happened.append(change(depth - 1) if depth else "inner")
        return "outer"

    def handler(number, frame):
        happened.append("interrupt")

    before = signal.signal(signal.SIGINT, handler)
    try:
        change(1)
        assert signal.getsignal(signal.SIGINT) is handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert happened == ["inner", "outer", "interrupt"]
