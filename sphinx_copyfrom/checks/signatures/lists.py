"""Find the faults in a page's parameter list, and the changes that would correct it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ...model.document import WrittenSignature
from ...model.findings import did_you_mean
from ...signatures import stated_defaults, stated_types
from ...signatures.fit import Fit, Mismatch, may_be_left_out
from ...signatures.lists import ListComparison
from ...signatures.live import Live
from ...signatures.model import Parameter, Signature, parameters_named
from ...signatures.renames import guess_renames
from ...signatures.stated_defaults import StatedDefault


@dataclass(frozen=True)
class ListChanges:
    """What must change in a parameter list. It is false if nothing must."""

    renamed: Mapping[str, str] = field(default_factory=dict)
    #: Entries for parameters that the page's signature has and the library lacks.
    removed: Collection[str] = ()
    #: Entries for names that neither the library nor the page's signature has.
    strays: Collection[str] = ()
    added: Sequence[Parameter] = ()
    #: The library's parameters in order, under the names that the list will have.
    order: Sequence[str] = ()
    #: ``(the page's default, the library's)`` for each name whose default the page has wrong.
    defaults: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return any((self.renamed, self.removed, self.strays, self.added, self.defaults))


@dataclass(frozen=True)
class ListFit:
    """How well a page's parameter list fits one of the library's signatures."""

    request: WrittenSignature
    real: Signature
    live: Live
    ignored: Collection[str]
    #: How well each of the page's signatures fits.
    fits: Sequence[Fit]

    @cached_property
    def _comparison(self) -> ListComparison:
        return ListComparison(self._listed, self.live, [self.real], aliases=self._library_names)

    @cached_property
    def _listed(self) -> list[str]:
        receivers = ("self", "cls", self.live.description.self_name)
        names = self.request.listed
        return [name for name in names if name not in receivers or self.live.has(name)]

    @cached_property
    def _library_names(self) -> dict[str, str]:
        """The library's name for each name that the page was free to choose."""
        names = {name: actual.name for fit in self.fits for name, actual in fit.pairs.items()}
        for fit in self.fits:
            if fit.is_bare_decorator:
                names[fit.page.parameters[0].name] = ""
        for name, actual in zip(self._listed, self.real.positional, strict=False):
            is_free = actual.name not in self._listed and not self.live.has(name)
            is_alias = name in self.live.description.aliases
            if is_free and (is_alias or self.real.goes_by_position(actual)):
                names.setdefault(name, actual.name)
        return names

    def _page_name(self, parameter: Parameter) -> str:
        page_names = {actual: name for name, actual in self._library_names.items()}
        return page_names.get(parameter.name, parameter.name)

    @cached_property
    def _invented(self) -> list[str]:
        """The listed names that the library is certain not to take."""
        if any(parameter.is_variadic for parameter in self.real.parameters):
            return []
        aliases = self.live.description.aliases
        unknown = self._comparison.unknown
        return [name for name in unknown if name not in aliases and self.live.lacks(name)]

    @cached_property
    def _missing(self) -> list[Parameter]:
        """The parameters that need an entry and have none."""
        mentioned = {self._library_names.get(name, name) for name in self.request.mentioned}
        # If there are several forms, the list under one need not describe the others' parameters.
        shown = {actual.name for fit in self.fits for actual in (*fit.pairs.values(), *fit.missing)}
        return [
            actual
            for actual in self._comparison.unlisted
            if actual.name not in mentioned and not may_be_left_out(actual, self.ignored)
            if not self.real.is_placeholder(actual) or actual.name in self._library_names.values()
            if actual.name in shown or not (self.request.beside or self._is_left_out(actual))
        ]

    def _is_left_out(self, actual: Parameter) -> bool:
        """Return whether the page's ``**kwargs``, or a decorator, stands for a parameter."""
        return any(fit.page.takes_any_keyword or actual in fit.supplied for fit in self.fits)

    @cached_property
    def _misstated(self) -> dict[str, tuple[StatedDefault, Parameter]]:
        """The stated default and the parameter, for each entry whose default no overload has."""
        misstated = {}
        for item in self.request.items:
            if len(item.names) != 1:
                continue
            [name] = item.names
            # The entry of a required parameter may speak of the default of something else.
            parameters = parameters_named(name, self.live.exact)
            optional = [parameter for parameter in parameters if parameter.default is not None]
            if claim := stated_defaults.contradicted(stated_defaults.in_prose(item.text), optional):
                misstated[name] = claim, optional[0]
        return misstated

    @cached_property
    def faults(self) -> list[Mismatch]:
        """What is certainly wrong in the list."""
        faults = []
        for name in self._invented:
            hint = did_you_mean(name, [parameter.name for parameter in self._comparison.unlisted])
            sentence = f"the list has '{name}', which {self.real.source} does not.{hint}"
            faults.append(Mismatch(name, sentence))
        for actual in self._missing:
            faults.append(Mismatch(actual.name, f"the list lacks '{self._page_name(actual)}'"))
        for name, (claim, actual) in self._misstated.items():
            stated = f"the entry of '{name}' gives the default {claim.text}"
            faults.append(Mismatch(name, f"{stated}, but it is {actual.shown_default}"))
        return faults

    @property
    def type_faults(self) -> list[Mismatch]:
        """A fault for each entry with a plain type that the annotation of every overload denies."""
        faults = []
        for item in self.request.items if self.live.is_live else ():
            name = item.names[0]
            if len(item.names) > 1 or name in self.ignored:
                continue
            conflicts = [
                stated_types.conflict_with(item.type, stated_types.annotation_of(actual))
                for actual in parameters_named(name, self.live.exact)
                if not actual.is_variadic
            ]
            if conflicts and all(conflicts):
                sentence = f"the entry of '{name}' gives {conflicts[0]}"
                faults.append(Mismatch(name, f"{sentence}. Correct the one that is wrong"))
        return faults

    @property
    def doubts(self) -> list[str]:
        """A sentence for each entry that cannot be confirmed."""
        unknown = self._comparison.unknown
        return [f"the library's signature does not show '{name}'" for name in unknown]

    @cached_property
    def changes(self) -> ListChanges:
        """The changes that would make the list fit."""
        gone = {written.name for fit in self.fits for written in fit.invented}
        if (gone or self._invented) and not self.real.is_live:
            return ListChanges()  # Only a stub says that these parameters do not exist.
        unknown = self._comparison.unknown
        stale = [name for name in unknown if name in gone or name in self._invented]
        renamed = self._renames(stale, gone)
        return ListChanges(
            renamed=renamed,
            removed=[name for name in stale if name not in renamed and name in gone],
            strays=[name for name in stale if name not in renamed and name not in gone],
            added=[actual for actual in self._missing if actual.name not in renamed.values()],
            order=[self._page_name(actual) for actual in self.real.parameters],
            defaults=self._wrong_defaults(),
        )

    def _renames(self, stale: Sequence[str], gone: Collection[str]) -> dict[str, str]:
        """Guess the new names of stale entries. ``gone`` holds the signatures' stale names."""
        comparison = self._comparison
        in_signatures = {
            old: new.name for fit in self.fits for old, new in guess_renames(fit).items()
        }
        known = {
            old: new
            for old, new in in_signatures.items()
            if old in stale and new in comparison.unlisted_by_name
        }
        renamed = comparison.renames_by_spelling(stale, known)
        required = {actual.name for actual in self._missing if actual.is_required}
        required -= set(renamed.values())

        def may_be(old: str, new: str) -> bool:
            # A stray entry in the place of a required parameter describes that parameter.
            return old in stale and old not in gone and new in required

        order = [actual.name for actual in self.real.parameters]
        return comparison.renames_by_position(renamed, order, may_be)

    def _wrong_defaults(self) -> dict[str, tuple[str, str]]:
        """Return the page's default and the library's, where an entry or a signature is wrong."""
        defaults = {
            name: (claim.text, stated_defaults.corrected(claim, [actual]) or "...")
            for name, (claim, actual) in self._misstated.items()
        }
        for fit in self.fits:
            for written in fit.page.parameters:
                actual = fit.pairs.get(written.name)
                if written.default and actual and fit.default_fault(written):
                    defaults[written.name] = written.default, actual.shown_default or "..."
        return defaults
