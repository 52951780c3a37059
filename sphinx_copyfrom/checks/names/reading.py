"""Make a request of each name that a document mentions, and of each extra in its commands."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from ...core.names import is_dotted_name, top_level
from ...model import guesses
from ...model.document import Docstring, Document, Markup, Mention
from ...model.guesses import Excuse
from ...model.history import heading_excuse, history_excuse
from ...readers.mentions import extras_in
from .model import NameRequest

#: How many characters from a name a word such as "removed" may stand.
_REACH = 60
_END_OF_CLAUSE = re.compile(r"\. | (?:once|when|whenever|while|until|unless|after|before|so that) ")


class NameCollector:
    def __init__(self, document: Document, history: tuple[str, ...]) -> None:
        self._document, self._history = document, history

    def requests(self) -> Iterator[NameRequest]:
        return map(self._request, (*self._document.mentions, *self._extras_in_blocks()))

    def _extras_in_blocks(self) -> Iterator[Mention]:
        for block in (each for each in self._document.blocks if each.is_code):
            for distribution, extra, offset in extras_in(block.text):
                index, line_start = (
                    block.text.count("\n", 0, offset),
                    block.text.rfind("\n", 0, offset),
                )
                place = block.place_at(index, offset - line_start - 1)
                yield Mention(place, extra, Markup.EXTRA, "", "", distribution, block.context)

    def _request(self, mention: Mention) -> NameRequest:
        context = mention.context
        skipped = history_excuse(self._document, context, self._history)
        # A directive that shows an object claims that the object exists, whatever stands round it.
        is_prose = mention.markup is not Markup.API_ENTRY
        return NameRequest(
            mention.place,
            mention.name,
            mention.markup,
            mention.place.column,
            () if mention.distribution else _scopes(mention),
            mention.distribution,
            skipped=Excuse(context.skip) if context.skip else skipped,
            excuse=self._excuse(mention) if is_prose else None,
            unplaced=self._unplaced(mention),
        )

    def _excuse(self, mention: Mention) -> Excuse | None:
        docstring = mention.context.docstring
        if docstring and docstring.skip:  # As when it is inherited from another package.
            return Excuse(docstring.skip)
        if _says_it_is_gone(mention.paragraph, mention.name):
            return guesses.SENTENCE_SAYS_GONE.excuse("its sentence may speak of another release")
        return heading_excuse(mention.context.headings, self._history)

    def _unplaced(self, mention: Mention) -> Excuse | None:
        docstring, first = mention.context.docstring, top_level(mention.name)
        if docstring and not (_is_own(docstring) and docstring.is_exact):
            reason = "its docstring may have been written for another library"
            return guesses.BORROWED_DOCSTRING.excuse(reason)
        if first in self._words_in_code:
            return guesses.WORD_IN_CODE.excuse(f"the page's own code has '{first}'")
        return None

    @functools.cached_property
    def _words_in_code(self) -> set[str]:
        texts = [block.text for block in self._document.blocks if block.is_code]
        texts += (entry.shown for entry in self._document.entries)
        return set(re.findall(r"\w+", " ".join(texts)))


def _says_it_is_gone(paragraph: str, name: str) -> bool:
    if not guesses.SENTENCE_SAYS_GONE.pattern.search(text := " ".join(paragraph.split())):
        return False
    around = re.compile(rf".{{0,{_REACH}}}{re.escape(name)}.{{0,{_REACH}}}")
    near = (words for clause in _END_OF_CLAUSE.split(text) for words in around.findall(clause))
    return any(map(guesses.SENTENCE_SAYS_GONE.pattern.search, near))


def _is_own(docstring: Docstring) -> bool:
    return top_level(docstring.defined_as) == top_level(docstring.name)


def _scopes(mention: Mention) -> tuple[str, ...]:
    """Return the classes and modules in which to look for a short name, the nearest first."""
    starts = [mention.python_scope]
    if docstring := mention.context.docstring:
        # An inherited docstring was written for the class that defines it.
        starts = [docstring.name, docstring.defined_as if _is_own(docstring) else "", *starts]
    return tuple(dict.fromkeys(scope for start in starts for scope in _outwards(start)))


def _outwards(name: str) -> Iterator[str]:
    while is_dotted_name(name):
        yield name
        name = name.rpartition(".")[0]
