"""Find the entries of a parameter list in their file, and write new entries in their style."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.text import CHINESE, indent_of
from ...model.document import ListItem
from ...signatures import markup
from ...signatures.docstring_entries import FIELDS, DocstringEntry
from ...signatures.model import Parameter

#: How many lines a search goes in each direction from the line that the parser gave.
_REACH = 20
_FIELD = re.compile(r"(\s*):(\w+) +([^:]+):")
_BULLET = re.compile(r"\s*[-*+•]\s+")
_STYLE = re.compile(
    r"(?P<mark>\*\*``|\*\*`|\*\*|``?)\w+[*`]+"
    r"(?:(?P<open> ?[(（]).*?(?P<close>[)）]))?(?P<dash> *(?:--?|[–—:：]) *)"
)
_USUAL_STYLE = ("**", "(", ")", " - ")
_ENDS_ENTRY = re.compile(r"\s*(?:[-*+•]\s|[:#]|```|~~~|\.\. |\*\*|(\W)\1\1)")
_OPTIONAL = re.compile(r", *optional$", re.IGNORECASE)


@dataclass(frozen=True)
class ListEntry:
    """An item of a parameter list, with its lines in the file."""

    item: ListItem
    #: The indices of the entry's lines, and of the lines of its ``:type:`` field.
    span: range
    type_span: range = range(0)

    @property
    def end(self) -> int:
        """The index after the entry, and after a ``:type:`` field that directly follows it."""
        return self.type_span.stop if self.type_span.start == self.span.stop else self.span.stop


def nearest_first(line: int, lines: Sequence[str]) -> Iterator[int]:
    """Return the indices around a line that is counted from 1, the nearest first."""
    around = range(max(0, line - 1 - _REACH), min(len(lines), line + _REACH))
    return iter(sorted(around, key=lambda index: abs(index - line + 1)))


def find(items: Sequence[ListItem], lines: Sequence[str], after: int) -> list[ListEntry] | None:
    """Find the items in order after the index ``after``. Return None unless all are found."""
    spans = []
    for item in items:
        candidates = (index for index in nearest_first(item.line, lines) if index > after)
        start = next((index for index in candidates if _is_start(item, lines[index])), None)
        if start is None:
            return None
        spans.append(_extent(lines, start))
        after = start
    types = {} if items[0].start else _type_fields(lines, spans[0].start)
    return [
        ListEntry(item, span, types.get(item.names[-1], range(0)))
        for item, span in zip(items, spans, strict=True)
    ]


def is_chinese(entries: Sequence[ListEntry]) -> bool:
    """Return whether a list is written in Chinese."""
    return any(CHINESE.search(entry.item.start + entry.item.text) for entry in entries)


def _field_name(match: re.Match[str]) -> str:
    return "".join(match[3].split()[-1:]).strip("*\\,")


def _is_start(item: ListItem, line: str) -> bool:
    if item.start:
        bullet = _BULLET.match(line)
        return bool(bullet and line[bullet.end() :].split() == item.start.split())
    field = _FIELD.match(line)
    return bool(field and field[2] in FIELDS and _field_name(field) == item.names[-1])


def _indent(line: str) -> int:
    return indent_of(line.expandtabs())


def _extent(lines: Sequence[str], start: int) -> range:
    """Return the lines of the entry that begins at ``start``."""
    end = start + 1
    for index in range(start + 1, len(lines)):
        if not lines[index].strip():
            continue
        # Markdown lets a line go on with no indentation, and careless reST does so too.
        is_title = "".join(lines[index + 1 : index + 2]).strip()[:3] in (":::", "---", "===", "'''")
        goes_on = index == end and not _ENDS_ENTRY.match(lines[index]) and not is_title
        if _indent(lines[index]) <= _indent(lines[start]) and not goes_on:
            break
        end = index + 1
    return range(start, end)


def _type_fields(lines: Sequence[str], first: int) -> dict[str, range]:
    """Return the lines of each ``:type:`` field in the field list around a line, by name."""
    while first and _FIELD.match(lines[first - 1]):
        first -= 1
    found, index = {}, first
    while index < len(lines) and (lines[index].lstrip()[:1] == ":" or not lines[index].strip()):
        span = _extent(lines, index) if lines[index].strip() else range(index, index + 1)
        if (field := _FIELD.match(lines[index])) and field[2] in ("type", "kwtype", "paramtype"):
            found[_field_name(field)] = span
        if lines[index].lstrip().startswith(":::"):
            break
        index = span.stop
    return found


@dataclass(frozen=True)
class EntryWriter:
    """Writes new entries in the style of a list's existing ones."""

    lines: Sequence[str]
    entries: Sequence[ListEntry]
    is_markdown: bool

    def write(
        self, parameter: Parameter, described: DocstringEntry, beside: ListEntry
    ) -> list[str]:
        """Return the lines of an entry to stand next to ``beside``, or none if it has no words."""
        texts = [
            markup.inline(text, self.is_markdown) for text in markup.paragraphs(described.text)
        ]
        if not texts:
            return []
        type_text = markup.inline(described.type, self.is_markdown)
        line = self.lines[beside.span.start]
        if bullet := _BULLET.match(line):
            head = bullet[0] + self._bullet_head(parameter.name, type_text)
            return markup.lay_out(head, texts, re.sub(r"\S", " ", bullet[0]), self._width)
        return self._field_lines(parameter, type_text, texts, beside)

    def _field_lines(
        self, parameter: Parameter, type_text: str, texts: list[str], beside: ListEntry
    ) -> list[str]:
        """Return a field such as ``:param x:``, with the type where the other fields have it."""
        model = _FIELD.match(self.lines[beside.span.start])
        assert model
        indent, label = model[1], model[2]
        if label.startswith("k") and parameter.is_positional:
            label = "param"
        fields = (_FIELD.match(self.lines[entry.span.start]) for entry in self.entries)
        has_inline_types = any(field and " " in field[3].strip() for field in fields)
        name = parameter.name
        if has_inline_types and ":" not in type_text:
            name = f"{_OPTIONAL.sub('', type_text)} {name}".strip()
        lines = markup.lay_out(f"{indent}:{label} {name}: ", texts, indent + "   ", self._width)
        if type_text and name == parameter.name and any(entry.type_span for entry in self.entries):
            type_label = "kwtype" if label.startswith("k") else "type"
            lines.append(f"{indent}:{type_label} {name}: {type_text}")
        return lines

    def _bullet_head(self, name: str, type_text: str) -> str:
        """Return the name and type of a bullet, marked up as most of the other bullets are."""
        starts = [entry.item.start for entry in self.entries]
        styles = Counter(match.groups() for match in map(_STYLE.match, starts) if match)
        mark, opening, closing, dash = styles.most_common(1)[0][0] if styles else _USUAL_STYLE
        if is_chinese(self.entries):
            type_text = _OPTIONAL.sub("，可选", type_text)
        if not (opening and type_text):
            return f"{mark}{name}{mark[::-1]}{dash}"
        # Without the space, reST takes the bold type for unclosed, and warns.
        return f"{mark}{name}{mark[::-1]} {opening.strip()}{type_text}{closing}{dash}"

    @property
    def _width(self) -> int:
        """The width at which the list wraps its lines, or 0 if it does not."""
        widest = max(len(self.lines[index]) for entry in self.entries for index in entry.span)
        is_ascii = all(self.lines[entry.span.start].isascii() for entry in self.entries)
        return max(widest, 79) if widest <= 100 and is_ascii else 0

    @property
    def is_spaced(self) -> bool:
        """Whether blank lines separate most of the entries."""
        pairs = zip(self.entries, self.entries[1:], strict=False)
        gaps = [a.end < b.span.start and not self.lines[a.end].strip() for a, b in pairs]
        return sum(gaps) * 2 > len(gaps)
