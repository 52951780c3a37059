"""Parameters and signatures, whether live or written in a page."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property, lru_cache

from ..core.pysource import parse

_NOT_LITERAL = object()
_CLASS_TYPE = re.compile(r"(?:Optional\[)?(?:\w+\.)?[Tt]ype(?:\[.*\])?\]?(?: \| None)?")
_NAMELESS = re.compile(r"\*args|arg\d+")
_PLAIN_TYPE = re.compile(r"\b(?:int|float|str|bool)\b")


class Passing(Enum):
    POSITION_ONLY = auto()
    EITHER = auto()
    STAR = auto()
    KEYWORD_ONLY = auto()
    DOUBLE_STAR = auto()


class Origin(StrEnum):
    LIVE = "live"
    OVERLOAD = "overload"
    STUB = "stub"
    DOCSTRING = "docstring"
    PAGE = "page"


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    passing: Passing = Passing.EITHER
    #: As written. ``...`` stands for a default that is not shown.
    default: str | None = None
    annotation: str = ""

    @property
    def starred_name(self) -> str:
        return {Passing.STAR: "*", Passing.DOUBLE_STAR: "**"}.get(self.passing, "") + self.name

    @property
    def is_variadic(self) -> bool:
        return self.passing in (Passing.STAR, Passing.DOUBLE_STAR)

    @property
    def is_positional(self) -> bool:
        return self.passing in (Passing.POSITION_ONLY, Passing.EITHER)

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.is_variadic

    @property
    def has_literal_default(self) -> bool:
        return _literal(self.default) is not _NOT_LITERAL

    @property
    def takes_class(self) -> bool:
        annotation = self.annotation.strip("'\"")
        if _CLASS_TYPE.fullmatch(annotation):
            return True
        # num_class=10 and multi_class="ovr" only sound like classes.
        is_plain = _PLAIN_TYPE.search(annotation) or (
            self.has_literal_default and self.default != "None"
        )
        counts = self.name.startswith(("n_", "num_"))
        return ("_" + self.name).endswith(("_class", "_cls", "_klass")) and not (is_plain or counts)

    def default_differs(self, other: Parameter) -> bool:
        """Only literals are compared, by value."""
        both = self.has_literal_default and other.has_literal_default
        return both and _literal(self.default) != _literal(other.default)

    def __str__(self) -> str:
        return self.starred_name + ("" if self.default is None else f"={self.default}")


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    origin: Origin = Origin.PAGE

    @cached_property
    def by_name(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}

    @property
    def takes_any_keyword(self) -> bool:
        return any(parameter.passing is Passing.DOUBLE_STAR for parameter in self.parameters)

    @property
    def names_all(self) -> bool:
        """Whether it has a name for every argument: ``*args`` and pybind11's ``arg0`` are none."""
        nameless = any(_NAMELESS.fullmatch(each.starred_name) for each in self.parameters)
        return not nameless and not self.takes_any_keyword

    def __str__(self) -> str:
        pieces, before = [], Passing.EITHER
        for parameter in self.parameters:
            if before is Passing.POSITION_ONLY and parameter.passing is not before:
                pieces.append("/")
            if parameter.passing is Passing.KEYWORD_ONLY and before.value < Passing.STAR.value:
                pieces.append("*")
            pieces.append(str(parameter))
            before = parameter.passing
        return f"({', '.join(pieces + ['/'] * (before is Passing.POSITION_ONLY))})"


@lru_cache(maxsize=4096)
def _literal(text: str | None) -> object:
    if text is None:
        return _NOT_LITERAL
    try:
        [statement] = parse(text).body
        value = ast.literal_eval(statement.value) if isinstance(statement, ast.Expr) else ...
    except (SyntaxError, ValueError, TypeError, RecursionError):
        return _NOT_LITERAL
    return _NOT_LITERAL if value is ... else _as_lists(value)


def _as_lists(value: object) -> object:
    return [_as_lists(item) for item in value] if isinstance(value, list | tuple) else value
