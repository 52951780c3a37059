"""Changes to text files, as whole lines, that leave every other byte as it was."""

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
    """Lines have no line ends. With no ``old`` lines, the new ones go in before ``line``."""

    path: str
    #: Counted from 1.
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
    def __init__(self, path: str, encoding: str) -> None:
        """Raises ``OSError``, ``LookupError`` or ``UnicodeError``. Python declares its own."""
        self.path = os.path.realpath(path)
        self.data = Path(path).read_bytes()
        if path.endswith((".py", ".pyi")):
            try:
                encoding = tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]
            except SyntaxError as error:
                raise UnicodeError(error.msg) from None
        self._encoding = _unmarked(encoding, self.data)
        text = self.data.decode(self._encoding)
        self._mark = _BOM.encode(self._encoding) if text.startswith(_BOM) else b""
        self.text = text.removeprefix(_BOM)

    @cached_property
    def _raw(self) -> list[str]:
        return _LINE.findall(self.text)

    @cached_property
    def lines(self) -> tuple[str, ...]:
        return tuple(line.rstrip("\r\n") for line in self._raw)

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:32]

    def edit(self, line: int, count: int, new: Iterable[str]) -> Edit:
        """Put ``new`` in the place of ``count`` lines. Lines that stay the same are left out."""
        old, new = self.lines[line - 1 : line - 1 + count], tuple(new)
        while old and new and old[-1] == new[-1]:
            old, new = old[:-1], new[:-1]
        while old and new and old[0] == new[0]:
            line, old, new = line + 1, old[1:], new[1:]
        return Edit(self.path, line, old, new, self.digest)

    def move(self, to: str) -> Edit:
        return Edit(self.path, 0, (), (), self.digest, os.path.realpath(to))

    def can_hold(self, edit: Edit) -> bool:
        text = "".join(edit.new)
        try:  # Some encodings write another character in the place of one that they lack.
            return text.encode(self._encoding).decode(self._encoding) == text
        except UnicodeError:
            return False

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file after edits that do not overlap. Raises ``UnicodeError``."""
        raw = self._bytes()
        is_open = bool(raw) and self._raw[-1] == self.lines[-1]
        if is_open:
            raw[-1] += self._ending(len(raw)).encode(self._encoding)
        for edit in sorted(edits, key=lambda edit: (edit.line, edit.end), reverse=True):
            # Where a file mixes line ends, a line that an edit keeps also keeps its own.
            kept = dict(zip(edit.old, raw[edit.line - 1 : edit.end - 1], strict=True))
            ending = self._ending(edit.line)
            new = [kept.get(text) or (text + ending).encode(self._encoding) for text in edit.new]
            raw[edit.line - 1 : edit.end - 1] = new
        for character in "\n\r" if is_open and raw else "":
            raw[-1] = raw[-1].removesuffix(character.encode(self._encoding))
        return self._mark + b"".join(raw)

    def _bytes(self) -> list[bytes]:
        """Each line as it is stored. Encodings such as cp932 have two ways to write a character."""
        if "\n".encode(self._encoding) == b"\n":
            stored = self.data.removeprefix(self._mark).splitlines(keepends=True)
            if len(stored) == len(self._raw):
                return stored
        return [line.encode(self._encoding) for line in self._raw]

    def _ending(self, line: int) -> str:
        """The end of this line, or of the nearest before it that has one."""
        for index in reversed(range(min(line, len(self._raw)))):
            if ending := self._raw[index][len(self.lines[index]) :]:
                return ending
        return "\n"


def _unmarked(encoding: str, data: bytes) -> str:
    """The codec that reads a byte order mark as a character, so we know that it was there."""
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
        """``pages`` may include files. A partial run leaves out those that are ``unread``."""
        self._pages, self._srcdir = pages or {}, srcdir
        self._unread = unread
        self.project = project_of(Path(mirror.original(srcdir))) if srcdir else None
        self._encoding = page_encoding
        self._files: dict[str, TextFile | None] = {}

    @cached_property
    def _included(self) -> dict[str, set[Inclusion]]:
        return inclusions(self._pages, self._srcdir, self._encoding)

    def get(self, path: str, encoding: str = "") -> TextFile | None:
        """None for a file that cannot be read as text, and so cannot be fixed."""
        path = real_path(path)
        if path not in self._files:
            try:
                self._files[path] = TextFile(path, encoding or self._encoding_of(path))
            except (OSError, LookupError, UnicodeError):
                self._files[path] = None
        return self._files[path]

    def _encoding_of(self, path: str) -> str:
        """A file that pages read in two encodings can take only what both read alike."""
        named = [each.encoding for each in self._included.get(path, ())] or [self._encoding]
        first, *others = {codecs.lookup(name).name.removesuffix("-sig") for name in named}
        return "ascii" if others else first

    def may_change(self, path: str) -> bool:
        """Pages must be the project's own. A library's working tree may be anywhere."""
        if any(each.page in self._unread for each in self._included.get(path, ())):
            return False  # That page has not been asked whether it agrees.
        file = Path(path)
        is_own = self.project is None or file.is_relative_to(self.project)
        is_generated = mirror.FOLDER in file.parts
        return (is_own or file.suffix == ".py") and not (is_installed(file) or is_generated)


@dataclass(frozen=True, slots=True)
class Replacement:
    """New text for a span of one line."""

    path: str
    #: Both are counted from 1.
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
        line, made = file.lines[number - 1], []
        for replacement in sorted(on_the_line, key=lambda each: -each.column):
            start = replacement.column - 1
            if start >= 0 and line.startswith(replacement.old, start):
                line = line[:start] + replacement.new + line[start + len(replacement.old) :]
                made.append(replacement)
        edits.update(dict.fromkeys(made, file.edit(number, 1, [line])))
    return edits
