"""Start the library's processes without the restrictions that a command has put on itself."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any, TypeVar

from ..worker.containment.guard import free_thread

T = TypeVar("T")

_unrestricted: list[Executor] = []


def reserve_unrestricted_thread() -> None:
    """Reserve an unrestricted thread. Call this before the kernel restricts the calling thread."""
    _unrestricted.append(free_thread())


def call(function: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Call a function in the unrestricted thread if there is one, and else in this thread."""
    if _unrestricted:
        return _unrestricted[0].submit(function, *arguments, **options).result()
    return function(*arguments, **options)
