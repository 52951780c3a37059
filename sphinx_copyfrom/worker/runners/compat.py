"""The private names of pytest, doctest and Sybil that the worker needs. A test holds each."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any


def is_sybil_item(item: Any) -> bool:
    """Return whether Sybil has made the item. Sybil need not be installed."""
    return type(item).__name__ == "SybilItem"


def is_stock_collector(collector: Any) -> bool:
    """Return whether pytest's own doctest plug-in has made the collector."""
    return type(collector).__module__ == "_pytest.doctest"


def checker_of(runner: Any) -> Any:
    """Return the output checker of a ``doctest.DocTestRunner``."""
    return runner._checker


def warning_display_restorer() -> Callable[[], None]:
    """Return a function that undoes how a later ``catch_warnings(record=True)`` hides warnings."""
    saved = {name: getattr(warnings, name) for name in ("showwarning", "_showwarnmsg_impl")}
    return lambda: vars(warnings).update(saved)
