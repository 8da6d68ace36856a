"""A context of the library, and the calls that are made in it."""

from __future__ import annotations

import inspect
import threading
import warnings
from collections.abc import Callable
from typing import TypeVar

from . import _native
from ._arguments import Options
from ._errors import ProfileWarning

T = TypeVar("T")


def _level_of_user() -> int:
    """The `stacklevel` that gives a warning to the first caller outside this package."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


class Session:
    """Holds the rules, limits and threads of one input and of all that is made from it."""

    def __init__(self) -> None:
        self._context = _native.context()
        # Options can change the context, which no other call may be using then.
        self._lock = threading.RLock()

    def call(self, function: Callable[..., T], options: Options, *arguments: object) -> T:
        pairs = tuple((name, value) for name, values in options.items() for value in values)
        messages: list[str] = []
        try:
            with self._lock:
                return function((self._context, pairs, messages), *arguments)
        finally:
            for message in messages:
                warnings.warn(message, ProfileWarning, stacklevel=_level_of_user())
