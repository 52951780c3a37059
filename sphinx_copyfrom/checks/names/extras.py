"""The extras in ``pip install mylib[plot]``, against the installed metadata."""

from __future__ import annotations

import re
from collections.abc import Iterator

from packaging.utils import canonicalize_name

from ...library.library import Library
from ...model.findings import Problem, did_you_mean
from ...model.kinds import MISSING_OBJECT
from ...worker.protocol.names import DeclaredExtras, FindExtras
from .model import Mention

_COMMAND = re.compile(r"\b(?:pip[3x]?|uv|uv tool|poetry|pdm|pipenv) +(?:install|add) +(?:\\\n|.)*")
#: With a version or an address after it, a requirement is about another release.
_REQUIREMENT = re.compile(r"""[\s"']([A-Za-z][\w.-]*)\\?\[([\w ,.-]+)\\?\](?! *[=<~@])""")
_PLACEHOLDER = re.compile(r"extra|feature|option|name|\.\.|^(?:foo|bar|x+)$", re.IGNORECASE)


def in_commands(text: str) -> Iterator[tuple[str, str]]:
    """Each distribution with each extra that is asked of it."""
    for command in _COMMAND.findall(text):
        for distribution, listed in _REQUIREMENT.findall(command):
            yield from ((distribution, extra) for extra in listed.replace(",", " ").split())


def declared_by(library: Library, distribution: str) -> DeclaredExtras:
    key = f"extras:{distribution}"
    if not (told := library.recall(DeclaredExtras, key)):
        outcome = library.run(FindExtras(distribution=distribution))
        if told := outcome.first(DeclaredExtras):
            library.remember(key, told, outcome.imports)
    return told or DeclaredExtras(False)


def judge_extra(mention: Mention, declared: DeclaredExtras) -> Problem | str:
    """The fault, or why it may be none, or nothing if the extra is declared."""
    if canonicalize_name(mention.name) in map(canonicalize_name, declared.names):
        return ""
    hint = did_you_mean(mention.name, declared.names)
    if not hint and _PLACEHOLDER.search(mention.name):
        return f"'{mention.name}' may stand for any extra"
    message = (
        f"{mention.distribution} has no extra '{mention.name}'.{hint}\n"
        f"It declares: {', '.join(sorted(declared.names)) or 'none'}. "
        "Correct the command, or install the library again if the extra is new."
    )
    return Problem(MISSING_OBJECT, message, mention.ref)
