"""What only the site's own page format says about a mapping."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model.edits import Edit, TextFile
from ..porting.model.mapping import Handwritten, MappingRequest
from .fix.lines import Layout, PageLines
from .formats import SAME

if TYPE_CHECKING:
    from ..porting.mappings.fix.plan import FixPlan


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

    def advice(self, request: MappingRequest, plan: FixPlan) -> str:
        from .fix.page import needs_no_page

        is_spent = needs_no_page(plan, self.layout)
        return f"Remove this page: the mapping is now {SAME}, which has none." * is_spent
