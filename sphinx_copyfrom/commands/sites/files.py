"""A build of files that no site has. It loads no theme, no writer and no other extension."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.parsers import Parser
from sphinx.project import Project

from ...core.settings import EVERY_LIBRARY, PREFIX
from ..project import load_settings, tool_settings
from . import conf_copy, modules, notebooks, outline
from .application import Application
from .model import Site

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

    def __init__(self, site: Site) -> None:
        self._folder, defaults = _settings_of(site)
        for file in site.files:
            if file.suffix == ".py":
                modules.make_importable(file)
        # As under `python`, a page's examples find the project's own packages.
        folders = [each for each in (site.root, site.root / "src") if each.is_dir()]
        sys.path += [str(each) for each in folders if str(each) not in sys.path]
        packages = (file.parent.name for each in folders for file in each.glob("*/__init__.py"))
        #: The project's own packages.
        self.packages = {*packages} - {"test", "tests"}
        suffixes = {file.suffix: FILE_TYPES[file.suffix.lower()] for file in site.files}
        #: The files that were left out because they seem to be scripts.
        self.scripts: list[Path] = []
        #: The names of the pages that are modules.
        self.modules: set[str] = set()
        super().__init__(site, {**defaults, "source_suffix": suffixes, "smartquotes": False})

    def setup_extension(self, extname: str) -> None:
        if extname == "sphinx.builders.gettext" or not extname.startswith(_NOT_LOADED):
            super().setup_extension(extname)

    def preload_builder(self, name: str) -> None:
        self.confdir = type(self.confdir)(self._folder)
        self.add_event("html-page-context")
        if not any(name.startswith("sphinx.ext.auto") for name in self.extensions):
            self.add_event(modules.EVENT)
        self.add_source_parser(type("Outliner", (_OutlineParser,), {"application": self}))
        self.connect("doctree-read", _keep_dropped_code, priority=0)
        # No page is written, so no tree is worth storing once its requests are recorded.
        self.connect("doctree-read", lambda app, doctree: doctree.clear(), priority=999)
        self.connect("env-purge-doc", self._choose_encoding)
        super().preload_builder(name)

    def _choose_encoding(self, app: Sphinx, env: BuildEnvironment, name: str) -> None:
        """Sphinx is about to decode the file. A module may be in any encoding, and is imported."""
        env.settings["input_encoding"] = "latin-1" if name in self.modules else "utf-8-sig"

    def find_pages(self) -> Project:
        site = self.site
        code = [file for file in site.files if file.suffix == ".py"]
        self.scripts = modules.scripts(code, site.found, site.root)
        pages: dict[str, Path] = {}
        for file in (each for each in site.files if each not in self.scripts):
            path = file.relative_to(site.root)
            name = (
                modules.locate(file)[1] if file.suffix == ".py" else path.with_suffix("").as_posix()
            )
            is_taken = name in pages or (site.parts != () and any(site.srcdir.glob(f"{name}.*")))
            pages[path.as_posix() if is_taken else name] = path
        self.modules = {name for name, path in pages.items() if path.suffix == ".py"}
        return _Files(site.root, pages)


def _settings_of(site: Site) -> tuple[Path, dict[str, Any]]:
    """The settings for files that are no site's pages, and the folder that they are from."""
    values = tool_settings(site.root)
    if not (site.confdir / "conf.py").is_file():
        return site.root, values
    conf = load_settings(conf_copy.folder_of(site))[1]
    conf_copy.leave(site)
    values |= {k: v for k, v in conf.items() if k.startswith(PREFIX) or k == "suppress_warnings"}
    if setup := conf.get("doctest_global_setup"):
        libraries = values.setdefault(f"{PREFIX}libraries", {})
        libraries.setdefault(EVERY_LIBRARY, {}).setdefault("setup", setup)
    return site.confdir, values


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
            app, file = self.application, Path(source)
            document += list(modules.read(app, file, file not in app.site.found))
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
