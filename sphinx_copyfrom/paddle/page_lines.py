"""The lines of one pair of a mapping page, while they are being fixed."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..core.codec import digest
from ..core.edits import Edit, TextFile

_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_HEADING = re.compile(r" {0,3}(#{1,6})\s+(.*)")


@dataclass(frozen=True, slots=True)
class Layout:
    """Line numbers, or 0 for what the page does not have."""

    title: int
    #: The pair's part of the page.
    first: int
    last: int
    #: The opening of each side's fence of signatures.
    fences: tuple[int, ...]
    #: The table's header and its last row.
    table: tuple[int, int]
    #: Whether other pairs share the title.
    is_shared: bool
    #: Of the text that was read, which an extension may have changed from the file's.
    digest: str


@dataclass(frozen=True, slots=True)
class Heading:
    line: int
    level: int
    text: str


def digest_of(lines: Iterable[str]) -> str:
    return digest("\n".join(lines).rstrip("\n"))


class PageLines:
    def __init__(self, file: TextFile, layout: Layout) -> None:
        self.file, self.layout = file, layout
        self._new: dict[int, list[str]] = {}
        self.lines = range(layout.first, min(layout.last, len(file.lines)) + 1)
        #: The closing line of each fence, by its opening one.
        self.fences: dict[int, int] = {}
        self.headings: list[Heading] = []
        opened, mark = 0, ""
        for number, line in enumerate(file.lines, 1):
            if opened:
                if line.strip().startswith(mark) and not line.strip().strip(mark[0]):
                    self.fences[opened], opened = number, 0
            elif fence := _FENCE.match(line):
                opened, mark = number, fence[1]
            elif (heading := _HEADING.match(line)) and number in self.lines:
                self.headings.append(Heading(number, len(heading[1]), heading[2].strip()))
        self.in_code = {n for first, last in self.fences.items() for n in range(first, last + 1)}

    @property
    def is_as_read(self) -> bool:
        return digest_of(self.file.lines) == self.layout.digest

    def __getitem__(self, number: int) -> str:
        """What stands in the place of that line by now."""
        return "\n".join(self._new.get(number, [self.file.lines[number - 1]]))

    def __setitem__(self, number: int, text: str) -> None:
        self._new[number] = text.split("\n")

    def text(self, numbers: Iterable[int]) -> str:
        return "\n".join(self[number] for number in numbers if self._new.get(number) != [])

    def remove(self, numbers: Iterable[int]) -> None:
        self._new.update((number, []) for number in numbers)

    def replace(self, numbers: range, text: str) -> None:
        if text != self.text(numbers):
            self.remove(numbers)
            self[numbers.start] = text

    @property
    def summary(self) -> range:
        """The lines between the last signature and the next heading, table or code."""
        apis = [each.line for each in self.headings if each.text.startswith("[")]
        start = max([self.fences.get(max(self.layout.fences), self.layout.first), *apis[:2]]) + 1
        stops = [*(each.line for each in self.headings), *self.fences, self.layout.table[0]]
        return range(
            start, min((n for n in stops if start <= n < self.lines.stop), default=self.lines.stop)
        )

    def edits(self) -> list[Edit]:
        runs = itertools.groupby(enumerate(sorted(self._new)), lambda pair: pair[1] - pair[0])
        edits = []
        for _, run in runs:
            numbers = [number for _, number in run]
            new = [line for number in numbers for line in self._new[number]]
            edits.append(self.file.edit(numbers[0], len(numbers), new))
        return [edit for edit in edits if edit.old or edit.new]
