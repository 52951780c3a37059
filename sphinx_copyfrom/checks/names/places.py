"""Find a mention in the text that its author wrote.

Docutils gives inline nodes at best the line of their paragraph. And much that looks like a mention
was made by autosummary, napoleon or numpydoc: what is not found here is nobody's claim.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from docutils import nodes
from sphinx.environment import BuildEnvironment

from ...model.findings import Place
from ...sphinx.read import docstrings, shown_docstrings
from ...sphinx.read.docstrings import Docstring

#: Docutils gives a title the line of its underline, and a term a line of its definition.
_LATE_BY = 2


@dataclass(frozen=True)
class Spot:
    place: Place
    #: How often its line has the same name before it. None if the line is only near.
    nth: int | None
    docstring: Docstring | None


class Locator:
    """For one page. Each place is given out once, so equal mentions are found one by one."""

    def __init__(self, env: BuildEnvironment) -> None:
        self._env = env
        self._files: dict[str, list[str]] = {}
        self._taken: set[tuple[object, int, int]] = set()

    def find(
        self, node: nodes.Element, name: str, before: str, after: str, is_entry: bool
    ) -> Spot | None:
        """``before`` and ``after`` are patterns for what stands round the name in its line.

        ``is_entry`` says that it is one of a docstring's See Also.
        """
        while not (node.source and node.line) and node.parent:
            node = node.parent
        source = node.source or str(self._env.doc2path(self._env.docname))
        if not docstrings.is_source(source):
            path, start = str(Path(source).absolute()), max(0, (node.line or 1) - 1)
            lines = self._lines(path)
            order = [range(start, len(lines)), range(min(start, len(lines)))[::-1]]
            if isinstance(node, nodes.title | nodes.term) or isinstance(node.parent, nodes.title):
                order.insert(0, range(max(0, start - _LATE_BY), min(start, len(lines))))
            for index, nth in self._free(path, lines, order, name, before, after):
                return Spot(Place(self._env.docname, path, index + 1), nth, None)
            return None
        # The last first: autosummary may have asked for the same docstring before.
        for each in reversed(docstrings.behind(self._env, source)):
            titles = (n for n, line in enumerate(each.written) if "see also" in line.lower())
            order = [range(next(titles, 0) if is_entry else 0, len(each.written))]
            for index, nth in self._free(each, each.written, order, name, before, after):
                place = shown_docstrings.place_of(self._env, each, index)
                return Spot(place, nth if each.is_found else None, each)
        return None

    def _free(
        self,
        owner: object,
        lines: Sequence[str],
        order: list[range],
        name: str,
        before: str,
        after: str,
    ) -> Iterator[tuple[int, int]]:
        for index in (n for each in order for n in each if name in lines[n]):
            line = lines[index]
            at = -1
            for nth in range(line.count(name)):
                at = line.index(name, at + 1)
                is_it = re.search(f"(?:{before})$", line[:at]) and re.match(
                    after, line[at + len(name) :]
                )
                if is_it and (owner, index, at) not in self._taken:
                    self._taken.add((owner, index, at))
                    yield index, nth

    def _lines(self, path: str) -> list[str]:
        if path not in self._files:
            try:
                text = Path(path).read_text(self._env.config.source_encoding, "replace")
            except (OSError, ValueError):  # Such as "<autosummary>".
                text = ""
            self._files[path] = text.split("\n")
        return self._files[path]
