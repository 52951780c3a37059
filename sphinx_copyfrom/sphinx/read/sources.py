"""Find the files that the page being read is written in, and the real place of a node."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...core.includes import Inclusion, inclusions, real_path
from ...core.text import LINE_END
from ...model.document import Docstring, DocumentContext
from ...model.findings import Place
from ..records import SKIPPED, while_reading
from . import docstrings

_MODULE = re.compile(r" *(?:\.\. +|[`:]{3,}\{)(?:py:)?(?:current|auto)?module(?:::|\}) +([\w.]+)")


def keep_text(app: Sphinx, docname: str, source: list[str]) -> None:
    app.env.current_document[docstrings.PAGE_TEXT] = source[0]


def source_text(env: BuildEnvironment) -> str:
    """Return the text of the page as it is parsed, which other extensions may have changed."""
    return str(env.current_document.get(docstrings.PAGE_TEXT, ""))


def page_path(env: BuildEnvironment) -> str:
    return str(env.doc2path(env.docname))


def lines_of(env: BuildEnvironment, path: str) -> list[str]:
    """Return the lines of the page's file or of a file that it includes, as they are stored."""
    known = while_reading(env, "lines", dict[str, list[str]])
    if path not in known:
        encoding = env.config.source_encoding
        if path != page_path(env):
            named = (
                inclusion.encoding for inclusion in included_files(env).get(real_path(path), ())
            )
            encoding = min(named, default=encoding)
        try:
            text = Path(path).read_bytes().decode(encoding, "replace")
        except (OSError, ValueError):  # Such as "<rst_prolog>".
            text = ""
        known[path] = LINE_END.split(text.removeprefix("\ufeff"))
    return known[path]


def included_files(env: BuildEnvironment) -> dict[str, set[Inclusion]]:
    """Return the files that the page includes. Sphinx notes them only after all transforms."""
    pages, encoding = {env.docname: page_path(env)}, env.config.source_encoding
    return while_reading(env, "included", lambda: inclusions(pages, str(env.srcdir), encoding))


def current_module(env: BuildEnvironment, place: Place) -> str:
    """Return the module that the last directive above a place has made the current one.

    Such a directive may leave no node, so it is looked for in the text.
    """
    known = while_reading(env, "modules", dict[str, list[tuple[int, str]]])
    if place.path not in known:
        lines = enumerate(lines_of(env, place.path), 1)
        known[place.path] = [(n, m[1]) for n, line in lines if (m := _MODULE.match(line))]
    return next((name for line, name in known[place.path][::-1] if line < place.line), "")


def place_of(env: BuildEnvironment, source: str | None, line: int | None, last: int = 0) -> Place:
    """Return the real place for a node's source and line."""
    if source and docstrings.is_source(source):
        path, first = docstrings.locate(env, source, line or 1)
        last = last and docstrings.locate(env, source, last)[1]
        return Place(env.docname, path, first, last if last > first else 0)
    if source and not is_written(source):
        source, line, last = None, None, 0
    # An included file's path may be relative to the working directory.
    path = str(Path(source).absolute()) if source else page_path(env)
    return Place(env.docname, path, max(line or 1, 1), last)


def is_written(source: str) -> bool:
    """Return whether a source is a file or a docstring, and not generated, as ``<jinja>`` is."""
    return docstrings.is_source(source) or os.path.isfile(source)


def is_autodoc(description: addnodes.desc) -> bool:
    """Return whether autodoc or another extension has made an entry from a live object."""
    # Sphinx 8 names the docstring as the source of a generated signature, Sphinx 9 nothing.
    source = description[0].source
    return not source or docstrings.is_source(source) or not is_written(source)


def ancestry(node: nodes.Element) -> Iterator[nodes.Element]:
    """Yield the node and then each of its ancestors."""
    while node is not None:
        yield node
        node = node.parent


def context_of(node: nodes.Element, docstring: Docstring | None) -> DocumentContext:
    """Return the headings, the skip reason and the version note that apply to a node."""
    headings, note, source = [], "", ""
    for ancestor in ancestry(node):
        if (
            isinstance(ancestor, nodes.section)
            and ancestor.children
            and isinstance(ancestor[0], nodes.title)
        ):
            headings.append(ancestor[0].rawsource or "")  # As written, and not as translated.
        elif isinstance(ancestor, addnodes.versionmodified) and "added" not in ancestor["type"]:
            note = note or ancestor["type"]
        source = source or ancestor.source or ""
    file = "" if docstrings.is_source(source) else source
    return DocumentContext(tuple(headings), str(node.get(SKIPPED, "")), note, file, docstring)
