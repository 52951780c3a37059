"""Find the pages to read again, by comparing content.

Sphinx goes by time stamps, and by the files it knows of. So it misses an edit that comes with an
older time, and a docstring that is inherited, or made from a template or a data file.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection
from functools import cache

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..core import limits
from ..core.codec import digest
from ..core.names import top_level
from ..library.libraries import Libraries
from ..library.library import Library
from ..library.pytest_project import runner_of
from ..worker.dependencies.hashing import Hasher, files_in
from ..worker.protocol.documented import DocstringsHashed, HashDocstrings
from . import records
from .read import doctest
from .state import extension_of


def pages(app: Sphinx, libraries: Libraries, known: Collection[str]) -> list[str]:
    """Return the pages that Sphinx has missed. It reads the ``known`` ones anyway."""
    env, settings = app.env, libraries.settings
    # Besides the settings of ours that Sphinx watches, these decide what the checks collect.
    runners = doctest.config_of(app), runner_of(settings.runner, settings.confdir)
    conditions = (
        repr(runners if settings.check_examples else None),
        extension_of(app).checks.digest(),
        [check.is_on(settings) for check in extension_of(app).checks],
    )
    if vars(env).get("copyfrom_read_under", conditions) != conditions:
        _digests_when_read(env).clear()
    vars(env)["copyfrom_read_under"] = conditions
    stored = _digests_when_read(env)
    others = [name for name in records.of(env) if name in env.found_docs and name not in known]
    return [
        name
        for name, current in _digests(env, libraries, others).items()
        if current != stored.get(name)
    ]


def note_read(env: BuildEnvironment, libraries: Libraries) -> None:
    """Store the digests of the pages that this build has read."""
    stored = _digests_when_read(env)
    read = [name for name in records.of(env) if name not in stored]
    stored.update(_digests(env, libraries, read, settled_by=libraries.since))


def purge(app: object, env: BuildEnvironment, docname: str) -> None:
    _digests_when_read(env).pop(docname, None)


def _digests_when_read(env: BuildEnvironment) -> dict[str, str]:
    digests: dict[str, str] = vars(env).setdefault("copyfrom_read_from", {})
    return digests


def _digests(
    env: BuildEnvironment, libraries: Libraries, names: list[str], settled_by: int = 0
) -> dict[str, str]:
    """Return a digest of each page's files and docstrings.

    A file that changed after ``settled_by`` may have been read before the change. It gets a digest
    that matches no content, so its page is read again.
    """
    hasher, page_records = Hasher(vars(env).setdefault("copyfrom_hashes", {})), records.of(env)

    @cache
    def content(path: str) -> str:
        files = files_in([path]) if os.path.isfile(path) else []
        is_new = settled_by and any(file.status.st_ctime_ns >= settled_by for file in files)
        return "unsettled" if is_new else hasher.digest(files)

    # Always ask for all of the site's objects, so that one cache entry serves every build.
    objects: dict[str, set[str]] = defaultdict(set)
    for name in (name for page in page_records.values() for name in page.objects):
        objects[top_level(name)].add(name)
    hashes: dict[str, int] = {}
    # The list starts all the libraries at once, before the first is waited for.
    for library in [
        *map(libraries.of, {top_level(o) for n in names for o in page_records[n].objects})
    ]:
        hashes |= _docstring_hashes(library, tuple(sorted(objects[library.name])))
    return {
        name: digest(
            str(env.doc2path(name, False)),
            [*map(content, (page_records[name].page.path, *page_records[name].page.depends_on))],
            [*map(hashes.get, page_records[name].objects)],
        )
        for name in names
    }


def _docstring_hashes(library: Library, names: tuple[str, ...]) -> dict[str, int]:
    """Return a hash of each object's docstring, from the cache or from the library."""
    key = f"docstrings {digest(names)}"
    hashes = library.recall(dict[str, int], key)
    if hashes is None and library.is_available and library.has_module(library.name):
        outcome = library.run(HashDocstrings(names=names), seconds=limits.IMPORT_SECONDS)
        hashes = {event.name: event.hash for event in outcome.all(DocstringsHashed)}
        if outcome.finished:
            library.remember(key, hashes, outcome.imports)
    return hashes or {}
