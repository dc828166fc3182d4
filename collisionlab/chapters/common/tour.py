"""A play button for a picture that is otherwise dragged, so that it moves in the book too."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...boxes import Floats
from ...views import Frames

LAST_STEP = 48


def tour_stepper() -> Frames:
    """The stepper of a tour. Its parameter must be named `step`."""
    return Frames(LAST_STEP + 1, "step of the tour", interval=90)


def tour(*stops: Any) -> Callable[[int], Floats]:
    """The value at each step of a tour that goes from stop to stop in straight lines."""
    route, arrivals = np.array(stops, dtype=np.float64), np.linspace(0, LAST_STEP, len(stops))
    return lambda step: np.apply_along_axis(lambda values: np.interp(step, arrivals, values), 0, route)
