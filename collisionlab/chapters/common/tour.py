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
    route = np.array([*stops, stops[-1]], dtype=np.float64)

    def value_at(step: int) -> Floats:
        leg, rest = divmod(step * (len(stops) - 1), LAST_STEP)
        return route[leg] + (route[leg + 1] - route[leg]) * rest / LAST_STEP

    return value_at
