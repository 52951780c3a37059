"""Read the mappings and conversions in one of the site's Markdown mapping pages."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..core import limits
from ..core.names import is_dotted_name, top_level
from ..engine.check import Context
from ..model.document import Request
from ..model.edits import Edit, TextFile
from ..model.findings import Finding, MalformedError, Place, Problem, Status, shorten
from ..model.kinds import SYNTAX, Kind
from ..porting.model.mapping import MAPPING, Handwritten, MappingRequest, Row
from . import conversions, formats, notes
from .fix.lines import Layout, PageLines, digest_of
from .markdown import Markdown, cells
from .rules.mapping_pages import broken_rules

if TYPE_CHECKING:
    from ..porting.mappings.fix.plan import FixPlan

_API = re.compile(r"#{2,4}\s*\[([^\]]*)\](?:\s*[(（](.*)[)）])?")
_OPTIONAL_FOLDER = "api_difference_third_party"
_ON_REMOVAL = {
    Status.VERIFIED: f"Remove this page: the mapping is now {formats.SAME}, which has none. "
    "{}, those with numbers and with each default among them.",
    Status.FAILED: "Keep this page: the parameters now agree, but {}. Describe that difference.",
    Status.UNVERIFIED: "The parameters now agree, but calls have not shown that the APIs do: {}. "
    "Compare them by hand.",
}
_NO_TABLE = (
    "No table of parameters can be read below this heading.\n"
    "Expected '| PyTorch | PaddlePaddle | 备注 |', and under it '| --- | --- | --- |'."
)


@dataclass(frozen=True, slots=True)
class PagePair(Handwritten):
    """One source and target of a mapping page, and the ``Fixer`` of their request."""

    layout: Layout

    def fix(self, request: MappingRequest, plan: FixPlan, file: TextFile) -> list[Edit]:
        from .fix.page import fix

        return fix(request, plan, PageLines(file, self.layout))

    def rename(self, request: MappingRequest, old: str, new: str, file: TextFile) -> list[Edit]:
        from .fix.page import rename

        return rename(old, new, PageLines(file, self.layout))

    def advice(self, request: MappingRequest, plan: FixPlan, context: Context) -> str:
        from .fix.page import may_need_no_page
        from .same_code import try_same_code

        if not may_need_no_page(plan, self.layout):
            return ""
        verdict = try_same_code(plan.after.request, plan.after.matched, context)
        return _ON_REMOVAL[verdict.status].format(verdict.reason)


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
    table_heading: int = 0
    is_damaged: bool = False


def read_page(page: str, path: str, lines: Sequence[str]) -> list[Request]:
    """Return a page's requests and findings.

    A page has none if it neither looks like a mapping nor lies in a folder of mappings.
    """
    *folders, stem = page.split("/")
    belongs = "." in stem and bool(
        {formats.ROOT, _OPTIONAL_FOLDER, *formats.FOLDERS.values()} & {*folders}
    )
    if not (belongs or path.lower().endswith(".md")):
        return []
    reader = _PageReader(Place(page, path, 1), lines, folders)
    reader.read(belongs)
    return reader.requests


class _PageReader:
    def __init__(self, top: Place, lines: Sequence[str], folders: list[str]) -> None:
        self.requests: list[Request] = []
        self._top = top
        self._page = Markdown(lines)
        self._digest = digest_of(lines)
        self._folders = folders
        #: The category that the page's folder stands for, if it stands for one.
        self._filed_as = formats.label_of_folder("".join(folders[-1:]))
        self._name = ""
        self._pairs: list[_Pair] = []
        #: Whether the next fence holds the signature of the heading above it.
        self._awaits_signature = False

    def _place(self, line: int) -> Place:
        return replace(self._top, line=line)

    def _fault(self, line: int, message: str, detail: str, kind: Kind = SYNTAX) -> None:
        problem = Problem(kind, message, shorten(detail, 120))
        self.requests.append(Finding(self._place(line), self._name, problem))

    @property
    def _is_optional(self) -> bool:
        """Whether the page is about another library than PyTorch, which need not be installed.

        Such pages once had a separate folder.
        """
        is_third = bool(self._filed_as) and top_level(self._name) != "torch"
        return is_third or _OPTIONAL_FOLDER in self._folders

    def read(self, belongs: bool) -> None:
        page = self._page
        line = page.headings[0].line if page.headings else 1
        title = formats.TITLE.fullmatch(page.line(line))
        if not title:
            if belongs:
                message = "Expected the page to start with '## [ 分类 ]source.api'."
                self._fault(line, message, "title")
            return
        label, self._name = " ".join(title[1].split()), formats.api_name(title[2])
        category, at_most = None, False
        try:
            category, at_most = formats.category(label)
            self._compare_with_folder(line, label)
        except MalformedError as error:
            if not belongs:
                return
            self._fault(line, str(error), "category")
        for number in sorted(
            {*(heading.line for heading in page.headings), *page.fences, *page.tables}
        ):
            if number != line:
                self._take(number)
        if not self._pairs:
            self._fault(line, f"Expected a heading '### [{self._name}](url)'.", "source")
        for ordinal, pair in enumerate(self._pairs):
            target = pair.sides[1].name if pair.sides[1:] else None
            # A constant is "called otherwise" by writing a literal, which its conversion shows.
            is_shown = at_most and bool(pair.conversions)
            if not (target or ordinal or is_shown) and category and not category.needs_no_target:
                message = f"{label} needs a target.\nExpected a heading '### [paddle.api](url)'."
                self._fault(pair.line, message, "target")
            if pair.table_heading and not pair.table:
                pair.is_damaged = True
                self._fault(pair.table_heading, _NO_TABLE, "table")
            request = MappingRequest(
                self._place(pair.line if ordinal else line),
                pair.sides[0].name,
                target,
                tuple(pair.rows),
                category if pair.table or not ordinal else None,
                is_damaged=pair.is_damaged,
                inside=tuple(pair.conversions),
                handwritten=self._handwritten(ordinal, label, line, at_most),
            )
            self.requests.append(request)
        # The rules of a folder say nothing about a page of another category.
        is_at_home = formats.folded(label) == formats.folded(self._filed_as)
        if belongs:
            self.requests += broken_rules(self._top, page, self._folders[-1] if is_at_home else "")

    def _compare_with_folder(self, line: int, label: str) -> None:
        if not self._filed_as or formats.folded(label) == formats.folded(self._filed_as):
            return
        folder = formats.folder_of_label(label)
        advice = f"move the page to {folder}" if folder else f"remove the page: {label} has none"
        message = (
            f"The title says {label}, but the folder {self._folders[-1]} is for {self._filed_as}.\n"
            f"Correct the title, or {advice}."
        )
        self._fault(line, message, "folder", MAPPING)

    def _handwritten(self, ordinal: int, label: str, title: int, at_most: bool) -> PagePair:
        pair, *later = self._pairs[ordinal : ordinal + 2]
        is_shared = len(self._pairs) > 1
        layout = Layout(
            title,
            pair.line,
            later[0].line - 1 if later else len(self._page.lines),
            tuple(side.fence for side in pair.sides),
            pair.table or (0, 0),
            is_shared,
            bool(self._filed_as),
            self._digest,
        )
        return PagePair(
            label=label,
            cells=tuple(pair.cells),
            urls=tuple(side.url for side in pair.sides),
            signatures=tuple(side.signatures for side in pair.sides),
            at_most=at_most or is_shared,
            is_first=ordinal == 0,
            optional=self._is_optional,
            language="zh",
            counts_aliases=layout.is_filed,
            layout=layout,
        )

    def _take(self, line: int) -> None:
        """Read the heading, fence or table that starts on a line."""
        awaited, self._awaits_signature = self._awaits_signature, False
        page = self._page
        if line in page.tables:
            self._table(line)
        elif line not in page.fences:
            if (heading := _API.fullmatch(page.line(line))) and heading[1].strip():
                self._heading(line, formats.api_name(heading[1]), heading[2] or "")
            elif self._pairs and page.line(line).strip("# ：:") == "参数映射":
                self._pairs[-1].table_heading = line
        elif awaited and not conversions.is_conversion(page.code(line)):
            self._signatures(line)
        else:
            self._conversions(line)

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

    def _signatures(self, fence: int) -> None:
        sides = self._pairs[-1].sides
        sides[-1].signatures, faults = formats.signatures(self._page.code(fence))
        sides[-1].fence = fence
        for fault in faults:
            message = (
                f"The signature of {sides[-1].name} cannot be read: {fault}.\n"
                "Expected name(parameter, parameter=default)."
            )
            self._fault(fence, message, f"signature of {sides[-1].name}")

    def _table(self, start: int) -> None:
        pair = self._pairs[-1] if self._pairs else None
        if not pair or pair.table or not formats.is_parameter_table(self._page.line(start)):
            return
        pair.table = start, self._page.tables[start]
        count = pair.table[1] - start - 1
        if count > limits.MAPPING_ROWS:
            pair.is_damaged = True
            limit = f"the limit of {limits.MAPPING_ROWS:,} rows"
            self._fault(start, f"The table has more than {limit}.\nShorten it.", "rows")
            return
        asked = notes.asked_to_set("\n".join(self._page.lines[pair.line : start - 1]))
        for line in range(start + 2, start + 2 + count):
            texts = cells(self._page.line(line))
            pair.cells.append((*texts, "", "")[:3])
            try:
                for row in formats.row(texts, line):
                    is_asked = not row.source and not asked.isdisjoint(row.target)
                    pair.rows.append(replace(row, explains=True) if is_asked else row)
            except MalformedError as error:
                pair.is_damaged = True
                self._fault(line, str(error), " ".join(texts[:2]))

    def _conversions(self, fence: int) -> None:
        sides = self._pairs[-1].sides if self._pairs else []
        target = sides[1].name if sides[1:] else ""
        place = self._place(fence)
        try:
            for request in conversions.read(self._page.code(fence), place, self._name, target):
                self.requests.append(replace(request, optional=self._is_optional))
                if self._pairs:
                    self._pairs[-1].conversions.append(request.place)
        except MalformedError as error:
            self._fault(place.line + error.line, str(error), "conversion")
