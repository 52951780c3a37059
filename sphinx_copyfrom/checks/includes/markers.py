"""Find the part of a file that the markers of an include choose."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence

from ...core.pysource import parse
from ...model.findings import did_you_mean
from ...model.includes import Include, IncludeForm

_SECTION = re.compile(r"-+8<-+[ \t]+\[ *start *: *([\w-]+) *\]")


class MissingMarkerError(Exception):
    """A file lacks what an option names. ``hint`` may suggest what was meant."""

    def __init__(self, option: str, marker: str, hint: str) -> None:
        super().__init__(marker)
        self.option, self.marker, self.hint = option, marker, hint


def numbered_part(include: Include, lines: Sequence[str]) -> Sequence[str]:
    """Return the lines that an include's numbers count.

    Raises ``MissingMarkerError``, or ``SyntaxError`` if an object is sought in what is not Python.
    """
    if include.form is IncludeForm.LITERALINCLUDE:
        for option, marker in include.markers:
            lines = _narrowed(lines, option, marker)
        return lines
    text = "\n".join(lines)
    for option, marker in include.markers:
        if option == "section":
            if marker not in (names := _SECTION.findall(text)):
                raise MissingMarkerError(option, marker, did_you_mean(marker, names))
        elif marker in text:
            text = text.partition(marker)[2]
        else:
            raise _missing(option, marker, lines)
    return lines


def _narrowed(lines: Sequence[str], option: str, marker: str) -> Sequence[str]:
    """Return what one option of ``literalinclude`` leaves, by Sphinx's rules."""
    if option == "pyobject":
        spans = dict(_definitions(parse("\n".join(lines)), ""))
        if marker not in spans:
            raise MissingMarkerError(option, marker, did_you_mean(marker, spans))
        return lines[spans[marker]]
    for index, line in enumerate(lines):
        if marker in line and (index or option != "end-before"):
            cut = index + 1 if option in ("start-after", "end-at") else index
            return lines[cut:] if option.startswith("start") else lines[:cut]
    raise _missing(option, marker, lines)


def _missing(option: str, marker: str, lines: Sequence[str]) -> MissingMarkerError:
    others = (line.strip() for line in lines if marker not in line)
    return MissingMarkerError(option, marker, did_you_mean(marker, others))


def _definitions(node: ast.AST, prefix: str) -> Iterator[tuple[str, slice]]:
    """Yield the dotted name and the lines of each class and function below a node."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(each.lineno for each in (child, *child.decorator_list))
            yield prefix + child.name, slice(first - 1, child.end_lineno)
            yield from _definitions(child, f"{prefix}{child.name}.")
        elif not isinstance(child, ast.expr):
            yield from _definitions(child, prefix)
