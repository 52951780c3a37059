"""Read a module as a document that shows the docstrings of all its public objects.

The library's own process imports the module, under its limits, and lists the docstrings.
"""

from __future__ import annotations

import functools
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..library.description import Description, Detail, ObjectKind
from ..library.libraries import Libraries
from ..model.document import Docstring, Document, ImportFailure
from ..model.findings import Place
from ..worker.describe import origins
from ..worker.describe.docstring_search import DocstringOrigin
from ..worker.protocol.describe import ListedObject
from .docstrings import DocstringReader, lines_in_file, why_inherited
from .import_errors import telling_line
from .module_names import import_root, locate
from .scripts import ModuleSource

_NAME_IS_TAKEN = "ImportError: Python has imported another module under that name"


class Module:
    """A module of the project in ``root``. ``name`` is what reports and baselines call it."""

    def __init__(self, name: str, file: Path, root: Path) -> None:
        self.name, self.file, self._root = name, file, root
        self.location = locate(file, root)
        self.text = origins.read(str(file)).text

    @functools.cached_property
    def source(self) -> ModuleSource:
        return ModuleSource(self.file, self.location.is_in_a_package)

    def folder_in_use(self, libraries: Libraries) -> Path:
        """Return the folder that holds the imported copy of its top-level package."""
        library = libraries.of(self.location.name)
        if library.settings.python and library.place:
            return Path(library.place).parent
        return import_root(self.location)

    def document(
        self, listing: Description | None, libraries: Libraries, is_named: bool
    ) -> Document:
        """Return its document. It has no ``listing`` if it was not worth importing."""
        document = Document(self.name, str(self.file), self.text, is_module=True)
        if listing is None:
            return document
        if listing.kind is ObjectKind.MODULE:
            folder = self.folder_in_use(libraries)
            return with_docstrings(document, listing.listed, folder, document.place)
        name = self.location.name
        error = listing.error or (listing.problem.cause if listing.problem else _NAME_IS_TAKEN)
        # A library of one file is named after its project.
        is_the_library = name == self._root.name.lower().replace("-", "_")
        may_be_script = self.source.may_be_script and not is_the_library
        failure = ImportFailure(
            document.place, name, telling_line(name, error), is_named, may_be_script
        )
        return replace(document, import_failures=(failure,))


def list_docstrings(modules: Sequence[Module], libraries: Libraries) -> dict[str, Description]:
    """Have the libraries import the modules, and return each one's listing by its ``name``."""
    if modules:
        libraries.progress.note("importing modules")
    listings = libraries.describe([module.location.name for module in modules], Detail.LISTING)
    return {module.name: listings[module.location.name] for module in modules}


def with_docstrings(
    document: Document,
    objects: Iterable[ListedObject],
    folder: Path,
    fallback: Place,
    left_out: Collection[tuple[str, int]] = (),
) -> Document:
    """Return the document with the docstrings of these objects, their blocks and their mentions.

    Their paths start from ``folder``. A docstring that is in no file is placed at ``fallback``.
    ``left_out`` has the file and first line of docstrings that are not wanted.
    """
    docstrings, blocks, mentions = [*document.docstrings], [*document.blocks], [*document.mentions]
    for listed in (each for each in objects if each.lines):
        docstring = _docstring(listed, folder, fallback)
        if (docstring.place.path, docstring.place.line) in left_out:
            continue
        docstrings.append(docstring)
        reader = DocstringReader(docstring, listed.python_scope)
        blocks += reader.blocks
        mentions += reader.mentions
    paths = {*document.depends_on, *(docstring.place.path for docstring in docstrings)}
    return replace(
        document,
        docstrings=tuple(docstrings),
        blocks=tuple(blocks),
        mentions=tuple(mentions),
        depends_on=tuple(sorted(paths - {document.path})),
    )


def _docstring(listed: ListedObject, folder: Path, fallback: Place) -> Docstring:
    path, lines = fallback.path, [fallback.line] * len(listed.lines)
    if listed.path:
        path = os.path.normpath(folder / listed.path)
        origin = DocstringOrigin(path, listed.line, dict(listed.pairs))
        lines = lines_in_file(origin, listed.lines, origin.pairs, len(listed.lines))
    return Docstring(
        Place(fallback.page, path, lines[0]),
        listed.name,
        listed.what,
        listed.label,
        listed.module,
        "\n".join(listed.lines),
        tuple(lines),
        is_exact=bool(listed.pairs),
        skip=why_inherited(listed.lender),
    )
