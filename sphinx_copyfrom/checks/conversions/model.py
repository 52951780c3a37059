"""One task written with two libraries, and what came of running both."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.findings import Place, Status
from ...core.kinds import Kind

CONVERSION = Kind(
    "conversion",
    "One side of a conversion fails, or the two give different values.",
    "Mend the code, or use `:compare: shape` or `:requires:`.",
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

    @property
    def ref(self) -> str:
        return " -> ".join(self.libraries)


@dataclass(frozen=True, slots=True)
class ConversionResult:
    status: Status
    reason: str = ""
