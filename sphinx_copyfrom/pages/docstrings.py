"""The docstrings that autodoc puts on a page, and the real file and line of each of their lines.

Sphinx calls their source "m.py:docstring of m.f", and counts lines in the text that napoleon,
numpydoc or a handler in ``conf.py`` has made of them.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from . import alignment, definitions

_EVENT = "autodoc-process-docstring"
_LABEL = "docstring of "


class Docstring:
    """It lasts while its page is read. No file is opened until a line is asked for."""

    def __init__(self, name: str, target: object, lines: list[str]) -> None:
        #: The dotted name under which the page shows it.
        self.name = name
        self._target = target
        self.written = tuple(lines)
        #: The same list that the other handlers rewrite, and that Sphinx then parses.
        self.shown = lines
        #: The lines that Sphinx counts before it, as when ``__init__``'s follows its class's.
        self.before: Docstring | None = None

    @cached_property
    def label(self) -> str:
        """What follows "docstring of " in the source of its nodes."""
        module, name = (
            definitions.attribute(self._target, each) for each in ("__module__", "__qualname__")
        )
        return f"{module}.{name}" if module and name else self.name

    @cached_property
    def module(self) -> str:
        return definitions.module_of(self.name, self._target)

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
        return self._found[0]

    @property
    def is_found(self) -> bool:
        return bool(self._found[2])

    @cached_property
    def written_lines(self) -> list[int]:
        """The line of the file, from 1, for each line of ``written``."""
        return self._lines(self._found[2], len(self.written))

    @cached_property
    def shown_lines(self) -> list[int]:
        own = self._found[2]
        pairs = alignment.pair(list(map(alignment.key, self.shown)), self._keys)
        return self._lines({a: own[b] for a, b in pairs.items() if b in own}, len(self.shown))

    def _lines(self, pairs: dict[int, int], length: int) -> list[int]:
        path, definition, own = self._found
        if not own:
            return [definition + 1] * length
        # Lines at either end may be spelt so differently that they were not found.
        first = max(0, own[min(own)] - min(own))
        last = max(own.values()) + len("\n".join(self.written[max(own) :]).strip().split("\n")) - 1
        last = min(last, len(definitions.read(path).lines) - 1)
        return [index + 1 for index in alignment.spread(pairs, length, first, last)]

    @cached_property
    def _keys(self) -> list[str]:
        return list(map(alignment.key, self.written))

    @cached_property
    def _found(self) -> tuple[str, int, dict[int, int]]:
        """The file, the definition's line, and the index in the file of each line found."""
        wanted, tried = sum(map(bool, self._keys)), []
        for path, line in dict.fromkeys(definitions.candidates(self.name, self._target)):
            tried.append((path, line, definitions.read(path).find(self._keys, line)))
            if len(tried[-1][2]) == wanted:
                return tried[-1]
        if all(len(each[2]) * 2 <= wanted for each in tried):
            tried += self._found_elsewhere()
        best = max(tried, key=lambda each: len(each[2]), default=("", 0, {}))
        # A few lines in common, such as the titles of sections, may be any docstring's.
        return best if not tried or len(best[2]) * 3 > wanted else (*tried[0][:2], {})

    def _found_elsewhere(self) -> list[tuple[str, int, dict[int, int]]]:
        prompts = (line.strip() for line in self.written if line.lstrip().startswith(">>> "))
        telling = max(prompts, key=len, default="").encode(errors="replace")
        return [
            (path, 0, definitions.read(path).find(self._keys, 0))
            for path in (definitions.files_of_package(self.name) if telling else ())
            if telling in _prompts(path)
        ][:20]


@functools.cache
def _prompts(path: str) -> bytes:
    try:
        return b"\n".join(re.findall(rb">>> .*", Path(path).read_bytes()))
    except OSError:
        return b""


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _listen)


def _listen(app: Sphinx, config: object) -> None:
    if _EVENT in app.events.events:
        app.connect(_EVENT, _note, priority=0)


def _note(app: Sphinx, what: str, name: str, target: Any, options: Any, lines: list[str]) -> None:
    if not lines:
        return
    noted, new = of_page(app.env), Docstring(name, target, lines)
    if noted and noted[-1].name == name and what in ("class", "exception"):
        chain = (noted[-1], noted[-1].before)
        if all(each is None or each.written != new.written for each in chain):
            new.before = noted[-1]
    noted.append(new)
    _by_label(app.env).setdefault(new.label, []).append(new)


def of_page(env: BuildEnvironment) -> list[Docstring]:
    """Also those of which autosummary shows only the first sentence."""
    return cast("list[Docstring]", env.current_document.setdefault("copyfrom_docstrings", []))


def _by_label(env: BuildEnvironment) -> dict[str, list[Docstring]]:
    return cast("dict[str, Any]", env.current_document.setdefault("copyfrom_labels", {}))


def is_source(source: str | None) -> bool:
    return _LABEL in (source or "")


def behind(env: BuildEnvironment, source: str) -> Sequence[Docstring]:
    """The docstrings that a node's source may stand for."""
    return _by_label(env).get(source.partition(_LABEL)[2], ())


def locate(env: BuildEnvironment, source: str, line: int) -> tuple[str, int]:
    """The real file and line for a node's source and line."""
    for each in reversed(behind(env, source)):
        if each.offset < line and each.shown:
            index = min(line - each.offset, len(each.shown)) - 1
            return place(env, each, each.shown_lines[index])
    path = source.partition(_LABEL)[0].removesuffix(":")
    return (path, 1) if path else _on_page(env, source.partition(_LABEL)[2])


def place(env: BuildEnvironment, docstring: Docstring, line: int) -> tuple[str, int]:
    """A line of its file, on which the page now depends. With no file, the page's own line."""
    if not docstring.path:
        return _on_page(env, docstring.name)
    stamps = files_used(env)
    if docstring.path not in stamps:
        stamps[docstring.path] = definitions.stamp(docstring.path)
    return docstring.path, line


def files_used(env: BuildEnvironment) -> dict[str, definitions.Stamp]:
    return cast("dict[str, Any]", env.current_document.setdefault("copyfrom_stamps", {}))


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
