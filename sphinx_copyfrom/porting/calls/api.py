"""One side of a mapping, as something to call: binding arguments to it, and writing a call."""

from __future__ import annotations

import keyword
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...core.names import without_label
from ...library.description import ObjectKind
from ...signatures.live import Live
from ...signatures.model import Parameter, Passing, Signature, SignatureOrigin
from ...worker.protocol.replay import Arguments, Value, ValueForm
from ..model.mapping import parsed

SELF = "self"
#: By a custom that array libraries share, this parameter receives the result.
OUT = "out"
#: The signature of an API of which nothing is known. Arguments are carried over in order.
ANYTHING = Signature((Parameter("args", Passing.STAR), Parameter("kwargs", Passing.DOUBLE_STAR)))


class DroppedError(Exception):
    """A call cannot be translated to the other side. The message says why."""


@dataclass(frozen=True)
class Bound:
    """A call's arguments by parameter."""

    values: Mapping[str, Value]
    #: The parameter whose value is a list of the remaining positional arguments.
    star: str = ""


@dataclass(frozen=True)
class Api:
    """One side of a mapping, with what is needed to bind and write calls to it."""

    name: str
    #: The class of its receiver, or else the module or class that holds it.
    owner: str
    #: The overloads, with the one that fits the rows first.
    signatures: tuple[Signature, ...]
    #: Whether the API has a receiver, and whether the API is read instead of called.
    is_member: bool
    is_read: bool
    #: Every keyword that the API takes, or None if the live object does not show them all.
    keywords: frozenset[str] | None = None
    #: The name with the label of its release, if it has one. ``name`` is as code spells it.
    labelled_name: str = ""

    @classmethod
    def of(cls, live: Live, chosen: Signature | None, written: Iterable[str]) -> Api:
        """Build an ``Api``. The page's ``written`` signatures serve if the library has none."""
        signatures = [chosen, *live.signatures] if chosen else [parsed(t)[1] for t in written]
        found = live.description
        is_member = found.kind is ObjectKind.METHOD or found.is_property or bool(found.receiver)
        is_read = found.kind in (ObjectKind.VALUE, ObjectKind.MODULE)
        name = without_label(found.name)
        owner = found.receiver or name.rpartition(".")[0]
        shows_all_keywords = live.is_complete and live.is_live
        keywords = frozenset({*live.names, *found.aliases}) if shows_all_keywords else None
        return cls(
            name, owner, tuple(dict.fromkeys(signatures)), is_member, is_read, keywords, found.name
        )

    @property
    def path(self) -> tuple[str, ...]:
        """The attributes that follow the receiver, such as ``str.contains`` after a ``Series``."""
        return tuple(self.name.removeprefix(f"{self.owner}.").split("."))

    @property
    def is_constant(self) -> bool:
        return self.is_read and not self.is_member

    def parameter(self, name: str) -> Parameter | None:
        """Return the parameter with this name from the first overload that has it."""
        return next((s.by_name[name] for s in self.signatures if name in s.by_name), None)

    def takes(self, name: str) -> bool:
        """Return whether some overload takes this name, if only through ``**kwargs``."""
        return bool(self.parameter(name)) or any(s.takes_any_keyword for s in self.signatures)

    def lacks(self, keyword: str) -> bool:
        """Return whether the API is certain not to take this keyword."""
        return self.keywords is not None and keyword not in self.keywords

    def bind(self, arguments: Arguments) -> Bound:
        """Bind arguments to the first overload that they fit, or raise ``DroppedError``."""
        positional, named = list(arguments.positional), dict(arguments.named)
        receiver = {}
        if self.is_member:
            if not (positional or named):
                raise DroppedError("the call has no receiver")
            receiver[SELF] = positional.pop(0) if positional else named.pop(next(iter(named)))
        for signature in self.signatures:
            if bound := _bind(signature, positional, named):
                return Bound({**receiver, **bound.values}, bound.star)
        raise DroppedError(f"its arguments fit no signature of {self.name}")

    def spellings(self, code: Mapping[str, str], spread: str = "") -> tuple[str, ...]:
        """Return the ways to write a call, given the code for each parameter.

        ``spread`` names the parameter whose code is a list to unpack. Raises ``DroppedError``.
        """
        rest = {name: text for name, text in code.items() if name != SELF or not self.is_member}
        if self.is_member and SELF not in code:
            raise DroppedError(f"nothing is carried to the receiver of {self.name}")
        head = ".".join((code[SELF], *self.path)) if self.is_member else self.name
        if self.is_read and not rest:
            return (head,)
        leading = 0 if self.is_member else 1
        for signature in self.signatures:
            # With arguments passed by name, the library confirms the parameter and the overload.
            if (named := _written(signature, rest, spread, leading)) is not None:
                # Compiled functions may take no keywords, whatever their stubs show.
                exact = [
                    overload
                    for overload in self.signatures
                    if overload.origin is not SignatureOrigin.DOCSTRING
                ]
                is_plain = (
                    len(exact or self.signatures) == 1 and signature.origin != SignatureOrigin.LIVE
                )
                in_order = _written(signature, rest, spread, len(rest)) if is_plain else None
                texts = (text for text in (named, in_order) if text is not None)
                return tuple(dict.fromkeys(f"{head}({text})" for text in texts))
        given = ", ".join(rest) or "no arguments"
        raise DroppedError(f"no signature of {self.name} takes just {given}")


def _bind(signature: Signature, positional: list[Value], named: dict[str, Value]) -> Bound | None:
    slots = [parameter.name for parameter in signature.parameters if parameter.is_positional]
    star = next(
        (parameter.name for parameter in signature.parameters if parameter.passing is Passing.STAR),
        "",
    )
    values, extra = dict(zip(slots, positional, strict=False)), positional[len(slots) :]
    if (extra and not star) or values.keys() & named.keys():
        return None
    if extra:
        values[star] = Value(ValueForm.LIST, parts=tuple(extra))
    values.update(named)
    return Bound(values, star if extra else "") if _fits(signature, values) else None


def _fits(signature: Signature, given: Mapping[str, object]) -> bool:
    is_known = signature.takes_any_keyword or given.keys() <= signature.by_name.keys()
    return is_known and all(
        parameter.name in given for parameter in signature.parameters if parameter.is_required
    )


def _written(signature: Signature, code: dict[str, str], spread: str, leading: int) -> str | None:
    """Return the code of an argument list, or None if the signature cannot take the arguments.

    The first ``leading`` arguments are positional, and so is any that cannot be passed by name.
    """
    if not _fits(signature, code):
        return None
    slots = [p for p in signature.parameters if p.is_positional or p.passing is Passing.STAR]
    last = max(
        (
            index
            for index, slot in enumerate(slots)
            if slot.name in code
            and (index < leading or slot.passing != Passing.EITHER or keyword.iskeyword(slot.name))
        ),
        default=-1,
    )
    texts, named = [], dict(code)
    for parameter in slots[: last + 1]:
        if parameter.name not in named and not parameter.has_literal_default:
            return None
        star = "*" if parameter.passing is Passing.STAR and parameter.name == spread else ""
        texts.append(star + named.pop(parameter.name, parameter.default or ""))
    if not all(name.isidentifier() and not keyword.iskeyword(name) for name in named):
        return None
    return ", ".join([*texts, *(f"{name}={text}" for name, text in named.items())])
