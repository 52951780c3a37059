"""Which packages may be asked about a name that a page only mentions, and whether they have it."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from ..core.codec import digest
from ..worker.protocol.names import FindNames, NameAnswer, NameQuery
from .description import Description, ObjectKind
from .libraries import Libraries
from .library import Library

#: On a page these stand for the reader's own modules, whatever the site's path has of that name.
#: Importing some of them would run a script.
_THE_READER_S = {
    *("app", "conf", "config", "conftest", "docs", "example", "examples", "main", "manage"),
    *("models", "noxfile", "settings", "setup", "src", "test", "tests", "utils", "__main__"),
}


def is_library(top: str, libraries: Libraries) -> bool:
    """Whether a top-level name is that of an installed package which a page can mean by it."""
    # The standard library is another one on each reader's Python and platform.
    is_other = top in sys.stdlib_module_names or top in _THE_READER_S
    if not top.isidentifier() or (is_other and top not in libraries.settings.libraries):
        return False
    if libraries.settings.library(top).python or top in libraries.environment.import_roots:
        library = libraries.of(top)
        return library.is_available and library.has_module(top)
    # This spares a process for each of the reader's packages.
    return libraries.environment.has_module(top)


def find_names(library: Library, queries: Iterable[NameQuery]) -> dict[NameQuery, NameAnswer]:
    """The library must be one that can be imported."""
    keys = {query: digest("name", query) for query in dict.fromkeys(queries)}
    answers = {q: told for q, key in keys.items() if (told := library.recall(NameAnswer, key))}
    while waiting := [query for query in keys if query not in answers]:
        outcome = library.run(FindNames(queries=tuple(waiting)))
        told_now, imports = outcome.all(NameAnswer), outcome.imports
        for query, answer in zip(waiting, told_now, strict=False):
            answers[query] = answer
            if outcome.finished:  # Only then is it known what the answers rest on.
                library.remember(keys[query], answer, imports)
        for query in waiting[len(told_now) :][:1]:
            answers[query] = NameAnswer(query.name, doubt="looking for it ends the process")
    return answers


def as_missing(answer: NameAnswer) -> Description:
    return Description(answer.name, ObjectKind.MISSING, longest=answer.longest, near=answer.near)
