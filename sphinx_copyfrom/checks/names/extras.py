"""The extras in ``pip install mylib[plot]``, against the installed metadata."""

from __future__ import annotations

from packaging.utils import canonicalize_name

from ...library.library import Library
from ...model import guesses
from ...model.findings import Problem, did_you_mean
from ...model.guesses import Excuse
from ...model.kinds import MISSING_OBJECT
from ...worker.protocol.names import DeclaredExtras, FindExtras
from .model import NameRequest


def declared_by(library: Library, distribution: str) -> DeclaredExtras:
    declared = library.answer(FindExtras(distribution=distribution), DeclaredExtras)
    return declared or DeclaredExtras(is_own=False)


def judge_extra(mention: NameRequest, declared: DeclaredExtras) -> Problem | Excuse | None:
    """Return the fault or its excuse, or None if the extra is declared."""
    if canonicalize_name(mention.name) in map(canonicalize_name, declared.names):
        return None
    hint = did_you_mean(mention.name, declared.names)
    if not hint and guesses.PLACEHOLDER_EXTRA.pattern.search(mention.name):
        return guesses.PLACEHOLDER_EXTRA.excuse(f"'{mention.name}' may stand for any extra")
    message = (
        f"{mention.distribution} has no extra '{mention.name}'.{hint}\n"
        f"It declares: {', '.join(sorted(declared.names)) or 'none'}. "
        "Correct the command, or install the library again if the extra is new."
    )
    return Problem(MISSING_OBJECT, message, mention.ref)
