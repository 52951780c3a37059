"""The blocks of code on a page, each with the real file and lines at which it is written.

Docutils gives a block the line of its directive, its last line or none, according to its form and
the release. So that line is only a hint, and the block's text is looked up in its source.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...model.findings import Place
from ...readers.pieces import has_prompts, is_fence
from .. import records
from . import docstrings
from .docstrings import Docstring
from .history import ancestry
from .text_files import read_source

PYTHON = {"python", "python3", "py", "py3", "pycon", "pycon3", "ipython", "ipython3"}
_PROSE = nodes.paragraph | nodes.term
_MOST_OPTION_LINES = 12
_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True)
class Block:
    #: A ``literal_block``, a ``doctest_block``, a hidden block of ``sphinx.ext.doctest``, or
    #: a paragraph or a comment that has a line with a prompt.
    node: nodes.Element
    #: With the flags and ``<BLANKLINE>`` that the page may hide.
    text: str
    #: From the first line of ``text`` to its last.
    place: Place
    #: The line of the file for each line of ``text``.
    lines: tuple[int, ...]
    #: If not, ``lines`` are only near, as for generated text, and nothing there may be edited.
    is_exact: bool
    docstring: Docstring | None = None
    #: In lower case, with that of ``highlight`` or ``highlight_language`` if it names none.
    language: str = ""

    @property
    def is_python(self) -> bool:
        """Whether the page shows it as code, and calls that Python."""
        return self.is_code and self.language in PYTHON

    @property
    def may_be_python(self) -> bool:
        """Sphinx tries Python for such a block, and it may be anything."""
        return self.is_python or (self.is_code and self.language in ("default", "guess"))

    @property
    def is_of_a_conversion(self) -> bool:
        """Its own check runs it."""
        return not {"copyfrom-side", "copyfrom-given"}.isdisjoint(self.node.parent["classes"])

    @property
    def is_code(self) -> bool:
        """Whether the page shows it as code."""
        return isinstance(self.node, nodes.literal_block | nodes.doctest_block)

    def place_at(self, index: int) -> Place:
        """The place of a line of ``text``, counted from 0."""
        return Place(self.place.page, self.place.path, self.lines[min(index, len(self.lines) - 1)])


def is_bare(node: nodes.Element) -> bool:
    """Whether it is a ``>>>`` paragraph, which Docutils 1.0 makes a literal block."""
    is_literal = isinstance(node, nodes.literal_block)
    return isinstance(node, nodes.doctest_block) or (is_literal and "doctest" in node["classes"])


def text_of(node: nodes.Element) -> str | None:
    """None for a node that is no block."""
    if isinstance(node, nodes.literal_block | nodes.doctest_block) or "testnodetype" in node:
        return None if records.REQUEST in node else str(node.get("test", node.astext()))
    if isinstance(node, nodes.paragraph | nodes.term | nodes.comment):
        if has_prompts(node.rawsource):
            return node.rawsource
        # Markdown takes a prompt outside a fence for three levels of quotation.
        if _is_quoted(node, 3) and node.parent[0] is node and node.rawsource:
            return ">>> " + node.rawsource.partition("\n")[0]
    return None


def _is_comment(node: nodes.Element) -> bool:
    return isinstance(node, nodes.comment) and "testnodetype" not in node


def _is_quoted(node: nodes.Element, depth: int) -> bool:
    parent = node.parent
    return not depth or (isinstance(parent, nodes.block_quote) and _is_quoted(parent, depth - 1))


def of_page(env: BuildEnvironment, doctree: nodes.document) -> list[Block]:
    """In the page's order. For ``doctree-read``; the checks share one search."""
    if "copyfrom_blocks" not in env.current_document:
        env.current_document["copyfrom_blocks"] = list(_Search(env).blocks(doctree))
    return cast("list[Block]", env.current_document["copyfrom_blocks"])


def lines_above(block: Block) -> Iterator[tuple[int, str]]:
    """The lines before its text, where a directive has its options. The nearest comes first."""
    try:
        lines = Path(block.place.path).read_bytes().splitlines()
    except OSError:
        return
    for index in reversed(range(min(block.place.line - 1, len(lines)))[-_MOST_OPTION_LINES:]):
        yield index + 1, lines[index].decode(errors="replace")


def _squeezed(line: str) -> str:
    return "".join(line.split())


class _Text:
    """A file or a docstring, in which blocks are found one after the other."""

    def __init__(self, lines: Sequence[str], path: str, docstring: Docstring | None = None) -> None:
        self.path, self.docstring = path, docstring
        self.written = lines
        self._lines = [_squeezed(line) for line in lines]
        self.cursor = 0

    def find(self, wanted: Sequence[str], start: int, loosely: bool) -> int | None:
        """A list's bullet or a quote's mark may precede a line. Loosely, a table is round it."""
        lead = next(n for n, line in enumerate(wanted) if line)
        lines, first = self._lines, wanted[lead]
        for index in range(start, len(lines) - len(wanted) + 1):
            if first in lines[index + lead]:
                pairs = zip(lines[index : index + len(wanted)], wanted, strict=True)
                if all(
                    want in line if loosely else _is_written(want, line, n == lead)
                    for n, (line, want) in enumerate(pairs)
                ):
                    return index
        return None

    def session(self, paragraph: range) -> range | None:
        """From its first prompt to a blank line. Markup may end it sooner, at indented output."""
        start = next((n for n in paragraph if has_prompts(self.written[n])), None)
        if start is None:
            return None
        later = range(start, len(self._lines))
        ends = (n for n in later if not self._lines[n] or is_fence(self._lines[n]))
        return range(start, next(ends, later.stop))


