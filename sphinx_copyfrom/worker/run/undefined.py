"""After a ``NameError``, all the names that an example lacks, so that one advice covers them."""

from __future__ import annotations

import builtins
import functools
from typing import Any

from ..identifiers import identifiers
from ..protocol.jobs import Raised

_MOST_NAMES = 50
_identifiers = functools.cache(identifiers)


def undefined(error: Raised, sources: list[str], namespace: dict[str, Any]) -> tuple[str, ...]:
    """Nothing if the name that was missed is one that the example itself should have bound."""
    if not error.text.startswith("NameError: name '"):
        return ()
    names = _identifiers(*sources)
    free = [name for name in names.free if name not in namespace and name not in vars(builtins)]
    uses = [*free, *(f"{name}.{each}" for name in free for each in names.attributes_of(name))]
    return tuple(uses[:_MOST_NAMES]) if error.text.split("'")[1] in free else ()
