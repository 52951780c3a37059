"""Compare the signatures and the parameter list of one hand-written object with the library."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...library.description import ObjectKind
from ...model.document import ShownAs, WrittenSignature
from ...model.findings import MalformedError, Problem, Status, Verdict, joined, shorten
from ...model.kinds import SIGNATURE
from ...signatures.expressions import name_in
from ...signatures.fit import Fit, Mismatch, best_fit, read_signature
from ...signatures.live import Live
from ...signatures.model import (
    Agreement,
    Parameter,
    Passing,
    Signature,
    SignatureOrigin,
    compare_written,
    parameters_named,
)
from ...signatures.text import split_call
from ...worker.protocol.signatures import LookedUp, ValueKind
from .lists import ListChanges, ListFit

_STARTS_WITH_CLS = re.compile(r"[\w.]+ *\( *cls\b")
_STANDS_FOR_PARAMETERS = re.compile(
    r"(?<=[(, ])(?:(?:[a-z]+ )+(?:arguments|parameters|options)|\[options\])(?=[,)])"
)
_CALLED_BY_NAME = ("__init__", "__new__", "__call__", "__init_subclass__")


@dataclass(frozen=True)
class SignatureComparison:
    """The faults and doubts in what a page says of one object's parameters."""

    request: WrittenSignature
    live: Live
    ignored: tuple[str, ...]
    #: The library's value for each name that the page gives as a default.
    meanings: Mapping[str, LookedUp] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.live.description.name

    @property
    def _is_callable(self) -> bool:
        return self.live.description.kind not in (ObjectKind.VALUE, ObjectKind.MODULE)

    @cached_property
    def _parsed(self) -> tuple[dict[str, Signature], list[Mismatch]]:
        """The page's signatures by their text, and a fault for each that cannot be read."""
        if not self._is_callable:
            return {}, []
        pages, faults = {}, []
        for text in self.request.written:
            try:
                if not self._only_names(text) and (page := self._read(text)):
                    pages[text] = Signature(tuple(map(self._with_meaning, page.parameters)))
            except MalformedError as error:
                faults.append(Mismatch("unreadable", f"the signature is not Python: {error}"))
        return pages, faults

    def _read(self, text: str) -> Signature | None:
        """Read a signature, in which words such as ``[options]`` may stand for ``...``."""
        for words in _STANDS_FOR_PARAMETERS.findall(text):
            if not self.live.has(words.strip("[]")):
                text = text.replace(words, "...")
        return read_signature(text, self.live)

    def _only_names(self, text: str) -> bool:
        """Return whether a signature's brackets are empty by a convention, and claim nothing.

        ``class Ticket()`` hides a constructor, and a decorator's ``()`` hides the function.
        """
        inside, shown_as = split_call(text)[1], self.request.shown_as
        if inside is None or inside.strip() or self.request.items:
            return False
        is_plain_decorator = all(
            [parameter.is_required for parameter in real.parameters] == [True]
            for real in self.live.signatures
        )
        return shown_as is ShownAs.CLASS or (shown_as is ShownAs.DECORATOR and is_plain_decorator)

    def _with_meaning(self, written: Parameter) -> Parameter:
        """Return a page's parameter with the value that its default has in the library."""
        overloads = parameters_named(written.name, self.live.exact)
        defaults_to_none = any(actual.default == "None" for actual in overloads)
        if written.default and self.request.is_abridged and defaults_to_none:
            return replace(written, default="...")  # The page shows the value in effect.
        meaning = self.meanings.get(name_in(written.default or ""))
        if meaning is None:
            return written
        if written.name in meaning.default_of:
            return replace(written, default="...")  # The page names the very default object.
        if meaning.value is None:
            enum = meaning.name.split(".")[-2:-1]
            for value in (actual.value for actual in overloads):
                if value and value.kind is ValueKind.MEMBER and value.text.split(".")[:1] == enum:
                    # The page names a member that the default's enum no longer has.
                    return replace(written, value=replace(value, text=meaning.name))
        return replace(written, value=meaning.value)

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """The best fit of each of the page's signatures, by the signature's text."""
        pages, _ = self._parsed
        beside = []
        for text in self.request.beside:
            with contextlib.suppress(MalformedError):  # The other directive reports this error.
                if form := read_signature(text, self.live):
                    beside.append(form)
        fits = {}
        for text, page in pages.items():
            forms = [form for form in pages.values() if form is not page] + beside
            if fit := best_fit(page, self.live, self.ignored, forms) or self._docstring_fit(page):
                fits[text] = fit
        return fits

    def _docstring_fit(self, page: Signature) -> Fit | None:
        """Compare a page with the signatures in the docstring, and return the fit if it has faults.

        Such prose proves no parameter absent, but a default that every overload denies is wrong.
        """
        corrected = []
        for written in page.parameters:
            overloads = parameters_named(written.name, self.live.signatures)
            is_denied = all(
                None not in (written.default, actual.default)
                and compare_written(written, actual) is Agreement.DIFFERENT
                for actual in overloads
            )
            if overloads and is_denied and overloads[0].default != written.default:
                corrected.append(replace(written, default=overloads[0].default, value=None))
            else:
                corrected.append(written)
        fit = Fit(page, Signature(tuple(corrected), SignatureOrigin.DOCSTRING), self.live)
        return fit if fit.faults else None

    @cached_property
    def _list(self) -> ListFit | None:
        """The list's fit with the overload of the page's last signature, or else with the best."""
        if not (self.request.items and self.live.exact and self._is_callable):
            return None
        fits = list(self.fits.values())
        overloads = [fits[-1].real] if fits else self.live.exact
        options = (ListFit(self.request, real, self.live, self.ignored, fits) for real in overloads)
        return min(options, key=lambda option: len(option.faults))

    @cached_property
    def list_changes(self) -> ListChanges:
        return self._list.changes if self._list and self.faults else ListChanges()

    @cached_property
    def faults(self) -> list[Mismatch]:
        """The faults of the signatures, and those of the list that are about other parameters."""
        _, unreadable = self._parsed
        faults = [*unreadable, *(fault for fit in self.fits.values() for fault in fit.faults)]
        if self._list:
            reported = {fault.about for fault in faults}
            faults += [fault for fault in self._list.faults if fault.about not in reported]
        others = [*self._class_method_faults(), *(self._list.type_faults if self._list else ())]
        # These do not change the baseline's key of a finding that has other faults.
        return faults + [replace(fault, about="") if faults else fault for fault in others]

    def _class_method_faults(self) -> Iterator[Mismatch]:
        """Yield a fault if the page shows a class method as a method that is given ``cls``."""
        is_hidden = (
            self.live.description.is_class_method and self.request.shown_as is ShownAs.METHOD
        )
        shows_cls = any(map(_STARTS_WITH_CLS.match, self.request.written))
        # Python makes class methods of some special methods, which nobody marks as such.
        if is_hidden and shows_cls and not self.live.has("cls") and not self.name.endswith("__"):
            advice = "Add the option :classmethod:, and leave 'cls' out"
            yield Mismatch("cls", f"it is a class method, so no caller passes 'cls'. {advice}")

    @property
    def verdict(self) -> Verdict:
        if self._is_namesake:
            return Verdict(Status.UNVERIFIED, f"{self.name} is a class, and not this function")
        if self.faults:
            return Verdict(Status.FAILED, problem=self._problem())
        doubt = self._doubt()
        return Verdict(Status.UNVERIFIED if doubt else Status.VERIFIED, doubt)

    @property
    def _is_namesake(self) -> bool:
        """Whether a function on the page only shares its name with a class that takes nothing.

        The class may implement a function of another language, such as SQL.
        """
        is_class = self.live.description.kind is ObjectKind.CLASS
        takes_nothing = self.live.is_live and not self.live.names
        is_function = self.request.shown_as is ShownAs.FUNCTION
        return is_function and is_class and takes_nothing and bool(self.faults)

    def _doubt(self) -> str:
        """Return the first reason why the page cannot be confirmed, or ""."""
        if not self._is_callable:
            return f"{self.name} is not a function or a class"
        doubts = [doubt for fit in self.fits.values() for doubt in fit.doubts]
        if self._list:
            doubts += self._list.doubts
        is_open = any(
            real.takes_any_keyword or (not real.is_live and real.starred(Passing.STAR))
            for real in self.live.signatures
        )
        if not self.live.exact or (is_open and not self.live.is_complete):
            doubts.append("the library gives no complete signature")
        return doubts[0] if doubts else ""

    def _problem(self) -> Problem:
        sentences = [fault.sentence for fault in self.faults]
        lines = [f"The page's signature or parameter list of {self.name} is not the library's:"]
        lines += [f"- {sentence}" for sentence in dict.fromkeys(sentences)]
        for text in self.request.written:
            lines.append(f"The page has:  {shorten(' '.join(text.split()), 600)}")
        for real in dict.fromkeys(self._signatures_to_show()):
            if any(map(real.is_placeholder, real.parameters)):
                advice = ", under names of your choice"
            else:
                advice = ", and the page should have" if real.is_live else ""
            lines.append(f"{real.source.capitalize()} has{advice}:  {self.name}{real}")
        if not self.live.is_live:
            lines.append("That may be wrong too. If the page is right, list it in copyfrom_skip.")
        detail = " ".join(sorted({fault.about for fault in self.faults} - {""}))
        return Problem(SIGNATURE, "\n".join(lines), detail, cause=joined(sentences))

    def _signatures_to_show(self) -> list[Signature]:
        """Return the library's signatures that the finding should quote."""
        fits = list(self.fits.values())
        if not fits:
            return [self._list.real] if self._list else self.live.exact[:1]
        faulty = [fit for fit in fits if fit.faults]
        return [_with_page_names(fit) for fit in faulty or fits[-1:]]


def _with_page_names(fit: Fit) -> Signature:
    """Return the library's signature with the page's names for its positional-only parameters."""
    real = fit.real
    names = {
        actual.name: name for name, actual in fit.pairs.items() if real.goes_by_position(actual)
    }
    renamed = (
        replace(actual, name=names.get(actual.name, actual.name)) for actual in real.parameters
    )
    return replace(real, parameters=tuple(renamed))


def with_unnamed_operands(live: Live) -> Live:
    """Make the operands of a special method positional-only.

    No caller names the ``other`` of ``__add__(other)``, so a page may call it anything.
    """
    name = live.description.name.rpartition(".")[2]
    if not (name.startswith("__") and name.endswith("__")) or name in _CALLED_BY_NAME:
        return live
    return replace(live, signatures=tuple(map(_by_position, live.signatures)))


def _by_position(signature: Signature) -> Signature:
    parameters = (
        replace(parameter, passing=Passing.POSITION_ONLY)
        if parameter.is_positional and parameter.is_required
        else parameter
        for parameter in signature.parameters
    )
    return replace(signature, parameters=tuple(parameters))
