"""The ``api-conversion`` directive."""

from __future__ import annotations

import math
import re
from typing import Any, ClassVar

from docutils import nodes

from ...core import limits
from ...core.names import is_dotted_name
from ...core.text import Phrase
from ...examples.requirements import parse_requirements
from ...model.findings import MalformedError
from ...sphinx import records
from ...sphinx.directive import BaseDirective, choice
from ...sphinx.nodes import paragraph
from ..model.conversion import ConversionRequest

_GIVEN = Phrase("Given", "前提")


def _tolerance(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError("expected a number, 0 or more")
    return float(text)


def _comparison(text: str) -> tuple[str, tuple[str, ...]]:
    """Read ``:compare:``, and the one or two exceptions that may follow ``raises``."""
    word, *names = text.replace(",", " ").split() or [""]
    word = choice("value", "unordered", "shape", "output", "raises", "none")(word)
    if names and (word != "raises" or len(names) > 2 or not all(map(is_dotted_name, names))):
        raise ValueError("expected one word, or 'raises' with one exception or one for each side")
    return word, tuple(names)


class ApiConversion(BaseDirective):
    """The directive that shows one task written with two libraries."""

    readers: ClassVar[dict[str, Any]] = {
        "compare": _comparison,
        "kinds": choice("strict", "loose"),
        "rtol": _tolerance,
        "atol": _tolerance,
        "requires": parse_requirements,
    }

    def build(self) -> list[nodes.Node]:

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
        options = dict(self.options)
        options["compare"], options["exceptions"] = options.get("compare", ("value", ()))
        request = ConversionRequest(
            self.place, (source, target), (code[0], code[1]), given, **options
        )
        container = _nodes(request, self.config.language)
        container[records.REQUEST] = request
        self.set_source_info(container)
        return [container]


def _nodes(request: ConversionRequest, language: str) -> nodes.container:
    container = nodes.container(classes=["copyfrom-conversion"])
    titles = (_GIVEN.in_language(language), *request.libraries)
    for index, (title, text) in enumerate(zip(titles, (request.given, *request.code), strict=True)):
        if text:
            block = nodes.literal_block(text, text, language="python", force=True)
            block[records.TAKEN] = True
            heading = paragraph(nodes.strong(title, title))
            role = "copyfrom-side" if index else "copyfrom-given"
            container += nodes.container("", heading, block, classes=[role])
    return container


def split_sides(text: str, libraries: tuple[str, str]) -> tuple[str, str, str]:
    """Return the code under ``# given`` and under each library's name."""
    wanted = [name.lower() for name in libraries]
    parts: list[list[str]] = [[], [], []]
    current, seen = 0, set()
    for number, line in enumerate(text.split("\n")):
        match = re.fullmatch(r"[#＃] *([\w.@]+) *[:：]?", line.strip())
        word = match[1].lower() if match else ""
        # Both sides may be of one library, as in a guide from its old API to its new one.
        free = [n for n, name in enumerate(["given", *wanted]) if name == word and n not in seen]
        if free:
            current = free[0]
            seen.add(current)
        elif word in wanted:
            raise MalformedError(f"'{line.strip()}' stands twice.\nUse two conversions.", number)
        else:
            parts[current].append(line)
    given, *sides = ("\n".join(part).strip("\n") for part in parts)
    for name, code in zip(libraries, sides, strict=True):
        if not code.strip():
            raise MalformedError(
                f"The conversion has no code for {name}.\nExpected a line '# {libraries[0]}' "
                f"before one side and a line '# {libraries[1]}' before the other."
            )
    return given, sides[0], sides[1]
