"""Parse ``dotted.name[:selector]``, by which a marker names an example."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...core import limits
from ...core.names import is_dotted_name, plain
from ...model.findings import MalformedError, shorten


@dataclass(frozen=True, slots=True)
class Reference:
    """An object's dotted name, and a selector for one of its docstring's examples."""

    name: str
    selector: str = ""

    def __str__(self) -> str:
        return f"{self.name}:{self.selector}" if self.selector else self.name

    @property
    def numbers(self) -> tuple[int, int] | None:
        """The first and last example chosen, if they are chosen by number."""
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", self.selector)
        return (int(match[1]), int(match[2] or match[1])) if match else None


def parse_reference(text: str) -> Reference:
    """Parse ``dotted.name[:selector]``, or raise ``MalformedError``."""
    if len(text) > limits.REFERENCE_CHARACTERS:
        raise MalformedError(
            f"The reference is longer than the limit of {limits.REFERENCE_CHARACTERS:,} characters."
        )
    name, colon, selector = (part.strip() for part in plain(text).partition(":"))
    reference = Reference(name, selector)
    if not is_dotted_name(name) or (colon and not re.fullmatch(r"\w[\w .+/-]*", selector)):
        raise MalformedError(
            f"'{shorten(text)}' is not a reference.\nExpected dotted.name, dotted.name:block-name "
            "or dotted.name:2, with nothing else on the line."
        )
    if reference.numbers and not 1 <= reference.numbers[0] <= reference.numbers[1]:
        raise MalformedError(
            f"'{text}' chooses no example.\nExpected a number from 1, or a range such as 2-4."
        )
    return reference
