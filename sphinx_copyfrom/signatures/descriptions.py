"""What a docstring says of each parameter, in NumPy's, Google's or Sphinx's style.

Napoleon, numpydoc, Griffe and docstring_parser all drop the places that a finding and its fix need,
and none tells an entry from prose that only stands where one would.
"""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from .sections import Section, block_under, quoted, sections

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
_LONGEST_HEAD = 300
_MOST_BRACES = 3


@dataclass(frozen=True)
class DocstringEntry:
    """One parameter's entry. Slices are of the whole docstring."""

    #: Without stars and markup.
    name: str
    type: str
    #: In reST, and perhaps several paragraphs.
    text: str
    #: Its first line, from 0.
    line: int
    #: Where its name is spelt: once more in a ``:type:`` field, and nowhere in ``{x,y}_vars``.
    spellings: tuple[slice, ...]
    type_span: slice
    text_span: slice
    is_starred: bool = False
    #: Whether it has the colon that tells an entry from a word on a line of its own.
    has_colon: bool = True
    #: Whether its list is for some parameters only, as "Other Parameters" is.
    is_extra: bool = False


class Descriptions:
    def __init__(self, docstring: str) -> None:
        """The docstring is without its margin, as ``inspect.cleandoc`` leaves it."""
        self.text = docstring
        self.lines = docstring.split("\n")
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        self.sections = sections(self.lines)
        #: What stands in the place of an entry, and is prose or a notation of its own.
        self.unread: list[str] = []
        listed = (each for section in self.sections for each in self._of_section(section))
        self.entries = [*listed, *self._of_fields()]

    @cached_property
    def quoted_lines(self) -> set[int]:
        return quoted(self.lines)

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset)

    def _of_section(self, section: Section) -> Iterator[DocstringEntry]:
        if not (title := _TITLE.fullmatch(section.title)):
            return
        is_extra = any(title.groups()) and title[1] not in ("required", "positional")
        index = section.body.start
        while index < section.body.stop:
            line = self.lines[index]
            end = (
                block_under(self.lines, index, section.body.stop).stop
                if line.strip()
                else index + 1
            )
            if line.strip() and not _FIELD.match(line):
                entries = self._entry(index, end, section.is_underlined)
                self.unread += ["\n".join(self.lines[index:end])] * (not entries)
                yield from (replace(each, is_extra=is_extra) for each in entries)
            index = end

    def _entry(self, index: int, end: int, is_numpy: bool) -> list[DocstringEntry]:
        start, line_end, stop = self.starts[index], self.starts[index + 1] - 1, self.starts[end] - 1
        head = _HEAD.match(self.text, start, min(line_end, start + _LONGEST_HEAD))
        if not head:
            return []
        at, kind = head.end(), slice(0, 0)
        if self.text.startswith("(", at):
            closing = _closing(self.text, at, stop)
            kind, at = slice(at + 1, closing), closing + 1
        colon = re.compile(r" *(?:(:)(?![:/])|$)", re.MULTILINE).match(self.text, at, stop)
        if at > stop or not colon:
            return []
        at = colon.end()
        # NumPy's form is also met under Google's titles.
        is_numpy |= bool(_TYPE_THEN_TEXT.match(self.text, at - 2, stop))
        if is_numpy and not kind.stop:
            kind, at = slice(at, line_end), line_end
        entries = self._named(head.span("names"), index, kind, slice(at, stop))
        return [replace(each, has_colon=bool(colon[1])) for each in entries]

    def _of_fields(self) -> list[DocstringEntry]:
        entries: list[DocstringEntry] = []
        types: dict[str, DocstringEntry] = {}
        end = 0
        for index, line in enumerate(self.lines):
            # A field below another describes an option of that parameter.
            if index < end or not (field := _FIELD.match(line)) or index in self.quoted_lines:
                continue
            start, end = self.starts[index], block_under(self.lines, index, len(self.lines)).stop
            first, last = start + field.start(2), start + field.end(2)
            head = (
                _FIELD_HEAD.match(self.text, first, last) if last - first < _LONGEST_HEAD else None
            )
            body = slice(start + field.end(), self.starts[end] - 1)
            if not head:
                self.unread.append(line.strip())
            elif field[1].endswith("type"):
                types |= {e.name: e for e in self._named(head.span("names"), index, body, body)}
            else:
                kind = slice(*max(head.span("type"), head.span("after"), (0, 0)))
                entries += self._named(head.span("names"), index, kind, body)
        return [_with_type(each, types.get(each.name)) for each in entries]

    def _named(
        self, span: tuple[int, int], line: int, kind: slice, body: slice
    ) -> list[DocstringEntry]:
        first, _, rest = self.text[body].partition("\n")
        text = f"{first.strip()}\n{textwrap.dedent(rest)}".strip()
        shared = DocstringEntry("", " ".join(self.text[kind].split()), text, line, (), kind, body)
        found = []
        for word in re.compile(_NAME).finditer(self.text, *span):
            bare = word[0].strip("`*\\")
            if bare in ("and", "or"):
                continue
            at = word.start() + word[0].index(bare)
            is_starred = "*" in word[0] and not word[0].rstrip("`").endswith("*")
            spellings = (slice(at, at + len(bare)),) * ("{" not in bare)
            found += [
                replace(shared, name=name, spellings=spellings, is_starred=is_starred)
                for name in _expanded(bare.replace("\\", ""))
            ]
        return found


def _closing(text: str, start: int, stop: int) -> int:
    """Of the bracket at ``start``, or ``stop`` if it is never closed."""
    depth = 0
    for bracket in re.compile(r"[()]").finditer(text, start, stop):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.start()
    return stop


def _expanded(name: str) -> list[str]:
    """``{x,y}_vars`` stands for two names."""
    parts = re.split(r"\{(.*?)\}", name, maxsplit=_MOST_BRACES)
    choices = ([each.strip() for each in part.split(",")] for part in parts)
    return ["".join(each) for each in itertools.islice(itertools.product(*choices), 100)]


def _with_type(entry: DocstringEntry, field: DocstringEntry | None) -> DocstringEntry:
    if field is None:
        return entry
    spellings = entry.spellings + field.spellings
    return replace(entry, type=field.type, type_span=field.type_span, spellings=spellings)
