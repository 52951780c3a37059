"""Read the entries that describe parameters in a docstring, in NumPy's, Google's or Sphinx's style.

Napoleon, numpydoc, Griffe and docstring_parser all drop the positions that a finding and its fix
need, and none tells an entry from prose that only stands in an entry's place.
"""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..core.text import block_under
from .sections import Section, quoted_lines, sections

#: The labels of fields that describe a parameter.
FIELDS = ("param", "parameter", "arg", "argument", "keyword", "kwarg", "kwparam")

_TITLE = re.compile(r"(?:(\w+) )?(?:arg(?:ument)?|param(?:eter)?)s?|(kwargs)")
_FIELD = re.compile(rf"\s*:({'|'.join(FIELDS)}|key|type|kwtype)(?=[ :]) *((?::[\w:]+:`|[^:])*):")
_CHOICES = r"\{\w+(?:, ?\w+)+\}"
_NAME = rf"`*(?:\\?\*){{0,2}}(?:[^\W\d]|{_CHOICES})(?:\w|\\_|{_CHOICES})*\**`*"
_NAMES = rf"{_NAME}(?:(?: ?[,/|] ?| and | or ){_NAME})*"
_HEAD = re.compile(rf"\s*(?:[-*] +)?(?P<names>{_NAMES}) *(?=[(:]|$)")
_FIELD_HEAD = re.compile(
    rf"(?:(?P<type>.*?[^,\s]) +)??(?P<names>{_NAMES})(?: *\((?P<after>.*)\))? *$"
)
_TYPE_THEN_TEXT = re.compile(r" :.*[^.\n]\n\s*[A-Z]")
_COLON_OR_END = re.compile(r" *(?:(:)(?![:/])|$)", re.MULTILINE)
_MAX_HEAD_LENGTH = 300
_MAX_BRACES = 3
_MAX_EXPANSIONS = 100


@dataclass(frozen=True)
class DocstringEntry:
    """One parameter's entry. Slices are of the whole docstring."""

    #: The name without stars and markup.
    name: str
    type: str
    #: The description, which is reST and may have several paragraphs.
    text: str
    #: The index of the entry's first line.
    line: int
    #: Where the name is spelt. A ``:type:`` field adds a place, and ``{x,y}_vars`` gives none.
    spellings: tuple[slice, ...]
    type_span: slice
    text_span: slice
    is_starred: bool = False
    #: Whether the name is followed by the colon that tells an entry from a lone word.
    has_colon: bool = True
    #: Whether the entry's section is for some parameters only, as "Other Parameters" is.
    is_extra: bool = False


