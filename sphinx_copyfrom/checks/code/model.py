"""What a block of code that is never run says about the libraries that it uses."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place, Problem, Status
from ...model.kinds import Kind

CODE = Kind(
    "code",
    "A call in a block of code has an argument that the library does not take.",
    "Correct the call. If the block shows an old API on purpose, put `copyfrom-skip` before it.",
)


@dataclass(frozen=True, slots=True)
class Call:
    positional: int
    keywords: tuple[str, ...]
    #: Whether it has ``...`` or ``**mapping`` among its arguments.
    is_vague: bool = False


@dataclass(frozen=True, slots=True)
class Word:
    """Where one part of a name is written."""

    line: int
    #: In a request, the file's column after its last character, or 0 if that is not known.
    #: While a block is read, the offset of that end from the end of the line.
    end: int


@dataclass(frozen=True, slots=True)
class Release:
    """The release that a comment or a title says some code is for."""

    #: Such as ``3`` for ``# 3.x``, or "old" if the text gives no number.
    number: str
    guess: str


@dataclass(frozen=True, slots=True)
class Use:
    #: In full, or as written if ``imported`` is 0.
    name: str
    #: How many of its parts an import gave.
    imported: int
    #: Of the name's last parts, as far as the code spells them as the library does.
    words: tuple[Word, ...]
    line: int
    is_import: bool = False
    call: Call | None = None
    #: For a name that nothing has bound: the modules from which ``*`` was imported, latest first.
    stars: tuple[str, ...] = ()
    release: Release | None = None
    #: Whether its last part is called on an instance of what the rest names, if that is a class.
    on_instance: bool = False


@dataclass(frozen=True, slots=True)
class CodeRequest:
    place: Place
    uses: tuple[Use, ...]
    #: Why it could not be read.
    obstacle: str = ""
    #: For one that is meant to be whole and does not parse.
    syntax: tuple[Place, Problem] | None = None
    #: The guesses for which some of its uses, or its syntax, are not checked.
    excused_by: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class CodeResult:
    status: Status
    reason: str = ""
    #: The names that were followed into a library, those with a finding first.
    names: tuple[str, ...] = ()
    excused_by: tuple[str, ...] = ()
