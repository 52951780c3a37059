"""Decide which packages may be asked about a name that a page mentions, and look names up."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from ..core.codec import digest
from ..worker.protocol.follow import End, Ending, Follow, Followed, PathQuery
from ..worker.protocol.jobs import Task
from ..worker.protocol.names import FindNames, NameAnswer, NameQuery
from .description import Description, Detail, ObjectKind
from .libraries import Libraries
from .library import Library

Q = TypeVar("Q")
A = TypeVar("A")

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
    return _ask(
        library,
        queries,
        lambda waiting: FindNames(queries=waiting),
        lambda query: NameAnswer(query.name, doubt="looking for it ends the process"),
    )


def follow_paths(libraries: Libraries, queries: Iterable[PathQuery]) -> dict[PathQuery, Followed]:
    """Return where each path ends, as the library that it starts from tells."""
    by_library: dict[str, list[PathQuery]] = defaultdict(list)
    for query in queries:
        by_library[query.path[0]].append(query)
    unknown = Followed((Ending(End.UNKNOWN),))
    answers = {query: unknown for own in by_library.values() for query in own}
    for top, own in by_library.items():
        if libraries.describe([top], Detail.EXISTENCE)[top].exists:
            own.sort(key=lambda query: query.path)
            library = libraries.of(top)
            answers |= _ask(
                library, own, lambda waiting: Follow(queries=waiting), lambda _: unknown
            )
    return answers


def _ask(
    library: Library,
    queries: Iterable[Q],
    task_for: Callable[[tuple[Q, ...]], Task],
    if_fatal: Callable[[Q], A],
) -> dict[Q, A]:
    """Return a cached or new answer to each query. ``if_fatal`` answers one that ends its job."""
    keys = {query: digest("query", query) for query in dict.fromkeys(queries)}
    if not keys:
        return {}
    cls = type(if_fatal(next(iter(keys))))
    answers = {query: cached for query, key in keys.items() if (cached := library.recall(cls, key))}
    while waiting := tuple(query for query in keys if query not in answers):
        outcome = library.run(task_for(waiting))
        received = outcome.all(cls)
        for query, answer in zip(waiting, received, strict=False):
            answers[query] = answer
            if outcome.finished:  # Only a finished job reports all the inputs that it read.
                library.remember(keys[query], answer, outcome.imports)
        if len(received) < len(waiting):
            answers[waiting[len(received)]] = if_fatal(waiting[len(received)])
    return answers


def as_missing(answer: NameAnswer) -> Description:
    """Return an answer as the description of a missing object."""
    return Description(answer.name, ObjectKind.MISSING, longest=answer.longest, near=answer.near)
