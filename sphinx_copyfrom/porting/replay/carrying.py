"""Translate a call from one side of a mapping to the other, by the mapping's rows."""

from __future__ import annotations

import keyword
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ...core.names import top_level
from ...signatures.model import Parameter, Passing, Signature
from ...worker.protocol.replay import Arguments, Trial, Value, ValueForm
from ...worker.replay.values import NUMERIC_DTYPE
from ..calls.api import ANYTHING, SELF, Api, Bound, DroppedError
from ..model.expressions import names_in
from ..model.mapping import Category, MappingRequest, Row
from ..model.pairing import Matched

#: Plain data that is longer than this gets a line of its own.
_INLINE_CHARACTERS = 40


@dataclass(frozen=True)
class Link:
    """The names of parameters that correspond."""

    source: tuple[str, ...]
    target: tuple[str, ...]
    row: Row | None = None
    #: None if the signatures do not show whether the defaults are the same.
    same_defaults: bool | None = True

    @property
    def defaults_differ(self) -> bool:
        return self.same_defaults is False

    @property
    def expression(self) -> str:
        return self.row.expression if self.row else ""


@dataclass(frozen=True)
class TranslatedCall:
    """One call, written for both sides."""

    trials: tuple[Trial, Trial]
    #: The source's arguments, and those for the instance that it makes.
    bound: Bound = field(compare=False)
    then: Arguments | None = field(compare=False)
    #: What on the page could explain a difference between the two sides of this call.
    explanation: str = ""

    @property
    def size(self) -> int:
        """The number of characters in the call's data."""
        return sum(len(part.code) for part in self.trials[0].parts)


@dataclass(frozen=True)
class CallTranslator:
    """Translates calls between the source and the target of a mapping."""

    request: MappingRequest
    source: Api
    target: Api | None
    links: tuple[Link, ...]
    ignored: frozenset[str]

    @classmethod
    def of(
        cls, request: MappingRequest, matched: Matched, ignored: frozenset[str]
    ) -> CallTranslator:
        """Build a translator from the paired parameters of a mapping."""
        pairing = matched.pairing
        source = Api.of(matched.source, pairing.source, request.written(0))
        if request.further or not matched.target.description.exists:
            source = replace(source, signatures=source.signatures or (ANYTHING,))
            return cls(request, source, None, (), ignored)
        target = Api.of(matched.target, pairing.target, request.written(1))
        links = [
            Link(_names(pair.source), _names(pair.target), pair.row, pair.same_defaults)
            for pair in pairing.pairs
            if not (pair.row and pair.row.returns)
        ]
        receivers = list(pairing.receivers)
        if not (source.signatures and target.signatures):
            if any(link.row for link in links):
                source = _with_rows(source, [name for link in links for name in link.source])
                target = _with_rows(target, [name for link in links for name in link.target])
            elif source.is_member == target.is_member:
                source, target = (replace(api, signatures=(ANYTHING,)) for api in (source, target))
                links = [Link(("args",), ("args",))]
        if not (pairing.source and pairing.target):
            # Beside an unknown signature, a parameter with no row only seems to be alone.
            links = [link for link in links if link.row or (link.source and link.target)]
        for index, api in enumerate((source, target)):
            receivers[index] = SELF if api.is_member else receivers[index]
        if all(receivers) and not any(receivers[1] in link.target for link in links):
            links.insert(0, Link((receivers[0],), (receivers[1],)))
        return cls(request, source, target, tuple(links), ignored)

    def to_source(self, arguments: Arguments, *, whole: bool = True) -> Bound:
        """Translate the arguments of a call to the target into arguments for the source.

        An argument with no counterpart raises ``DroppedError``, or is left out if ``whole`` is
        false.
        """
        assert self.target
        bound, values, star = self.target.bind(arguments), {}, ""
        for name, value in bound.values.items():
            link = next((link for link in self.links if name in link.target), None)
            if link and len(link.source) == len(link.target) and not link.expression:
                source_name = link.source[link.target.index(name)]
            elif not link and name not in self.ignored and self.source.takes(name):
                source_name = name
            elif not whole or self._is_redundant(self.target, name, value):
                continue
            elif link and link.expression:
                raise DroppedError(f"the expression for '{name}' cannot be worked backwards")
            else:
                raise DroppedError(f"no row carries '{name}' to {self.source.name}")
            values[source_name] = value
            if _is_star(self.source, source_name) and (name == bound.star or _is_sequence(value)):
                star = source_name
        return Bound(values, star)

    def translate(self, bound: Bound, then: Arguments | None) -> TranslatedCall:
        """Write a call of the source for both sides, or raise ``DroppedError``.

        ``then`` holds the arguments with which the result is called, if it is called.
        """
        assert self.target
        values, spread = {}, ""
        for name, value in bound.values.items():
            if self._is_carried(name):
                values[name] = checked(name, value)
            elif not self._is_redundant(self.source, name, value):
                raise DroppedError(f"no row carries '{name}' to {self.target.name}")
        watched = next(iter(values), "")
        needed = {name for link in self.links for name in names_in(link.expression)}
        if watched and (watched == SELF or not _is_constant(values[watched])):
            needed.add(watched)
        code = {
            name: value.code if name not in needed and _is_short(value) else name
            for name, value in values.items()
        }
        variables = {name: value for name, value in values.items() if code[name] == name}
        target_code, defaults = {}, {}
        for name, text in code.items():
            if target_name := self._counterpart(name):
                target_code[target_name] = text
                if _is_star(self.target, target_name) and (
                    name == bound.star or _is_sequence(values[name])
                ):
                    spread = target_name
                elif name == bound.star and [*map(_is_sequence, values[name].parts)] == [True]:
                    target_code[target_name] = (
                        f"{text}[0]"  # The list was given whole, as f([2, 3]).
                    )
        for link in self.links:
            if link.expression and (found := self._defaults(link.expression, values)) is not None:
                defaults.update(found)
                for index, name in enumerate(link.target):
                    several = f"({link.expression})[{index}]"
                    target_code[name] = (
                        several if link.target[1:] else _as_argument(link.expression)
                    )
                    spread = name if _is_star(self.target, name) else spread
        second, more = second_call(then)
        for name in variables:
            libraries = (top_level(self.source.name), top_level(self.target.name))
            if keyword.iskeyword(name) or not name.isidentifier() or name in libraries:
                raise DroppedError(f"'{name}' cannot be the name of a variable")

        def trial(api: Api, spellings: tuple[str, ...], named: dict[str, Value]) -> Trial:
            owner = api.owner if api.is_member and spellings[0].startswith(f"{SELF}.") else ""
            return Trial((*named.items(), *more), spellings, second, watched, owner)

        trials = (
            trial(self.source, self.source.spellings(code, bound.star), variables),
            trial(self.target, self.target.spellings(target_code, spread), variables | defaults),
        )
        return TranslatedCall(trials, bound, then, next(self._explanations(set(values)), ""))

    def _counterpart(self, name: str) -> str:
        """Return the target's parameter that takes the value unchanged, or an empty string."""
        link = next((link for link in self.links if name in link.source), None)
        if link is None:
            is_free = not any(name in link.target and link.row for link in self.links)
            is_taken = self.target and self.target.takes(name) and name not in self.ignored
            return name if is_free and is_taken else ""
        is_plain = len(link.source) == len(link.target) and not link.expression
        return link.target[link.source.index(name)] if is_plain else ""

    def _is_carried(self, name: str) -> bool:
        return bool(self._counterpart(name)) or any(
            name in (*link.source, *names_in(link.expression))
            for link in self.links
            if link.expression
        )

    def _is_redundant(self, api: Api, name: str, value: Value) -> bool:
        """Return whether the call means the same without this argument."""
        parameter = api.parameter(name)
        is_default = parameter and value.form is ValueForm.PLAIN and value.code == parameter.default
        return name in self.ignored or bool(is_default)

    def _defaults(self, expression: str, values: dict[str, Value]) -> dict[str, Value] | None:
        """Return the defaults that an expression reads, or None if one is not a literal."""
        absent = (self.source.parameter(n) for n in names_in(expression) if n not in values)
        parameters = [parameter for parameter in absent if parameter]
        if not all(parameter.has_literal_default for parameter in parameters):
            return None
        return {
            parameter.name: Value(ValueForm.PLAIN, parameter.default or "")
            for parameter in parameters
        }

    def _explanations(self, used: set[str]) -> Iterator[str]:
        """Yield what on the page could explain a difference in a call with these parameters."""
        category = self.request.category
        if category and category.strength >= Category.USAGE_DIFFERS.strength:
            yield f"the category is {category.value}"
        if any(row.returns for row in self.request.rows):
            yield "a row tells of the result"
        for link in self.links:
            names = ", ".join(link.source or link.target)
            if link.defaults_differ and not used.issuperset(link.source):
                yield f"the defaults of '{names}' differ"
            if link.row and link.row.explains and (not link.source or used & {*link.source}):
                yield f"the row for '{names}' has a note"


