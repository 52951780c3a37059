"""What reading leaves on the environment: each page's requests, and digests of its text."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..core.codec import digest
from ..core.names import top_level
from ..engine.check import Request
from ..engine.skips import Skip
from ..model.findings import Place
from ..model.settings import CHECKS, PREFIX
from .nodes import walk
from .read import docstrings

#: The attribute in which a placeholder carries its request, and so finds its own result.
REQUEST = "copyfrom"
#: The attribute that gives the reason of a ``copyfrom-skip`` which covers the node.
SKIPPED = "copyfrom_skipped"

_CODE_SUFFIXES = {".py", ".pyc", ".pyi", ".so", ".pyd", ".mo"}
_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".pdf"}


@dataclass(frozen=True)
class PageRecord:
    requests: tuple[Request, ...]
    #: Digests of what the author wrote or included, and of what autodoc added.
    written: str
    generated: str
    #: The files that its text and its places come from, and the objects whose docstrings it shows.
    files: tuple[str, ...]
    objects: tuple[str, ...]


def of(env: BuildEnvironment) -> dict[str, PageRecord]:
    pages: dict[str, PageRecord] = vars(env).setdefault("copyfrom_pages", {})
    return pages


def place_of(env: BuildEnvironment, source: str | None, line: int | None, last: int = 0) -> Place:
    if source and docstrings.is_source(source):
        path, first = docstrings.locate(env, source, line or 1)
        last = last and docstrings.locate(env, source, last)[1]
        return Place(env.docname, path, first, last if last > first else 0)
    if source and not is_written(source):
        source, line, last = None, None, 0
    # An included file's path may be relative to the working directory.
    path = str(Path(source).absolute()) if source else str(env.doc2path(env.docname))
    return Place(env.docname, path, line or 1, last)


def is_written(source: str) -> bool:
    """Text that a directive generates has a source such as ``<jinja>``, which is no file."""
    return docstrings.is_source(source) or os.path.isfile(source)


def ask(env: BuildEnvironment, request: Request, node: nodes.Element | None = None) -> None:
    """Record a request of the page being read that has no placeholder. It is about ``node``."""
    _asked(env).extend(_with_skip(request, node))


def why_skipped(node: nodes.Element) -> str:
    return str(node.get(SKIPPED, ""))


def _with_skip(request: Request, node: nodes.Element | None) -> list[Request]:
    reason = "" if node is None else why_skipped(node)
    return [request, Skip(request.place, reason)] if reason else [request]


def _asked(env: BuildEnvironment) -> list[Request]:
    return cast("list[Request]", env.current_document.setdefault("copyfrom_requests", []))


def keep_source(app: Sphinx, docname: str, source: list[str]) -> None:
    app.env.current_document["copyfrom_source"] = source[0]


def source_text(env: BuildEnvironment) -> str:
    return str(env.current_document.get("copyfrom_source", ""))


def listen_to_autodoc(app: Sphinx, config: object) -> None:
    if "autodoc-process-docstring" in app.events.events:
        app.connect(
            "autodoc-process-docstring", lambda app, what, name, *_: note_object(app.env, name)
        )


def note_object(env: BuildEnvironment, name: str) -> None:
    """Have the page read again when this object's docstring changes."""
    if top_level(name).isidentifier():
        _documented(env)[name] = None


def _documented(env: BuildEnvironment) -> dict[str, None]:
    """Also the objects that have no docstring yet."""
    return cast("dict[str, None]", env.current_document.setdefault("copyfrom_documented", {}))


def is_autodoc(description: addnodes.desc) -> bool:
    """Also what another extension has made from a live object, and so has no file."""
    # Sphinx 8 names the docstring as the source of a generated signature, Sphinx 9 nothing.
    source = description[0].source
    return not source or docstrings.is_source(source) or not is_written(source)


def record(app: Sphinx, doctree: nodes.document) -> None:
    env = app.env
    requests, included, generated = [], [], []
    for node in walk(doctree):
        if REQUEST in node.attributes:
            requests += _with_skip(node[REQUEST], node)
        elif isinstance(node, nodes.literal_block) and "source" in node.attributes:
            included.append(node.astext())
        elif isinstance(node, addnodes.desc) and is_autodoc(node):
            generated.append(node.astext())
        node.attributes.pop(SKIPPED, None)
    requests += _asked(env)
    # Autodoc depends on whole modules, whose edits need not change the page.
    files = sorted(Path(env.srcdir, name) for name in env.dependencies.get(env.docname, ()))
    included += sorted(
        hashlib.sha256(file.read_bytes()).hexdigest()
        for file in files
        if file.suffix not in _CODE_SUFFIXES and file.is_file()
    )
    written = digest(source_text(env).splitlines(), included)
    texts = (file for file in files if file.suffix.lower() not in _IMAGE_SUFFIXES)
    paths = tuple(map(str, (env.doc2path(env.docname), *texts, *docstrings.files_used(env))))
    is_checked = docstrings.files_used(env) or any(app.config[PREFIX + name] for name in CHECKS)
    objects = tuple(_documented(env)) if is_checked else ()
    of(env)[env.docname] = PageRecord(tuple(requests), written, digest(generated), paths, objects)


def purge(app: Sphinx, env: BuildEnvironment, docname: str) -> None:
    of(env).pop(docname, None)


def merge(
    app: Sphinx, env: BuildEnvironment, docnames: Iterable[str], other: BuildEnvironment
) -> None:
    of(env).update((name, of(other)[name]) for name in docnames if name in of(other))
