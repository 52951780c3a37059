"""``api-mapping``, ``api-conversion`` and ``api-mapping-index``."""

from __future__ import annotations

import math
import re
from typing import Any, ClassVar

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.util.parsing import nested_parse_to_nodes

from .. import limits
from ..examples.requirements import parse_requirements
from ..findings import MalformedError, shorten
from ..mappings.labels import category_named
from ..mappings.model import ConversionRequest, IndexRequest, MappingRequest, Row, Side
from ..mappings.rows import find_list, parse_row
from ..mappings.snippets import split_sides
from ..names import is_dotted_name, plain
from . import pages
from .directive import Directive, choice
from .tables import conversion_nodes


def _names(directive: Directive, counts: range, expected: str) -> list[str]:
    names = [name for name in re.split(r"[\s,]+|->|→", plain(directive.argument)) if name]
    if len(names) not in counts or not all(is_dotted_name(n.removesuffix(".")) for n in names):
        raise MalformedError(
            f"'{shorten(directive.argument)}' cannot follow {directive.name}.\n"
            f"Expected {expected}, and a blank line before any content."
        )
    return names


def _tolerance(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError("expected a number, 0 or more")
    return float(text)


def _depth(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("expected a whole number of dots")
    return int(text)


class ApiMapping(Directive):
    readers: ClassVar[dict[str, Any]] = {"category": str, "name": str}

    def build(self) -> list[nodes.Node]:
        names = _names(self, range(1, 3), "one or two dotted names: the source, then the target")
        source, target = Side(names[0]), Side(names[1]) if names[1:] else None
        category = None
        try:
            if "category" in self.options or not target:
                category = category_named(self.options.get("category", ""), *names)
        except MalformedError as error:
            self.fault(str(error), "category")

        start, end, items = find_list(list(self.content)) if target else (0, 0, [])
        rows, notes = self._rows(items)
        container = nodes.container("", notes, classes=["copyfrom-mapping"])
        self.set_source_info(container)
        for first, last in ((0, start), (end, len(self.content))):
            container += nested_parse_to_nodes(
                self.state,
                StringList(self.content[first:last]),
                offset=self.content_offset + first,
                allow_section_headings=False,
            )
        anchor = self._anchor(names)
        container[pages.REQUEST] = MappingRequest(
            self.place,
            source,
            target,
            tuple(rows),
            category,
            anchor["ids"][0],
            is_damaged=len(rows) < len(items),
        )
        self.add_name(container)
        return [anchor, container]

    def _rows(self, items: list[tuple[int, str]]) -> tuple[list[Row], nodes.container]:
        """The rows, and their notes, which have to be parsed while the page is being read."""
        rows, notes = [], nodes.container()
        if len(items) > limits.MAPPING_ROWS:
            message = f"The mapping has more than the limit of {limits.MAPPING_ROWS:,} rows."
            self.fault(f"{message}\nParameters of one name need no row.", "rows")
            return [], notes
        for index, text in items:
            place = self.content_place(index)
            try:
                row = parse_row(text, place.line)
            except MalformedError as error:
                self.fault(str(error), text, place)
                continue
            inline, messages = self.parse_inline(row.note, lineno=place.line)
            note = nodes.paragraph(row.note, "", *inline, *messages)
            note.source, note.line = place.path, place.line
            rows.append(row)
            notes += note
        return rows, notes

    def _anchor(self, names: list[str]) -> nodes.target:
        document = self.state.document
        anchor = stem = nodes.make_id(f"mapping {' '.join(names)}")
        while anchor in document.ids:
            anchor = f"{stem}-{self.env.new_serialno('copyfrom') + 2}"
        target = nodes.target(ids=[anchor])
        self.set_source_info(target)
        document.note_explicit_target(target)
        return target


class ApiConversion(Directive):
    readers: ClassVar[dict[str, Any]] = {
        "compare": choice("value", "shape", "none"),
        "rtol": _tolerance,
        "atol": _tolerance,
        "requires": parse_requirements,
    }

    def build(self) -> list[nodes.Node]:
        text = "\n".join(self.content)
        try:
            source, target = _names(self, range(2, 3), "the names of two libraries")
            if len(text) > limits.CONVERSION_CHARACTERS:
                limit = f"{limits.CONVERSION_CHARACTERS:,} characters"
                raise MalformedError(f"The conversion is longer than the limit of {limit}.")
            given, *code = split_sides(text, (source, target))
        except MalformedError as error:
            self.fault(
                str(error), self.name, self.content_place(error.line) if error.line else None
            )
            return [nodes.literal_block(text, text, language="text")] if text else []
        request = ConversionRequest(
            self.place, (source, target), (code[0], code[1]), given, **self.options
        )
        container = conversion_nodes(request, self.config.language)
        container[pages.REQUEST] = request
        self.set_source_info(container)
        return [container]


class ApiMappingIndex(Directive):
    readers: ClassVar[dict[str, Any]] = {"depth": _depth, "unmapped": str}

    def build(self) -> list[nodes.Node]:
        unmapped = "unmapped" in self.options
        names = _names(self, range(int(unmapped), 2), "one dotted prefix, such as torch.optim")
        container = nodes.container(classes=["copyfrom-index"])
        depth = self.options.get("depth")
        container[pages.REQUEST] = IndexRequest(self.place, "".join(names), depth, unmapped)
        self.set_source_info(container)
        return [container, *self.parse_content_to_nodes()]
