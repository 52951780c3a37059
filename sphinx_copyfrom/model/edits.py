"""Change whole lines of text files, and leave every other byte as it was."""

from __future__ import annotations

import codecs
import hashlib
import io
import os
import re
import tokenize
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..core import mirror
from ..core.includes import Inclusion, inclusions, real_path
from ..core.trees import is_installed, project_of

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BOM = "\ufeff"


@dataclass(frozen=True, slots=True, order=True)
class Edit:
    """A replacement of some lines of a file, or a move of the file.

    Lines have no line ends. With no ``old`` lines, the new ones are inserted before ``line``.
    """

    path: str
    #: The first line to replace, counted from 1.
    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    #: The digest of the file that the edit was made for.
    seen: str
    #: The path to which the file moves, if that is what the edit does.
    to: str = ""

    @property
    def end(self) -> int:
        """The first line that the edit leaves alone."""
        return self.line + len(self.old)


class TextFile:
    """A text file as it was read, from which edits are made and to which they are applied."""

    def __init__(self, path: str, encoding: str) -> None:
        """Read a file. A Python file is read in the encoding that it declares.

        Raises ``OSError``, ``LookupError`` or ``UnicodeError``.
        """
        self.path = os.path.realpath(path)
        self.data = Path(path).read_bytes()
        if path.endswith((".py", ".pyi")):
            try:
                encoding = tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]
            except SyntaxError as error:
                raise UnicodeError(error.msg) from None
        self._encoding = _codec_keeping_bom(encoding, self.data)
        text = self.data.decode(self._encoding)
        self._bom = _BOM.encode(self._encoding) if text.startswith(_BOM) else b""
        self.text = text.removeprefix(_BOM)

    @cached_property
    def _lines_with_ends(self) -> list[str]:
        return _LINE.findall(self.text)

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(line.rstrip("\r\n") for line in self._lines_with_ends)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:32]

    def edit(self, line: int, count: int, new: Iterable[str]) -> Edit:
        """Return an edit that replaces ``count`` lines with ``new``, less the unchanged ends."""
        old, new = self.lines[line - 1 : line - 1 + count], tuple(new)
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        while old and new and old[0] == new[0]:
            line, old, new = line + 1, old[1:], new[1:]
        return Edit(self.path, line, old, new, self.digest)

    def move(self, to: str) -> Edit:
        """Return an edit that moves the file."""
        return Edit(self.path, 0, (), (), self.digest, os.path.realpath(to))

    def can_hold(self, edit: Edit) -> bool:
        """Return whether the file's encoding can represent the edit's new text."""
        text = "".join(edit.new)
        try:  # Some encodings write another character in the place of one that they lack.
            return text.encode(self._encoding).decode(self._encoding) == text
        except UnicodeError:
            return False

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """Return the file's bytes after edits that do not overlap. Raises ``UnicodeError``."""
        raw = self._stored_lines()
        lacks_final_newline = bool(raw) and self._lines_with_ends[-1] == self.lines[-1]
        if lacks_final_newline:
            raw[-1] += self._ending(len(raw)).encode(self._encoding)
        for edit in sorted(edits, key=lambda edit: (edit.line, edit.end), reverse=True):
            # In a file with mixed line ends, a line that an edit keeps also keeps its line end.
            kept = dict(zip(edit.old, raw[edit.line - 1 : edit.end - 1], strict=True))
            ending = self._ending(edit.line)
            new = [kept.get(text) or (text + ending).encode(self._encoding) for text in edit.new]
            raw[edit.line - 1 : edit.end - 1] = new
        if lacks_final_newline and raw:
            for character in "\n\r":
                raw[-1] = raw[-1].removesuffix(character.encode(self._encoding))
        return self._bom + b"".join(raw)

    def _stored_lines(self) -> list[bytes]:
        """Return each line's bytes as they are stored.

        Encoding the text again could change them: cp932, for one, has two codes for some
        characters.
        """
        if "\n".encode(self._encoding) == b"\n":
            stored = self.data.removeprefix(self._bom).splitlines(keepends=True)
            if len(stored) == len(self._lines_with_ends):
                return stored
        return [line.encode(self._encoding) for line in self._lines_with_ends]

    def _ending(self, line: int) -> str:
        """Return the line end of this line, or of the nearest earlier line that has one."""
        for index in reversed(range(min(line, len(self._lines_with_ends)))):
            if ending := self._lines_with_ends[index][len(self.lines[index]) :]:
                return ending
        return "\n"


