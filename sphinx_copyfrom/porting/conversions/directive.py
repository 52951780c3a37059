"""``api-conversion``."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from docutils import nodes

from ...core import limits
from ...core.findings import MalformedError
from ...core.words import Phrase
from ...examples.requirements import parse_requirements
from ...pages import records
from ...pages.directive import Directive, choice
from ...pages.nodes import paragraph
from .model import ConversionRequest

_GIVEN = Phrase("Given", "前提")


def _tolerance(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError("expected a number, 0 or more")
    return float(text)


class ApiConversion(Directive):
    readers: ClassVar[dict[str, Any]] = {
        "compare": choice("value", "unordered", "shape", "output", "raises", "none"),
        "kinds": choice("strict", "loose"),
        "rtol": _tolerance,
        "atol": _tolerance,
        "requires": parse_requirements,
    }

    def build(self) -> list[nodes.Node]:
        from .snippets import split_sides

        text = "\n".join(self.content)
        try:
            source, target = self.dotted_names(range(2, 3), "the names of two libraries")
            if len(text) > limits.CONVERSION_CHARACTERS:
                limit = f"{limits.CONVERSION_CHARACTERS:,} characters"
                raise MalformedError(f"The conversion is longer than the limit of {limit}.")
            given, *code = split_sides(text, (source, target))
        except MalformedError as error:
            self.fault(
                str(error), self.name, self.content_place(error.line) if error.line else None
            )
            return [nodes.literal_block(text, text, language="text")] if text else []
        request = ConversionRequest(
            self.place, (source, target), (code[0], code[1]), given, **self.options
        )
        container = _nodes(request, self.config.language)
        container[records.REQUEST] = request
        self.set_source_info(container)
        return [container]


def _nodes(request: ConversionRequest, language: str) -> nodes.container:
    container = nodes.container(classes=["copyfrom-conversion"])
    titles = (_GIVEN.said_in(language), *request.libraries)
    for index, (title, text) in enumerate(zip(titles, (request.given, *request.code), strict=True)):
        if text:
            block = nodes.literal_block(text, text, language="python", force=True)
            heading = paragraph(nodes.strong(title, title))
            role = "copyfrom-side" if index else "copyfrom-given"
            container += nodes.container("", heading, block, classes=[role])
    return container
