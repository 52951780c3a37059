"""The tables of a document."""

from __future__ import annotations

from dataclasses import dataclass

from .findings import Place


@dataclass(frozen=True, slots=True)
class TableCell:
    """One cell of a table."""

    #: The cell's first line. Some parsers give only a line near it.
    place: Place
    #: The text without markup, and the parts of it that are marked as code or as references.
    text: str
    code: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Table:
    """A table, whose first row holds the headings."""

    rows: tuple[tuple[TableCell, ...], ...]
    #: The reason of a ``copyfrom-skip`` that covers the table.
    skip: str = ""
