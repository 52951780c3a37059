"""What only the site's own page format says about a mapping."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..core.edits import Edit, TextFile
from ..porting.mappings.model import MappingRequest
from .page_lines import Layout, PageLines

if TYPE_CHECKING:
    from ..porting.mappings.plan import FixPlan


@dataclass(frozen=True, slots=True)
class PagePair:
    """One source and target of a mapping page. It is the ``OwnText`` of their request."""

    label: str
    cells: tuple[tuple[str, ...], ...]
    urls: tuple[str, ...]
    signatures: tuple[tuple[str, ...], ...]
    at_most: bool
    #: Which of the page's pairs this is, from 0.
    ordinal: int
    optional: bool
    layout: Layout

    @property
    def is_first(self) -> bool:
        return self.ordinal == 0

    @property
    def source_calls_only(self) -> bool:
        # The site's rule book counts as the same whatever covers all that PyTorch accepts.
        return True

    def fix(self, request: MappingRequest, plan: FixPlan, file: TextFile) -> list[Edit]:
        from .fixes import fix

        return fix(request, plan, PageLines(file, self.layout))

    def rename(self, request: MappingRequest, old: str, new: str, file: TextFile) -> list[Edit]:
        from .fixes import rename

        return rename(old, new, PageLines(file, self.layout))
