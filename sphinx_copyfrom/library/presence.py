"""Decide which packages may be asked about a name that a page mentions, and look names up."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from ..core.codec import digest
from ..worker.protocol.names import FindNames, NameAnswer, NameQuery
from .description import Description, ObjectKind
from .libraries import Libraries
from .library import Library

#: On a page these names stand for the reader's modules, even if the site's path has such a module.
#: Importing some of those modules would run a script.
_READER_MODULES = {
    *("app", "conf", "config", "conftest", "docs", "example", "examples", "main", "manage"),
    *("models", "noxfile", "settings", "setup", "src", "test", "tests", "utils", "__main__"),
}


def is_library(top: str, libraries: Libraries) -> bool:
    """Return whether a top-level name on a page can mean an installed package."""
    # The standard library differs with each reader's Python and platform.
    is_other = top in sys.stdlib_module_names or top in _READER_MODULES
    if not top.isidentifier() or (is_other and top not in libraries.settings.libraries):
        return False
    if libraries.settings.library(top).python or top in libraries.environment.import_roots:
        library = libraries.of(top)
        return library.is_available and library.has_module(top)
    # Looking in this process avoids starting a process for each of the reader's packages.
    return libraries.environment.has_module(top)


def find_names(library: Library, queries: Iterable[NameQuery]) -> dict[NameQuery, NameAnswer]:
    """Return the library's answer to each query. The library must be importable."""
    keys = {query: digest("name", query) for query in dict.fromkeys(queries)}
    answers = {
        query: cached for query, key in keys.items() if (cached := library.recall(NameAnswer, key))
    }
    while waiting := [query for query in keys if query not in answers]:
        outcome = library.run(FindNames(queries=tuple(waiting)))
        received = outcome.all(NameAnswer)
        for query, answer in zip(waiting, received, strict=False):
            answers[query] = answer
            if outcome.finished:  # Only a finished job reports all the inputs that it read.
                library.remember(keys[query], answer, outcome.imports)
        if len(received) < len(waiting):
            query = waiting[len(received)]
            answers[query] = NameAnswer(query.name, doubt="looking for it ends the process")
    return answers


def as_missing(answer: NameAnswer) -> Description:
    """Return an answer as the description of a missing object."""
    return Description(answer.name, ObjectKind.MISSING, longest=answer.longest, near=answer.near)
