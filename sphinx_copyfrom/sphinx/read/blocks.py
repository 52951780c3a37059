"""Find the blocks of code in a doctree, each at the real lines where it is written.

Docutils gives a block the line of its directive, its last line or none, according to its form and
the release. So that line is only a hint, and the block's text is looked up in its source.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...model.document import BlockForm, CodeBlock
from ...model.findings import Place
from ...readers.docstrings import margin_in_file
from ...readers.pieces import has_prompts, is_prompt, margin_of, prompts_in_paragraph
from .. import records
from ..nodes import PLACE
from . import docstrings, doctest, sources
from .docstrings import AutodocText

#: The attribute in which a block carries its ``Cell``.
CELL = "copyfrom_cell"
_PROSE = nodes.paragraph | nodes.term
_SKIPS_ALL = re.compile(r"\.\. +doctest-skip-all\b")
#: The directives of pytest-doctestplus that say when not to run the block inside them.
_CONDITION = re.compile(r" *\.\. +doctest-(skip|remote-data|requires) *::(.*)")


def blocks_in(env: BuildEnvironment, doctree: nodes.document) -> Iterator[CodeBlock]:
    """Yield the blocks in the page's order, and give each one's node its place."""
    search = _Search(env)
    latest, language = sources.page_path(env), env.config.highlight_language
    prose: CodeBlock | None = None
    for node in _elements(doctree):
        if isinstance(node, addnodes.highlightlang):
            language = node["lang"]
        text = _text_of(node)
        block = None if text is None else search.locate(node, text.removesuffix("\n"), latest)
        if not isinstance(node, nodes.Inline):  # A substitution comes from its definition.
            latest = node.source or latest
        if block is None or (prose and _is_within(block, prose)):
            continue
        prose = block if isinstance(node, _PROSE) else None
        node[PLACE] = block.place
        if not node.attributes.pop(records.TAKEN, False):
            yield _described(env, block, node, language)


def _described(
    env: BuildEnvironment, block: CodeBlock, node: nodes.Element, language: str
) -> CodeBlock:
    """Return a located block, completed with the language and the options of its node."""
    path, included = block.place.path, str(node.get("source", ""))
    is_in_another_file = not block.context.docstring and path != sources.page_path(env)
    lines = sources.lines_of(env, path) if is_in_another_file else []
    # Doctestplus takes an included file by itself, so the run of the page does not see this line.
    skips_all = ">>>" in block.text and any(map(_SKIPS_ALL.match, lines))
    condition, argument = _condition_of(env, block) if ">>>" in block.text else ("", "")
    no_run = f"doctest-{condition}" if condition in ("skip", "remote-data") and not argument else ""
    if condition == "remote-data" and env.config.copyfrom_network is True:
        no_run = ""
    return replace(
        block,
        requires=_modules_in(argument) if condition == "requires" else (),
        language=str(node.get("language", language)).lower(),
        label=str(node.get("language", "")),
        form=_form_of(node),
        no_run="its file has doctest-skip-all" if skips_all else no_run,
        included_file=included,
        preceding_code="\n".join(lines[: block.place.line - 1]) if included.endswith(".py") else "",
        current_module=sources.current_module(env, block.place),
        cell=node.attributes.pop(CELL, None),
        doctest=doctest.directive_of(env, node, block.place) if "testnodetype" in node else None,
    )


def _condition_of(env: BuildEnvironment, block: CodeBlock) -> tuple[str, str]:
    """Return the name and the argument of a directive of doctestplus directly above the block."""
    lines = sources.lines_of(env, block.place.path)
    above = (lines[n] for n in range(min(block.place.line - 1, len(lines)) - 1, -1, -1))
    found = _CONDITION.match(next(filter(str.strip, above), ""))
    return (found[1], found[2].strip()) if found else ("", "")


def _modules_in(requirements: str) -> tuple[str, ...]:
    """Return the names in a list such as ``scipy>=1.9, pandas``."""
    return tuple(re.findall(r"(?:^|[\s,;])([A-Za-z_]\w*)(?![\w-])", requirements))


def _form_of(node: nodes.Element) -> BlockForm:
    if not isinstance(node, nodes.literal_block | nodes.doctest_block):
        return BlockForm.TEXT
    # Docutils 1.0 makes a literal block of a paragraph of prompts.
    is_bare = isinstance(node, nodes.doctest_block) or "doctest" in node["classes"]
    return BlockForm.DOCTEST if is_bare else BlockForm.CODE


def _elements(root: nodes.Element) -> Iterator[nodes.Element]:
    """Yield all but what is inside inline markup, and what Docutils quotes in its messages."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        # A field list's items, and other blocks that Sphinx makes, may stand in a paragraph.
        if not isinstance(node, nodes.FixedTextElement | nodes.Inline | nodes.system_message):
            stack += [
                child for child in reversed(node.children) if isinstance(child, nodes.Element)
            ]


def _text_of(node: nodes.Element) -> str | None:
    """Return the code of a node, or None if the node is no block."""
    if (
        isinstance(node, nodes.literal_block | nodes.doctest_block)
        or "testnodetype" in node.attributes
    ):
        return None if records.REQUEST in node else str(node.get("test", node.astext()))
    if isinstance(node, nodes.paragraph | nodes.term | nodes.comment):
        if has_prompts(node.rawsource or ""):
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


def _is_within(block: CodeBlock, other: CodeBlock) -> bool:
    return block.place.path == other.place.path and block.is_exact and block.lines[0] in other.lines


def _squeezed(line: str) -> str:
    return "".join(line.split())


