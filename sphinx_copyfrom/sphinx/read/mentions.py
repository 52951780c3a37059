"""Find the names that a doctree mentions, in the text that their author wrote.

Much that looks like a mention was made by autosummary, napoleon or numpydoc. What is not found in
the written text is no claim of the author's, and is left out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...core.names import is_dotted_name
from ...model.document import Docstring, Markup, Mention
from ...model.findings import Place
from ...readers.docstrings import column_in_file
from ...readers.mentions import (
    TARGET_END,
    TARGET_MARKS,
    Candidate,
    MentionFinder,
    in_literal,
    of_role,
    of_see_also,
)
from ..nodes import PLACE
from . import docstrings, sources

_ROLE = re.compile(r":([\w:+.-]+):`")
_WITHOUT_PROSE = (
    *(nodes.system_message, nodes.substitution_definition, nodes.comment, nodes.raw),
    *(nodes.literal_block, nodes.doctest_block, addnodes.desc_signature),
)
_INLINE = (addnodes.pending_xref, nodes.literal, nodes.title_reference)
#: Docutils gives a title the line of its underline, and a term a line of its definition.
_LATE_BY = 2
#: A place, and the docstring that it is in.
_Found = tuple[Place, Docstring | None]


def mentions_in(env: BuildEnvironment, doctree: nodes.document) -> Iterator[Mention]:
    """Yield the mentions in the page's order, and give each one's node its place."""
    search = _Search(env)
    for node in _inline_nodes(doctree):
        if {"file", "samp"}.intersection(node["classes"]):
            continue
        is_reference = isinstance(node, addnodes.pending_xref)
        for candidate in _of_reference(node) if is_reference else in_literal(node.astext()):
            if mention := search.find(node, candidate):
                node[PLACE] = mention.place
                yield mention
                if is_reference:  # A reference's candidates are spellings of one mention.
                    break


def _inline_nodes(root: nodes.Element) -> Iterator[nodes.Element]:
    stack = [root]
    while stack:
        node = stack.pop()
        # Autosummary's "autolink" leaves emphasis where it finds no object.
        is_link = isinstance(node, nodes.emphasis) and "xref" in node["classes"]
        if is_link or isinstance(node, _INLINE):
            yield node
        elif not isinstance(node, _WITHOUT_PROSE):
            stack += [
                child for child in reversed(node.children) if isinstance(child, nodes.Element)
            ]


def _of_reference(node: nodes.Element) -> Iterator[Candidate]:
    name, is_python = node["reftarget"].removesuffix("()"), node.get("refdomain") == "py"
    if not (is_python or node["reftype"] == "any") or not is_dotted_name(name):
        return
    if is_python and (role := _ROLE.match(node.rawsource)):
        yield of_role(role[1], name, bool(node.get("refexplicit")), node["reftype"])
        if any(isinstance(around, addnodes.seealso) for around in sources.ancestry(node)):
            yield of_see_also(name)
    # The default role also marks parameters and values, unless it is spelt as a link.
    elif is_python and re.search(r"[`<][~.]", node.rawsource):
        yield Candidate(name, Markup.ROLE, f"[`<]{TARGET_MARKS}", TARGET_END)
    elif node.rawsource:
        yield from in_literal(name, f"[`<]{TARGET_MARKS}")


class _Search:
    """Looks for the mentions of one page in its files and its docstrings."""

    def __init__(self, env: BuildEnvironment) -> None:
        self._env = env
        self._finders: dict[object, MentionFinder] = {}

    def find(self, node: nodes.Element, candidate: Candidate) -> Mention | None:
        ancestors = list(sources.ancestry(node))
        located = next(
            (ancestor for ancestor in ancestors if ancestor.source and ancestor.line), ancestors[-1]
        )
        source = located.source or sources.page_path(self._env)
        if docstrings.is_source(source):
            found = self._in_docstring(source, candidate)
        else:
            found = self._in_file(str(Path(source).absolute()), located, candidate)
        if found is None:
            return None
        paragraph = next(
            (
                ancestor.rawsource
                for ancestor in ancestors
                if isinstance(ancestor, nodes.paragraph | nodes.title) and ancestor.rawsource
            ),
            "",
        )
        scope = ".".join(filter(None, (node.get("py:module"), node.get("py:class"))))
        return candidate.at(found[0], paragraph, sources.context_of(node, found[1]), scope)

    def _in_file(self, path: str, node: nodes.Element, candidate: Candidate) -> _Found | None:
        lines = sources.lines_of(self._env, path)
        start = min(max(0, (node.line or 1) - 1), len(lines))
        is_late = isinstance(node, nodes.title | nodes.term) or isinstance(node.parent, nodes.title)
        just_above = range(max(0, start - _LATE_BY), start) if is_late else ()
        indices = chain(just_above, range(start, len(lines)), reversed(range(start)))
        found = self._finders.setdefault(path, MentionFinder(lines)).find(candidate, indices)
        if found is None:
            return None
        return Place(self._env.docname, path, found[0] + 1, column=found[1] + 1), None

    def _in_docstring(self, source: str, candidate: Candidate) -> _Found | None:
        for text in docstrings.behind(self._env, source):
            titles = (n for n, line in enumerate(text.written) if "see also" in line.lower())
            start = next(titles, 0) if candidate.markup is Markup.SEE_ALSO else 0
            finder = self._finders.setdefault(text, MentionFinder(text.written))
            if found := finder.find(candidate, range(start, len(text.written))):
                index, offset = found
                line = text.written_lines[index]
                column = column_in_file(text.frozen, text.written[index], line, offset)
                return Place(self._env.docname, text.path, line, column=column), text.frozen
        return None
