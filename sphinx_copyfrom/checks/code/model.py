"""What a block of code says about the libraries that it uses, as far as its text tells."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ...model.findings import Place, Problem, Status
from ...model.kinds import Kind

CODE = Kind(
    "code",
    "A call in a block of code has an argument that the library does not take, or the block uses "
    "a name that it has plainly forgotten to define.",
    "Correct the code. If the block shows an old API on purpose, put `copyfrom-skip` before it.",
)
#: An expression with more steps counts as unknown, which bounds the work for a long chain.
_MOST_STEPS = 60


@dataclass(frozen=True, slots=True)
class PageClass:
    """A class that a page defines. The members and bases of the page's other classes are in it."""

    name: str
    bases: tuple[Value, ...]
    members: tuple[tuple[str, Value], ...]


@dataclass(frozen=True, slots=True)
class Value:
    """An expression, as the steps that lead to it from a name or from a class of the page."""

    #: A dotted name that was imported, or a name that the page has not bound. A root that starts
    #: with a dot was bound to something that the page does not show, as by a relative import.
    root: str | PageClass
    #: As in ``worker.protocol.follow``.
    steps: tuple[str, ...] = ()
    is_imported: bool = False
    #: For a name that is not bound: the modules from which ``*`` was imported, the latest first,
    #: and the module that the page is describing.
    stars: tuple[str, ...] = ()
    module: str = ""
    #: The variable through which it has come from an earlier block, and its steps until then.
    carried: tuple[str, int] | None = field(default=None, compare=False)

    def then(self, *steps: str) -> Value:
        """Return the value after further steps."""
        if self in (UNKNOWN, STANDARD):
            return self
        is_too_long = len(self.steps) + len(steps) > _MOST_STEPS
        return UNKNOWN if is_too_long else replace(self, steps=(*self.steps, *steps))


#: A value that may be anything, and one that comes from Python itself, such as a literal.
UNKNOWN, STANDARD = Value(""), Value("builtins", is_imported=True)


@dataclass(frozen=True, slots=True)
class Call:
    """The arguments of a call."""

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
    """An import, a name, or a chain of attributes, with the call that is made of it."""

    value: Value
    #: How many of the value's last parts this use spells out. The others come from earlier code.
    written: int
    #: Of the last parts, as far as the code spells them as the library does.
    words: tuple[Word, ...]
    line: int
    is_import: bool = False
    call: Call | None = None
    release: Release | None = None
    #: Whether a run of the block may pass it by, since it is in a function or has ``+SKIP``.
    is_unreached: bool = False
    #: As in its value, whose equality leaves it out.
    carried: tuple[str, int] | None = None


@dataclass(frozen=True, slots=True)
class Unbound:
    """A name that a block reads, and that no code before it has bound."""

    value: Value
    line: int
    #: The attribute that is read from it, if one is.
    attribute: str = ""
    #: The method that uses it, if it is ``self`` and the method takes no such parameter.
    method: str = ""


@dataclass(frozen=True, slots=True)
class CodeRequest:
    """One block."""

    place: Place
    uses: tuple[Use, ...]
    #: Why it could not be read.
    obstacle: str = ""
    #: For one that is meant to be whole and does not parse.
    syntax: tuple[Place, Problem] | None = None
    #: The guesses for which some of its uses, or its syntax, are not checked.
    excused_by: tuple[str, ...] = ()
    #: The names that it binds in any scope, apart from parameters, with their values.
    bindings: tuple[tuple[str, Value], ...] = ()
    #: The attributes that it sets, and the members of its classes.
    attributes: tuple[str, ...] = ()
    #: The names of its functions' parameters.
    parameters: tuple[str, ...] = ()
    unbound: tuple[Unbound, ...] = ()
    #: Whether it starts with imports and leaves nothing out, as a whole file does.
    looks_whole: bool = False
    #: The name of the object in whose docstring it is.
    docstring: str = ""
    #: Whether it has prompts or a directive that asks for a run.
    is_example: bool = False
    #: The names under which it registers something with a library, through a decorator.
    registered: tuple[str, ...] = ()

    @property
    def text_name(self) -> str:
        """The name of the page or docstring that shares its names with this block."""
        return self.docstring or self.place.page


@dataclass(frozen=True, slots=True)
class CodeResult:
    """The verdict on one block."""

    status: Status
    reason: str = ""
    #: The names that were followed into a library, those with a finding first.
    names: tuple[str, ...] = ()
    excused_by: tuple[str, ...] = ()
