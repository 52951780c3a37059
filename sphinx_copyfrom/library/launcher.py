"""Start the library's processes free of the limits that a command has put on its own process."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeVar

from ..worker.containment.guard import free_thread

T = TypeVar("T")

_free: list[Executor] = []


def keep_a_thread_free() -> None:
    """Call this before the kernel is told to restrict the calling thread."""
    _free.append(free_thread())


def call(function: Callable[..., T], *arguments: Any, **options: Any) -> T:
    if _free:
        return _free[0].submit(function, *arguments, **options).result()
    return function(*arguments, **options)
