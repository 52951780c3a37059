"""Parameters and signatures, whether live or written in a page."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..worker.protocol.signatures import LiveParameter, Passing, SignatureOrigin, ValueKind
from .defaults import Agreement, compare_defaults, compare_written
from .expressions import is_constant

__all__ = [
    "Agreement",
    "Parameter",
    "Passing",
    "Signature",
    "SignatureOrigin",
    "compare_defaults",
    "compare_written",
    "parameters_named",
]

_CLASS_TYPE = re.compile(r"(?:(?:\w+\.)?Optional\[)?(?:\w+\.)?[Tt]ype(?:\[.*\])?\]?(?: \| None)?")
_NAMELESS = re.compile(r"\*args|arg\d+")
_PLAIN_TYPE = re.compile(r"\b(?:int|float|str|bool)\b")
_PRIVATE = re.compile(r"(?<!\w)_")
_SOURCES = {
    SignatureOrigin.LIVE: "the library",
    SignatureOrigin.OVERLOAD: "the library's overload",
    SignatureOrigin.STUB: "the library's stub",
    SignatureOrigin.DOCSTRING: "the library's docstring",
    SignatureOrigin.PAGE: "the page",
}


@dataclass(frozen=True)
class Parameter(LiveParameter):
    """One parameter of a signature."""

    #: Whether this is a page's ``...``, which stands for any further parameters.
    is_elision: bool = False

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
        if self.value:
            return self.value.kind is ValueKind.CONSTANT and bool(self.value.text)
        return is_constant(self.default)

    @property
    def shown_default(self) -> str | None:
        """The default as the source writes it, or its value if the source has an obscure name."""
        if self.default is None or not self.value or is_constant(self.default):
            return self.default
        is_private = bool(_PRIVATE.search(self.default))
        if self.has_literal_default and (is_private or self.default.isidentifier()):
            return self.value.text
        if is_private and self.value.kind is not ValueKind.CONSTANT:
            is_plain = self.value.text and not _PRIVATE.search(self.value.text)
            return self.value.text if is_plain else "..."
        return self.default

    @property
    def takes_class(self) -> bool:
        """Whether the annotation or the name shows that the argument is a class."""
        annotation = (self.hint or self.annotation).strip("'\"")
        if _CLASS_TYPE.fullmatch(annotation):
            return True
        # num_class=10 and multi_class="ovr" only sound like classes.
        is_plain = _PLAIN_TYPE.search(annotation) or (
            self.has_literal_default and self.shown_default != "None"
        )
        is_count = self.name.startswith(("n_", "num_"))
        sounds_like_class = f"_{self.name}".endswith(("_class", "_cls", "_klass"))
        return sounds_like_class and not (is_plain or is_count)

    def default_differs(self, other: Parameter) -> bool:
        """Return whether both parameters have a default, and the two are certain to differ."""
        both = self.default is not None and other.default is not None
        return both and compare_defaults(self, other) is Agreement.DIFFERENT

    def __str__(self) -> str:
        return self.starred_name + ("" if self.default is None else f"={self.shown_default}")


@dataclass(frozen=True)
class Signature:
    """The parameters of one overload, and where they were read from."""

    parameters: tuple[Parameter, ...]
    origin: SignatureOrigin = SignatureOrigin.PAGE

    @property
    def is_live(self) -> bool:
        """Whether the object itself gave the signature. One from elsewhere may be wrong."""
        return self.origin is SignatureOrigin.LIVE

    @property
    def source(self) -> str:
        """Where the signature came from, as the subject of a sentence."""
        return _SOURCES[self.origin]

    @cached_property
    def by_name(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in self.parameters}

    @cached_property
    def positional(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if parameter.is_positional)

    def starred(self, passing: Passing) -> Parameter | None:
        """Return ``*args`` for ``Passing.STAR`` or ``**kwargs`` for ``DOUBLE_STAR``, if present."""
        matches = (parameter for parameter in self.parameters if parameter.passing is passing)
        return next(matches, None)

    @property
    def takes_any_keyword(self) -> bool:
        return self.starred(Passing.DOUBLE_STAR) is not None

    @property
    def names_all(self) -> bool:
        """Whether every argument has a name. ``*args`` and pybind11's ``arg0`` do not count."""
        names = (parameter.starred_name for parameter in self.parameters)
        return not any(map(_NAMELESS.fullmatch, names)) and not self.takes_any_keyword

    def goes_by_position(self, parameter: Parameter) -> bool:
        """Return whether callers do not use the parameter's name, so a page may choose another."""
        is_hidden = self.is_placeholder(parameter) or parameter.name.startswith("__")
        return parameter.passing is Passing.POSITION_ONLY or (parameter.is_positional and is_hidden)

    def is_placeholder(self, parameter: Parameter) -> bool:
        """Return whether the name is a generated one, such as pybind11's ``arg0``."""
        return not self.is_live and bool(_NAMELESS.fullmatch(parameter.name))

    def __str__(self) -> str:
        pieces, before = [], Passing.EITHER
        for parameter in self.parameters:
            if before is Passing.POSITION_ONLY and parameter.passing is not before:
                pieces.append("/")
            if parameter.passing is Passing.KEYWORD_ONLY and before < Passing.STAR:
                pieces.append("*")
            pieces.append(str(parameter))
            before = parameter.passing
        if before is Passing.POSITION_ONLY:
            pieces.append("/")
        return f"({', '.join(pieces)})"


def parameters_named(name: str, signatures: Iterable[Signature]) -> list[Parameter]:
    """Return the parameter of this name from each signature that has one."""
    return [signature.by_name[name] for signature in signatures if name in signature.by_name]
