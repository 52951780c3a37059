"""Read the options and the line numbers of an include, as reST, MyST and MkDocs write them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..model.findings import Place
from ..model.includes import Include, IncludeForm, LineNumber, LineRange

#: The first line of an include in reST or in MyST.
DIRECTIVE = re.compile(
    r"(?P<margin>[\s>*+-]*)(?:\.\. +(?=\w+ ?::)|(?P<fence>[`~:]{3,}) *\{)"
    r"(?P<directive>(?:literal)?include)(?: ?::|\})\s+(?P<name>[^\s<].*?)\s*",
    re.IGNORECASE,
)
_MARKERS = ("pyobject", "start-after", "start-at", "end-before", "end-at")
_OPTION = re.compile(r"[\s>]*(?P<colon>:?)(?P<name>[\w-]+):(?:\s+(?P<value>.*?))?\s*")
_YAML_VALUE = re.compile(r"""(["'])(.*)\1(?:\s+#.*)?|(.*?)(?:(?:^|\s+)#.*)?""")
_RANGE = re.compile(r"(\d{1,9})?(?:([:-])(\d{1,9})?)?")


@dataclass(frozen=True, slots=True)
class _Option:
    value: str
    line: int
    column: int


def read_directive(place: Place, lines: Sequence[str], path: str, skip: str = "") -> Include | None:
    """Return the include of ``path`` that stands at a place. ``lines`` start at that place."""
    if not (head := DIRECTIVE.fullmatch(lines[0])):
        return None
    options = dict(_options(lines, place.line, is_myst=bool(head["fence"])))
    if head["directive"].lower() == "include":
        form, ranges = IncludeForm.INCLUDE, _start_and_end(options)
    else:
        form, given = IncludeForm.LITERALINCLUDE, options.get("lines")
        ranges = ranges_in(given.value, given.line, given.column) if given else ()
    markers = tuple((name, options[name].value) for name in _MARKERS if name in options)
    encoding = options["encoding"].value if "encoding" in options else ""
    return Include(place, form, head["name"], path, markers, ranges, encoding, skip)


def ranges_in(
    text: str, line: int, column: int, lone_is_open: bool = False
) -> tuple[LineRange, ...]:
    """Return the ranges in a text such as "1-5,8" at a place, or none if it has anything else.

    With ``lone_is_open``, a number on its own is the first line of the rest of the file.
    """
    ranges = []
    for part in re.finditer(r"[^,\s]+", text):
        if not (found := _RANGE.fullmatch(text, part.start(), part.end())):
            return ()
        first, last = (
            LineNumber(line, column + found.start(n), int(found[n])) if found[n] else None
            for n in (1, 3)
        )
        ranges.append(LineRange(first, last if found[2] or lone_is_open else first))
    return tuple(each for each in ranges if each.first or each.last)


def _start_and_end(options: dict[str, _Option]) -> tuple[LineRange, ...]:
    """Return the range of ``start-line`` and ``end-line``, which are the bounds of a slice."""
    first, last = (
        LineNumber(given.line, given.column, int(given.value), origin)
        if (given := options.get(name)) and re.fullmatch(r"[0-9]{1,9}", given.value)
        else None
        for name, origin in (("start-line", 0), ("end-line", 1))
    )
    return (LineRange(first, last),) if first or last else ()


def _options(lines: Sequence[str], first: int, is_myst: bool) -> Iterator[tuple[str, _Option]]:
    """Yield the options below a directive's first line, except those that hold a template."""
    is_yaml = is_myst and "".join(lines[1:2]).strip(" \t>") == "---"
    for index in range(2 if is_yaml else 1, len(lines)):
        found = _OPTION.fullmatch(lines[index])
        if not found or not (found["colon"] or is_yaml):
            return
        value, start = found["value"] or "", found.start("value")
        if is_myst and (scalar := _YAML_VALUE.fullmatch(value)):
            if "\\" in value or "''" in value or value[:1] in ("|", ">"):
                continue
            group = 2 if scalar[1] else 3
            value, start = scalar[group], start + scalar.start(group)
        if value and "{{" not in value:
            yield found["name"].lower(), _Option(value, first + index, start + 1)
