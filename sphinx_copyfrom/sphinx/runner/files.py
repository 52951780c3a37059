"""A build of files that no site has. It loads no theme, no writer and no other extension."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.parsers import Parser
from sphinx.project import Project

from ...model.settings import EVERY_LIBRARY, PREFIX
from ...readers import docstrings as outline
from ...readers.modules import ModuleReader
from ...sites.batches import Batch
from ...sites.project import tool_settings
from ...sites.site import Site
from . import conf_copy, notebooks
from .application import Application

_OUTLINED = "copyfrom-outline"
FILE_TYPES = {
    **dict.fromkeys((".rst", ".rest", ".txt"), "restructuredtext"),
    **dict.fromkeys((".md", ".markdown", ".py"), _OUTLINED),
    ".ipynb": notebooks.FILE_TYPES[1],
}
#: What of Sphinx only writes or translates pages. Gettext's builder also has settings for reading.
_NOT_LOADED = (
    "sphinx.builders.",
    "sphinxcontrib.",
    "alabaster",
    "sphinx.transforms.post_",
    "sphinx.transforms.compact",
    "sphinx.transforms.i18n",
)


class FilesApplication(Application):
    has_conf = False

    def __init__(self, site: Site, given: FileSettings, batch: Batch, number: int = 0) -> None:
        self._folder, self._batch = given.folder, batch
        self.modules = ModuleReader(self, site)
        suffixes = {file.suffix: FILE_TYPES[file.suffix.lower()] for file in site.files}
        defaults = {**given.values, "source_suffix": suffixes, "smartquotes": False}
        super().__init__(site, defaults, batch.import_roots, number)

    def read_all(self) -> None:
        """Read the files without judging them."""
        names = sorted(self.env.found_docs)
        self._list_modules(self, self.env, names)
        for name in names:
            self.events.emit("env-purge-doc", self.env, name)
            self.builder.read_doc(name)

    def setup_extension(self, extname: str) -> None:
        if extname == "sphinx.builders.gettext" or not extname.startswith(_NOT_LOADED):
            super().setup_extension(extname)

    def preload_builder(self, name: str) -> None:
        self.confdir = type(self.confdir)(self._folder)
        self.add_event("html-page-context")
        self.connect("env-before-read-docs", self._list_modules)
        self.add_source_parser(type("Outliner", (_OutlineParser,), {"application": self}))
        self.connect("doctree-read", _keep_dropped_code, priority=0)
        # No page is written, so no tree is worth storing once its requests are recorded.
        self.connect("doctree-read", lambda app, doctree: doctree.clear(), priority=999)
        super().preload_builder(name)

    def _list_modules(self, app: Sphinx, env: BuildEnvironment, names: list[str]) -> None:
        paths = (self._batch.pages[name] for name in names)
        self.modules.ask_for(self.site.root / path for path in paths if path.suffix == ".py")

    def find_pages(self) -> Project:
        return _Files(self.site.root, self._batch.pages)


class FileSettings(NamedTuple):
    #: The folder that they are from.
    folder: Path
    values: dict[str, Any]


def settings_of(site: Site) -> FileSettings:
    """Return the settings for files that are no site's pages."""
    values = tool_settings(site.root)
    if not (site.confdir / "conf.py").is_file():
        return FileSettings(site.root, values)
    conf = conf_copy.evaluate(site)
    values |= {k: v for k, v in conf.items() if k.startswith(PREFIX) or k == "suppress_warnings"}
    if setup := conf.get("doctest_global_setup"):
        libraries = values.setdefault(f"{PREFIX}libraries", {})
        libraries.setdefault(EVERY_LIBRARY, {}).setdefault("setup", setup)
    return FileSettings(site.confdir, values)


class _Files(Project):
    def __init__(self, root: Path, pages: Mapping[str, Path]) -> None:
        super().__init__(root, dict.fromkeys(path.suffix for path in pages.values()))
        self.docnames = set(pages)
        self._docname_to_path = dict(pages)
        self._path_to_docname = {path: name for name, path in pages.items()}

    def discover(
        self, exclude_paths: Iterable[str] = (), include_paths: Iterable[str] = ()
    ) -> set[str]:
        return self.docnames


class _OutlineParser(Parser):
    supported = (_OUTLINED,)
    application: FilesApplication

    def parse(self, inputstring: str, document: nodes.document) -> None:
        source = document["source"]
        if source.endswith(".py"):
            document += list(self.application.modules.read(Path(source)))
        else:
            document += outline.of_markdown(inputstring, source)


def _keep_dropped_code(app: Sphinx, doctree: nodes.document) -> None:
    """With no site, a directive such as ``doctest`` or ``tab`` is unknown and yet no mistake."""
    for message in list(doctree.findall(nodes.system_message)):
        if "Unknown directive" in message[0].astext():
            text = "\n".join(each.astext() for each in message.children[1:])
            found = outline.of_docstring(text, message["source"], "", "")
            for node in found:
                node.line = (node.line or 1) + message["line"] - 1
            message.parent.replace(message, found)