class ParsedDocstring:
    """A docstring with its sections and the entries of its parameters.

    The text must have no margin, as ``inspect.cleandoc`` leaves it.
    """

    def __init__(self, docstring: str) -> None:
        self.text = docstring
        self.lines = docstring.split("\n")
        #: The offset at which each line starts.
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.sections = sections(self.lines)
        #: Text that stands in the place of an entry, but is prose or an unknown notation.
        self.unread: list[str] = []
        self.entries: list[DocstringEntry] = []
        for section in self.sections:
            self.entries += self._read_section(section)
        self.entries += self._read_fields()

    @cached_property
    def quoted_lines(self) -> set[int]:
        """The indices of the lines inside directives, literal blocks and fences."""
        return quoted_lines(self.lines)

    @property
    def member_sections(self) -> list[Section]:
        """The sections that list the attributes or the methods of a class."""
        return [section for section in self.sections if section.title in ("attributes", "methods")]

    def line_at(self, offset: int) -> int:
        """Return the index of the line that holds this offset."""
        return self.text.count("\n", 0, offset)

    def _read_section(self, section: Section) -> Iterator[DocstringEntry]:
        """Yield the entries of a section in NumPy's or Google's style, if it lists parameters."""
        if not (title := _TITLE.fullmatch(section.title)):
            return
        is_extra = any(title.groups()) and title[1] not in ("required", "positional")
        for item in self.items_of(section):
            if not _FIELD.match(self.lines[item.start]):
                entries = self.read_item(item, section)
                if not entries:
                    self.unread.append("\n".join(self.lines[item.start : item.stop]))
                yield from (replace(entry, is_extra=is_extra) for entry in entries)

    def items_of(self, section: Section) -> Iterator[range]:
        """Yield the lines of each item of a section: a line, and those indented below it."""
        index = section.body.start
        while index < section.body.stop:
            end = index + 1
            if self.lines[index].strip():
                end = block_under(self.lines, index, section.body.stop).stop
                yield range(index, end)
            index = end

    def read_item(self, item: range, section: Section) -> list[DocstringEntry]:
        """Return the entries in the lines of one item of a section."""
        index, end, is_numpy = item.start, item.stop, section.is_underlined
        start, line_end, stop = self.starts[index], self.starts[index + 1] - 1, self.starts[end] - 1
        head = _HEAD.match(self.text, start, min(line_end, start + _MAX_HEAD_LENGTH))
        if not head:
            return []
        at, type_span = head.end(), slice(0, 0)
        if self.text.startswith("(", at):
            closing = _closing_bracket(self.text, at, stop)
            type_span, at = slice(at + 1, closing), closing + 1
        colon = _COLON_OR_END.match(self.text, at, stop)
        if at > stop or not colon:
            return []
        at = colon.end()
        # NumPy's form also occurs under Google's titles.
        is_numpy |= bool(_TYPE_THEN_TEXT.match(self.text, at - 2, stop))
        if is_numpy and not type_span.stop:
            type_span, at = slice(at, line_end), line_end
        entries = self._entry_per_name(head.span("names"), index, type_span, slice(at, stop))
        return [replace(entry, has_colon=bool(colon[1])) for entry in entries]

    def _read_fields(self) -> list[DocstringEntry]:
        """Return the entries that fields such as ``:param x:`` and ``:type x:`` make."""
        entries: list[DocstringEntry] = []
        type_fields: dict[str, DocstringEntry] = {}
        end = 0
        for index, line in enumerate(self.lines):
            # A field that is indented below another describes an option of that parameter.
            if index < end or not (field := _FIELD.match(line)) or index in self.quoted_lines:
                continue
            start, end = self.starts[index], block_under(self.lines, index).stop
            head = None
            if len(field[2]) < _MAX_HEAD_LENGTH:
                head = _FIELD_HEAD.match(self.text, start + field.start(2), start + field.end(2))
            body = slice(start + field.end(), self.starts[end] - 1)
            if not head:
                self.unread.append(line.strip())
            elif field[1].endswith("type"):
                for entry in self._entry_per_name(head.span("names"), index, body, body):
                    type_fields[entry.name] = entry
            else:
                # The type is before the name, after it or absent. An absent group spans (-1, -1).
                type_span = slice(*max(head.span("type"), head.span("after"), (0, 0)))
                entries += self._entry_per_name(head.span("names"), index, type_span, body)
        return [_with_type(entry, type_fields.get(entry.name)) for entry in entries]

    def _entry_per_name(
        self, names: tuple[int, int], line: int, type_span: slice, text_span: slice
    ) -> list[DocstringEntry]:
        """Return an entry for each name between two offsets. All have the same type and text."""
        first, _, rest = self.text[text_span].partition("\n")
        text = f"{first.strip()}\n{textwrap.dedent(rest)}".strip()
        type_text = " ".join(self.text[type_span].split())
        shared = DocstringEntry("", type_text, text, line, (), type_span, text_span)
        entries = []
        for word in re.compile(_NAME).finditer(self.text, *names):
            bare = word[0].strip("`*\\")
            if bare in ("and", "or"):
                continue
            at = word.start() + word[0].index(bare)
            is_starred = "*" in word[0] and not word[0].rstrip("`").endswith("*")
            spellings = () if "{" in bare else (slice(at, at + len(bare)),)
            entries += [
                replace(shared, name=name, spellings=spellings, is_starred=is_starred)
                for name in _expand_braces(bare.replace("\\", ""))
            ]
        return entries


def _closing_bracket(text: str, start: int, stop: int) -> int:
    """Return the offset at which the bracket at ``start`` closes, or ``stop`` if it never does."""
    depth = 0
    for bracket in re.compile(r"[()]").finditer(text, start, stop):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.start()
    return stop


def _expand_braces(name: str) -> list[str]:
    """Return the names that a pattern such as ``{x,y}_vars`` stands for."""
    parts = re.split(r"\{(.*?)\}", name, maxsplit=_MAX_BRACES)
    choices = ([choice.strip() for choice in part.split(",")] for part in parts)
    combinations = itertools.islice(itertools.product(*choices), _MAX_EXPANSIONS)
    return ["".join(combination) for combination in combinations]


def _with_type(entry: DocstringEntry, field: DocstringEntry | None) -> DocstringEntry:
    """Return the entry with the type that its ``:type:`` field gives."""
    if field is None:
        return entry
    spellings = entry.spellings + field.spellings
    return replace(entry, type=field.type, type_span=field.type_span, spellings=spellings)
