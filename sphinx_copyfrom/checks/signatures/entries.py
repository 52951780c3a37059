"""Find the entries of a parameter list in their file, and write another like them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.words import CHINESE
from ...model.document import ListItem
from ...signatures.descriptions import FIELDS, DocstringEntry
from ...signatures.model import Parameter
from . import markup

#: How far from the line that the parser gave an entry is looked for.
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
    item: ListItem
    #: Indices of the file's lines: its own, and those of its ``:type:`` field.
    span: range
    type_span: range = range(0)

    @property
    def end(self) -> int:
        return self.type_span.stop if self.type_span.start == self.span.stop else self.span.stop


def nearest_first(line: int, lines: Sequence[str]) -> Iterator[int]:
    """Indices round a line that is counted from 1."""
    around = range(max(0, line - 1 - _REACH), min(len(lines), line + _REACH))
    return iter(sorted(around, key=lambda index: abs(index - line + 1)))


def find(items: Sequence[ListItem], lines: Sequence[str], after: int) -> list[ListEntry] | None:
    """None unless every one is found, in order."""
    spans = []
    for item in items:
        candidates = (n for n in nearest_first(item.line, lines) if n > after)
        start = next((n for n in candidates if _is_start(item, lines[n])), None)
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
    return any(CHINESE.search(each.item.start + each.item.text) for each in entries)


def _field_name(match: re.Match[str]) -> str:
    return "".join(match[3].split()[-1:]).strip("*\\,")


def _is_start(item: ListItem, line: str) -> bool:
    if item.start:
        bullet = _BULLET.match(line)
        return bool(bullet and line[bullet.end() :].split() == item.start.split())
    field = _FIELD.match(line)
    return bool(field and field[2] in FIELDS and _field_name(field) == item.names[-1])


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())


def _extent(lines: Sequence[str], start: int) -> range:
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
    """Those of the field list in which this line is."""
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
    lines: Sequence[str]
    entries: Sequence[ListEntry]
    is_markdown: bool

    def write(
        self, parameter: Parameter, described: DocstringEntry, beside: ListEntry
    ) -> list[str]:
        """Nothing if the description has no words."""
        texts = [markup.inline(t, self.is_markdown) for t in markup.paragraphs(described.text)]
        if not texts:
            return []
        kind = markup.inline(described.type, self.is_markdown)
        line = self.lines[beside.span.start]
        if bullet := _BULLET.match(line):
            head = bullet[0] + self._bullet_head(parameter.name, kind)
            return markup.lay_out(head, texts, re.sub(r"\S", " ", bullet[0]), self._width)
        fields = [_FIELD.match(self.lines[each.span.start]) for each in (beside, *self.entries)]
        assert fields[0]
        indent, label = fields[0][1], fields[0][2]
        label = "param" if label.startswith("k") and parameter.is_positional else label
        name, plain_kind = parameter.name, _OPTIONAL.sub("", kind)
        if any(each and " " in each[3].strip() for each in fields) and ":" not in kind:
            name = f"{plain_kind} {name}".strip()
        lines = markup.lay_out(f"{indent}:{label} {name}: ", texts, indent + "   ", self._width)
        if kind and name == parameter.name and any(each.type_span for each in self.entries):
            lines.append(f"{indent}:{'kwtype' if label.startswith('k') else 'type'} {name}: {kind}")
        return lines

    def _bullet_head(self, name: str, kind: str) -> str:
        starts = [each.item.start for each in self.entries]
        styles = Counter(match.groups() for match in map(_STYLE.match, starts) if match)
        mark, opening, closing, dash = styles.most_common(1)[0][0] if styles else _USUAL_STYLE
        if is_chinese(self.entries):
            kind = _OPTIONAL.sub("，可选", kind)
        if not (opening and kind):
            return f"{mark}{name}{mark[::-1]}{dash}"
        # Without the space, reST takes the bold type for unclosed, and warns.
        return f"{mark}{name}{mark[::-1]} {opening.strip()}{kind}{closing}{dash}"

    @property
    def _width(self) -> int:
        """At which the list wraps its lines, or 0 if it does not."""
        widest = max(len(self.lines[index]) for each in self.entries for index in each.span)
        is_ascii = all(self.lines[each.span.start].isascii() for each in self.entries)
        return max(widest, 79) if widest <= 100 and is_ascii else 0

    @property
    def is_spaced(self) -> bool:
        pairs = zip(self.entries, self.entries[1:], strict=False)
        gaps = [a.end < b.span.start and not self.lines[a.end].strip() for a, b in pairs]
        return sum(gaps) * 2 > len(gaps)
