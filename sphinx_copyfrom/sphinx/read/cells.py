"""Code that another extension would run, and that ``check`` and ``fix`` take over from it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from docutils import nodes
from sphinx.application import Sphinx

#: The tag of a build that ``check`` or ``fix`` has started.
COMMAND_TAG = "copyfrom_command"
_ATTRIBUTE = "copyfrom_cell"


@dataclass(frozen=True)
class Cell:
    #: "ipython", "jupyter-execute" or "code-cell", which a notebook's cell counts as.
    directive: str
    argument: str
    options: Mapping[str, str]

    def has(self, name: str) -> bool:
        """Whether it has an option or a tag of that name."""
        return name in self.options or name in re.findall(r"[\w-]+", self.options.get("tags", ""))


def is_command(app: Sphinx) -> bool:
    return app.tags.has(COMMAND_TAG)


def block(code: str, cell: Cell) -> nodes.literal_block:
    language = cell.argument if cell.directive == "code-cell" and cell.argument else "ipython"
    node = nodes.literal_block(code, code, language=language)
    node[_ATTRIBUTE] = cell
    return node


def of(node: nodes.Element) -> Cell | None:
    return cast("Cell | None", node.get(_ATTRIBUTE))
