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
    #: How many characters follow it. The page's line may have a margin that the code lacks.
    after: int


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
    #: The release that a comment or a title says the code is for, such as ``3`` for ``# 3.x``.
    release: str = ""
    #: Whether its last part is called on an instance of what the rest names, if that is a class.
    on_instance: bool = False


@dataclass(frozen=True, slots=True)
class CodeRequest:
    place: Place
    uses: tuple[Use, ...]
    #: Why it could not be read.
    obstacle: str = ""
    #: Whether the lines are certain, so that the file may be edited.
    is_exact: bool = True
    #: For one that is meant to be whole and does not parse.
    syntax: tuple[Place, Problem] | None = None


@dataclass(frozen=True, slots=True)
class CodeResult:
    status: Status
    reason: str = ""
    #: The names that were followed into a library, those with a finding first.
    names: tuple[str, ...] = ()
