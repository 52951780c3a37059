"""Turn each ``COPY-FROM:`` line into the placeholder that the directive would give."""

from __future__ import annotations

import linecache
import re
from dataclasses import dataclass, field
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform

from ...checks.examples.markers.model import ExampleRequest
from ...core.text import UNDERLINE
from ...model.findings import Finding, Problem
from ...model.kinds import SYNTAX
from ...readers.markers import MARKER, marker_text
from .. import records
from ..nodes import walk
from ..read import sources
from .directive import placeholder

_HOLDERS = (nodes.paragraph, nodes.term, nodes.title, nodes.line)
_LOOK_AHEAD = 20


@dataclass
class _Line:
    """One line of a paragraph, as parsed and as written."""

    children: list[nodes.Node] = field(default_factory=list)
    written: str = ""
    offset: int = 0
    reference: str | None = None


class ExpandMarkers(SphinxTransform):
    """Splits the text around each marker line, and puts a placeholder in the line's place."""

    # Run before references are resolved: "paddle.add_" has been parsed as one.
    default_priority = 5

    def apply(self, **kwargs: Any) -> None:
        holders = (node for node in walk(self.document) if isinstance(node, _HOLDERS))
        for holder in [node for node in holders if MARKER.search(_written(node))]:
            lines = _lines(holder)
            if any(line.reference is not None for line in lines):
                self._expand(holder, lines)

    def _expand(self, holder: nodes.TextElement, lines: list[_Line]) -> None:
        source, start = _position(holder)
        blocks: list[nodes.Element] = []
        for line in lines:
            place = sources.place_of(self.env, source, start + line.offset)
            if line.reference is not None:
                self._forget(line.children)
                blocks.append(placeholder(ExampleRequest(place, line.reference)))
                continue
            if blocks and isinstance(blocks[-1], nodes.paragraph):
                blocks[-1].rawsource += "\n" + line.written
                blocks[-1] += nodes.Text("\n")
            else:
                blocks.append(nodes.paragraph(line.written))
                blocks[-1].source, blocks[-1].line = source, place.line
            blocks[-1].extend(line.children)
        if isinstance(holder, nodes.title):
            self._take_out_of_title(holder, blocks)
        elif isinstance(holder, nodes.paragraph):
            holder.replace_self(blocks)
            if isinstance(blocks[-1], nodes.paragraph):
                _restore_title(self.document, blocks[-1])
        elif isinstance(holder, nodes.term):
            # The marker was only followed by indented text.
            item = holder.parent
            indented = nodes.block_quote("", *item[-1].children)
            _lift(item, [*blocks, indented])
        else:
            _lift(holder, list(blocks))

    def _take_out_of_title(self, title: nodes.title, blocks: list[nodes.Element]) -> None:
        """Move markers out of a title. Markdown makes one title of all lines above an underline."""
        section, last = title.parent, blocks[-1]
        if isinstance(last, nodes.paragraph) and isinstance(section, nodes.section):
            title.rawsource, title[:] = last.rawsource, last.children
            section.parent.insert(section.parent.index(section), blocks[:-1])
            return
        request = next(block[records.REQUEST] for block in blocks if records.REQUEST in block)
        message = "The marker is read as a title.\nPut a blank line between it and the underline."
        records.ask(self.env, Finding(request.place, request.text, Problem(SYNTAX, message)))

    def _forget(self, children: list[nodes.Node]) -> None:
        """Undo what parsing a name such as ``add_`` or ``__init__`` as markup has registered."""
        for child in children:
            for node in child.findall(nodes.reference):
                referrers = self.document.refnames.get(node.get("refname", ""), [])
                referrers[:] = [other for other in referrers if other is not node]


def _written(holder: nodes.TextElement) -> str:
    # recommonmark keeps no source text.
    return holder.astext() if holder.rawsource is None else holder.rawsource


def _position(holder: nodes.Element) -> tuple[str | None, int]:
    node = holder
    while node.line is None and node.parent is not None:
        node = node.parent
    return holder.source or node.source, node.line or 1


