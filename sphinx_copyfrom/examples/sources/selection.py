"""Choose the example that a reference names."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...core import limits
from ...core.names import is_dotted_name, plain
from ...model.findings import MalformedError, did_you_mean, shorten
from ...readers.pieces import Form, Piece, scan
from ...worker.identifiers import identifiers
from ..lines import code_in

_MOST_LISTED = 20


class NoExampleError(LookupError):
    """The docstring has no such example. The message says what it has instead."""


@dataclass(frozen=True)
class Selection:
    """The pieces of a docstring that an example shows, and those that run before it."""

    shown: tuple[Piece, ...]
    #: Earlier paragraphs, which run first but are not shown.
    unseen: tuple[Piece, ...] = ()
    #: Prompts that doctest would run first, though they are no example. They may fail.
    aside: tuple[Piece, ...] = ()

    @property
    def is_python(self) -> bool:
        return self.shown[0].is_python


def _names(pieces: list[Piece]) -> tuple[set[str], set[str]]:
    """Return the names that the pieces bind, and the names that they only read."""
    names = identifiers(*map(code_in, pieces))
    return set(names.bound), set(names.free)


class Examples:
    """The examples of one docstring."""

    def __init__(self, docstring: str) -> None:
        pieces = list(scan(docstring))
        heading = next((piece.start for piece in pieces if piece.form is Form.HEADING), None)
        self._pieces = pieces
        self._heading = heading
        self._blocks = [piece for piece in pieces if piece.form is Form.BLOCK]
        sought = [piece for piece in pieces if piece.start >= (heading or 0)]
        python = [
            piece
            for piece in sought
            if piece.form is Form.PARAGRAPH or (piece.form is Form.BLOCK and piece.is_python)
        ]
        self.share_names = bool(python) and python[0].form is Form.PARAGRAPH
        if self.share_names:
            # Doctest does not see markup, so a later paragraph may lean on a block's prompts.
            self.numbered = [piece for piece in python if piece.has_prompts]
        elif python or heading is None:
            self.numbered = [piece for piece in python if piece.form is Form.BLOCK]
        else:
            self.numbered = [p for p in sought if p.form is Form.LITERAL and p.is_python]

    @property
    def selectors(self) -> list[str]:
        """Every selector that chooses one example."""
        names = [block.name for block in self._blocks if block.name]
        numbers = [str(n) for n, piece in enumerate(self.numbered, 1) if not piece.name]
        return list(dict.fromkeys(names + numbers))

    def select(self, reference: Reference) -> Selection:
        """Return the example that a reference names, or raise ``NoExampleError``."""
        named = [block for block in self._blocks if block.name == reference.selector != ""]
        if len(named) > 1:
            raise NoExampleError(
                f"{reference.name} has {len(named)} blocks named '{reference.selector}'.\n"
                "Rename all but one of them in the docstring, or choose by number."
            )
        if named:
            return Selection((named[0],))
        if not reference.selector and self.numbered:
            if self.share_names:
                return self._with_aside(tuple(self.numbered), ())
            return Selection((self.numbered[0],))
        first, last = reference.numbers or (0, 0)
        if first and last <= len(self.numbered):
            chosen = tuple(self.numbered[first - 1 : last])
            if self.share_names:
                return self._with_aside(chosen, tuple(self.numbered[: first - 1]))
            if first == last:
                return Selection(chosen)
            raise NoExampleError(
                f"{reference.name} has no example '{reference.selector}': its examples are "
                "blocks, which run alone.\nCopy each with a marker of its own."
            )
        raise NoExampleError(self._explain(reference))

    def _with_aside(self, shown: tuple[Piece, ...], unseen: tuple[Piece, ...]) -> Selection:
        """Return the selection, with the earlier prompts that doctest would also run."""
        earlier = [p for p in self._pieces if p.start < shown[-1].start and p.has_prompts]
        above = [piece for piece in earlier if piece.start < (self._heading or 0)]
        fenced = [piece for piece in earlier[len(above) :] if not piece.is_python]
        # What stands above the heading is often a sketch, so it runs only for a name that it gives.
        if above and _names(above)[0].isdisjoint(_names([*unseen, *shown])[1]):
            above = []
        return Selection(shown, unseen, (*above, *fenced))

    def _explain(self, reference: Reference) -> str:
        """Return the message for a reference that names no example."""
        wanted = f" '{reference.selector}'" if reference.selector else ""
        lines = [f"{reference.name} has no example{wanted}."]
        if selectors := self.selectors:
            near = "" if reference.numbers else did_you_mean(reference.selector, selectors)
            more = ", …" if len(selectors) > _MOST_LISTED else ""
            lines.append(f"{near} It has: {', '.join(selectors[:_MOST_LISTED])}{more}.".strip())
        elif self._heading is not None and any(piece.has_prompts for piece in self._pieces):
            lines.append("Its docstring has prompts, but no Python under the Examples heading.")
        elif languages := sorted({block.language for block in self._blocks} - {""}):
            lines.append(f"Its docstring has only these blocks: {', '.join(languages)}.")
        if misplaced := next((b for b in self._blocks if ":name:" in b.stray), None):
            lines.append(
                f"A block has '{shorten(misplaced.stray)}' on the directive's own line. "
                "Move :name: to the next line, indented."
            )
        elif not selectors:
            lines.append("Add an example to the docstring, or write the code in the page.")
        return "\n".join(lines)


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
