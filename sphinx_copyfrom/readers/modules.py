"""Read a module as a page that shows the docstrings of all its public objects.

The library's own process imports the module, under its limits, and lists the docstrings.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from ..checks.imports import NotImported, telling_line
from ..library.description import Description, Detail, ObjectKind
from ..library.libraries import Libraries
from ..model.settings import Settings
from ..sites.site import Site
from ..sphinx import build, progress, records, settings
from ..sphinx.read import docstrings
from ..sphinx.runner.scripts import ModuleSource
from ..worker.describe.docstring_search import DocstringOrigin
from ..worker.protocol.describe import ListedObject
from . import docstrings as outline
from .module_names import import_root, locate

_NAME_IS_TAKEN = "ImportError: Python has imported another module under that name"


@dataclass(frozen=True)
class _Owner:
    label: str
    module: str
    lender: str
    origin: DocstringOrigin


class ModuleReader:
    def __init__(self, app: Sphinx, site: Site) -> None:
        self._app, self._site = app, site
        self._listings: dict[str, Description] = {}

    def ask_for(self, files: Iterable[Path]) -> None:
        """Have the library list the modules that are about to be read."""
        located = {file: locate(file, self._site.root) for file in files}
        names = [
            module.name
            for file, module in located.items()
            if ModuleSource(file, module.is_in_a_package).is_worth_importing
        ]
        if names:
            progress.note("importing modules")
            with self._libraries() as libraries:
                self._listings = libraries.describe(names, Detail.LISTING)

    def _libraries(self) -> contextlib.AbstractContextManager[Libraries]:
        """Return the build's own, unless they would import another copy than the project's."""
        given, started = settings.current(self._app), build.started(self._app.env)
        if started and not any(given.library(top).python for top in given.import_roots):
            return contextlib.nullcontext(started)
        return Libraries(_in_this_interpreter(given))

    def read(self, file: Path) -> Iterator[nodes.Element]:
        env, module = self._app.env, locate(file, self._site.root)
        listing = self._listings.get(module.name)
        if listing and listing.kind is not ObjectKind.MODULE:
            env.note_reread()  # Any file may be the cause.
            records.ask(env, self._not_imported(file, listing))
        folder = import_root(module) / file.parent.relative_to(module.base)
        for each in listing.listed if listing else ():
            records.note_object(env, each.name)
            if each.lines:
                yield from self._read_docstring(each, file, module.name, folder)

    def _read_docstring(
        self, listed: ListedObject, file: Path, module: str, folder: Path
    ) -> Iterator[nodes.Element]:
        path = listed.path and os.path.normpath(folder / listed.path)
        origin = DocstringOrigin(path, listed.line, dict(listed.pairs))
        owner = _Owner(listed.label, listed.module, listed.lender, origin)
        docstring = docstrings.Docstring(listed.what, listed.name, owner, list(listed.lines))
        docstrings.note(self._app.env, docstring)
        # A docstring counts as shown once a node is from it.
        start = nodes.paragraph()
        start.source, start.line = f"{file}:docstring of {listed.label}", 1
        yield start
        with_names = self._app.config.copyfrom_check_names
        yield from outline.of_docstring(
            docstring.text, start.source, module, listed.cls, with_names
        )

    def _not_imported(self, file: Path, listing: Description) -> NotImported:
        root = self._site.root
        module = locate(file, root)
        error = listing.error or (listing.problem.message if listing.problem else _NAME_IS_TAKEN)
        # A library of one file is named after its project.
        is_the_library = module.name == root.name.lower().replace("-", "_")
        return NotImported(
            records.place_of(self._app.env, None, 1),
            module.name,
            telling_line(module.name, error),
            is_wanted=file not in self._site.found,
            may_be_script=ModuleSource(file, module.is_in_a_package).may_be_script
            and not is_the_library,
        )


def _in_this_interpreter(given: Settings) -> Settings:
    libraries = {name: replace(each, python="") for name, each in given.libraries.items()}
    return replace(given, libraries=libraries)
