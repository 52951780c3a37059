"""The kind of finding that an include gives."""

from ...model.kinds import Kind

INCLUDE = Kind(
    "include",
    "An included file or its marker is gone, or the lines that are included by number have moved.",
    "Name the new file or marker. For line numbers, run `sphinx-copyfrom fix`.",
)
