"""The one guard against Ctrl-C: a change that must not stop halfway runs to its end first."""

import _signal  # The `signal` module converts each argument to an enum, which would cost more than a small frame.
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def uninterruptible(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Hold back a Ctrl-C that arrives during the call, and deliver it when the call has ended.

    The function must not wait for a user's code, since nothing could stop it.
    """

    @wraps(function)
    def guarded(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        held: list[Any] = []
        handler = _signal.getsignal(_signal.SIGINT)
        try:
            if callable(handler):  # Otherwise the signal is ignored or ends the process, and nothing is raised.
                _signal.signal(_signal.SIGINT, lambda *signal_and_frame: held.append(signal_and_frame))
        except ValueError:
            handler = None  # Only the main thread may set a handler, and only that thread is interrupted.
        try:
            return function(*arguments, **keywords)
        finally:
            if callable(handler):
                _signal.signal(_signal.SIGINT, handler)
                if held:
                    handler(*held[0])

    return guarded