def _is_within(block: Block, other: Block) -> bool:
    return block.place.path == other.place.path and block.is_exact and block.lines[0] in other.lines


def _is_written(wanted: str, line: str, is_first: bool) -> bool:
    if not line.endswith(wanted):
        return False
    before = line.removesuffix(wanted)
    return not (before[-1:].isalpha() if is_first else before.strip(">"))


class _Search:
    def __init__(self, env: BuildEnvironment) -> None:
        self._env = env
        self._page = str(env.doc2path(env.docname))
        self._texts: dict[object, _Text] = {}

    def blocks(self, doctree: nodes.document) -> Iterator[Block]:
        latest, language = self._page, self._env.config.highlight_language
        prose: Block | None = None
        for node in elements(doctree):
            language = node["lang"] if isinstance(node, addnodes.highlightlang) else language
            text = text_of(node)
            block = None if text is None else self._locate(node, text.removesuffix("\n"), latest)
            if not isinstance(node, nodes.Inline):  # A substitution comes from its definition.
                latest = node.source or latest
            if block is None or (prose and _is_within(block, prose)):
                continue
            prose = block if isinstance(node, _PROSE) else None
            yield replace(block, language=str(node.get("language", language)).lower())

    def _locate(self, node: nodes.Element, text: str, latest: str) -> Block | None:
        wanted = [_squeezed(line) for line in text.split("\n")]
        for source, start, loosely in self._attempts(node, latest, len(wanted)):
            index = source.find(wanted, start, loosely) if any(wanted) else None
            if index is None:
                continue
            indices = range(index, index + len(wanted))
            source.cursor = indices.stop
            if isinstance(node, _PROSE) and (session := source.session(indices)):
                text = "\n".join(source.written[n].expandtabs() for n in session)
                return self._block(node, textwrap.dedent(text), source, session, True)
            if _is_comment(node):
                if not any(has_prompts(source.written[n]) for n in indices):
                    return None  # ".. >>> f()" is how an example is put out of use.
            elif isinstance(node, _PROSE) and not has_prompts(node.rawsource):
                return None
            return self._block(node, text, source, indices, not loosely)
        if isinstance(node, _PROSE) and not has_prompts(node.rawsource):
            return None
        located = (n for n in ancestry(node) if n.source and n.line)
        near = next((n for n in located if records.is_written(str(n.source))), node)
        place = records.place_of(self._env, near.source, near.line)
        owners = docstrings.behind(self._env, near.source or "")
        lines = (place.line,) * len(wanted)
        return Block(node, text, place, lines, False, owners[-1] if owners else None)

    def _attempts(
        self, node: nodes.Element, latest: str, length: int
    ) -> Iterator[tuple[_Text, int, bool]]:
        """Where to look, from the likeliest place on."""
        own = self._sources(node.get("source") or node.source)
        # The line of a comment is its last, or one after that.
        if node.line and "source" not in node.attributes and not _is_comment(node):
            line = node.line - (length if is_bare(node) else 1)
            for text in own:
                before = text.docstring.offset if text.docstring else 0
                yield text, max(text.cursor, line - before), False
        around = (each.source for each in ancestry(node))
        near = [*own, *(t for s in dict.fromkeys((latest, *around)) for t in self._sources(s))]
        yield from ((text, text.cursor, False) for text in near)
        if not own:  # It may be all that its docstring has.
            others = map(self._of_docstring, docstrings.of_page(self._env))
            yield from ((text, 0, False) for text in others if not text.cursor)
        yield from ((text, 0, False) for text in near)
        yield from ((text, start, True) for text in near for start in (text.cursor, 0))

    def _sources(self, source: str | None) -> list[_Text]:
        if not source:
            return []
        if docstrings.is_source(source):
            # The last first: autosummary may have asked for the same docstring before.
            return [self._of_docstring(d) for d in reversed(docstrings.behind(self._env, source))]
        if source not in self._texts:
            path = Path(source).absolute()
            try:
                text = read_source(self._env, path)
            except (OSError, ValueError):  # Such as "<rst_prolog>".
                text = ""
            self._texts[source] = _Text(_LINE_END.split(text), str(path))
        return [self._texts[source]]

    def _of_docstring(self, docstring: Docstring) -> _Text:
        if docstring not in self._texts:
            self._texts[docstring] = _Text(docstring.shown, "", docstring)
        return self._texts[docstring]

    def _block(
        self, node: nodes.Element, text: str, source: _Text, indices: range, is_exact: bool
    ) -> Block:
        path, lines, docstring = source.path, [n + 1 for n in indices], source.docstring
        if docstring:
            lines = [docstring.shown_lines[n] for n in indices]
            path, first = docstrings.place(self._env, docstring, lines[0])
            is_exact &= docstring.is_found
            lines = lines if docstring.is_found else [first] * len(lines)
        place = Place(self._env.docname, path, lines[0], lines[-1] if lines[-1] > lines[0] else 0)
        return Block(node, text, place, tuple(lines), is_exact, docstring)


def elements(root: nodes.Element) -> Iterator[nodes.Element]:
    """All but what is inline, and what Docutils quotes in its own messages."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        # A field list's items, and other blocks that Sphinx makes, may stand in a paragraph.
        if not isinstance(node, nodes.FixedTextElement | nodes.Inline | nodes.system_message):
            stack += [each for each in reversed(node.children) if isinstance(each, nodes.Element)]
