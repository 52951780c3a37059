"""Hold the signatures and the parameter list of one hand-written object against the library."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from ...library.description import ObjectKind
from ...model.document import WrittenSignature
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
)
from ...worker.protocol.signatures import LookedUp, ValueKind
from .lists import ListChanges, ListFit


@dataclass(frozen=True)
class SignatureComparison:
    request: WrittenSignature
    live: Live
    ignored: tuple[str, ...]
    #: What the names mean that the page gives as defaults.
    meanings: Mapping[str, LookedUp] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.live.description.name

    @property
    def _is_callable(self) -> bool:
        return self.live.description.kind not in (ObjectKind.VALUE, ObjectKind.MODULE)

    @cached_property
    def _read(self) -> tuple[dict[str, Signature], list[Mismatch]]:
        pages, faults = {}, []
        for text in self.request.written if self._is_callable else ():
            try:
                if page := read_signature(text, self.live):
                    pages[text] = Signature(tuple(map(self._with_meaning, page.parameters)))
            except MalformedError as error:
                faults.append(Mismatch("unreadable", f"the signature is not Python: {error}"))
        return pages, faults

    def _with_meaning(self, written: Parameter) -> Parameter:
        if written.default and self.request.is_abridged and self._is_none(written.name):
            return replace(written, default="...")  # It was written to show the value in effect.
        meaning = self.meanings.get(name_in(written.default or ""))
        if meaning is None:
            return written
        if written.name in meaning.default_of:
            return replace(written, default="...")  # It is that very object.
        if meaning.value is None:
            enum = meaning.name.split(".")[-2:-1]
            for each in self.live.exact:
                own = each.by_name[written.name].value if written.name in each.by_name else None
                if own and own.kind is ValueKind.MEMBER and own.text.split(".")[:1] == enum:
                    return replace(written, value=replace(own, text=meaning.name))  # It has gone.
        return replace(written, value=meaning.value)

    def _is_none(self, name: str) -> bool:
        own = (each.by_name.get(name) for each in self.live.exact)
        return any(each and each.default == "None" for each in own)

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """By the signature's text."""
        pages = self._read[0]
        fits = {}
        beside: list[Signature] = []
        for text in self.request.beside:
            with contextlib.suppress(MalformedError):  # It has a finding of its own.
                beside += [form] if (form := read_signature(text, self.live)) else []
        for text, page in pages.items():
            others = [each for each in pages.values() if each is not page] + beside
            if fit := best_fit(page, self.live, self.ignored, others) or self._by_docstring(page):
                fits[text] = fit
        return fits

    def _by_docstring(self, page: Signature) -> Fit | None:
        """Prose proves no parameter absent, but a default that every overload denies is wrong."""
        corrected = []
        for written in page.parameters:
            signatures = (each.by_name for each in self.live.signatures)
            told = [each[written.name] for each in signatures if written.name in each]
            is_denied = all(
                None not in (written.default, each.default)
                and compare_written(written, each) is Agreement.DIFFERENT
                for each in told
            )
            default = told[0].default if told and is_denied else written.default
            corrected.append(
                written
                if default == written.default
                else replace(written, default=default, value=None)
            )
        fit = Fit(page, Signature(tuple(corrected), SignatureOrigin.DOCSTRING), self.live)
        return fit if fit.faults else None

    @cached_property
    def _list(self) -> ListFit | None:
        if not (self.request.items and self.live.exact and self._is_callable):
            return None
        fits = list(self.fits.values())
        reals = [fit.real for fit in fits[-1:]] or self.live.exact
        options = (ListFit(self.request, real, self.live, self.ignored, fits) for real in reals)
        return min(options, key=lambda each: len(each.faults))

    @cached_property
    def list_changes(self) -> ListChanges:
        return self._list.changes if self._list and self.faults else ListChanges()

    @cached_property
    def faults(self) -> list[Mismatch]:
        faults = [*self._read[1], *(fault for fit in self.fits.values() for fault in fit.faults)]
        said = {fault.about for fault in faults}
        return faults + [
            f for f in (self._list.faults if self._list else ()) if f.about not in said
        ]

    @property
    def verdict(self) -> Verdict:
        if self.faults:
            return Verdict(Status.FAILED, problem=self._problem())
        doubt = self._doubt()
        return Verdict(Status.UNVERIFIED if doubt else Status.VERIFIED, doubt)

    def _doubt(self) -> str:
        if not self._is_callable:
            return f"{self.name} is not a function or a class"
        doubts = [doubt for fit in self.fits.values() for doubt in fit.doubts]
        doubts += self._list.doubts if self._list else ()
        is_open = any(
            each.takes_any_keyword or (not each.is_live and each.starred(Passing.STAR))
            for each in self.live.signatures
        )
        if not self.live.exact or (is_open and not self.live.is_complete):
            doubts.append("the library gives no complete signature")
        return doubts[0] if doubts else ""

    def _problem(self) -> Problem:
        request = self.request
        lines = [f"The page's signature or parameter list of {self.name} is not the library's:"]
        lines += [f"- {each}" for each in dict.fromkeys(fault.sentence for fault in self.faults)]
        lines += [f"The page has:  {shorten(' '.join(t.split()), 600)}" for t in request.written]
        faulty = [fit for fit in self.fits.values() if fit.faults] or [*self.fits.values()][-1:]
        shown = [_in_the_page_s_names(fit) for fit in faulty]
        others = [self._list.real] if self._list else self.live.exact[:1]
        for each in dict.fromkeys(shown or others):
            is_ready = not any(map(each.is_placeholder, each.parameters))
            advice = ", and the page should have" if is_ready else ", under names of your choice"
            advice = "" if is_ready and not each.is_live else advice
            lines.append(f"{each.source.capitalize()} has{advice}:  {self.name}{each}")
        if not self.live.is_live:
            lines.append("That may be wrong too. If the page is right, list it in copyfrom_skip.")
        detail = " ".join(sorted({fault.about for fault in self.faults} - {""}))
        return Problem(
            SIGNATURE, "\n".join(lines), detail, cause=joined(f.sentence for f in self.faults)
        )


def _in_the_page_s_names(fit: Fit) -> Signature:
    real = fit.real
    chosen = {each.name: name for name, each in fit.pairs.items() if real.goes_by_position(each)}
    renamed = (replace(each, name=chosen.get(each.name, each.name)) for each in real.parameters)
    return replace(real, parameters=tuple(renamed))
