"""How well one written signature fits one of the library's."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..model.findings import did_you_mean
from .live import Live
from .model import Agreement, Parameter, Passing, Signature, compare_written
from .written import read

__all__ = ["Fit", "Mismatch", "best_fit", "may_be_left_out", "read"]

_ELIDED = "the page does not spell out the parameters"


@dataclass(frozen=True)
class Mismatch:
    #: The parameter or rule, for the baseline. Empty where another fault stands for it.
    about: str
    sentence: str


def may_be_left_out(parameter: Parameter, ignored: Collection[str]) -> bool:
    private = parameter.name.startswith("_")
    return not parameter.is_required and (
        private or parameter.is_variadic or parameter.name in ignored
    )


def best_fit(
    page: Signature, live: Live, ignored: Collection[str] = (), forms: Sequence[Signature] = ()
) -> Fit | None:
    """With the overload that the page most likely means. None if the library has no exact one."""
    fits = (Fit(page, each, live, ignored, forms) for each in live.exact)
    return min(fits, key=lambda fit: (len(fit.faults), len(fit.doubts)), default=None)


@dataclass(frozen=True)
class Fit:
    page: Signature
    real: Signature
    live: Live
    ignored: Collection[str] = ()
    #: The page's other signatures of the same object.
    forms: Sequence[Signature] = ()

    @cached_property
    def pairs(self) -> dict[str, Parameter]:
        """The library's parameter for each of the page's that has one."""
        page, real = self.page, self.real
        named = (each for each in page.parameters if not each.is_elision)
        pairs = {each.name: real.by_name[each.name] for each in named if each.name in real.by_name}
        for written, actual in zip(page.parameters, real.positional, strict=False):
            is_free = written.name not in pairs and actual.name not in page.by_name
            is_alias = written.name in self.live.description.aliases
            is_own = (
                is_alias or real.goes_by_position(actual) or self._names_a_role(written, actual)
            )
            if is_free and is_own and not written.is_variadic:
                pairs[written.name] = actual
        for passing in (Passing.STAR, Passing.DOUBLE_STAR):
            mine, yours = page.starred(passing), real.starred(passing)
            if mine and yours and yours not in pairs.values():
                pairs.setdefault(mine.name, yours)
        return pairs

    def _names_a_role(self, written: Parameter, actual: Parameter) -> bool:
        """``min(iterable)`` beside ``min(arg1, arg2)``: each form names the argument's role."""
        index = self.real.positional.index(actual)
        others = {each.name for form in self.forms for each in form.positional[index : index + 1]}
        return written.is_required and actual.is_required and bool(others - {written.name})

    @cached_property
    def unmatched(self) -> list[Parameter]:
        met = {each.name for each in self.pairs.values()}
        return [each for each in self.real.parameters if each.name not in met]

    @cached_property
    def missing(self) -> list[Parameter]:
        """The library's parameters that the page should show and does not."""
        shown = {
            actual.name
            for form in self.forms
            for actual in Fit(form, self.real, self.live).pairs.values()
        }
        return [
            each
            for each in self.unmatched
            if not may_be_left_out(each, self.ignored)
            and (each.is_required or not (self.page.takes_any_keyword or each.name in shown))
            and not self._shows_a_call
        ]

    @cached_property
    def invented(self) -> dict[Parameter, None]:
        """The page's parameters that the library is certain not to take, in order."""
        unpaired = (each for each in self.page.parameters if each.name not in self.pairs)
        return dict.fromkeys(() if self.is_bare_decorator else filter(self._is_invented, unpaired))

    @property
    def is_bare_decorator(self) -> bool:
        """``cache(user_function)``, shown beside ``cache(maxsize=128)``."""
        page, real = self.page.parameters, self.real
        if not (self.forms and len(page) == 1 and not self.pairs and real.positional):
            return False
        is_shown = any(real.positional[0].name in form.by_name for form in self.forms)
        needs_none = not any(each.is_required for each in real.parameters)
        return is_shown and needs_none and page[0].is_required and page[0].is_positional

    def _is_invented(self, written: Parameter) -> bool:
        real = self.real
        if written.is_elision or not self.live.lacks(written.name):
            return False
        if written.passing is Passing.DOUBLE_STAR:
            # It may be short for keywords that the page does not spell out.
            is_short = any(not each.is_required and not each.is_variadic for each in self.unmatched)
            return not is_short and not self.live.description.wrapped
        if not real.starred(Passing.STAR) or not written.is_positional:
            return True
        # The library's *args takes it, if it stands where *args does.
        return written.name not in self._in_the_place_of_star

    @cached_property
    def _in_the_place_of_star(self) -> set[str]:
        names = set()
        for index, each in enumerate(self.page.parameters):
            if each.name in self.pairs and self.pairs[each.name].passing is Passing.KEYWORD_ONLY:
                break
            if index >= len(self.real.positional):
                names.add(each.name)
        return names

    @cached_property
    def faults(self) -> list[Mismatch]:
        return list(self._faults())

    def _faults(self) -> Iterator[Mismatch]:
        unmet = [each.name for each in self.unmatched]
        for written in self.page.parameters:
            name = written.name
            if name in self.pairs:
                if sentence := self.default_fault(written) or self.passing_fault(written):
                    yield Mismatch(name, sentence)
            elif written in self.invented and written.is_variadic:
                yield Mismatch(name, f"{self.real.source} takes no '{written.starred_name}'")
            elif written in self.invented:
                # Beside *args, a renamed parameter is known to baselines by its new name alone.
                about = "" if self.real.starred(Passing.STAR) and self.missing else name
                hint = did_you_mean(name, unmet)
                yield Mismatch(about, f"{self.real.source} has no parameter '{name}'.{hint}")
        for each in self.missing:
            what = f"'{each.starred_name}'"
            if self.real.is_placeholder(each):
                what = f"argument {self.real.parameters.index(each) + 1}"
            yield Mismatch(each.name, f"the page lacks {what}")
        met = [self.pairs[each.name] for each in self.page.positional if each.name in self.pairs]
        here = [each.name for each in met if each.is_positional]
        if twice := [name for name, count in Counter(here).items() if count > 1]:
            yield Mismatch("order", f"the page has '{twice[0]}' twice")
        elif here != [each.name for each in self.real.positional if each.name in here]:
            there = (each.name for each in self.real.positional if each not in self.unmatched)
            yield Mismatch("order", f"the order is {', '.join(there)}")

    @property
    def _shows_a_call(self) -> bool:
        """``Axis(..., circular=True)`` gives a keyword's value in one use, and no default."""
        return any(written.is_elision for written in self.page.parameters[:1])

    def default_fault(self, written: Parameter) -> str:
        name, actual = written.name, self.pairs[written.name]
        if written.is_variadic or actual.is_variadic or self._shows_a_call:
            return ""
        if compare_written(written, actual) is not Agreement.DIFFERENT:
            return ""
        if actual.is_required:
            if self._is_optional_in(self.live.exact, actual):
                return ""
            return f"'{name}' is required, but the page gives it a default"
        if written.is_required:
            if self._is_optional_in(self.forms, written):
                return ""
            if actual.shown_default == "...":
                return f"'{name}' is optional, but the page shows it as required"
            return f"'{name}' has the default {actual.shown_default}, which the page leaves out"
        return f"the default of '{name}' is {actual.shown_default}, not {written.default}"

    def _is_optional_in(self, others: Sequence[Signature], parameter: Parameter) -> bool:
        """``f(a, b)`` beside ``f(a)`` says what ``f(a[, b])`` says."""
        if self.real.is_live and others is not self.forms:
            return False  # These are __new__ and __init__, which a call must both satisfy.
        found = (each.by_name.get(parameter.name) for each in others)
        return any(each is None or not each.is_required for each in found)

    def passing_fault(self, written: Parameter) -> str:
        name, actual = written.name, self.pairs[written.name]
        if written.is_variadic or actual.is_variadic:
            # A decorator may gather *size into size, and a stub may say either.
            is_sure = self.real.is_live and not self.live.description.wrapped
            if written.passing is not actual.passing and is_sure:
                return f"the library has '{actual.starred_name}', not '{written.starred_name}'"
        elif written.is_positional and actual.passing is Passing.KEYWORD_ONLY:
            # Where the page spells *args out, it cannot be told where they end.
            if not (self.real.starred(Passing.STAR) or self._shows_a_call):
                return f"'{name}' is keyword-only, but the page has no * before it"
        elif written.passing is Passing.KEYWORD_ONLY and actual.passing is Passing.POSITION_ONLY:
            return f"'{name}' is positional-only, but the page has it after a *"
        return ""

    @cached_property
    def doubts(self) -> list[str]:
        """What the page says that can be neither confirmed nor ruled out."""
        doubts = []
        for written in self.page.parameters:
            actual = self.pairs.get(written.name)
            if actual is None:
                is_notation = (
                    written.passing is Passing.DOUBLE_STAR and self.unmatched and self.pairs
                )
                if written not in self.invented and not is_notation:
                    unseen = f"the library's signature does not show '{written.name}'"
                    doubts.append(_ELIDED if written.is_elision else unseen)
            elif written.name != actual.name and self._is_known_by_name(actual):
                doubts.append(f"the library calls '{written.name}' '{actual.name}'")
            elif written in self.uncompared:
                doubts.append(
                    f"the default of '{written.name}' cannot be compared: "
                    f"{written.default} against {actual.default}"
                )
        return doubts

    def _is_known_by_name(self, actual: Parameter) -> bool:
        return not actual.is_variadic and not self.real.goes_by_position(actual)

    @cached_property
    def uncompared(self) -> list[Parameter]:
        """The page's parameters whose default may or may not be the library's."""
        return [
            each
            for each in self.page.parameters
            if each.name in self.pairs
            and each.default != "..."  # It says only that there is one.
            and compare_written(each, self.pairs[each.name]) is Agreement.UNKNOWN
        ]
