"""Read a signature on a page, and find how well it fits the library's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..model.findings import did_you_mean
from .live import Live
from .model import Agreement, Parameter, Passing, Signature, compare_written
from .text import parse_parameters, split_call

_PROSE = re.compile(r"(?:same|see|as)_(?:as|above|below|in|for)(?:_\w+)?")
_SUBSCRIPT = re.compile(r"(?<=\w)\[\w[^][]*\]")
_ELIDED = "the page does not spell out the parameters"


@dataclass(frozen=True)
class Mismatch:
    """One way in which a page disagrees with a signature."""

    #: The parameter or rule that identifies the fault in a baseline. It is empty if another fault
    #: stands for this one there.
    about: str
    sentence: str


def read_signature(text: str, live: Live) -> Signature | None:
    """Return the parameters that a page's signature claims, without ``self``.

    Return None if it claims nothing about them, as a bare name does.
    """
    inside = split_call(text)[1]
    if inside is None or _names_bases(inside, live):
        return None
    # Words in the place of parameters, as in f(same_as_g), say as little as f(...) does.
    if _PROSE.fullmatch(inside) and not live.has(inside):
        return Signature((Parameter(inside, Passing.DOUBLE_STAR, is_elision=True),))
    page = parse_parameters(inside)
    if not page.parameters:
        return page
    if not live.is_live and all(written.is_variadic for written in page.parameters):
        return None  # The function really takes (*args, **kwargs), whatever its stubs claim.
    first = page.parameters[0].name
    if first in ("self", "cls", live.description.self_name) and not live.has(first):
        return replace(page, parameters=page.parameters[1:])
    return page


def _names_bases(inside: str, live: Live) -> bool:
    """Return whether the brackets hold base classes, as in ``class Reader(threading.Thread)``."""
    names = [base.strip().rpartition(".")[2] for base in _SUBSCRIPT.sub("", inside).split(",")]
    return all(name in live.description.bases and not live.has(name) for name in names)


def may_be_left_out(parameter: Parameter, ignored: Collection[str]) -> bool:
    """Return whether a page need not show this parameter."""
    if parameter.is_required:
        return False
    return parameter.name.startswith("_") or parameter.is_variadic or parameter.name in ignored


def best_fit(
    page: Signature, live: Live, ignored: Collection[str] = (), forms: Sequence[Signature] = ()
) -> Fit | None:
    """Return the fit with the exact overload that the page most likely means, if there is any."""
    fits = (Fit(page, real, live, ignored, forms) for real in live.exact)
    return min(fits, key=lambda fit: (len(fit.faults), len(fit.doubts)), default=None)


@dataclass(frozen=True)
class Fit:
    """The comparison of one signature on a page with one of the library's.

    In its methods, ``written`` is a parameter of the page and ``actual`` is one of the library.
    """

    page: Signature
    real: Signature
    live: Live
    ignored: Collection[str] = ()
    #: The page's other signatures of the same object.
    forms: Sequence[Signature] = ()

    @cached_property
    def pairs(self) -> dict[str, Parameter]:
        """The library's parameter for each name on the page that has one."""
        page, real = self.page, self.real
        names = (written.name for written in page.parameters if not written.is_elision)
        pairs = {name: real.by_name[name] for name in names if name in real.by_name}
        for written, actual in zip(page.parameters, real.positional, strict=False):
            is_free = written.name not in pairs and actual.name not in page.by_name
            may_have_other_name = (
                written.name in self.live.description.aliases
                or real.goes_by_position(actual)
                or self._names_a_role(written, actual)
            )
            if is_free and may_have_other_name and not written.is_variadic:
                pairs[written.name] = actual
        for passing in (Passing.STAR, Passing.DOUBLE_STAR):
            on_page, in_library = page.starred(passing), real.starred(passing)
            if on_page and in_library and in_library not in pairs.values():
                pairs.setdefault(on_page.name, in_library)
        return pairs

    def _names_a_role(self, written: Parameter, actual: Parameter) -> bool:
        """Return whether each of the page's forms names this argument after its role there.

        An example is ``min(iterable)`` beside ``min(arg1, arg2)``.
        """
        index = self.real.positional.index(actual)
        names = {form.positional[index].name for form in self.forms if index < len(form.positional)}
        return written.is_required and actual.is_required and bool(names - {written.name})

    @cached_property
    def unmatched(self) -> list[Parameter]:
        """The library's parameters that the page does not show."""
        matched = {actual.name for actual in self.pairs.values()}
        return [actual for actual in self.real.parameters if actual.name not in matched]

    @cached_property
    def supplied(self) -> list[Parameter]:
        """The required parameters that the page does not show, and that a decorator may fill in."""
        names = self.live.description.supplied
        return [actual for actual in self.unmatched if actual.is_required and actual.name in names]

    @cached_property
    def missing(self) -> list[Parameter]:
        """The library's parameters that the page should show and does not."""
        if self._shows_a_call:
            return []
        in_other_forms = {
            actual.name
            for form in self.forms
            for actual in Fit(form, self.real, self.live).pairs.values()
        }
        missing = []
        for actual in self.unmatched:
            is_covered = self.page.takes_any_keyword or actual.name in in_other_forms
            if actual in self.supplied:
                continue
            if actual.is_required or not (is_covered or may_be_left_out(actual, self.ignored)):
                missing.append(actual)
        return missing

    @cached_property
    def invented(self) -> dict[Parameter, None]:
        """The page's parameters that the library is certain not to take, as an ordered set."""
        if self.is_bare_decorator:
            return {}
        unpaired = (written for written in self.page.parameters if written.name not in self.pairs)
        return dict.fromkeys(filter(self._is_invented, unpaired))

    @property
    def is_bare_decorator(self) -> bool:
        """Whether this is a form like ``cache(user_function)`` beside ``cache(maxsize=128)``."""
        page, real = self.page.parameters, self.real
        if not (self.forms and len(page) == 1 and not self.pairs and real.positional):
            return False
        is_shown = any(real.positional[0].name in form.by_name for form in self.forms)
        needs_none = not any(actual.is_required for actual in real.parameters)
        return is_shown and needs_none and page[0].is_required and page[0].is_positional

    def _is_invented(self, written: Parameter) -> bool:
        real = self.real
        if written.is_elision or not self.live.lacks(written.name):
            return False
        if written.passing is Passing.DOUBLE_STAR:
            # The page's **kwargs may be short for keywords that it does not spell out.
            is_short = any(
                actual.default is not None and not actual.is_variadic for actual in self.unmatched
            )
            return not is_short and not self.live.description.wrapped
        if not real.starred(Passing.STAR) or not written.is_positional:
            return True
        # The library's *args takes the parameter, if it stands where *args does.
        return written.name not in self._in_the_place_of_star

    @cached_property
    def _in_the_place_of_star(self) -> set[str]:
        """The names on the page between the library's positional and keyword-only parameters."""
        names = set()
        for index, written in enumerate(self.page.parameters):
            actual = self.pairs.get(written.name)
            if actual and actual.passing is Passing.KEYWORD_ONLY:
                break
            if index >= len(self.real.positional):
                names.add(written.name)
        return names

    @cached_property
    def faults(self) -> list[Mismatch]:
        """What is certainly wrong in the page's signature."""
        return [*self._written_faults(), *self._missing_faults(), *self._order_faults()]

    def _written_faults(self) -> Iterator[Mismatch]:
        unmatched = [actual.name for actual in self.unmatched]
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
                hint = did_you_mean(name, unmatched)
                yield Mismatch(about, f"{self.real.source} has no parameter '{name}'.{hint}")

    def _missing_faults(self) -> Iterator[Mismatch]:
        for actual in self.missing:
            what = f"'{actual.starred_name}'"
            if self.real.is_placeholder(actual):
                what = f"argument {self.real.parameters.index(actual) + 1}"
            yield Mismatch(actual.name, f"the page lacks {what}")

    def _order_faults(self) -> Iterator[Mismatch]:
        matches = (self.pairs.get(written.name) for written in self.page.positional)
        on_page = [actual.name for actual in matches if actual and actual.is_positional]
        positional = self.real.positional
        if repeated := [name for name, count in Counter(on_page).items() if count > 1]:
            yield Mismatch("order", f"the page has '{repeated[0]}' twice")
        elif on_page != [actual.name for actual in positional if actual.name in on_page]:
            order = (actual.name for actual in positional if actual not in self.unmatched)
            yield Mismatch("order", f"the order is {', '.join(order)}")

    @property
    def _shows_a_call(self) -> bool:
        """Whether the page shows one use, like ``Axis(..., circular=True)``, and so no defaults."""
        return bool(self.page.parameters) and self.page.parameters[0].is_elision

    def default_fault(self, written: Parameter) -> str:
        """Return what is wrong with the default of a paired parameter, or ""."""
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
        """Return whether one of the other signatures lets a call leave the parameter out.

        ``f(a, b)`` beside ``f(a)`` means the same as ``f(a[, b])``.
        """
        if self.real.is_live and others is not self.forms:
            return False  # The signatures are of __new__ and __init__, and a call needs both.
        matches = (signature.by_name.get(parameter.name) for signature in others)
        return any(match is None or not match.is_required for match in matches)

    def passing_fault(self, written: Parameter) -> str:
        """Return what is wrong with how the page has a paired parameter passed, or ""."""
        name, actual = written.name, self.pairs[written.name]
        if written.is_variadic or actual.is_variadic:
            # A decorator may gather *size into size, and a stub may say either.
            is_sure = self.real.is_live and not self.live.description.wrapped
            if written.passing is not actual.passing and is_sure:
                return f"the library has '{actual.starred_name}', not '{written.starred_name}'"
        elif written.is_positional and actual.passing is Passing.KEYWORD_ONLY:
            # If the page spells *args out as single parameters, nothing shows where they end.
            if not (self.real.starred(Passing.STAR) or self._shows_a_call):
                return f"'{name}' is keyword-only, but the page has no * before it"
        elif written.passing is Passing.KEYWORD_ONLY and actual.passing is Passing.POSITION_ONLY:
            return f"'{name}' is positional-only, but the page has it after a *"
        return ""

    @cached_property
    def doubts(self) -> list[str]:
        """A sentence for each claim of the page that can be neither confirmed nor ruled out."""
        doubts = [f"a decorator may fill in '{actual.name}'" for actual in self.supplied]
        for written in self.page.parameters:
            actual = self.pairs.get(written.name)
            if actual is None:
                is_short = written.passing is Passing.DOUBLE_STAR and self.unmatched and self.pairs
                if written not in self.invented and not is_short:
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
            written
            for written in self.page.parameters
            if written.name in self.pairs
            and written.default != "..."  # This says only that there is a default.
            and compare_written(written, self.pairs[written.name]) is Agreement.UNKNOWN
        ]
