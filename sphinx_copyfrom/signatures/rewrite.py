"""Rewrite a written signature to fit the library's, and keep what was right as it was written."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from ..model.findings import MalformedError
from .fit import Fit, best_fit, read
from .live import Live
from .model import Parameter, Passing, Signature
from .renames import guess_renames
from .text import ParameterSpan, ascii_punctuation, clean_name, pieces, split_call


@dataclass(frozen=True)
class _Item:
    text: str
    #: Its place among the pieces that the page had.
    was: int | None = None


def refit(
    text: str, live: Live, ignored: Collection[str] = (), real: Signature | None = None
) -> str | None:
    """``name(parameters) rest``, fitted to ``real`` or else to the nearest exact overload.

    It is unchanged if it fits, and None if it cannot be read or be made to fit.
    """
    try:
        page = read(text, live)
    except MalformedError:
        return None
    if page is None:
        return text
    fit = Fit(page, real, live, ignored) if real else best_fit(page, live, ignored)
    return rewrite(text, fit) if fit else None


def rewrite(text: str, fit: Fit) -> str | None:
    if not fit.faults:
        return text
    if len(fit.page.by_name) < len(set(fit.page.parameters)):
        return None  # It has a name twice, and says two things of it.
    if fit.invented and not fit.real.is_live:
        return None  # Only a stub says that they do not exist, and the page may know better.
    if any(map(fit.real.is_placeholder, fit.missing)):
        return None  # The page has to choose a name.
    # Full-width punctuation is as long as its ASCII form, so places in the one hold in the other.
    plain = ascii_punctuation(text)
    start = plain.index("(") + 1
    end = start + len(split_call(text)[1] or "")
    writer = _Writer(text[start:end], plain[start:end], fit)
    for keeps_brackets in (True, False):
        inside = writer.write(keeps_brackets)
        fixed = f"{text[:start]}{inside}{text[end:]}"
        if inside is not None and _fits(fixed, fit):
            return fixed
    return None


def _fits(text: str, before: Fit) -> bool:
    try:
        page = read(text, before.live)
    except MalformedError:
        return False
    assert page is not None
    # The names of the defaults that were kept have been looked up already.
    values = {each.default: each.value for each in before.page.parameters}
    known = tuple(replace(each, value=values.get(each.default)) for each in page.parameters)
    return not replace(before, page=Signature(known)).faults


class _Writer:
    def __init__(self, text: str, plain: str, fit: Fit) -> None:
        self._text, self._fit = text, fit
        self._pieces = list(pieces(plain))
        names = [clean_name(plain[piece.name]) for piece in self._pieces]
        self._marks = {name: index for index, name in enumerate(names) if name in ("*", "/")}
        places = [index for index, name in enumerate(names) if name not in ("*", "/")]
        skipped = len(places) - len(fit.page.parameters)
        self._self = places[:skipped]
        self._places = {
            each.name: place
            for each, place in zip(fit.page.parameters, places[skipped:], strict=True)
        }
        self._pairs = {**fit.pairs, **guess_renames(fit)}
        self._is_annotated = any(piece.annotation for piece in self._pieces)
        shown = "".join(text[piece.default] for piece in self._pieces if piece.default)
        self._likes_double_quotes = shown.count('"') > shown.count("'")

    def write(self, keeps_brackets: bool) -> str | None:
        items = [self._kept(index) for index in self._self]
        items += self._with_marks(self._plan(), keeps_brackets)
        spans = [piece.whole for piece in self._pieces]
        edges = [0, *(edge for span in spans for edge in (span.start, span.stop)), len(self._text)]
        gaps = [self._text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
        if not keeps_brackets:
            gaps = [re.sub(r" *[\[\]]", "", gap) for gap in gaps]
        is_in_place = [item.was for item in items] == list(range(len(spans)))
        if not is_in_place and "#" in "".join(gaps):
            return None  # A comment may be about either neighbour.
        if not items:
            return ""
        head, between, tail = gaps[0], gaps[1:-1], gaps[-1] if spans else ""
        usual = Counter(gap for gap in between if not set(gap) & set("[]")).most_common(1)
        gap = usual[0][0] if usual else f",{head}" if "\n" in head else ", "
        before = [between[item.was - 1] if item.was else gap for item in items[1:]]
        used = [head, *before, tail]
        if "".join(used).count("[") != "".join(used).count("]"):
            return None
        return "".join(a + item.text for a, item in zip(used, items, strict=False)) + tail

    def _plan(self) -> list[tuple[Parameter | None, Parameter | None]]:
        """``(the page's, the library's)`` for each parameter to write, in order."""
        fit = self._fit
        written = {
            self._pairs[p.name].name: p for p in fit.page.parameters if p.name in self._pairs
        }
        wanted = {*written, *(each.name for each in fit.missing)}
        # What a page may leave out must still hold the place of a parameter added after it.
        added = [n for n, each in enumerate(fit.real.positional) if each in fit.missing]
        wanted.update(each.name for each in fit.real.positional[: max(added, default=0)])
        plan: list[tuple[Parameter | None, Parameter | None]] = [
            (written.get(each.name), each) for each in fit.real.parameters if each.name in wanted
        ]
        # Keyword-only parameters may stand in any order, so they keep the page's.
        slots = [
            n for n, (w, a) in enumerate(plan) if w and a and a.passing is Passing.KEYWORD_ONLY
        ]
        order = {each: n for n, each in enumerate(fit.page.parameters)}
        moved = sorted((plan[n] for n in slots), key=lambda pair: order[pair[0]] if pair[0] else 0)
        for slot, pair in zip(slots, moved, strict=True):
            plan[slot] = pair
        # What cannot be ruled out, such as a keyword for **kwargs, stays after its neighbour.
        at, first_free = 0, sum(bool(a and a.is_positional) for _, a in plan)
        for each in fit.page.parameters:
            if each.name in self._pairs:
                at = max(at, [w for w, _ in plan].index(each) + 1)
            elif each not in fit.invented:
                at = len(plan) if each.passing is Passing.DOUBLE_STAR else max(at, first_free)
                last = plan[at - 1][1] if at else None
                at -= bool(last and last.passing is Passing.DOUBLE_STAR)
                plan.insert(at, (each, None))
                at += 1
        return plan

    def _with_marks(
        self, plan: list[tuple[Parameter | None, Parameter | None]], keeps_brackets: bool
    ) -> Iterator[_Item]:
        passings = [_passing(*pair) for pair in plan]
        # A page may be stricter than its library, as far as Python's order of parameters allows.
        for index in reversed(range(len(plan))):
            written, later = plan[index][0], passings[index + 1 : index + 2]
            is_stricter = written and written.passing is Passing.KEYWORD_ONLY
            if is_stricter and passings[index] is Passing.EITHER:
                is_last = all(each >= Passing.KEYWORD_ONLY for each in later)
                passings[index] = Passing.KEYWORD_ONLY if is_last else Passing.EITHER
        only = [
            index
            for index, pair in enumerate(plan)
            if passings[index] <= Passing.EITHER
            and any(each and each.passing is Passing.POSITION_ONLY for each in pair)
        ]
        has_star = False
        for index, (written, actual) in enumerate(plan):
            if passings[index] is Passing.KEYWORD_ONLY and not has_star:
                yield self._kept(self._marks["*"]) if "*" in self._marks else _Item("*")
            has_star |= passings[index] > Passing.EITHER
            if written:
                yield self._fixed(written, actual, keeps_brackets)
            elif actual:
                yield _Item(self._new(actual))
            if "/" in self._marks and only[-1:] == [index]:
                yield self._kept(self._marks["/"])

    def _kept(self, index: int) -> _Item:
        return _Item(self._text[self._pieces[index].whole], index)

    def _fixed(self, written: Parameter, actual: Parameter | None, keeps_brackets: bool) -> _Item:
        index = self._places[written.name]
        piece: ParameterSpan = self._pieces[index]
        if actual is None:
            return self._kept(index)
        fit, name = self._fit, self._text[piece.name]
        if written.name not in fit.pairs:
            name = actual.starred_name
            # Judge its default as if the page had the new name already.
            written = replace(written, name=actual.name)
            fit = replace(fit, page=Signature((written,)))
        elif (written.is_variadic or actual.is_variadic) and fit.passing_fault(written):
            return _Item(self._new(actual), index)
        head_end = (piece.annotation or piece.name).stop
        head = name + self._text[piece.name.stop : head_end]
        loses_brackets = piece.is_optional and not piece.default and not keeps_brackets
        if not fit.default_fault(written) and not loses_brackets:
            return _Item(head + self._text[head_end : piece.whole.stop], index)
        if actual.default is None:
            return _Item(head, index)
        sign = " = " if piece.annotation else "="
        if piece.default:
            sign = self._text[head_end : piece.default.start]
        return _Item(head + sign + self._default(actual), index)

    def _new(self, actual: Parameter) -> str:
        is_annotated = self._is_annotated and actual.annotation not in ("", "...")
        text = actual.starred_name + (f": {actual.annotation}" if is_annotated else "")
        if actual.default is None:
            return text
        return text + (" = " if is_annotated else "=") + self._default(actual)

    def _default(self, actual: Parameter) -> str:
        text = actual.shown_default or ""
        if self._likes_double_quotes and re.fullmatch(r"'[^'\"\\]*'", text):
            return f'"{text[1:-1]}"'
        return text


def _passing(written: Parameter | None, actual: Parameter | None) -> Passing:
    one = actual or written
    assert one
    return one.passing
