"""Report the public objects of the modules in ``copyfrom_complete`` that no page describes."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from ...core import mirror
from ...core.codec import digest
from ...core.names import is_dotted_name, top_level
from ...engine.check import Context
from ...engine.reporter import missing_problem
from ...library.description import Detail, ObjectKind
from ...model.findings import Finding, Place, Problem
from ...model.kinds import IMPORT, SYNTAX
from ...model.setting_lines import line_of_setting
from ...worker.protocol.public import FindUndescribed, Undescribed
from .model import MISSING_PAGE, DescribedNames


def report_missing_pages(pages: Sequence[DescribedNames], context: Context) -> None:
    """Report each public object that none of the pages describes, if these are the whole site."""
    if not context.site.is_whole:
        context.coverage.kinds.discard(MISSING_PAGE)
        context.remark("Missing pages are looked for only when the whole site is checked.")
        return
    places = {owner: _place_of(owner, context) for owner in context.settings.complete}
    by_library: dict[str, list[str]] = defaultdict(list)
    for owner, place in places.items():
        if _exists(owner, place, context):
            by_library[top_level(owner)].append(owner)
        else:
            context.coverage.kinds.discard(MISSING_PAGE)
    described = {name for page in pages for name in page.names if is_dotted_name(name)}
    for library, owners in by_library.items():
        found = _undescribed(library, owners, described, places[owners[0]], context)
        for name, *aliases in found.objects:
            place = places[name.rpartition(".")[0]]
            if context.skips.why(place, name, *aliases):
                context.coverage.skip(place, name)
            else:
                _report(place, name, _problem(name, aliases), context)


def _report(place: Place, ref: str, problem: Problem, context: Context) -> None:
    """Record a finding that belongs to no page."""
    context.reporter.record(Finding(place, ref, problem, whole_library=True))


def _problem(name: str, aliases: Sequence[str]) -> Problem:
    also = f", which is also called {' and '.join(aliases)}" if aliases else ""
    message = (
        f"No page describes {name}{also}.\n"
        f"Start one with `sphinx-copyfrom draft {name}`, or list the name in copyfrom_skip."
    )
    return Problem(MISSING_PAGE, message, cause=f"a name of {name.rpartition('.')[0]} has no page")


def _exists(owner: str, place: Place, context: Context) -> bool:
    """Return whether the setting names a module or a class, and report it if it does not."""
    found = None
    if is_dotted_name(owner):
        found = context.libraries.describe([owner], Detail.EXISTENCE)[owner]
        context.reporter.note_library(place, owner)
    if found and found.kind is ObjectKind.MISSING:
        _report(place, owner, missing_problem([found], "Correct copyfrom_complete."), context)
    elif found and found.kind is ObjectKind.UNAVAILABLE:
        context.reporter.require(place, owner, found)
    elif found and found.kind in (ObjectKind.MODULE, ObjectKind.CLASS):
        return True
    else:
        message = (
            f"copyfrom_complete has '{owner}', which is not the name of a module or a class.\n"
            "List each module by its dotted name."
        )
        _report(place, owner, Problem(SYNTAX, message, "complete"), context)
    return False


def _undescribed(
    name: str, owners: Sequence[str], described: Collection[str], place: Place, context: Context
) -> Undescribed:
    """Return the library's cached or new answer. If it gives none, report that."""
    library, names = context.libraries.of(name), sorted(set(_in_library(described, name)))
    key = digest("undescribed", owners, names)
    if cached := library.recall(Undescribed, key):
        return cached
    # This leaves out the names in modules that crash or hang on import.
    existing = (n for n, found in library.describe(names, Detail.EXISTENCE).items() if found.exists)
    outcome = library.run(FindUndescribed(owners=tuple(owners), described=tuple(existing)))
    if answer := outcome.first(Undescribed):
        library.remember(key, answer, outcome.imports)
        return answer
    message = (
        f"The public names of {name} cannot be listed, since reading one of them ends or hangs the "
        "process.\nTake its module out of copyfrom_complete."
    )
    _report(place, name, Problem(IMPORT, message, "complete"), context)
    context.coverage.kinds.discard(MISSING_PAGE)
    return Undescribed(())


def _in_library(names: Collection[str], library: str) -> Iterator[str]:
    """Yield each name as the library would have it, since a page may leave out the module."""
    for name in names:
        yield name if top_level(name) == library and "." in name else f"{library}.{name}"


def _place_of(owner: str, context: Context) -> Place:
    """Return the line of the settings that lists a module, or else the first line of the file."""
    conf, srcdir = mirror.original(context.site.conf), context.site.srcdir
    paths = (conf, os.path.join(srcdir, "pyproject.toml"))
    files = [file for path in paths if path and (file := context.files.get(path))]
    for file in files:
        name = "copyfrom_complete" if file.path.endswith(".py") else "complete"
        if line_of_setting(file.lines, name):
            return Place("", file.path, line_of_setting(file.lines, name, owner))
    return Place("", files[0].path if files else conf, 1)
