"""The ``api-mapping-index`` directive."""

from __future__ import annotations

from typing import Any, ClassVar

from docutils import nodes

from ...sphinx import records
from ...sphinx.directive import BaseDirective
from ..index.model import IndexRequest


def _depth(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("expected a whole number of dots")
    return int(text)


class ApiMappingIndex(BaseDirective):
    """The directive that lists the mappings under a prefix."""

    readers: ClassVar[dict[str, Any]] = {"depth": _depth, "unmapped": str}

    def build(self) -> list[nodes.Node]:
        unmapped = "unmapped" in self.options
        fewest = 1 if unmapped else 0
        names = self.dotted_names(range(fewest, 2), "one dotted prefix, such as torch.optim")
        container = nodes.container(classes=["copyfrom-index"])
        depth = self.options.get("depth")
        container[records.REQUEST] = IndexRequest(self.place, "".join(names), depth, unmapped)
        self.set_source_info(container)
        return [container, *self.parse_content_to_nodes()]
