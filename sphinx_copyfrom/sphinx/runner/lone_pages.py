"""Read reST pages that belong to no site, with a Sphinx that has no configuration and no writer."""

from __future__ import annotations

import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.project import Project
from sphinx.util.docutils import (
    CustomReSTDispatcher,
    SphinxDirective,
    docutils_namespace,
    patch_docutils,
)

from ...model.document import Document
from ...model.settings import PREFIX
from ...sites.site import Site
from ..extension import register_reading
from ..read.document import read_document
from . import notebooks
from .encodings import Decoding

#: The parts of Sphinx that only write or translate pages. The gettext builder is loaded all the
#: same, since it has settings for reading.
_NOT_LOADED = (
    "sphinx.builders.",
    "sphinxcontrib.",
    "alabaster",
    "sphinx.transforms.post_",
    "sphinx.transforms.compact",
    "sphinx.transforms.i18n",
)


def read_rest(site: Site, pages: Mapping[str, Path]) -> list[Document]:
    """Return the documents of these files, under the names given."""
    with patch_docutils(site.confdir), docutils_namespace(), _AnyDirective():
        app = _Reader(site, pages)
        for name in pages:
            app.events.emit("env-purge-doc", app.env, name)
            app.builder.read_doc(name)
    return app.documents


class _Reader(Sphinx):
    """A Sphinx application that only reads the given pages into documents."""

    def __init__(self, site: Site, pages: Mapping[str, Path]) -> None:
        self.documents: list[Document] = []
        self._pages = {name: file.relative_to(site.root) for name, file in pages.items()}
        overrides = {
            name: value for name, value in site.overrides.items() if not name.startswith(PREFIX)
        }
        overrides |= {
            "source_suffix": dict.fromkeys(
                (file.suffix for file in pages.values()), "restructuredtext"
            ),
            "smartquotes": False,
            f"{PREFIX}check_all": True,
        }
        out, doctrees = site.work / "out", site.work / "files"
        super().__init__(
            site.root, None, out, doctrees, "copyfrom", overrides, None, io.StringIO(), True
        )

    def setup_extension(self, extname: str) -> None:
        if extname == "sphinx.builders.gettext" or not extname.startswith(_NOT_LOADED):
            super().setup_extension(extname)

    def preload_builder(self, name: str) -> None:
        """Register what reads pages. Sphinx calls this before it reads the settings."""
        self.add_event("html-page-context")
        register_reading(self)
        Decoding(self)
        self.connect("config-inited", notebooks.take_over, priority=900)
        self.connect("doctree-read", self._keep, priority=900)
        super().preload_builder(name)

    def create_builder(self, name: str) -> Builder:
        """Name the pages. Sphinx calls this once it has an environment."""
        self.project = self.env.project = _Pages(Path(self.srcdir), self._pages)
        return super().create_builder(name)

    def _keep(self, app: Sphinx, doctree: nodes.document) -> None:
        self.documents.append(read_document(app, doctree))
        doctree.clear()  # No page is written, so no tree is worth storing.


class _Pages(Project):
    def __init__(self, root: Path, pages: Mapping[str, Path]) -> None:
        super().__init__(root, dict.fromkeys(path.suffix for path in pages.values()))
        self.docnames = set(pages)
        self._docname_to_path = dict(pages)
        self._path_to_docname = {path: name for name, path in pages.items()}

    def discover(
        self, exclude_paths: Iterable[str] = (), include_paths: Iterable[str] = ()
    ) -> set[str]:
        return self.docnames


class _AnyDirective(CustomReSTDispatcher):
    """Accepts unknown directives such as ``doctest`` or ``tab``, which a site would provide."""

    def directive(self, directive_name: str, language_module: Any, document: nodes.document) -> Any:
        known, messages = super().directive(directive_name, language_module, document)
        return (known, messages) if known else (_UnknownDirective, [])


class _UnknownDirective(SphinxDirective):
    """Reads its content as reST, so that the blocks and the names in it are checked."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        return self.parse_content_to_nodes()
