"""Hold the entries of an object's docstrings against its signatures."""

from __future__ import annotations

import builtins
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...library.description import ObjectKind
from ...model import guesses
from ...model.findings import did_you_mean, shorten
from ...model.kinds import Kind
from ...signatures import stated_defaults
from ...signatures.descriptions import Described, Descriptions
from ...signatures.live import Live
from ...signatures.model import Agreement, Parameter, Passing
from ...signatures.renames import alike, in_place
from . import omissions, types
from .model import DOCSTRING, UNDOCUMENTED


@dataclass(frozen=True)
class Disagreement:
    kind: Kind
    #: For the baseline.
    about: str
    #: It follows "The docstring".
    sentence: str
    advice: str
    docstring: Descriptions
    line: int
    fix: Sequence[tuple[slice, str]] = ()


@dataclass(frozen=True)
class DocstringComparison:
    #: A class may describe its parameters in its own docstring, in its constructor's, or in both.
    docstrings: Sequence[Descriptions]
    live: Live
    ignored: Collection[str]
    #: The names of the guesses that have kept something from being among ``faults``.
    excused_by: set[str] = field(default_factory=set)

    @cached_property
    def _entries(self) -> list[tuple[Descriptions, Described]]:
        return [(text, entry) for text in self.docstrings for entry in text.entries]

    @cached_property
    def _described(self) -> list[str]:
        return list(dict.fromkeys(entry.name for _, entry in self._entries))

    @cached_property
    def _undescribed(self) -> dict[str, Parameter]:
        own = (parameter for each in self.live.signatures for parameter in each.parameters)
        return {p.name: p for p in own if p.name not in self._described and not p.is_variadic}

    @cached_property
    def _unknown(self) -> list[tuple[Descriptions, Described]]:
        """Entries for what no signature shows, and no ``**kwargs`` takes."""
        found, signatures = self.live.description, self.live.signatures
        # Keywords that only a decorator gathers are its own affair, and not the docstring's.
        gathering = filter(None, (each.starred(Passing.DOUBLE_STAR) for each in signatures))
        if any(each.name not in found.implied for each in gathering):
            return []
        taken = {"self", "cls", *self.live.names, *found.aliases, *found.also_taken, *self.ignored}
        return [pair for pair in self._entries if pair[1].name not in taken]

    def _is_certain(self, entry: Described) -> bool:
        """Whether an unknown entry can mean nothing but a parameter of that name."""
        first = self.live.signatures[0]
        star = first.starred(Passing.STAR)
        if star and (star.name not in self._described or entry.is_starred):
            return False  # It may name what *args takes.
        if any(map(first.goes_by_position, self._undescribed.values())):
            return False
        if self.live.description.kind is ObjectKind.CLASS and not first.parameters:
            return False  # A base class describes what its subclasses take.
        if _is_variadic(entry) and self._undescribed:
            return False  # **options may be short for them.
        if entry.type in self.live.names and hasattr(builtins, entry.name):
            return False  # Name and type have changed places.
        if guesses.UNSUPPORTED_ENTRY.pattern.search(entry.type):
            self.excused_by.add(guesses.UNSUPPORTED_ENTRY.name)
            return False  # It tells readers of a like function not to pass it.
        if _is_prose(entry.name):
            if entry.name.lower() in self._undescribed:
                return True
            self.excused_by.add(guesses.PROSE_AS_ENTRY.name)
            return False
        if not (entry.text or entry.type):
            return False  # Such as "prints:", above a block.
        return entry.has_colon or bool(entry.text and not hasattr(builtins, entry.name))

    @cached_property
    def _gone(self) -> list[tuple[Descriptions, Described]]:
        return [(text, entry) for text, entry in self._unknown if self._is_certain(entry)]

    @cached_property
    def _renamed(self) -> dict[str, str]:
        gone = {entry.name: (text, entry) for text, entry in self._gone if not entry.is_starred}
        new = self._undescribed
        found = alike(list(gone), list(new))

        def may_be(old: str, name: str) -> bool:
            return old in gone and name in new and _fits(*gone[old], new[name])

        listed = [found.get(name, name) for name in self._described]
        actual = [name for name in self.live.names if name in new or name in listed]
        return found | in_place(listed, actual, may_be)

    @property
    def doubt(self) -> str:
        unsure = (entry.name for _, entry in self._unknown if not self._is_certain(entry))
        name = next((each for each in unsure if not _is_prose(each)), "")
        return name and f"the signature does not show '{name}'"

    @cached_property
    def faults(self) -> list[Disagreement]:
        found = [self._of_gone(text, entry) for text, entry in self._gone]
        for text, entry in self._entries:
            found += self._of_entry(text, entry)
        # An entry that is in doubt may stand for any of them.
        return found if self.doubt else [*found, *self._of_left_out()]

    def _of_gone(self, text: Descriptions, entry: Described) -> Disagreement:
        sentence = f"describes '{entry.name}', which is not one of its parameters"
        if new := self._renamed.get(entry.name):
            advice = f"Rename the entry to '{new}'."
        else:
            advice = f"Rename the entry or remove it.{did_you_mean(entry.name, self._undescribed)}"
        signature = shorten(str(self.live.signatures[0]), 600)
        advice += f"\nThe library has:  {self.live.description.name}{signature}"
        fix = [(span, new) for span in entry.spellings if new]
        return Disagreement(DOCSTRING, entry.name, sentence, advice, text, entry.line, fix)

    def _of_entry(self, text: Descriptions, entry: Described) -> Iterator[Disagreement]:
        name = entry.name
        actual = self._parameters(name)
        if not actual or entry.is_starred or name in self.ignored:
            return
        # What an entry says of several parameters need hold for only one of them.
        sharing = [each.name for each in text.entries if each.line == entry.line]
        if next(each for each in sharing if self._parameters(each)) != name:
            return
        actual = [parameter for each in sharing for parameter in self._parameters(each)]
        is_required = actual[0].is_required
        claim = stated_defaults.denied(text, entry, actual)
        if (
            claim
            and is_required
            and guesses.SETTER_DEFAULT.pattern.search(self.live.description.name)
        ):
            self.excused_by.add(guesses.SETTER_DEFAULT.name)
        elif claim:
            truth = "it is required" if is_required else f"it is {actual[0].shown_default}"
            sentence = f"gives {claim.text} as the default of '{name}', but {truth}"
            new = stated_defaults.corrected(claim, actual)
            fix = [(claim.span, new)] if new else []
            line = text.line_at(claim.span.start)
            yield Disagreement(
                DOCSTRING, f"{name} default", sentence, "Correct it.", text, line, fix
            )
        elif all(whys := [types.ruled_out(entry, each) for each in actual]):
            sentence = f"gives '{name}' {whys[0]}"
            advice = "Correct the one that is wrong."
            line = text.line_at(entry.type_span.start)
            yield Disagreement(DOCSTRING, f"{name} type", sentence, advice, text, line)

    def _parameters(self, name: str) -> list[Parameter]:
        found = (each.by_name.get(name) for each in self.live.signatures)
        return [each for each in found if each and not each.is_variadic]

    def _of_left_out(self) -> Iterator[Disagreement]:
        found = self.live.description
        excused = {*self._renamed.values(), *self.ignored, *found.implied}
        has_others = not all(map(self.live.has, self._described))
        names = [
            name
            for name, parameter in self._undescribed.items()
            if name not in excused
            if not (has_others and self.live.signatures[0].goes_by_position(parameter))
            if not omissions.needs_no_entry(
                parameter, self.docstrings, found.kind is ObjectKind.CLASS
            )
        ]
        if any(name not in self.live.names for name in self._described if name in found.also_taken):
            return  # It may be any of them under another name.
        listed = [
            (text, entry)
            for text, entry in self._entries
            if not (entry.is_extra or _is_variadic(entry) or entry.name == "None")
        ]
        names = [name for name in names if listed and not self._is_excused(name)]
        if names:
            text, first = listed[0]
            sentence = f"describes its parameters, but not {', '.join(map(repr, names))}"
            advice = f"Describe {'it' if len(names) == 1 else 'them'} there too."
            # Beside **kwargs, a misspelt entry is no fault of its own.
            others = [name for name in self._described if not self.live.has(name)]
            for old, new in alike(others, names).items():
                advice += f"\nIf the entry '{old}' means '{new}', rename it."
            yield Disagreement(UNDOCUMENTED, " ".join(names), sentence, advice, text, first.line)

    def _is_excused(self, name: str) -> bool:
        guess = omissions.guess_for(self._undescribed[name], self.docstrings)
        if guess:
            self.excused_by.add(guess.name)
        return bool(guess)


def _is_prose(name: str) -> bool:
    return bool(guesses.PROSE_AS_ENTRY.pattern.fullmatch(name))


def _is_variadic(entry: Described) -> bool:
    return entry.is_starred or entry.name in ("args", "kwargs", "kwds")


def _fits(text: Descriptions, entry: Described, parameter: Parameter) -> bool:
    """Whether an entry that stands in a parameter's place shows some sign of describing it."""
    if stated_defaults.denied(text, entry, [parameter]) or types.ruled_out(entry, parameter):
        return False
    kinds = [set(re.findall(r"\w+", each.lower())) for each in (entry.type, parameter.annotation)]
    if all(kinds) and not set.intersection(*kinds):
        return False
    said = f"{entry.name} {entry.text}".lower()
    words = [word for word in parameter.name.lower().split("_") if len(word) > 2]
    stated = (
        stated_defaults.agreement(claim, parameter) for claim in stated_defaults.claims(text, entry)
    )
    return (
        parameter.is_required
        or parameter.name in entry.name.split("_")
        or bool(words and all(word in said for word in words))
        or (parameter.default != "None" and Agreement.SAME in stated)
    )
