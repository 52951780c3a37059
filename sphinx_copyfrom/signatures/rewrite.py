"""Rewrite a written signature to fit the library's, and keep what was right as it was written."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ..model.findings import MalformedError
from .fit import Fit, best_fit, read_signature
from .live import Live
from .model import Parameter, Passing, Signature
from .renames import guess_renames
from .text import ascii_punctuation, clean_name, parameter_spans, split_call

#: A parameter of the page and the library's parameter for it. One of the two may be absent.
_Pair = tuple[Parameter | None, Parameter | None]


@dataclass(frozen=True)
class _Item:
    """A parameter, ``*`` or ``/`` of the new signature."""

    text: str
    #: The item's index in the page's signature, or None if it is new.
    old_index: int | None = None


def refit(
    text: str, live: Live, ignored: Collection[str] = (), real: Signature | None = None
) -> str | None:
    """Fit ``name(parameters) rest`` to ``real``, or else to the nearest exact overload.

    Return the text unchanged if it fits, and None if it cannot be read or be made to fit.
    """
    try:
        page = read_signature(text, live)
    except MalformedError:
        return None
    if page is None:
        return text
    fit = Fit(page, real, live, ignored) if real else best_fit(page, live, ignored)
    return rewrite(text, fit) if fit else None


def rewrite(text: str, fit: Fit) -> str | None:
    """Return a signature's text with the faults of its fit corrected, or None if that fails."""
    if not fit.faults:
        return text
    if len(fit.page.by_name) < len(set(fit.page.parameters)):
        return None  # The page has a name twice, and says two different things about it.
    if fit.invented and not fit.real.is_live:
        return None  # Only a stub says that the parameters do not exist, and it may be wrong.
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
    """Return whether a rewritten signature has no faults left."""
    try:
        page = read_signature(text, before.live)
    except MalformedError:
        return False
    assert page is not None
    # The names of the defaults that were kept have been looked up already.
    values = {written.default: written.value for written in before.page.parameters}
    known = tuple(replace(new, value=values.get(new.default)) for new in page.parameters)
    return not replace(before, page=Signature(known)).faults


