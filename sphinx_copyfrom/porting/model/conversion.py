"""The request and the result of a conversion: one task written with two libraries."""

from __future__ import annotations

from dataclasses import dataclass

from ...model.findings import Place, Problem, Status, quote, shorten
from ...model.kinds import SYNTAX, Kind
from .result import Behavior

CONVERSION = Kind(
    "conversion",
    "One side of a conversion fails, or the two give different values.",
    "Fix the code, or use `:compare: shape` or `:requires:`.",
)
#: Matches the message of a ``TypeError`` for arguments that do not fit the signature.
UNBOUND_CALL = (
    r"unexpected keyword argument|invalid keyword argument|missing (\d+ )?required|multiple values"
    r"|takes (no|exactly|at most|at least|from|\d+) .*argument|positional-only arguments? passed"
)


@dataclass(frozen=True, slots=True)
class ConversionRequest:
    """The code of both sides of a conversion, and how to compare them."""

    place: Place
    #: The two libraries, and the code of each.
    libraries: tuple[str, str]
    code: tuple[str, str]
    given: str = ""
    compare: str = "value"
    rtol: float = 1e-4
    atol: float = 1e-5
    requires: tuple[str, ...] = ()
    optional: bool = False
    #: With "loose", integers may equal floats.
    kinds: str = "strict"
    #: The code may show only its subject, and leave out required arguments and files.
    may_elide: bool = False
    #: Under "raises": the exception of both sides, or that of each.
    exceptions: tuple[str, ...] = ()

    def exception_of(self, side: int) -> str:
        """Return the name of the class that a side (0 or 1) has to raise."""
        names = self.exceptions or ("BaseException",)
        return names[min(side, len(names) - 1)].rpartition(".")[2]

    @property
    def ref(self) -> str:
        return " -> ".join(self.libraries)

    @property
    def title(self) -> str:
        """The last line of each side, which identifies the conversion in a report."""
        return " -> ".join(shorten(code.strip().rpartition("\n")[2], 60) for code in self.code)

    @property
    def quoted(self) -> str:
        sides = zip(self.libraries, self.code, strict=True)
        return "\n".join(f"{name}:\n{quote(code)}" for name, code in sides)

    @property
    def verified_by(self) -> str:
        how = {"unordered": "value, in any order", "raises": "raising"}
        return f"by {how.get(self.compare, self.compare)}"


@dataclass(frozen=True, slots=True)
class ConversionResult:
    """The result of checking a conversion."""

    status: Status
    reason: str = ""
    problem: Problem | None = None
    #: What the conversion shows about the mapping that contains it.
    behavior: Behavior = Behavior.UNTRIED
    #: The sides could be compared, given values for undefined names or for calling the result.
    lacks_input: bool = False
    #: For each side, the version of its release if the library has a label.
    releases: tuple[str, ...] = ()

    @property
    def is_contradicted(self) -> bool:
        """Whether the conversion failed because of the libraries, and not for its syntax."""
        return self.status is Status.FAILED and not (self.problem and self.problem.kind == SYNTAX)
