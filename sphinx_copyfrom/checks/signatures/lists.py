"""How well a page's parameter list fits the library, and what would make it fit."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...model.document import WrittenSignature
from ...model.findings import did_you_mean
from ...signatures.descriptions import Descriptions
from ...signatures.fit import Fit, Mismatch, may_be_left_out
from ...signatures.live import Live
from ...signatures.model import Parameter, Signature
from ...signatures.renames import alike, in_place, renames
from ...signatures.stated_defaults import StatedDefault, corrected, denied


@dataclass(frozen=True)
class ListChanges:
    renamed: Mapping[str, str] = field(default_factory=dict)
    removed: Collection[str] = ()
    #: Entries for no parameter, and not for one that the signature had either.
    strays: Collection[str] = ()
    added: Sequence[Parameter] = ()
    #: The library's parameters in order, under the names that the list will have.
    order: Sequence[str] = ()
    #: ``(the page's, the library's)`` for each name whose default the page had wrong.
    defaults: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return any((self.renamed, self.removed, self.strays, self.added, self.defaults))


@dataclass(frozen=True)
class ListFit:
    request: WrittenSignature
    real: Signature
    live: Live
    ignored: Collection[str]
    #: Those of the page's signatures.
    fits: Sequence[Fit]

    @cached_property
    def _listed(self) -> list[str]:
        receivers = ("self", "cls", self.live.description.self_name)
        return [n for n in self.request.listed if n not in receivers or self.live.has(n)]

    @cached_property
    def _chosen(self) -> dict[str, str]:
        """The library's name for each that the page was free to choose."""
        chosen = {name: each.name for fit in self.fits for name, each in fit.pairs.items()}
        for fit in self.fits:
            if fit.is_bare_decorator:
                chosen[fit.page.parameters[0].name] = ""
        for name, actual in zip(self._listed, self.real.positional, strict=False):
            is_free = actual.name not in self._listed and not self.live.has(name)
            is_alias = name in self.live.description.aliases
            if is_free and (is_alias or self.real.goes_by_position(actual)):
                chosen.setdefault(name, actual.name)
        return chosen

    @cached_property
    def _unknown(self) -> list[str]:
        return [n for n in self._listed if not self.live.has(n) and n not in self._chosen]

    @cached_property
    def _invented(self) -> list[str]:
        takes_more = any(parameter.is_variadic for parameter in self.real.parameters)
        unknown = (name for name in self._unknown if name not in self.live.description.aliases)
        return [name for name in unknown if self.live.lacks(name) and not takes_more]

    @cached_property
    def _unlisted(self) -> list[Parameter]:
        met = {self._chosen.get(name, name) for name in self._listed}
        return [each for each in self.real.parameters if each.name not in met]

    @cached_property
    def _lacking(self) -> list[Parameter]:
        mentioned = {self._chosen.get(name, name) for name in self.request.mentioned}
        # Of several forms, the list under one need not describe the others' parameters.
        shown = {each.name for fit in self.fits for each in (*fit.pairs.values(), *fit.lacking)}
        return [
            each
            for each in self._unlisted
            if each.name not in mentioned and not may_be_left_out(each, self.ignored)
            if not self.real.is_placeholder(each) or each.name in self._chosen.values()
            if each.name in shown or not self.request.beside
        ]

    @cached_property
    def faults(self) -> list[Mismatch]:
        unlisted = [each.name for each in self._unlisted]
        own = {actual: name for name, actual in self._chosen.items()}
        source = self.real.source
        faults = [
            Mismatch(n, f"the list has '{n}', which {source} does not.{did_you_mean(n, unlisted)}")
            for n in self._invented
        ]
        faults += [
            Mismatch(p.name, f"the list lacks '{own.get(p.name, p.name)}'") for p in self._lacking
        ]
        for name, (stated, actual) in self._misstated.items():
            said = f"the entry of '{name}' gives the default {stated.text}"
            faults.append(Mismatch(name, f"{said}, but it is {actual.shown_default}"))
        return faults

    @cached_property
    def _misstated(self) -> dict[str, tuple[StatedDefault, Parameter]]:
        """For each entry that states a default which no overload has."""
        found = {}
        for item in (each for each in self.request.items if each.text and len(each.names) == 1):
            name = item.names[0]
            actual = [each.by_name[name] for each in self.live.exact if name in each.by_name]
            # The entry of a required one may speak of the default of something else.
            actual = [each for each in actual if each.default is not None]
            text = Descriptions(f":param x: {item.text}")
            if stated := denied(text, text.entries[0], actual):
                found[name] = stated, actual[0]
        return found

    @property
    def doubts(self) -> list[str]:
        return [f"the library's signature does not show '{name}'" for name in self._unknown]

    @cached_property
    def changes(self) -> ListChanges:
        gone = {each.name for fit in self.fits for each in fit.invented}
        if (gone or self._invented) and not self.real.is_live:
            return ListChanges()  # Only a stub says that they do not exist.
        stale = [name for name in self._unknown if name in gone or name in self._invented]
        unlisted = [each.name for each in self._unlisted if not each.is_variadic]
        told = {old: new.name for fit in self.fits for old, new in renames(fit).items()}
        renamed = {old: new for old, new in told.items() if old in stale and new in unlisted}
        free = [name for name in unlisted if name not in renamed.values()]
        renamed.update(alike([name for name in stale if name not in renamed], free))
        required = {each.name for each in self._lacking if each.is_required} - {*renamed.values()}
        # The entry that stands in the place of a required parameter describes that one.
        listed = [renamed.get(name, self._chosen.get(name, name)) for name in self._listed]
        actual = [each.name for each in self.real.parameters]
        renamed |= in_place(
            listed, actual, lambda a, b: a in stale and a not in gone and b in required
        )
        own = {actual: name for name, actual in self._chosen.items()}
        return ListChanges(
            renamed,
            [name for name in stale if name not in renamed and name in gone],
            [name for name in stale if name not in renamed and name not in gone],
            [each for each in self._lacking if each.name not in renamed.values()],
            [own.get(each.name, each.name) for each in self.real.parameters],
            {
                name: (stated.text, corrected(stated, [actual]) or "...")
                for name, (stated, actual) in self._misstated.items()
            }
            | {
                each.name: (each.default, fit.pairs[each.name].shown_default or "...")
                for fit in self.fits
                for each in fit.page.parameters
                if each.default and each.name in fit.pairs and fit.default_fault(each)
            },
        )
