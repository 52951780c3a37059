"""The ``api-mapping`` directive."""

from __future__ import annotations

from typing import Any, ClassVar

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.util.parsing import nested_parse_to_nodes

from ...core import limits
from ...model.findings import MalformedError
from ...sphinx import records
from ...sphinx.directive import BaseDirective
from ..model.labels import category_named
from ..model.mapping import MappingRequest, Row


class ApiMapping(BaseDirective):
    """The directive that maps one library's API to another's."""

    readers: ClassVar[dict[str, Any]] = {"category": str, "name": str}

    def build(self) -> list[nodes.Node]:
        from ..mappings.rows import find_list

        names = self.dotted_names(
            range(1, limits.MAPPING_TARGETS + 2),
            f"dotted names: the source, then up to the limit of {limits.MAPPING_TARGETS} targets",
        )
        source, target = names[0], names[1] if names[1:] else None
        category = None
        try:
            if "category" in self.options or not target:
                category = category_named(self.options.get("category", ""), *names[:2])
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
        container[records.REQUEST] = MappingRequest(
            self.place,
            source,
            target,
            tuple(rows),
            category,
            anchor["ids"][0],
            is_damaged=len(rows) < len(items),
            further=tuple(names[2:]),
            inside=tuple(
                node[records.REQUEST].place
                for node in container.findall(nodes.Element)
                if records.REQUEST in node.attributes
            ),
        )
        self.add_name(container)
        return [anchor, container]

    def _rows(self, items: list[tuple[int, str]]) -> tuple[list[Row], nodes.container]:
        """Return the rows and their notes, which can only be parsed while the page is read."""
        from ..mappings.rows import parse_row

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
