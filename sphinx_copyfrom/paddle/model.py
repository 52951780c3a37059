"""What only the site's own page format says about a mapping."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..core.edits import Edit, TextFile
from ..porting.model.mapping import Handwritten, MappingRequest
from .page_lines import Layout, PageLines

if TYPE_CHECKING:
    from ..porting.mappings.fix.plan import FixPlan


@dataclass(frozen=True, slots=True)
class PagePair(Handwritten):
    """One source and target of a mapping page. It is the ``Fixer`` of their request."""

    layout: Layout

    def fix(self, request: MappingRequest, plan: FixPlan, file: TextFile) -> list[Edit]:
        from .fixes import fix

        return fix(request, plan, PageLines(file, self.layout))

    def rename(self, request: MappingRequest, old: str, new: str, file: TextFile) -> list[Edit]:
        from .fixes import rename

        return rename(old, new, PageLines(file, self.layout))
