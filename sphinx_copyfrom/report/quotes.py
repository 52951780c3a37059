"""The text that pages take from libraries, and how it differs between two builds."""

from __future__ import annotations

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ..core.text import equal_start
from ..engine.check import Quote
from ..engine.step import Results

#: The quotes of each page, in the page's order.
Quotes = dict[str, list[Quote]]

#: Finding the least difference is quadratic, so a diff looks this far past the first difference.
_MOST_COMPARED_LINES = 1000
_MOST_DIFF_LINES = 200
_CONTEXT = 3
#: Two texts count as versions of one example if they share this part of their words and word pairs.
_ALIKE = 0.5


@dataclass(frozen=True)
class Difference:
    """How one quote differs between the base build and this build."""

    label: str
    #: Each line starts with "-", "+" or a space, or is "…" for lines left out.
    diff: str
    #: A warning that the label's number now picks another example. Otherwise empty.
    note: str = ""


def collect(results: Results) -> Quotes:
    """Return the text that each page takes from a library."""
    quotes: Quotes = defaultdict(list)
    for request, result in results.of.items():
        if (check := results.checks.get(request)) and (quote := check.quote(request, result)):
            quotes[request.place.page].append(quote)
    return dict(quotes)


def to_json(quotes: Quotes) -> dict[str, Any]:
    """Return the quotes in the form that ``report.json`` has."""
    # The choices of one docstring are stored once, however many of them the site shows.
    choices: dict[tuple[str, ...], int] = {}

    def stored(quote: Quote) -> dict[str, Any]:
        number = choices.setdefault(quote.choices, len(choices)) if quote.is_numbered else None
        return {"label": quote.label, "text": quote.text, "choices": number}

    pages = {page: list(map(stored, of_page)) for page, of_page in quotes.items()}
    return {"pages": pages, "choices": list(choices)}


def from_json(data: dict[str, Any]) -> Quotes:
    """Read the quotes that ``to_json`` has stored."""
    choices = [tuple(map(str, texts)) for texts in data["choices"]]

    def read(stored: dict[str, Any]) -> Quote:
        number = stored["choices"]
        among = () if number is None else choices[number]
        return Quote(str(stored["label"]), str(stored["text"]), number is not None, among)

    return {page: list(map(read, of_page)) for page, of_page in data["pages"].items()}


def differences(
    old: Sequence[Quote], new: Sequence[Quote], is_edited: bool
) -> Iterator[Difference]:
    """Yield the differences between the old and the new quotes of one page.

    If the page was edited, a quote that only one side has is the author's change, and is left out.
    """
    before, after = _by_label(old), _by_label(new)
    for key in {**after, **before}:
        was, now = before.get(key), after.get(key)
        texts = [quote.text if quote else "" for quote in (was, now)]
        is_authors_change = is_edited and not (was and now)
        if texts[0] != texts[1] and not is_authors_change:
            note = _renumbering(was, now) if was and now and now.is_numbered else ""
            if diff := "\n".join(_diff(*(text.splitlines() for text in texts))):
                yield Difference(key[0], diff, note)


def _by_label(quotes: Sequence[Quote]) -> dict[tuple[str, int], Quote]:
    """Return the quotes by their label and by which occurrence of that label they are."""
    seen: Counter[str] = Counter()
    labelled = {}
    for quote in quotes:
        seen[quote.label] += 1
        labelled[quote.label, seen[quote.label]] = quote
    return labelled


def _renumbering(was: Quote, now: Quote) -> str:
    """Return a warning if a number now picks another example, or "" if the example was edited."""
    if not (was.text and now.text):
        return ""
    likeness_in_place = _likeness(was.text, now.text)
    warning = f"{now.label} now picks another example."
    # A neighbour that was there all along is no sign of a move, however similar it is.
    likeness, number = _nearest(was.text, now.choices, was.choices, now.text)
    if likeness > likeness_in_place and likeness >= _ALIKE:
        return f"{warning} The one that it showed is now number {number}."
    likeness, number = _nearest(now.text, was.choices, now.choices, was.text)
    if likeness > likeness_in_place and likeness >= _ALIKE:
        return f"{warning} It shows what was number {number}."
    # With as many examples as before, and no sign of a move, the example was rewritten in place.
    if likeness_in_place < _ALIKE and (len(was.choices) != len(now.choices) or not now.choices):
        return f"{warning} The one that it showed is gone."
    return ""


def _nearest(
    text: str, choices: Sequence[str], other_builds_choices: Sequence[str], chosen: str
) -> tuple[float, int]:
    """Return the likeness and the number of the choice that is most like the text."""
    unmoved = {*other_builds_choices, chosen} - {text}
    rated = ((_likeness(text, c), n) for n, c in enumerate(choices, 1) if c not in unmoved)
    return max(rated, key=lambda pair: pair[0], default=(0, 0))


def _likeness(one: str, other: str) -> float:
    """Return the share of words and word pairs that two texts have in common, or 2 if equal."""
    if one == other:
        return 2  # More than any texts that only have the same words.
    first, second = (
        Counter([*words, *pairwise(words)])
        for words in (re.findall(r"\w+", text) for text in (one, other))
    )
    return 2 * (first & second).total() / (first.total() + second.total() or 1)


def _diff(old: list[str], new: list[str]) -> list[str]:
    """Return the lines of a diff of limited length, with "…" where lines are left out."""
    start = max(0, equal_start(old, new) - _CONTEXT)
    end = start + _MOST_COMPARED_LINES
    hunks = list(difflib.unified_diff(old[start:end], new[start:end], n=_CONTEXT, lineterm=""))[3:]
    lines = ["…" if line.startswith("@@") else line for line in hunks]
    is_cut = len(lines) > _MOST_DIFF_LINES or old[end:] != new[end:]
    before = ["…"] if start and lines else []
    after = ["…"] if is_cut else []
    return [*before, *lines[:_MOST_DIFF_LINES], *after]
