"""The ``copy-from`` directive, and the placeholder that it shares with the bare marker."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.builders import Builder
from sphinx.directives.code import container_wrapper

from ...checks.examples.markers.model import ExampleRequest, ExampleResult
from ...core.names import plain
from .. import records
from ..directive import BaseDirective, choice
from ..nodes import remove
from ..state import Renderer

_RANGE = re.compile(r"([0-9]{0,6})(-?)([0-9]{0,6})")


def placeholder(request: ExampleRequest) -> nodes.literal_block:
    """Return the empty block that stands for an example until the page is written.

    It is a real code block, so that captions, numbers and references treat it as one.
    """
    block = nodes.literal_block(language="python", force=True, highlight_args={})
    block[records.REQUEST] = request
    block.source, block.line = request.place.path, request.place.line
    return block


def _line_ranges(text: str) -> list[tuple[int, int | None]]:
    """Parse line numbers as ``code-block`` does. An open range has None as its end."""
    ranges = []
    for part in plain(text).replace(" ", "").split(","):
        match = _RANGE.fullmatch(part)
        if not match or not (match[1] or match[3]):
            raise ValueError("expected line numbers such as 1,3-5")
        first = int(match[1] or 1)
        last = None if match[2] else first
        if match[3]:
            last = int(match[3])
        if first < 1 or (last is not None and last < first):
            raise ValueError("expected rising line numbers from 1")
        ranges.append((first, last))
    return ranges


class CopyFrom(BaseDirective):
    """The ``copy-from`` directive: a marker with the options of ``code-block``."""

    readers: ClassVar[dict[str, Any]] = {
        "caption": str,
        "name": str,
        "class": directives.class_option,
        "linenos": str,
        "lineno-start": int,
        "emphasize-lines": _line_ranges,
        "force": str,
        "source": str,
        "no-run": str,
        "compare": choice("output", "exact", "none"),
    }

    def build(self) -> list[nodes.Node]:
        options = self.options
        if any(line.strip() for line in self.content):
            self.fault(
                "copy-from takes no content: the code comes from the library.\n"
                "Remove it, or end its indentation. Options go right under the directive.",
                "content",
            )
        ranges = options.get("emphasize-lines", [])
        block = placeholder(
            ExampleRequest(
                self.place,
                self.argument,
                source="source" in options,
                no_run=options.get("no-run"),
                compare=options.get("compare", ""),
                emphasized=max((last or first for first, last in ranges), default=0),
            )
        )
        block["classes"] += options.get("class", [])
        block["copyfrom_emphasized"] = ranges
        if "linenos" in options or "lineno-start" in options:
            block["linenos"] = True
        if "lineno-start" in options:
            block["highlight_args"]["linenostart"] = options["lineno-start"]
        node: nodes.Element = block
        if options.get("caption"):
            try:
                node = container_wrapper(self, block, options["caption"])
            except ValueError as error:
                self.fault(str(error), "caption")
        self.add_name(node)
        return [node]


class MarkerRenderer(Renderer):
    """Fills a marker's placeholder with the copied code."""

    request_types = (ExampleRequest,)

    def fill(
        self, node: nodes.Element, request: object, result: ExampleResult, builder: Builder
    ) -> None:
        _fill(node, result)


def _fill(block: nodes.Element, result: ExampleResult) -> None:
    ranges = block.attributes.pop("copyfrom_emphasized", [])
    if result.code is None:
        remove(block.parent if block.parent.get("literal_block") else block)
        return
    # Sphinx highlights a block only if its text equals its raw source.
    block.rawsource, block[:] = result.code, [nodes.Text(result.code)]
    block["language"] = result.language if _can_highlight(result.language) else "text"
    length = result.code.count("\n") + 1
    lines = [n for first, last in ranges for n in range(first, min(last or length, length) + 1)]
    if lines:
        block["highlight_args"]["hl_lines"] = lines


def _can_highlight(language: str) -> bool:
    """Return whether Pygments knows a language. Sphinx would warn of an unknown one."""
    from pygments.lexers import find_lexer_class_by_name
    from pygments.util import ClassNotFound

    try:
        return language in ("python", "pycon") or bool(find_lexer_class_by_name(language))
    except ClassNotFound:
        return False
