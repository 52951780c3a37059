"""Dispatch audit events from a single hook, because each hook is called even for ``id()``."""

from __future__ import annotations

import _thread
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FrameType
from typing import Any

Listener = Callable[[str, tuple[Any, ...]], None]

_listeners: dict[str, list[Listener]] = {}


class _Unwatched(_thread._local):
    """A context in which this thread's file accesses are the worker's, and not job inputs."""

    depth = 0

    def __enter__(self) -> None:
        self.depth += 1

    def __exit__(self, *details: object) -> None:
        self.depth -= 1


unwatched = _Unwatched()


def listen(events: Iterable[str], listener: Listener) -> None:
    """Call the listener for each of these audit events from now on."""
    if not _listeners:
        sys.addaudithook(_hook)
    for event in events:
        _listeners.setdefault(event, []).append(listener)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _listeners:
        for listener in _listeners[event]:
            listener(event, arguments)


def caller() -> FrameType | None:
    """Return the frame that caused the current event. A listener must call this directly."""
    return sys._getframe(2).f_back


def stack() -> Iterator[FrameType]:
    """Yield the frames of this thread, from the innermost."""
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back
