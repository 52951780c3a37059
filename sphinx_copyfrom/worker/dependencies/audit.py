"""One audit hook for all our listeners, since a hook is called even for each ``id()``."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

Listener = Callable[[str, tuple[Any, ...]], None]

_listeners: dict[str, list[Listener]] = {}


class _Unwatched(_thread._local):
    """A context in which this thread's looks at files are ours, and not the job's."""

    depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *details: object) -> None:
        self.depth -= 1


unwatched = _Unwatched()


def listen(events: Iterable[str], listener: Listener) -> None:
    if not _listeners:
        sys.addaudithook(_hook)
    for event in events:
        _listeners.setdefault(event, []).append(listener)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(event, arguments)


def caller() -> FrameType | None:
    """For a listener itself to call: the frame that caused its event."""
    return sys._getframe(2).f_back
