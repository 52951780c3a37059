"""The docstrings that autodoc puts on a page, and the real file and line of each of their lines.

Sphinx calls their source "m.py:docstring of m.f", and counts lines in the text that napoleon,
numpydoc or a handler in ``conf.py`` has made of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...core.names import top_level
from ...model.document import Docstring
from ...model.findings import Place
from ...readers.docstrings import lines_in_file, why_inherited
from ...readers.pieces import has_prompts
from ...worker.describe import alignment, origins
from ...worker.describe.definitions import LiveObject
from .. import records

_EVENT = "autodoc-process-docstring"
_LABEL = "docstring of "
#: The key under which the page being read keeps its text.
PAGE_TEXT = "copyfrom_source"


class AutodocText:
    """A docstring while its page is read. No file is opened until a line is asked for."""

    def __init__(
        self, env: BuildEnvironment, kind: str, name: str, target: object, lines: list[str]
    ) -> None:
        self._env, self.kind, self.name = env, kind, name
        self.owner = LiveObject(name, target, lines)
        self.written = tuple(lines)
        #: The same list that the other handlers rewrite, and that Sphinx then parses.
        self.shown = lines
        #: The docstring that Sphinx counts first, as it does a class's before its constructor's.
        self.before: AutodocText | None = None
        #: Why the docstring is not to be checked.
        self.skip = ""

    @property
    def offset(self) -> int:
        """The number of lines that Sphinx counts before this docstring's first line."""
        if self.before is None:
            return 0
        lines = self.before.shown
        added_blank_lines = 1 if lines and lines[-1] else 0
        return self.before.offset + len(lines) + added_blank_lines

    @cached_property
    def path(self) -> str:
        """The docstring's file, on which the page now depends, or else the page's file."""
        if path := self.owner.origin.path:
            files_used(self._env)[path] = None
        return path or str(self._env.doc2path(self._env.docname))

    @cached_property
    def written_lines(self) -> list[int]:
        """The line of ``path``, from 1, for each line of ``written``."""
        return self._lines(self.written, self.owner.origin.pairs)

    @cached_property
    def shown_lines(self) -> list[int]:
        """The line of ``path``, from 1, for each line of ``shown``."""
        in_file = self.owner.origin.pairs
        pairs = alignment.pair(*([*map(alignment.key, t)] for t in (self.shown, self.written)))
        return self._lines(self.shown, {a: in_file[b] for a, b in pairs.items() if b in in_file})

    def _lines(self, text: Sequence[str], pairs: dict[int, int]) -> list[int]:
        if not self.owner.origin.path:
            return [_line_on_page(self._env, self.name)] * len(text)
        return lines_in_file(self.owner.origin, self.written, pairs, len(text))

    @cached_property
    def frozen(self) -> Docstring:
        """The docstring as a part of the document."""
        text, lines = "\n".join(self.written), self.written_lines
        place = Place(self._env.docname, self.path, lines[0])
        if not has_prompts(text) and has_prompts(shown := "\n".join(self.shown)):
            text, lines = shown, self.shown_lines  # A handler has put the examples in.
        owner, is_exact = self.owner, bool(self.owner.origin.pairs)
        return Docstring(
            place,
            self.name,
            self.kind,
            owner.label,
            owner.module,
            text,
            tuple(lines),
            is_exact,
            self.skip,
        )


def listen(app: Sphinx, config: object) -> None:
    """Start to record the docstrings that autodoc processes, if autodoc is loaded."""
    origins.read.cache_clear()  # One process may build again after an edit.
    if _EVENT in app.events.events:
        app.connect(_EVENT, _note, priority=0)


def _note(app: Sphinx, kind: str, name: str, target: Any, options: Any, lines: list[str]) -> None:
    if top_level(name).isidentifier():
        objects_shown(app.env)[name] = None
    if not lines:
        return
    new, noted = AutodocText(app.env, kind, name, target, lines), of_page(app.env)
    if noted and noted[-1].name == name and kind in ("class", "exception"):
        chain = (noted[-1], noted[-1].before)
        if all(earlier is None or earlier.written != new.written for earlier in chain):
            new.before = noted[-1]
    noted.append(new)
    _by_label(app.env).setdefault(new.owner.label, []).append(new)


def of_page(env: BuildEnvironment) -> list[AutodocText]:
    """Return all docstrings of the page, also those of which autosummary shows one sentence."""
    return records.while_reading(env, "docstrings", list)


def objects_shown(env: BuildEnvironment) -> dict[str, None]:
    """Return the names that autodoc has shown, also those that have no docstring yet."""
    return records.while_reading(env, "documented", dict)


def files_used(env: BuildEnvironment) -> dict[str, None]:
    """Return the files in which a place has been given."""
    return records.while_reading(env, "files", dict)


def _by_label(env: BuildEnvironment) -> dict[str, list[AutodocText]]:
    return records.while_reading(env, "labels", dict)


def shown_whole(env: BuildEnvironment, elements: Iterable[nodes.Element]) -> list[AutodocText]:
    """Return each docstring that the page shows whole, once, with its reason to be skipped.

    A ``copyfrom-skip`` counts only if it covers every place where the docstring is shown.
    """
    noted = of_page(env)
    # The key is a described object's name. For other nodes, as of a module, it is their source.
    reasons: dict[str, str] = {}
    for node in elements if noted else ():
        if isinstance(node, addnodes.desc_signature):
            name = name_of(node)
        elif is_source(node.source):
            name = _label_in(str(node.source))
        else:
            continue
        reasons[name] = records.why_skipped(node) if reasons.get(name) != "" else ""
    shown = []
    # The last occurrence counts, since autosummary may have asked for the same docstring before.
    for text in {(text.name, text.written): text for text in noted}.values():
        if (reason := reasons.get(text.name, reasons.get(text.owner.label))) is not None:
            text.skip = reason or why_inherited(text.owner.lender)
            shown.append(text)
    return shown


def name_of(node: addnodes.desc_signature) -> str:
    """Return the dotted name of the object that a signature describes."""
    return ".".join(filter(None, (node.get("module"), node.get("fullname"))))


def is_source(source: str | None) -> bool:
    """Return whether a node's source is a docstring."""
    return _LABEL in (source or "")


def _label_in(source: str) -> str:
    return source.partition(_LABEL)[2]


def behind(env: BuildEnvironment, source: str) -> Sequence[AutodocText]:
    """Return the docstrings that a node's source may stand for, the likeliest first.

    That is the last one, since autosummary may have asked for the same docstring before.
    """
    return _by_label(env).get(_label_in(source), [])[::-1]


def locate(env: BuildEnvironment, source: str, line: int) -> tuple[str, int]:
    """Return the real file and line for a node's source and line."""
    for text in behind(env, source):
        if text.offset < line and text.shown:
            return text.path, text.shown_lines[min(line - text.offset, len(text.shown)) - 1]
    if path := source.partition(_LABEL)[0].removesuffix(":"):
        return path, 1
    return str(env.doc2path(env.docname)), _line_on_page(env, _label_in(source))


def _line_on_page(env: BuildEnvironment, name: str) -> int:
    """Return the line of the autodoc directive that names the object, or what holds it."""
    lines = str(env.current_document.get(PAGE_TEXT, "")).split("\n")
    directives = [(number, line) for number, line in enumerate(lines, 1) if "auto" in line]
    found = (
        number
        for part in reversed(name.split("."))
        for number, line in directives
        if re.search(rf"\b{re.escape(part)}\b", line)
    )
    return next(found, 1)
