"""The docstrings that autodoc puts on a page, and the real file and line of each of their lines.

Sphinx calls their source "m.py:docstring of m.f", and counts lines in the text that napoleon,
numpydoc or a handler in ``conf.py`` has made of them.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol, cast

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...worker.describe import alignment, origins
from ...worker.describe.definitions import LiveObject
from ...worker.describe.docstring_search import DocstringOrigin

_EVENT = "autodoc-process-docstring"
_LABEL = "docstring of "


class Owner(Protocol):
    """The object that has a docstring: a live one, or what the library has told of one."""

    @property
    def label(self) -> str: ...
    @property
    def module(self) -> str: ...
    @property
    def lender(self) -> str: ...
    @property
    def origin(self) -> DocstringOrigin: ...


class Docstring:
    """It lasts while its page is read. No file is opened until a line is asked for."""

    def __init__(self, what: str, name: str, owner: Owner, lines: list[str]) -> None:
        #: Autodoc's word for the object: "module", "class", "method", "attribute" and so on.
        self.what = what
        #: The dotted name under which the page shows it.
        self.name = name
        self.owner = owner
        self.written = tuple(lines)
        #: The same list that the other handlers rewrite, and that Sphinx then parses.
        self.shown = lines
        #: The lines that Sphinx counts before it, as when ``__init__``'s follows its class's.
        self.before: Docstring | None = None

    @property
    def label(self) -> str:
        return self.owner.label

    @property
    def module(self) -> str:
        return self.owner.module

    @cached_property
    def text(self) -> str:
        return "\n".join(self.written)

    @property
    def offset(self) -> int:
        if self.before is None:
            return 0
        lines = self.before.shown
        return self.before.offset + len(lines) + bool(lines and lines[-1])

    @property
    def path(self) -> str:
        """Its file, else that of its object's definition, else nothing."""
        return self._found.path

    @property
    def is_found(self) -> bool:
        return bool(self._found.pairs)

    @cached_property
    def written_lines(self) -> list[int]:
        """The line of the file, from 1, for each line of ``written``."""
        return self._lines(self._found.pairs, len(self.written))

    @cached_property
    def shown_lines(self) -> list[int]:
        own = self._found.pairs
        pairs = alignment.pair(*([*map(alignment.key, t)] for t in (self.shown, self.written)))
        return self._lines({a: own[b] for a, b in pairs.items() if b in own}, len(self.shown))

    def _lines(self, pairs: dict[int, int], length: int) -> list[int]:
        own = self._found.pairs
        if not own:
            return [self._found.line or 1] * length
        # Lines at either end may be spelt so differently that they were not found.
        first = max(0, own[min(own)] - min(own))
        last = max(own.values()) + len("\n".join(self.written[max(own) :]).strip().split("\n")) - 1
        last = min(last, len(origins.read(self.path).lines) - 1)
        return [index + 1 for index in alignment.spread(pairs, length, first, last)]

    @property
    def _found(self) -> DocstringOrigin:
        return self.owner.origin


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _listen)


def _listen(app: Sphinx, config: object) -> None:
    origins.read.cache_clear()  # One process may build again after an edit.
    if _EVENT in app.events.events:
        app.connect(_EVENT, _from_autodoc, priority=0)


def _from_autodoc(
    app: Sphinx, what: str, name: str, target: Any, options: Any, lines: list[str]
) -> None:
    if lines:
        note(app.env, Docstring(what, name, LiveObject(name, target, lines), lines))


def note(env: BuildEnvironment, new: Docstring) -> None:
    """Note a docstring of the page being read."""
    noted = of_page(env)
    if noted and noted[-1].name == new.name and new.what in ("class", "exception"):
        chain = (noted[-1], noted[-1].before)
        if all(each is None or each.written != new.written for each in chain):
            new.before = noted[-1]
    noted.append(new)
    _by_label(env).setdefault(new.label, []).append(new)


def of_page(env: BuildEnvironment) -> list[Docstring]:
    """Also those of which autosummary shows only the first sentence."""
    return cast("list[Docstring]", env.current_document.setdefault("copyfrom_docstrings", []))


def _by_label(env: BuildEnvironment) -> dict[str, list[Docstring]]:
    return cast("dict[str, Any]", env.current_document.setdefault("copyfrom_labels", {}))


def is_source(source: str | None) -> bool:
    return _LABEL in (source or "")


def label_in(source: str) -> str:
    return source.partition(_LABEL)[2]


def behind(env: BuildEnvironment, source: str) -> Sequence[Docstring]:
    """The docstrings that a node's source may stand for."""
    return _by_label(env).get(label_in(source), ())


def locate(env: BuildEnvironment, source: str, line: int) -> tuple[str, int]:
    """The real file and line for a node's source and line."""
    for each in reversed(behind(env, source)):
        if each.offset < line and each.shown:
            index = min(line - each.offset, len(each.shown)) - 1
            return place(env, each, each.shown_lines[index])
    path = source.partition(_LABEL)[0].removesuffix(":")
    return (path, 1) if path else _on_page(env, label_in(source))


def place(env: BuildEnvironment, docstring: Docstring, line: int) -> tuple[str, int]:
    """A line of its file, on which the page now depends. With no file, the page's own line."""
    if not docstring.path:
        return _on_page(env, docstring.name)
    files_used(env)[docstring.path] = None
    return docstring.path, line


def files_used(env: BuildEnvironment) -> dict[str, None]:
    return cast("dict[str, Any]", env.current_document.setdefault("copyfrom_files", {}))


def _on_page(env: BuildEnvironment, name: str) -> tuple[str, int]:
    """The line of the autodoc directive that names the object, or what holds it."""
    lines = str(env.current_document.get("copyfrom_source", "")).split("\n")
    directives = [(n, line) for n, line in enumerate(lines, 1) if "auto" in line]
    found = (
        number
        for part in reversed(name.split("."))
        for number, line in directives
        if re.search(rf"\b{re.escape(part)}\b", line)
    )
    return str(env.doc2path(env.docname)), next(found, 1)