def _lift(item: nodes.Element, blocks: list[nodes.Element]) -> None:
    """Put blocks in the place of an item of a list that cannot hold them."""
    holder = item.parent
    index = holder.index(item)
    rest = holder.copy()
    rest["ids"], rest["names"] = [], []
    rest.extend(holder.children[index + 1 :])
    del holder[index:]
    parts: list[nodes.Node] = [*blocks, *([rest] if rest.children else [])]
    if holder.children:
        holder.parent.insert(holder.parent.index(holder) + 1, parts)
    else:
        holder.replace_self(parts)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _lines(holder: nodes.TextElement) -> list[_Line]:
    """Split a node's text into lines, and give each marker line its reference."""
    if isinstance(holder, nodes.term) and (reference := marker_text(holder.rawsource)) is not None:
        # Docutils has split "COPY-FROM : name" into a term and a classifier.
        return [_Line(holder.parent.children[:-1], holder.rawsource, 0, reference)]
    lines = [_Line()]
    for child in holder.children:
        if isinstance(child, nodes.Text):
            # Sliced as a plain string, which keeps docutils' marks for escaped characters.
            first, *rest = str(child).split("\n")
            if first:
                lines[-1].children.append(nodes.Text(first))
            lines += [_Line([nodes.Text(text)] if text else []) for text in rest]
        elif isinstance(child, nodes.raw) and child.astext().endswith("\n"):
            if child["format"] == "html":  # Markdown's hard break.
                lines.append(_Line())
        else:
            lines[-1].children.append(child)
    written = _written(holder).split("\n")
    offset = 0
    for line in lines:
        shown = "".join(child.astext() for child in line.children)
        is_plain = bool(line.children) and isinstance(
            line.children[0], nodes.Text | nodes.reference
        )
        if is_plain and marker_text(shown) is not None:
            # Markup that spans lines makes the written line come later than the count says.
            near = range(offset, min(len(written), offset + _LOOK_AHEAD))
            later = [n for n in near if marker_text(written[n]) is not None]
            same = (n for n in later if _letters(shown).startswith(_letters(written[n])))
            if later:
                offset = next(same, later[0])
                line.reference = (marker_text(written[offset]) or "").removesuffix("\\")
        line.offset, line.written = offset, written[offset] if offset < len(written) else shown
        offset += 1
    return lines


def _restore_title(document: nodes.document, paragraph: nodes.paragraph) -> None:
    """Restore a reST title that docutils took for text because a marker stood right above it."""
    text, _, underline = paragraph.rawsource.partition("\n")
    parent = paragraph.parent
    if not UNDERLINE.fullmatch(underline) or not isinstance(parent, nodes.section | nodes.document):
        return
    end = next(n for n, child in enumerate(paragraph.children) if child.astext() == "\n")
    title = nodes.title(text, "", *paragraph.children[:end])
    section = nodes.section("", title, names=[nodes.fully_normalize_name(title.astext())])
    section.source = title.source = paragraph.source
    section.line = title.line = (paragraph.line or 0) + 1
    document.note_implicit_target(section, section)

    # The new section follows the nearest one with the same underline. With none, it is a child.
    ancestors: list[nodes.Element] = [parent]
    while isinstance(ancestors[-1], nodes.section) and _underline_of(ancestors[-1]) != underline[0]:
        ancestors.append(ancestors[-1].parent)
    if not isinstance(ancestors[-1], nodes.section):
        ancestors = []
    anchor: nodes.Element = paragraph
    for holder in ancestors or [parent]:
        start = holder.index(anchor) + 1
        rest = holder.children[start:]
        count = next(
            (n for n, node in enumerate(rest) if _underline_of(node) == underline[0]), len(rest)
        )
        del holder[start : start + count]
        section.extend(rest[:count])
        anchor = holder if ancestors else paragraph
    anchor.parent.insert(anchor.parent.index(anchor) + 1, section)
    parent.remove(paragraph)


def _underline_of(node: nodes.Node) -> str:
    """Return the character that underlines a section's title, or ""."""
    if not isinstance(node, nodes.section) or not node[0].source or not node[0].line:
        return ""
    linecache.checkcache(node[0].source)
    lines = (linecache.getline(node[0].source, node[0].line + n).strip() for n in (0, 1))
    return next((line[0] for line in lines if UNDERLINE.fullmatch(line)), "")
