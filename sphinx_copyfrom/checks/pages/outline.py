"""Gather what the library says of an object, in the parts that a draft of its page needs."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...core.text import block_under
from ...examples.sources.selection import Examples
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...signatures import markup
from ...signatures.docstring_entries import ParsedDocstring
from ...signatures.live import Live
from ...signatures.model import Parameter, Signature
from .prose import example_lines

_DIRECTIVE = re.compile(r"\s*\.\. +([\w:-]+?) ?::(.*)")
_FIELD = re.compile(r":\w[^:`]*:(?: |$)")
_RETURNS_FIELD = re.compile(r"\s*:returns?:")
#: The directives whose content is prose, by the word of their directive or their section's title.
_NOTES = {"note": "note", "notes": "note", "warning": "warning", "warnings": "warning"}
#: The directives that are copied as they are. Others may need a file or an extension.
_VERBATIM = ("math", "code-block")


@dataclass(frozen=True)
class Passage:
    """Some paragraphs of reST, or a directive with its content."""

    paragraphs: tuple[str, ...] = ()
    directive: str = ""
    argument: str = ""
    #: The content of a directive that holds no prose, such as a formula.
    verbatim: str = ""


@dataclass(frozen=True)
class DescribedParameter:
    """A parameter with the type and the paragraphs of its entry, which are empty if it has none."""

    parameter: Parameter
    type: str
    paragraphs: tuple[str, ...]


@dataclass(frozen=True)
class Outline:
    """The content of an object's page."""

    name: str
    #: The directive of Sphinx's Python domain that describes it, such as "function".
    directive: str
    #: Each overload, with its brackets. There is none if no signature is known.
    signatures: tuple[str, ...]
    description: tuple[Passage, ...]
    parameters: tuple[DescribedParameter, ...]
    returns: tuple[str, ...]
    #: The reference of a marker for each example.
    examples: tuple[str, ...]
    #: The methods and properties that a class defines and documents.
    members: tuple[Outline, ...] = ()

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


def outline_of(name: str, libraries: Libraries) -> Outline:
    """Return the outline of an object that exists."""
    listed = libraries.describe([name], Detail.API_ENTRY)[name].listed
    members = [
        each.name
        for each in listed
        if each.what in ("method", "property") and each.lines
        if re.fullmatch(rf"{re.escape(name)}\.[^\W_]\w*", each.name)
    ]
    found = libraries.describe([name, *members], Detail.SIGNATURE)
    texts = libraries.describe([name, *members], Detail.PROSE)
    own, *others = (_outline(found[each], texts[each]) for each in (name, *members))
    if own.directive != "class":
        return own
    # A class method is a function to its caller, but a page shows it among the methods.
    methods = (replace(o, directive="method") if o.directive == "function" else o for o in others)
    return replace(own, members=tuple(methods))


def _outline(found: Description, prose: Description) -> Outline:
    docstrings = [ParsedDocstring(each.text) for each in prose.docstrings] or [ParsedDocstring("")]
    is_data = found.kind in (ObjectKind.VALUE, ObjectKind.MODULE)
    live = Live.of(found)
    signatures = [] if is_data else live.exact or live.signatures
    directive = found.kind.value
    if found.kind is ObjectKind.VALUE:
        directive = "property" if found.is_property else "data"
    return Outline(
        found.name,
        directive,
        tuple(dict.fromkeys(map(str, signatures))),
        tuple(_description(docstrings[0])),
        tuple(_parameters(signatures, docstrings)),
        tuple(_returns(docstrings[0])),
        tuple(_examples(found.name, docstrings[0].text)),
    )


def _description(docstring: ParsedDocstring) -> Iterator[Passage]:
    """Yield the text before the first section or field, and then the sections of notes."""
    examples = set(example_lines(docstring.lines))
    lines = ["" if index in examples else line for index, line in enumerate(docstring.lines)]
    notes = [section for section in docstring.sections if section.title in _NOTES]
    ends = [section.line for section in docstring.sections if section not in notes]
    ends += (index for index, line in enumerate(lines) if _FIELD.match(line))
    end, at = min(ends, default=len(lines)), 0
    for note in notes:
        yield from _passages(lines[at : min(note.line, end)])
        if paragraphs := markup.paragraphs("\n".join(lines[index] for index in note.body)):
            yield Passage(tuple(paragraphs), _NOTES[note.title])
        at = note.body.stop
    yield from _passages(lines[at:end])


def _passages(lines: Sequence[str]) -> Iterator[Passage]:
    """Yield the runs of paragraphs, and the directives between them."""
    start = index = 0
    while index <= len(lines):
        directive = _DIRECTIVE.match(lines[index]) if index < len(lines) else None
        if not directive and index < len(lines):
            index += 1
            continue
        if paragraphs := markup.paragraphs("\n".join(lines[start:index])):
            yield Passage(tuple(paragraphs))
        if not directive:
            return
        name, argument = directive[1].lower(), directive[2].strip()
        body = block_under(lines, index)
        content = textwrap.dedent("\n".join(lines[body.start : body.stop]))
        if name in _NOTES and (paragraphs := markup.paragraphs(f"{argument}\n{content}")):
            yield Passage(tuple(paragraphs), _NOTES[name])
        elif name in _VERBATIM:
            language, first = ("", argument) if name == "math" else (argument, "")
            code = [line for line in content.split("\n") if not _FIELD.match(line)]
            if text := "\n".join((first, *code)).strip("\n"):
                yield Passage((), name, language, text)
        start = index = body.stop


def _parameters(
    signatures: Sequence[Signature], docstrings: Sequence[ParsedDocstring]
) -> Iterator[DescribedParameter]:
    entries = {entry.name: entry for each in docstrings for entry in each.entries}
    by_name = {name: each for one in signatures for name, each in one.by_name.items()}
    for name, parameter in by_name.items():
        entry = entries.get(name)
        if entry or not parameter.is_variadic:
            stated = re.sub(r", *(?:optional|default\b.*)$", "", entry.type if entry else "")
            paragraphs = markup.paragraphs(entry.text) if entry else ()
            yield DescribedParameter(parameter, stated or parameter.annotation, tuple(paragraphs))


def _returns(docstring: ParsedDocstring) -> list[str]:
    lines = docstring.lines
    for section in docstring.sections:
        if section.title in ("return", "returns"):
            body = [lines[index] for index in section.body]
            # NumPy's style has the type on a line of its own, above the description.
            if section.is_underlined and len(body) > 1 and body[1][:1].isspace():
                body[0] += ":"
            return markup.paragraphs("\n".join(body))
    for index, line in enumerate(lines):
        if field := _RETURNS_FIELD.match(line):
            below = (lines[later] for later in block_under(lines, index))
            return markup.paragraphs("\n".join((line[field.end() :], *below)))
    return []


def _examples(name: str, docstring: str) -> Iterator[str]:
    examples = Examples(docstring)
    if examples.share_names or len(examples.numbered) == 1:
        yield name
    else:
        for number, piece in enumerate(examples.numbered, 1):
            is_unique = [other.name for other in examples.numbered].count(piece.name) == 1
            yield f"{name}:{piece.name if piece.name and is_unique else number}"
