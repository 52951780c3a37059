"""Find the short names that the ``setup`` of the libraries imports, such as ``np``."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Collection

from ...core.names import top_level
from ...examples.consequences import defined_by
from ...model.settings import Settings


def aliases_of(libraries: Collection[str], settings: Settings) -> dict[str, str]:
    """Return the full name behind each alias that means one thing in one of these libraries."""
    meanings: dict[str, set[str]] = defaultdict(set)
    for library in libraries:
        for alias, name in defined_by(settings.library(library).setup).items():
            meanings[alias].add(name)
    return {
        alias: name
        for alias, (name, *others) in meanings.items()
        if not others and top_level(name) in libraries
        if alias not in libraries and alias not in sys.stdlib_module_names
    }
