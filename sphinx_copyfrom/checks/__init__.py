"""The checks. Each is a folder here whose ``__init__.py`` has the line ``CHECK = …``.

Every build imports them all, and most sites use one or two. So each imports what judges, and what
draws, only when a page has asked for it.
"""

from __future__ import annotations

import importlib
import pkgutil

from .. import porting
from ..engine.registry import Registry


def built_in() -> Registry:
    names = ("code", "docstrings", "examples", "examples.markers", "imports", "names", "signatures")
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return Registry([*(each.CHECK for each in modules), *porting.CHECKS])
