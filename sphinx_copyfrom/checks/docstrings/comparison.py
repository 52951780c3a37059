"""Compare the entries of an object's docstrings with its signatures."""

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
from ...signatures import stated_defaults, stated_types
from ...signatures.docstring_entries import DocstringEntry, ParsedDocstring
from ...signatures.lists import ListComparison
from ...signatures.live import Live
from ...signatures.model import Agreement, Parameter, Passing, parameters_named
from ...signatures.renames import match_by_spelling
from . import omissions
from .model import DOCSTRING, UNDOCUMENTED


@dataclass(frozen=True)
class DocstringMismatch:
    """One fault, at its place in a docstring."""

    kind: Kind
    #: What identifies the fault in a baseline.
    about: str
    #: The rest of a sentence that starts with "The docstring".
    sentence: str
    advice: str
    docstring: ParsedDocstring
    line: int
    #: Spans of the docstring, each with the text that should replace it.
    fix: Sequence[tuple[slice, str]] = ()


@dataclass(frozen=True)
class DocstringComparison:
    """The faults and doubts in what an object's docstrings say of its parameters."""

    #: A class may describe its parameters in its docstring, in its constructor's, or in both.
    docstrings: Sequence[ParsedDocstring]
    live: Live
    ignored: Collection[str]
    #: The names of the guesses that have excused a fault. Reading ``faults`` fills this set.
    excused_by: set[str] = field(default_factory=set)

    @cached_property
    def _entries(self) -> list[tuple[ParsedDocstring, DocstringEntry]]:
        return [(docstring, entry) for docstring in self.docstrings for entry in docstring.entries]

    @cached_property
    def _listed(self) -> list[str]:
        return list(dict.fromkeys(entry.name for _, entry in self._entries))

    @cached_property
    def _comparison(self) -> ListComparison:
        description = self.live.description
        accepted = {"self", "cls", *description.aliases, *description.also_taken, *self.ignored}
        for signature in self.live.signatures:
            # Any entry may describe a key of **kwargs, unless only a decorator has the **kwargs.
            kwargs = signature.starred(Passing.DOUBLE_STAR)
            if kwargs and kwargs.name not in description.implied:
                accepted.update(self._listed)
        return ListComparison(self._listed, self.live, self.live.signatures, accepted)

    @property
    def _unlisted(self) -> dict[str, Parameter]:
        return self._comparison.unlisted_by_name

    @cached_property
    def _unknown(self) -> list[tuple[ParsedDocstring, DocstringEntry]]:
        """The entries for names that no signature shows and no ``**kwargs`` takes."""
        unknown = set(self._comparison.unknown)
        return [(docstring, entry) for docstring, entry in self._entries if entry.name in unknown]

    def _is_certain(self, entry: DocstringEntry) -> bool:
        """Return whether an unknown entry can mean nothing but a parameter of that name."""
        first = self.live.signatures[0]
        star = first.starred(Passing.STAR)
        if star and (star.name not in self._listed or entry.is_starred):
            return False  # The entry may name what *args takes.
        if any(map(first.goes_by_position, self._unlisted.values())):
            return False
        if self.live.description.kind is ObjectKind.CLASS and not first.parameters:
            return False  # A base class describes what its subclasses take.
        if _is_variadic(entry) and self._unlisted:
            return False  # **options may be short for the unlisted parameters.
        if entry.type in self.live.names and hasattr(builtins, entry.name):
            return False  # Name and type have changed places.
        if _is_prose(entry.name):
            if entry.name.lower() in self._unlisted:
                return True
            self.excused_by.add(guesses.PROSE_AS_ENTRY.name)
            return False
        if not (entry.text or entry.type):
            return False  # This is a lead-in such as "prints:", above a block.
        return entry.has_colon or bool(entry.text and not hasattr(builtins, entry.name))

    @cached_property
    def _stale(self) -> list[tuple[ParsedDocstring, DocstringEntry]]:
        """The entries that certainly describe a parameter which does not exist."""
        return [(docstring, entry) for docstring, entry in self._unknown if self._is_certain(entry)]

    @cached_property
    def _renamed(self) -> dict[str, str]:
        """The new name of each stale entry that clearly describes an unlisted parameter."""
        stale = {
            entry.name: (docstring, entry)
            for docstring, entry in self._stale
            if not entry.is_starred
        }
        unlisted = self._unlisted

        def may_be(old: str, new: str) -> bool:
            if any(old in other.split("_") for other in unlisted if other != new):
                return False  # "cache" fits "cache_result" as well as whatever is in its place.
            return old in stale and new in unlisted and _may_describe(*stale[old], unlisted[new])

        renamed = self._comparison.renames_by_spelling(stale, known={})
        # *args and **kwargs hold a place in the order only if they have an entry.
        order = [name for name in self.live.names if name in unlisted or name in self._listed]
        return self._comparison.renames_by_position(renamed, order, may_be)

    @property
    def doubt(self) -> str:
        """A sentence on the first entry that can be neither confirmed nor ruled out, or ""."""
        for _, entry in self._unknown:
            if not self._is_certain(entry) and not _is_prose(entry.name):
                return f"the signature does not show '{entry.name}'"
        return ""

    @cached_property
    def faults(self) -> list[DocstringMismatch]:
        """The stale entries, the wrong defaults and types, and the parameters left out."""
        faults = [self._stale_fault(docstring, entry) for docstring, entry in self._stale]
        for docstring, entry in self._entries:
            faults += self._entry_faults(docstring, entry)
        # An entry that is in doubt may stand for any of the parameters that seem left out.
        if not self.doubt:
            faults += self._omission_faults()
        return faults

    def _stale_fault(self, docstring: ParsedDocstring, entry: DocstringEntry) -> DocstringMismatch:
        name = entry.name
        sentence = f"describes '{name}', which is not one of its parameters"
        if new := self._renamed.get(name):
            advice = f"Rename the entry to '{new}'."
            fix = [(span, new) for span in entry.spellings]
        else:
            advice = f"Rename the entry or remove it.{did_you_mean(name, self._unlisted)}"
            fix = []
        signature = shorten(str(self.live.signatures[0]), 600)
        advice += f"\nThe library has:  {self.live.description.name}{signature}"
        return DocstringMismatch(DOCSTRING, name, sentence, advice, docstring, entry.line, fix)

    def _entry_faults(
        self, docstring: ParsedDocstring, entry: DocstringEntry
    ) -> Iterator[DocstringMismatch]:
        """Yield the fault in an entry's default, or else the fault in its type."""
        name = entry.name
        if not self._parameters(name) or entry.is_starred or name in self.ignored:
            return
        # An entry for several parameters is judged once, and need hold for only one of them.
        sharing = [other.name for other in docstring.entries if other.line == entry.line]
        actual = [parameter for other in sharing for parameter in self._parameters(other)]
        if actual[0].name != name:
            return
        is_required = actual[0].is_required
        claim = stated_defaults.contradicted(stated_defaults.in_entry(docstring, entry), actual)
        if claim:
            truth = "it is required" if is_required else f"it is {actual[0].shown_default}"
            sentence = f"gives {claim.text} as the default of '{name}', but {truth}"
            new = stated_defaults.corrected(claim, actual)
            fix = [(claim.span, new)] if new else []
            line = docstring.line_at(claim.span.start)
            yield DocstringMismatch(
                DOCSTRING, f"{name} default", sentence, "Correct it.", docstring, line, fix
            )
        elif all(conflicts := [stated_types.conflict(entry, parameter) for parameter in actual]):
            sentence = f"gives '{name}' {conflicts[0]}"
            advice = "Correct the one that is wrong."
            line = docstring.line_at(entry.type_span.start)
            yield DocstringMismatch(DOCSTRING, f"{name} type", sentence, advice, docstring, line)

    def _parameters(self, name: str) -> list[Parameter]:
        parameters = parameters_named(name, self.live.signatures)
        return [parameter for parameter in parameters if not parameter.is_variadic]

    def _omission_faults(self) -> Iterator[DocstringMismatch]:
        """Yield one fault for all the parameters that the list has forgotten, if there are any."""
        description = self.live.description
        other_names = [name for name in self._listed if not self.live.has(name)]
        if any(name in description.also_taken for name in other_names):
            return  # That entry may describe any of the unlisted parameters.
        main_entries = [
            (docstring, entry)
            for docstring, entry in self._entries
            if not (entry.is_extra or _is_variadic(entry) or entry.name == "None")
        ]
        if not main_entries:
            return
        exempt = {*self._renamed.values(), *self.ignored, *description.implied}
        is_class = description.kind is ObjectKind.CLASS
        names = [
            name
            for name, parameter in self._unlisted.items()
            if name not in exempt
            if not (other_names and self.live.signatures[0].goes_by_position(parameter))
            if not omissions.needs_no_entry(parameter, self.docstrings, is_class)
            if not self._is_excused(parameter)
        ]
        if not names:
            return
        sentence = f"describes its parameters, but not {', '.join(map(repr, names))}"
        advice = f"Describe {'it' if len(names) == 1 else 'them'} there too."
        # Beside **kwargs, a misspelt entry is not reported as stale, so point it out here.
        for old, new in match_by_spelling(other_names, names).items():
            advice += f"\nIf the entry '{old}' means '{new}', rename it."
        docstring, first = main_entries[0]
        about = " ".join(names)
        yield DocstringMismatch(UNDOCUMENTED, about, sentence, advice, docstring, first.line)

    def _is_excused(self, parameter: Parameter) -> bool:
        """Return whether a guess excuses the lack of an entry, and record the guess."""
        guess = omissions.guess_for(parameter, self.docstrings)
        if guess:
            self.excused_by.add(guess.name)
        return bool(guess)