def second_call(then: Arguments | None) -> tuple[str, tuple[tuple[str, Value], ...]]:
    """Return the brackets that call an instance, and the values that they name."""
    if then is None:
        return "", ()
    labels = [*[""] * len(then.positional), *(f"{name}=" for name, _ in then.named)]
    values = [*then.positional, *(value for _, value in then.named)]
    named = tuple((f"data{n}", checked(f"data{n}", v)) for n, v in enumerate(values, 1))
    texts = (label + name for label, (name, _) in zip(labels, named, strict=True))
    return f"({', '.join(texts)})", named


def checked(name: str, value: Value) -> Value:
    """Return a value as it is sent to the other side, or raise ``DroppedError``."""
    if value.form is ValueForm.UNTRANSFERABLE:
        raise DroppedError(f"the argument for '{name}' cannot be carried: {value.code}")
    for part in value.parts:
        checked(name, part)
    # One library names a type of element by a string, where another wants its own object.
    if "dtype" in name and NUMERIC_DTYPE.fullmatch(text := value.code.strip("'")):
        return Value(ValueForm.DTYPE, dtype=text) if text != value.code else value
    return value


def _names(parameters: tuple[Parameter, ...]) -> tuple[str, ...]:
    return tuple(parameter.name for parameter in parameters)


def _with_rows(api: Api, names: list[str]) -> Api:
    by_name = tuple(Parameter(name, Passing.KEYWORD_ONLY, "...") for name in names)
    return api if api.signatures else replace(api, signatures=(Signature(by_name),))


def _is_star(api: Api, name: str) -> bool:
    found = (overload.by_name[name] for overload in api.signatures if name in overload.by_name)
    return any(parameter.passing is Passing.STAR for parameter in found)


def _is_sequence(value: Value) -> bool:
    is_plain = value.form is ValueForm.PLAIN and value.code.startswith(("[", "("))
    return is_plain or value.form in (ValueForm.LIST, ValueForm.TUPLE)


def _is_short(value: Value) -> bool:
    return (
        value.form is ValueForm.PLAIN
        and not value.imports
        and len(value.code) <= _INLINE_CHARACTERS
    )


def _is_constant(value: Value) -> bool:
    return value.form is ValueForm.PLAIN and not value.code.startswith(
        ("[", "{", "set", "bytearray")
    )


def _as_argument(expression: str) -> str:
    """Return the expression, in brackets if it might be read as more than one argument."""
    return f"({expression})" if "," in expression or " for " in expression else expression
