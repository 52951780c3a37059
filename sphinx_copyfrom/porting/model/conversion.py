"""One task written with two libraries, and what came of running both."""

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


@dataclass(frozen=True, slots=True)
class ConversionRequest:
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
    #: It may show only what it is about, and leave out required arguments and files.
    may_elide: bool = False

    @property
    def ref(self) -> str:
        return " -> ".join(self.libraries)

    @property
    def title(self) -> str:
        """What tells it from others in a report: the last line of each side."""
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
    status: Status
    reason: str = ""
    problem: Problem | None = None
    #: What it tells of a mapping that it stands in.
    behavior: Behavior = Behavior.UNTRIED
    #: It could be compared, given values for its undefined names or for calling its result.
    lacks_input: bool = False

    @property
    def is_contradicted(self) -> bool:
        """Code that is not Python has failed before any library had a say."""
        return self.status is Status.FAILED and not (self.problem and self.problem.kind == SYNTAX)