def _codec_keeping_bom(encoding: str, data: bytes) -> str:
    """Return the codec that reads a byte order mark as a character, so that the mark is seen."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if name not in ("utf-16", "utf-32"):
        return name
    return f"{name}-{'be' if data.startswith(_BOM.encode(f'{name}-be')) else 'le'}"


class TextFiles:
    """The files that one check step reads in order to fix them."""

    def __init__(
        self,
        page_encoding: str = "utf-8",
        srcdir: str = "",
        pages: Mapping[str, str] | None = None,
        unread: Collection[str] = (),
    ) -> None:
        """Take the path of each page, to learn which files the pages include.

        ``unread`` names the pages that a partial run leaves out.
        """
        self._pages, self._srcdir = pages or {}, srcdir
        self._unread = unread
        self.project = project_of(Path(mirror.original(srcdir))) if srcdir else None
        self._encoding = page_encoding
        self._files: dict[str, TextFile | None] = {}

    @cached_property
    def _included(self) -> dict[str, set[Inclusion]]:
        return inclusions(self._pages, self._srcdir, self._encoding)

    def get(self, path: str, encoding: str = "") -> TextFile | None:
        """Return a file, or None if it cannot be read as text and so cannot be fixed."""
        path = real_path(path)
        if path not in self._files:
            try:
                self._files[path] = TextFile(path, encoding or self._encoding_of(path))
            except (OSError, LookupError, UnicodeError):
                self._files[path] = None
        return self._files[path]

    def _encoding_of(self, path: str) -> str:
        """Return the encoding in which pages read a file, or ASCII if they disagree."""
        named = [inclusion.encoding for inclusion in self._included.get(path, ())] or [
            self._encoding
        ]
        first, *others = {codecs.lookup(name).name.removesuffix("-sig") for name in named}
        return "ascii" if others else first

    def may_change(self, path: str) -> bool:
        """Return whether a fix may change a file.

        A page must lie inside the project. A library's working tree may be anywhere.
        """
        if any(inclusion.page in self._unread for inclusion in self._included.get(path, ())):
            return False  # A page that includes the file was not checked, and may not agree.
        file = Path(path)
        is_in_project = self.project is None or file.is_relative_to(self.project)
        is_generated = mirror.FOLDER in file.parts
        return (is_in_project or file.suffix == ".py") and not (is_installed(file) or is_generated)


@dataclass(frozen=True, slots=True)
class Replacement:
    """New text for a span of one line."""

    path: str
    #: The line and the column are both counted from 1.
    line: int
    column: int
    old: str
    new: str


def replace_spans(replacements: Iterable[Replacement], files: TextFiles) -> dict[Replacement, Edit]:
    """Return the edit of each replacement whose old text stands where it says.

    A line gets all its replacements in one edit, so that two findings on it make equal edits.
    """
    by_line = defaultdict(list)
    for replacement in set(replacements):
        by_line[replacement.path, replacement.line].append(replacement)
    edits = {}
    for (path, number), on_the_line in by_line.items():
        file = files.get(path)
        if not file or number > len(file.lines):
            continue
        line, applied = file.lines[number - 1], []
        for replacement in sorted(on_the_line, key=lambda span: -span.column):
            start = replacement.column - 1
            if start >= 0 and line.startswith(replacement.old, start):
                line = line[:start] + replacement.new + line[start + len(replacement.old) :]
                applied.append(replacement)
        edits.update(dict.fromkeys(applied, file.edit(number, 1, [line])))
    return edits
