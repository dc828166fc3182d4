"""The log of the steps that a kernel takes. The notebooks draw it.

A step is a row: its kind, which is a member of an IntEnum, and then its values. A kernel that gets `log=None` has
the recording compiled away. One that is too large to compile twice gets `NO_LOG` when nobody watches.
"""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .compiler import inline

Rows = NDArray[Any]

NO_LOG: Rows = np.empty((0, 0))


class Log:
    """A window of `count` steps from step `start`, because a whole run can have hundreds of millions.

    A kernel writes to `rows`. Each step has room for `width` values.
    """

    def __init__(self, start: int = 0, count: int = 200_000, *, width: int = 2, dtype: DTypeLike = np.int64) -> None:
        self.start = start
        self.rows: Rows = np.zeros((count + 1, 1 + width), dtype)
        self.rows[0, 1] = start  # Row 0 holds the number of steps so far, and the start of the window.

    @property
    def total(self) -> int:
        """How many steps happened, inside the window or not."""
        return int(self.rows[0, 0])

    @property
    def steps(self) -> Rows:
        """The rows (kind, values...) inside the window."""
        return self.rows[1 : 1 + max(self.total - self.start, 0)]

    def of(self, kind: IntEnum) -> Rows:
        """The values of the steps of one kind."""
        return self.steps[self.steps[:, 0] == kind, 1:]


@inline
def record(log: Rows | None, kind: IntEnum, values: tuple[Any, ...]) -> None:
    """Log one step. Its values must all have one type."""
    if log is not None:  # noqa: SIM102 (numba drops this branch only if the test stands alone)
        if len(log):
            log[0, 0] += 1
            row = int(log[0, 0] - log[0, 1])
            if 0 < row < len(log):
                log[row, 0] = kind.value
                for column in range(len(values)):
                    log[row, 1 + column] = values[column]
