"""Find what is plainly wrong under Returns, Yields, Raises, Attributes and Methods."""

from __future__ import annotations

import builtins
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...core.names import top_level
from ...library.description import Description, ObjectKind
from ...model import guesses
from ...model.findings import did_you_mean
from ...signatures import stated_types
from ...signatures.docstring_entries import ParsedDocstring
from ...signatures.live import Live
from ...signatures.sections import Section
from ...worker.protocol.names import NameAnswer, NameKind, NameQuery
from .comparison import DocstringMismatch
from .model import DOCSTRING

#: A name in a role is left out, since the check of names reports it.
_EXCEPTION = r"((?:\w+\.)*[A-Z]\w*)"
_RAISED = re.compile(rf"\s*{_EXCEPTION} *(?::|$)")
_RAISES_FIELD = re.compile(rf"\s*:raises? +{_EXCEPTION} *:")
_RTYPE_FIELD = re.compile(r"\s*:rtype:(.+)")
#: How alike a short name and a known exception must be, for the one to be a slip for the other.
_SLIP_SIMILARITY = 0.9


@dataclass(frozen=True)
class NamedEntry:
    """An entry that names an exception, an attribute or a method."""

    #: "exception", "attribute" or "method".
    noun: str
    name: str
    query: NameQuery
    docstring: ParsedDocstring
    line: int

    def fault(self, answer: NameAnswer) -> DocstringMismatch | None:
        """Return the fault, if the answer shows that the entry names nothing."""
        if not answer.is_absent:
            return None
        near = [name.rpartition(".")[2] for name in answer.near]
        # A short name that is like none of the library's may be another library's.
        if not answer.longest and (
            "." in self.name or not difflib.get_close_matches(self.name, near, 1, _SLIP_SIMILARITY)
        ):
            return None
        sentence = f"lists the {self.noun} '{self.name}', which does not exist"
        advice = f"Rename the entry or remove it.{did_you_mean(answer.absent[0], near)}"
        about = f"{self.name} {self.noun}"
        return DocstringMismatch(DOCSTRING, about, sentence, advice, self.docstring, self.line)

    def doubt(self, answer: NameAnswer) -> str:
        """Return why a member can be neither confirmed nor ruled out, or ""."""
        if self.noun == "exception" or not answer.doubt:
            return ""
        return f"the {self.noun} '{self.name}' was not found, but {answer.doubt}"


def named_entries(docstring: ParsedDocstring, found: Description) -> Iterator[NamedEntry]:
    """Yield the entries whose names are to be looked for in the library."""
    parts = found.name.split(".")
    scopes = tuple(".".join(parts[:length]) for length in range(len(parts) - 1, 0, -1))
    for name, line in _exceptions(docstring):
        if not hasattr(builtins, name):
            is_whole = top_level(name) == parts[0]
            query = NameQuery(name, NameKind.DEFINITION, () if is_whole else scopes)
            yield NamedEntry("exception", name, query, docstring, line)
    for section in docstring.member_sections if found.kind is ObjectKind.CLASS else ():
        yield from _members(docstring, section, found)


def _exceptions(docstring: ParsedDocstring) -> Iterator[tuple[str, int]]:
    """Yield the name and the line of each exception that the docstring lists."""
    for section in docstring.sections:
        for item in docstring.items_of(section) if section.title == "raises" else ():
            if match := _RAISED.match(docstring.lines[item.start]):
                yield match[1], item.start
    yield from _fields(docstring, _RAISES_FIELD)


def _fields(docstring: ParsedDocstring, field: re.Pattern[str]) -> Iterator[tuple[str, int]]:
    for index, line in enumerate(docstring.lines):
        if (match := field.match(line)) and index not in docstring.quoted_lines:
            yield match[1].strip(), index


def _members(
    docstring: ParsedDocstring, section: Section, found: Description
) -> Iterator[NamedEntry]:
    noun, live = section.title.removesuffix("s"), Live.of(found)
    for item in docstring.items_of(section):
        for entry in docstring.read_item(item, section):
            is_prose = guesses.PROSE_AS_ENTRY.pattern.fullmatch(entry.name) or entry.is_starred
            is_entry = section.is_underlined or entry.text
            # Beside kde.evaluate(x), the entry kde(x) shows a call of an instance.
            is_instance = noun == "method" and re.search(rf"\b{entry.name}\.\w", docstring.text)
            # A class may describe the parameters of its constructor under Attributes.
            if is_entry and not (is_prose or is_instance or live.has(entry.name)):
                query = NameQuery(f"{found.name}.{entry.name}", NameKind.ANYTHING)
                yield NamedEntry(noun, entry.name, query, docstring, entry.line)


def result_faults(docstring: ParsedDocstring, found: Description) -> Iterator[DocstringMismatch]:
    """Yield a fault for a plain type of the result that the return annotation rules out."""
    returned = found.returns.strip("'\"")
    annotations = {"return": returned, "yield": stated_types.yielded_by(returned)}
    for verb, stated, line in _result_types(docstring):
        if conflict := stated_types.conflict_with(stated, annotations[verb]):
            sentence = f"gives what it {verb}s {conflict}"
            advice = "Correct the one that is wrong."
            yield DocstringMismatch(DOCSTRING, f"{verb} type", sentence, advice, docstring, line)


def _result_types(docstring: ParsedDocstring) -> Iterator[tuple[str, str, int]]:
    """Yield "return" or "yield", the stated type and its line."""
    yield from (("return", stated, line) for stated, line in _fields(docstring, _RTYPE_FIELD))
    for section in docstring.sections:
        verb = section.title.removesuffix("s")
        items = list(docstring.items_of(section)) if verb in ("return", "yield") else []
        # Several entries are the parts of a tuple, or the alternatives.
        if len(items) == 1:
            before, colon, after = docstring.lines[items[0].start].strip().partition(":")
            if section.is_underlined:
                stated = after if colon and before.endswith(" ") else before
            else:
                stated = before if colon else ""
            # Words with commas between them are the parts of a tuple too.
            if "," not in re.sub(r"\[.*\]", "", stated):
                yield verb, stated.strip(), items[0].start