def _is_written(wanted: str, line: str, is_first: bool) -> bool:
    """Return whether a line is the wanted one, after a list's bullet or a quote's mark at most."""
    if not line.endswith(wanted):
        return False
    before = line.removesuffix(wanted)
    return not (before[-1:].isalpha() if is_first else before.strip(">"))


class _SourceText:
    """A file or a docstring, in which blocks are found one after the other."""

    def __init__(
        self, lines: Sequence[str], path: str, docstring: AutodocText | None = None
    ) -> None:
        self.written, self.path, self.docstring = lines, path, docstring
        self._lines = [_squeezed(line) for line in lines]
        self.cursor = 0

    def find(self, wanted: Sequence[str], start: int, loosely: bool) -> int | None:
        """Return the index at which these lines stand. With ``loosely``, they may be in a table."""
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


class _Search:
    """Looks for the blocks of one page in the texts that it is made of."""

    def __init__(self, env: BuildEnvironment) -> None:
        self._env = env
        self._texts: dict[object, _SourceText] = {}

    def locate(self, node: nodes.Element, text: str, latest: str) -> CodeBlock | None:
        """Return the block at its lines. ``latest`` is the source of the nodes before it."""
        wanted = [_squeezed(line) for line in text.split("\n")]
        is_only_quoted = isinstance(node, _PROSE) and not has_prompts(node.rawsource)
        for source, start, loosely in self._attempts(node, latest, len(wanted)):
            index = source.find(wanted, start, loosely) if any(wanted) else None
            if index is None:
                continue
            indices = range(index, index + len(wanted))
            source.cursor = indices.stop
            if isinstance(node, _PROSE) and (
                session := prompts_in_paragraph(source.written, indices)
            ):
                text = "\n".join(source.written[n].expandtabs() for n in session)
                return self._block(node, textwrap.dedent(text), source, session, True)
            # ".. >>> f()" is an example that has been commented out.
            is_commented_out = _is_comment(node) and not any(
                is_prompt(source.written[n]) for n in indices
            )
            if is_commented_out or is_only_quoted:
                return None
            return self._block(node, text, source, indices, not loosely)
        return None if is_only_quoted else self._near(node, text)

    def _near(self, node: nodes.Element, text: str) -> CodeBlock:
        """Return a generated block, placed at the nearest ancestor that somebody wrote."""
        located = (
            ancestor for ancestor in sources.ancestry(node) if ancestor.source and ancestor.line
        )
        near = next(
            (ancestor for ancestor in located if sources.is_written(str(ancestor.source))), node
        )
        place = sources.place_of(self._env, near.source, near.line)
        owners = docstrings.behind(self._env, near.source or "")
        context = sources.context_of(node, owners[0].frozen if owners else None)
        return CodeBlock(
            place, text, (place.line,) * (text.count("\n") + 1), False, context=context
        )

    def _attempts(
        self, node: nodes.Element, latest: str, length: int
    ) -> Iterator[tuple[_SourceText, int, bool]]:
        """Yield the text, the start and the looseness of each search, the likeliest first."""
        node_sources = self._sources(node.get("source") or node.source)
        # The line of a comment is its last, or one after that.
        if node.line and "source" not in node.attributes and not _is_comment(node):
            line = node.line - (length if _form_of(node) is BlockForm.DOCTEST else 1)
            for text in node_sources:
                before = text.docstring.offset if text.docstring else 0
                yield text, max(text.cursor, line - before), False
        around = (ancestor.source for ancestor in sources.ancestry(node))
        near = [
            *node_sources,
            *(t for s in dict.fromkeys((latest, *around)) for t in self._sources(s)),
        ]
        yield from ((text, text.cursor, False) for text in near)
        if not node_sources:  # The block may be all that its docstring has.
            others = map(self._of_docstring, docstrings.of_page(self._env))
            yield from ((text, 0, False) for text in others if not text.cursor)
        yield from ((text, 0, False) for text in near)
        yield from ((text, start, True) for text in near for start in (text.cursor, 0))

    def _sources(self, source: str | None) -> list[_SourceText]:
        if not source:
            return []
        if docstrings.is_source(source):
            return [
                self._of_docstring(docstring) for docstring in docstrings.behind(self._env, source)
            ]
        if source not in self._texts:
            path = str(Path(source).absolute())
            self._texts[source] = _SourceText(sources.lines_of(self._env, path), path)
        return [self._texts[source]]

    def _of_docstring(self, docstring: AutodocText) -> _SourceText:
        if docstring not in self._texts:
            self._texts[docstring] = _SourceText(docstring.shown, "", docstring)
        return self._texts[docstring]

    def _block(
        self, node: nodes.Element, text: str, source: _SourceText, indices: range, is_exact: bool
    ) -> CodeBlock:
        texts, docstring = text.split("\n"), source.docstring.frozen if source.docstring else None
        if source.docstring and docstring:
            path, lines = docstring.place.path, [source.docstring.shown_lines[n] for n in indices]
            margins = [margin_in_file(docstring, *pair) for pair in zip(texts, lines, strict=False)]
            is_exact &= docstring.is_exact
        else:
            path, lines = source.path, [n + 1 for n in indices]
            margins = [
                margin_of(line, source.written[n]) for line, n in zip(texts, indices, strict=False)
            ]
        place = Place(self._env.docname, path, 0).spanning(lines, margins[0])
        context = sources.context_of(node, docstring)
        return CodeBlock(place, text, tuple(lines), is_exact, tuple(margins), context=context)
