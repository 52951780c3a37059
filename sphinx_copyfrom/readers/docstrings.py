"""A doctree of only what the checks look at: code, roles, literals, and what they stand under.

It is for docstrings and Markdown outside a site. There nothing says which markup and extensions
they are written for, and a full parse would take most of the time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from docutils import nodes
from sphinx import addnodes

from ..signatures.sections import UNDERLINE
from .pieces import Form, Piece, indent_of, scan

_INLINE = re.compile(
    r"(?<![\w:`])(?:[:{](?:py:)?(?P<role>mod|func|data|const|class|meth|attr|type|exc|obj)[:}]"
    r"|(?P<other>[:{][\w:+-]+[:}]))?(?P<quote>``?)(?P<text>[^`]+)(?P=quote)(?![_`])"
)
_VERSION_NOTE = re.compile(r"\s*\.\. +(deprecated|version-?\w+)::")
_HEADING = re.compile(r"(#+) +(.*)")
_COMMENT = re.compile(r"^( {0,3}<!--(?:(?!<!--|```).)*?)[ \t]*--+>", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"([\w.~]+(?:, *[\w.~]+)*),?(?: *:(?: .*)?)?")
_Scope = Mapping[str, str | None]


def of_markdown(text: str, source: str) -> list[nodes.Element]:
    # The end of a comment is no part of a block inside it, such as Sybil's invisible ones.
    return _Outline(_COMMENT.sub(r"\1", text), source, {}).top


def of_docstring(
    text: str, source: str, module: str, cls: str, with_names: bool = True
) -> list[nodes.Element]:
    scope = {"py:module": module or None, "py:class": cls or None}
    return _Outline(text, source, scope, with_names).top


class _Outline:
    def __init__(self, text: str, source: str, scope: _Scope, with_names: bool = True) -> None:
        self._with_names = with_names
        self._source, self._scope, self._lines = source, scope, text.split("\n")
        root = nodes.container()
        #: What the line stands in: a note with its margin, a section with the level of its title.
        self._around: list[tuple[nodes.Element, int]] = [(root, -1)]
        pieces = {each.start: each for each in scan(text) if each.code}
        index = 0
        while index < len(self._lines):
            end = index + 1
            if self._lines[index].strip():
                self._enter(index)
            if piece := pieces.get(index):
                if piece.form is Form.LITERAL:
                    self._add_prose(index, end)
                self._add(_block(piece), piece.code_start)
                end = piece.end
            elif self._lines[index].strip():
                while end not in pieces and self._continues(end):
                    end += 1
                self._add_prose(index, end)
            index = end
        self.top = [each for each in root.children if isinstance(each, nodes.Element)]

    def _continues(self, index: int) -> bool:
        line = "".join(self._lines[index : index + 1])
        return bool(line.strip()) and not (_VERSION_NOTE.match(line) or _HEADING.match(line))

    def _enter(self, index: int) -> None:
        line, around = self._lines[index], self._around
        heading = None if self._scope else _HEADING.match(line)
        is_title = bool(UNDERLINE.match("".join(self._lines[index + 1 : index + 2])))
        while (
            (
                isinstance(around[-1][0], addnodes.versionmodified)
                and indent_of(line) <= around[-1][1]
            )
            or (isinstance(around[-1][0], addnodes.seealso) and is_title)
            or (heading and len(heading[1]) <= around[-1][1])
        ):
            around.pop()
        if heading:
            self._open(
                nodes.section("", nodes.title(heading[2], heading[2]), ids=[f"line-{index}"]),
                index,
                len(heading[1]),
            )
        elif note := _VERSION_NOTE.match(line):
            kind = note[1].replace("-", "")
            self._open(addnodes.versionmodified(type=kind), index, indent_of(line))
        elif is_title and self._scope and line.strip().lower() == "see also":
            self._open(addnodes.seealso(), index, indent_of(line))

    def _open(self, node: nodes.Element, index: int, depth: int) -> None:
        self._add(node, index)
        self._around.append((node, depth))

    def _add(self, node: nodes.Element, index: int) -> None:
        node.source, node.line = self._source, index + 1
        self._around[-1][0].append(node)

    def _add_prose(self, start: int, end: int) -> None:
        text = "\n".join(self._lines[start:end])
        found = [*self._inline(text), *self._see_also(start, end)] if self._with_names else []
        if found:
            self._add(nodes.paragraph(text, "", *found), start)

    def _inline(self, text: str) -> Iterator[nodes.Element]:
        for found in _INLINE.finditer(text) if "`" in text else ():
            if found["role"] and not found["text"].startswith("!"):
                yield self._reference(found["role"], found["text"], found[0])
            elif not (found["role"] or found["other"]):
                is_literal = found["quote"] == "``" or not self._scope
                yield (nodes.literal if is_literal else nodes.title_reference)(
                    found[0], found["text"]
                )

    def _see_also(self, start: int, end: int) -> Iterator[nodes.Element]:
        """NumPy's style lists bare names."""
        section, margin = self._around[-1]
        for line in self._lines[start:end] if isinstance(section, addnodes.seealso) else ():
            if indent_of(line) == margin and (entry := _ENTRY.fullmatch(line.strip())):
                yield from (
                    self._reference("obj", n, f":obj:`{n}`") for n in re.split(", *", entry[1])
                )

    def _reference(self, role: str, text: str, written: str) -> addnodes.pending_xref:
        target = text.removesuffix(">").rpartition("<")[2].lstrip("~").removesuffix("()")
        return addnodes.pending_xref(
            written,
            nodes.literal(text, text, classes=["xref", "py"]),
            refdomain="py",
            reftype=role,
            reftarget=target.lstrip("."),
            refexplicit=text.endswith(">"),
            **self._scope,
        )


def _block(piece: Piece) -> nodes.literal_block:
    unlabelled = "pycon" if piece.form is Form.PARAGRAPH else "default"
    return nodes.literal_block(piece.code, piece.code, language=piece.language or unlabelled)