class _Writer:
    """Writes the new text between a signature's brackets, in the style of the old text."""

    def __init__(self, text: str, plain: str, fit: Fit) -> None:
        """``plain`` is ``text`` with ASCII punctuation."""
        self._text, self._fit = text, fit
        self._spans = list(parameter_spans(plain))
        names = [clean_name(plain[span.name]) for span in self._spans]
        self._marks = {name: index for index, name in enumerate(names) if name in ("*", "/")}
        indices = [index for index, name in enumerate(names) if name not in ("*", "/")]
        # The fit leaves out a leading self or cls, which stays in the text.
        skipped = len(indices) - len(fit.page.parameters)
        self._self_indices = indices[:skipped]
        self._indices = {
            written.name: index
            for written, index in zip(fit.page.parameters, indices[skipped:], strict=True)
        }
        self._pairs = {**fit.pairs, **guess_renames(fit)}
        self._is_annotated = any(span.annotation for span in self._spans)
        defaults = "".join(text[span.default] for span in self._spans if span.default)
        self._uses_double_quotes = defaults.count('"') > defaults.count("'")

    def write(self, keeps_brackets: bool) -> str | None:
        """Return the new text, or None if a comment or a square bracket cannot be kept.

        ``keeps_brackets`` says whether to keep the square brackets of ``f(a[, b])``.
        """
        items = [self._kept(index) for index in self._self_indices]
        items += self._items(self._plan(), keeps_brackets)
        gaps = self._gaps(keeps_brackets)
        is_in_place = [item.old_index for item in items] == list(range(len(self._spans)))
        if not is_in_place and "#" in "".join(gaps):
            return None  # A comment may be about either neighbour.
        if not items:
            return ""
        head, between = gaps[0], gaps[1:-1]
        tail = gaps[-1] if self._spans else ""
        usual = _usual_separator(head, between)
        prefixes = [head]
        for item in items[1:]:
            prefixes.append(between[item.old_index - 1] if item.old_index else usual)
        punctuation = "".join(prefixes) + tail
        if punctuation.count("[") != punctuation.count("]"):
            return None
        parts = (prefix + item.text for prefix, item in zip(prefixes, items, strict=True))
        return "".join(parts) + tail

    def _gaps(self, keeps_brackets: bool) -> list[str]:
        """Return the old text before, between and after the parameters."""
        starts = [0, *(span.whole.stop for span in self._spans)]
        stops = [*(span.whole.start for span in self._spans), len(self._text)]
        gaps = [self._text[start:stop] for start, stop in zip(starts, stops, strict=True)]
        return gaps if keeps_brackets else [re.sub(r" *[\[\]]", "", gap) for gap in gaps]

    def _plan(self) -> list[_Pair]:
        """Return the parameters to write, in order."""
        fit = self._fit
        on_page = {
            self._pairs[written.name].name: written
            for written in fit.page.parameters
            if written.name in self._pairs
        }
        wanted = {*on_page, *(actual.name for actual in fit.missing)}
        # What a page may leave out must still hold the place of a parameter added after it.
        positional = fit.real.positional
        added = [index for index, actual in enumerate(positional) if actual in fit.missing]
        wanted.update(actual.name for actual in positional[: max(added, default=0)])
        plan: list[_Pair] = [
            (on_page.get(actual.name), actual)
            for actual in fit.real.parameters
            if actual.name in wanted
        ]
        self._keep_keyword_order(plan)
        self._insert_unpaired(plan)
        return plan

    def _keep_keyword_order(self, plan: list[_Pair]) -> None:
        """Put the keyword-only parameters in the page's order, since any order is right."""
        slots = [
            index
            for index, (written, actual) in enumerate(plan)
            if written and actual and actual.passing is Passing.KEYWORD_ONLY
        ]
        order: dict[Parameter | None, int] = {
            written: index for index, written in enumerate(self._fit.page.parameters)
        }
        moved = sorted((plan[slot] for slot in slots), key=lambda pair: order[pair[0]])
        for slot, pair in zip(slots, moved, strict=True):
            plan[slot] = pair

    def _insert_unpaired(self, plan: list[_Pair]) -> None:
        """Keep what cannot be ruled out, such as a key of ``**kwargs``, after its neighbour."""
        positional_count = sum(1 for _, actual in plan if actual and actual.is_positional)
        at = 0
        for written in self._fit.page.parameters:
            if written.name in self._pairs:
                at = max(at, [planned for planned, _ in plan].index(written) + 1)
            elif written not in self._fit.invented:
                is_kwargs = written.passing is Passing.DOUBLE_STAR
                at = len(plan) if is_kwargs else max(at, positional_count)
                previous = plan[at - 1][1] if at else None
                if previous and previous.passing is Passing.DOUBLE_STAR:
                    at -= 1
                plan.insert(at, (written, None))
                at += 1

    def _items(self, plan: Sequence[_Pair], keeps_brackets: bool) -> Iterator[_Item]:
        """Yield the planned parameters, with ``*`` and ``/`` where they belong."""
        passings = _passings(plan)
        last_position_only = None
        for index, pair in enumerate(plan):
            is_marked = any(side and side.passing is Passing.POSITION_ONLY for side in pair)
            if is_marked and passings[index] <= Passing.EITHER:
                last_position_only = index
        has_star = False
        for index, (written, actual) in enumerate(plan):
            if passings[index] is Passing.KEYWORD_ONLY and not has_star:
                yield self._kept(self._marks["*"]) if "*" in self._marks else _Item("*")
            has_star |= passings[index] > Passing.EITHER
            if written:
                yield self._fixed(written, actual, keeps_brackets)
            elif actual:
                yield _Item(self._new(actual))
            if "/" in self._marks and index == last_position_only:
                yield self._kept(self._marks["/"])

    def _kept(self, index: int) -> _Item:
        return _Item(self._text[self._spans[index].whole], index)

    def _fixed(self, written: Parameter, actual: Parameter | None, keeps_brackets: bool) -> _Item:
        """Return a parameter of the page, with only its wrong parts replaced."""
        index = self._indices[written.name]
        span = self._spans[index]
        if actual is None:
            return self._kept(index)
        fit, name = self._fit, self._text[span.name]
        if written.name not in fit.pairs:
            name = actual.starred_name
            # Judge its default as if the page had the new name already.
            written = replace(written, name=actual.name)
            fit = replace(fit, page=Signature((written,)))
        elif (written.is_variadic or actual.is_variadic) and fit.passing_fault(written):
            return _Item(self._new(actual), index)
        head_end = (span.annotation or span.name).stop
        head = name + self._text[span.name.stop : head_end]
        loses_brackets = span.is_optional and not span.default and not keeps_brackets
        if not fit.default_fault(written) and not loses_brackets:
            return _Item(head + self._text[head_end : span.whole.stop], index)
        if actual.default is None:
            return _Item(head, index)
        sign = " = " if span.annotation else "="
        if span.default:
            sign = self._text[head_end : span.default.start]
        return _Item(head + sign + self._default(actual), index)

    def _new(self, actual: Parameter) -> str:
        """Return the text of a parameter that the page did not have."""
        is_annotated = self._is_annotated and actual.annotation not in ("", "...")
        text = actual.starred_name + (f": {actual.annotation}" if is_annotated else "")
        if actual.default is None:
            return text
        return text + (" = " if is_annotated else "=") + self._default(actual)

    def _default(self, actual: Parameter) -> str:
        text = actual.shown_default or ""
        if self._uses_double_quotes and re.fullmatch(r"'[^'\"\\]*'", text):
            return f'"{text[1:-1]}"'
        return text


def _usual_separator(head: str, between: Sequence[str]) -> str:
    """Return the text that should stand before a new parameter."""
    counts = Counter(gap for gap in between if "[" not in gap and "]" not in gap)
    if counts:
        return counts.most_common(1)[0][0]
    return f",{head}" if "\n" in head else ", "


def _passings(plan: Sequence[_Pair]) -> list[Passing]:
    """Return how the new signature has each planned parameter passed."""
    passings = []
    following = Passing.DOUBLE_STAR
    for written, actual in reversed(plan):
        parameter = actual or written
        assert parameter
        passing = parameter.passing
        # A page may be stricter than its library, as far as Python's order of parameters allows.
        is_stricter = written and written.passing is Passing.KEYWORD_ONLY
        if is_stricter and passing is Passing.EITHER and following >= Passing.KEYWORD_ONLY:
            passing = Passing.KEYWORD_ONLY
        passings.append(passing)
        following = passing
    return passings[::-1]
