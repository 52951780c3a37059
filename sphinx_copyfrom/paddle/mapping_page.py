"""Read one of the site's Markdown mapping pages. The page keeps its own text.

The parsed page gives the structure and the source gives the words, since Markdown changes names
such as ``__init__`` and silently pads or cuts a row with the wrong number of cells.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..core import limits
from ..core.findings import Finding, MalformedError, Place, Problem, shorten
from ..core.kinds import SYNTAX
from ..core.names import is_dotted_name
from ..pages import records
from ..porting.model.mapping import MappingRequest, Row
from . import conversions, formats, notes
from .model import PagePair
from .page_lines import Layout, digest_of

_TITLE = re.compile(r"#{1,3}\s*[\[【［]([^\]】］]*)[\]】］]\s*([^\s(].*)")
_API = re.compile(r"#{2,4}\s*\[([^\]]*)\](?:\s*[(（](.*)[)）])?")
_FOLDER, _OPTIONAL_FOLDER = "api_difference", "api_difference_third_party"


@dataclass
class _Side:
    name: str
    url: str
    signatures: tuple[str, ...] = ()
    fence: int = 0


@dataclass
class _Pair:
    line: int
    sides: list[_Side]
    rows: list[Row] = field(default_factory=list)
    cells: list[tuple[str, ...]] = field(default_factory=list)
    conversions: list[Place] = field(default_factory=list)
    #: The lines of the header and of the last row.
    table: tuple[int, int] | None = None
    is_damaged: bool = False


def read(app: Sphinx, doctree: nodes.document) -> None:
    if app.env.doc2path(app.env.docname).suffix.lower() == ".md":
        _Reader(app.env).read(doctree)


class _Reader:
    def __init__(self, env: BuildEnvironment) -> None:
        self._env = env
        self._path = str(env.doc2path(env.docname))
        self._lines = re.split(r"\r\n?|\n", records.source_text(env))
        self._digest = digest_of(self._lines)
        self._folders = env.docname.split("/")[:-1]
        self._name = ""
        self._pairs: list[_Pair] = []
        #: Whether the next fence holds the signature of the heading above it.
        self._awaits_signature = False

    def _line(self, number: int | None) -> str:
        return self._lines[number - 1].strip() if number and number <= len(self._lines) else ""

    def _place(self, line: int | None) -> Place:
        return records.place_of(self._env, self._path, line)

    def _fault(self, line: int | None, message: str, detail: str) -> None:
        problem = Problem(SYNTAX, message, shorten(detail, 120))
        records.ask(self._env, Finding(self._place(line), self._name, problem))

    def read(self, doctree: nodes.document) -> None:
        first = doctree.next_node(nodes.title)
        line = first.line if first else 1
        title = _TITLE.fullmatch(self._line(line))
        stem = self._env.docname.rpartition("/")[2]
        belongs = "." in stem and bool({_FOLDER, _OPTIONAL_FOLDER} & {*self._folders})
        if not title:
            if belongs:
                self._fault(
                    line, "Expected the page to start with '## [ 分类 ]source.api'.", "title"
                )
            return
        label, self._name = " ".join(title[1].split()), formats.api_name(title[2])
        category, at_most = None, False
        try:
            category, at_most = formats.category(label)
        except MalformedError as error:
            if not belongs:
                return
            self._fault(line, str(error), "category")
        kinds = (nodes.title, nodes.literal_block, nodes.table)
        for node in doctree.findall(lambda node: isinstance(node, kinds) and node is not first):
            if node.source == self._path:
                self._take(node)
        if not self._pairs:
            self._fault(line, f"Expected a heading '### [{self._name}](url)'.", "source")
        for ordinal, pair in enumerate(self._pairs):
            target = pair.sides[1].name if pair.sides[1:] else None
            if not (target or ordinal) and category and not category.needs_no_target:
                message = f"{label} needs a target.\nExpected a heading '### [paddle.api](url)'."
                self._fault(pair.line, message, "target")
            request = MappingRequest(
                self._place(pair.line if ordinal else line),
                pair.sides[0].name,
                target,
                tuple(pair.rows),
                category if pair.table or not ordinal else None,
                is_damaged=pair.is_damaged,
                inside=tuple(pair.conversions),
                handwritten=self._handwritten(ordinal, label, line or 1, at_most),
            )
            records.ask(self._env, request)

    def _handwritten(self, ordinal: int, label: str, title: int, at_most: bool) -> PagePair:
        pair, *later = self._pairs[ordinal : ordinal + 2]
        is_shared = len(self._pairs) > 1
        layout = Layout(
            title,
            pair.line,
            later[0].line - 1 if later else len(self._lines),
            tuple(side.fence for side in pair.sides),
            pair.table or (0, 0),
            is_shared,
            self._digest,
        )
        return PagePair(
            label,
            tuple(pair.cells),
            tuple(side.url for side in pair.sides),
            tuple(side.signatures for side in pair.sides),
            at_most or is_shared,
            ordinal == 0,
            _OPTIONAL_FOLDER in self._folders,
            layout,
        )

    def _take(self, node: nodes.Node) -> None:
        awaited, self._awaits_signature = self._awaits_signature, False
        if isinstance(node, nodes.title):
            if (heading := _API.fullmatch(self._line(node.line))) and heading[1].strip():
                self._heading(node.line or 1, formats.api_name(heading[1]), heading[2] or "")
        elif isinstance(node, nodes.table):
            self._table(node)
        elif awaited and not conversions.is_conversion(node.astext()):
            self._signatures(node)
        else:
            self._conversions(node)

    def _heading(self, line: int, name: str, url: str) -> None:
        side = _Side(name, url.strip())
        if not self._pairs and name != self._name:
            message = f"The title is about {self._name}, but this heading about {name}."
            self._fault(line, f"{message}\nExpected the same name in both.", "source")
        if not self._pairs or name == self._pairs[0].sides[0].name:
            self._pairs.append(_Pair(line, [side]))
        elif len(self._pairs[-1].sides) == 2:  # One more target of the same source.
            self._pairs.append(_Pair(line, [self._pairs[-1].sides[0], side]))
        else:
            self._pairs[-1].sides.append(side)
        if not is_dotted_name(name) and not re.fullmatch(r"'.*'|\".*\"", name):
            self._fault(line, f"'{shorten(name)}' is no API.\nExpected a dotted name.", name)
        self._awaits_signature = True

    def _signatures(self, fence: nodes.Node) -> None:
        sides = self._pairs[-1].sides
        sides[-1].signatures, faults = formats.signatures(fence.astext())
        sides[-1].fence = fence.line or 0
        for fault in faults:
            message = (
                f"The signature of {sides[-1].name} cannot be read: {fault}.\n"
                "Expected name(parameter, parameter=default)."
            )
            self._fault(fence.line, message, f"signature of {sides[-1].name}")

    def _table(self, table: nodes.table) -> None:
        start = table.line or 1
        pair = self._pairs[-1] if self._pairs else None
        if not pair or pair.table or not formats.is_parameter_table(self._line(start)):
            return
        count = len(list(table.findall(nodes.row))) - 1
        pair.table = start, start + 1 + count
        if count > limits.MAPPING_ROWS:
            pair.is_damaged = True
            limit = f"the limit of {limits.MAPPING_ROWS:,} rows"
            self._fault(start, f"The table has more than {limit}.\nShorten it.", "rows")
            return
        asked = notes.asked_to_set("\n".join(self._lines[pair.line : start - 1]))
        for line in range(start + 2, start + 2 + count):
            cells = formats.cells(self._line(line))
            pair.cells.append((*cells, "", "")[:3])
            try:
                for row in formats.row(cells, line):
                    is_asked = not row.source and not asked.isdisjoint(row.target)
                    pair.rows.append(replace(row, explains=True) if is_asked else row)
            except MalformedError as error:
                pair.is_damaged = True
                self._fault(line, str(error), " ".join(cells[:2]))

    def _conversions(self, fence: nodes.Node) -> None:
        sides = self._pairs[-1].sides if self._pairs else []
        target = sides[1].name if sides[1:] else ""
        place, optional = self._place(fence.line), _OPTIONAL_FOLDER in self._folders
        try:
            for request in conversions.read(fence.astext(), place, self._name, target):
                records.ask(self._env, replace(request, optional=optional))
                for pair in self._pairs[-1:]:
                    pair.conversions.append(request.place)
        except MalformedError as error:
            self._fault(place.line + error.line, str(error), "conversion")
