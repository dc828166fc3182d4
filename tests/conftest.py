"""Settings for the whole suite, and one more cell for every notebook that nbval runs."""

import signal
from collections import defaultdict
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile

MOVE_CONTROLS = f"""
import runpy
runpy.run_path({str(Path(__file__).with_name("controls.py"))!r})["exercise_open_views"]()
"""


class ControlsCell:
    """nbval never moves a slider, so each notebook gets a last cell that does, in the same kernel."""

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector):
        report = yield
        if isinstance(collector, IPyNbFile) and report.passed:
            cell = new_code_cell(MOVE_CONTROLS)
            where = {"name": "Every control", "cell_num": len(report.result)}
            report.result.append(IPyNbCell.from_parent(collector, cell=cell, options=defaultdict(bool), **where))
        return report


def pytest_configure(config):
    # A shell starts a background job with SIGINT ignored, and the tests of Ctrl-C would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # As a plugin, because this file's own hooks would not reach notebooks/.
    config.pluginmanager.register(ControlsCell())
