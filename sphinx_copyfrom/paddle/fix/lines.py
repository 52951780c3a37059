"""The lines of one pair of a mapping page, while they are being fixed."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from ...core.codec import digest
from ...model.edits import Edit, TextFile
from ..markdown import Markdown


@dataclass(frozen=True, slots=True)
class Layout:
    """Where the parts of one pair are in its page, as line numbers. A missing part is at 0."""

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
    #: Whether the page lies in a category's folder, and so under today's rule book.
    is_filed: bool
    #: The digest of the page's text when it was read.
    digest: str


class AmbiguousFixError(Exception):
    """The right fix is ambiguous, so a person has to make it."""


def digest_of(lines: Iterable[str]) -> str:
    """Return a digest of the lines that ignores blank lines at the end."""
    return digest("\n".join(lines).rstrip("\n"))


class PageLines:
    """The lines of one pair, with pending changes. Line numbers stay those of the file."""

    def __init__(self, file: TextFile, layout: Layout) -> None:
        self.file, self.layout = file, layout
        self._new: dict[int, list[str]] = {}
        self.lines = range(layout.first, min(layout.last, len(file.lines)) + 1)
        read = Markdown(file.lines)
        self.fences, self.in_code = read.fences, read.in_code
        self.headings = [heading for heading in read.headings if heading.line in self.lines]

    @property
    def is_as_read(self) -> bool:
        """Whether the file is unchanged since the page was read."""
        return digest_of(self.file.lines) == self.layout.digest

    def __getitem__(self, number: int) -> str:
        """Return the text that now stands in the place of a line."""
        return "\n".join(self._new.get(number, [self.file.lines[number - 1]]))

    def __setitem__(self, number: int, text: str) -> None:
        self._new[number] = text.split("\n")

    def text(self, numbers: Iterable[int]) -> str:
        """Return the current text of these lines, without the removed ones."""
        return "\n".join(self[number] for number in numbers if self._new.get(number) != [])

    def append(self, text: str) -> None:
        """Add a paragraph after the last line of the pair that is not blank."""
        last = max(number for number in self.lines if self[number].strip())
        self[last] = f"{self[last]}\n\n{text}"

    def trim(self) -> None:
        """Remove the blank lines that a removal has left at the end of the file."""
        last = max(number for number in self.lines if self[number].strip())
        rest = range(last + 1, self.lines.stop)
        if self.lines.stop > len(self.file.lines) and any(n in self._new for n in rest):
            self.remove(rest)

    def remove(self, numbers: Iterable[int]) -> None:
        self._new.update((number, []) for number in numbers)

    def replace(self, numbers: range, text: str) -> None:
        if text != self.text(numbers):
            self.remove(numbers)
            self[numbers.start] = text

    @property
    def summary(self) -> range:
        """The lines between the last signature and the next heading, table or code."""
        apis = [heading.line for heading in self.headings if heading.text.startswith("[")]
        start = max([self.fences.get(max(self.layout.fences), self.layout.first), *apis[:2]]) + 1
        stops = [*(heading.line for heading in self.headings), *self.fences, self.layout.table[0]]
        return range(
            start, min((n for n in stops if start <= n < self.lines.stop), default=self.lines.stop)
        )

    def edits(self) -> list[Edit]:
        """Return the pending changes, as one edit for each run of adjacent lines."""
        runs = itertools.groupby(enumerate(sorted(self._new)), lambda pair: pair[1] - pair[0])
        edits = []
        for _, run in runs:
            numbers = [number for _, number in run]
            new = [line for number in numbers for line in self._new[number]]
            edits.append(self.file.edit(numbers[0], len(numbers), new))
        return [edit for edit in edits if edit.old or edit.new]