def _is_prose(name: str) -> bool:
    return bool(guesses.PROSE_AS_ENTRY.pattern.fullmatch(name))


def _is_variadic(entry: DocstringEntry) -> bool:
    return entry.is_starred or entry.name in ("args", "kwargs", "kwds")


def _may_describe(docstring: ParsedDocstring, entry: DocstringEntry, parameter: Parameter) -> bool:
    """Return whether an entry in a parameter's place shows some sign of describing it."""
    claims = stated_defaults.in_entry(docstring, entry)
    if stated_defaults.contradicted(claims, [parameter]) or stated_types.conflict(entry, parameter):
        return False
    type_words = set(re.findall(r"\w+", entry.type.lower()))
    annotation_words = set(re.findall(r"\w+", parameter.annotation.lower()))
    if type_words and annotation_words and type_words.isdisjoint(annotation_words):
        return False
    if parameter.is_required or parameter.name in entry.name.split("_"):
        return True
    entry_text = f"{entry.name} {entry.text}".lower()
    name_words = [word for word in parameter.name.lower().split("_") if len(word) > 2]
    if name_words and all(word in entry_text for word in name_words):
        return True
    return parameter.default != "None" and any(
        stated_defaults.agreement(claim, parameter) is Agreement.SAME for claim in claims
    )
