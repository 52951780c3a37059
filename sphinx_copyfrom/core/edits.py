"""Changes to text files, as whole lines, that leave every other byte as it was."""

from __future__ import annotations

import hashlib
import io
import os
import re
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import mirror
from .trees import is_installed, project_of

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

    @property
    def end(self) -> int:
        """The first line that the edit leaves alone."""
        return self.line + len(self.old)


class TextFile:
    def __init__(self, path: str, encoding: str) -> None:
        """Raises ``OSError`` or ``UnicodeError``. Python source declares its own encoding."""
        self.path = os.path.realpath(path)
        self.data = Path(path).read_bytes()
        if path.endswith((".py", ".pyi")):
            try:
                encoding = tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]
            except SyntaxError as error:
                raise UnicodeError(error.msg) from None
        # Without "-sig" a byte order mark is read as a character, so we know that it was there.
        self._encoding = re.sub("[-_]sig$", "", encoding.lower())
        text = self.data.decode(self._encoding)
        self._mark = _BOM * text.startswith(_BOM)
        self._text = text.removeprefix(_BOM)

    @cached_property
    def _raw(self) -> list[str]:
        return _LINE.findall(self._text)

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

    def can_hold(self, edit: Edit) -> bool:
        try:
            return "".join(edit.new).encode(self._encoding) is not None
        except UnicodeError:
            return False

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file after edits that do not overlap. Raises ``UnicodeError``."""
        raw = list(self._raw)
        is_open = bool(raw) and raw[-1] == self.lines[-1]
        if is_open:
            raw[-1] += self._ending(len(raw))
        for edit in sorted(edits, key=lambda edit: (edit.line, edit.end), reverse=True):
            # Where a file mixes line ends, a line that an edit keeps also keeps its own.
            kept = dict(zip(edit.old, raw[edit.line - 1 : edit.end - 1], strict=True))
            ending = self._ending(edit.line)
            raw[edit.line - 1 : edit.end - 1] = [kept.get(t) or t + ending for t in edit.new]
        if is_open and raw:
            raw[-1] = raw[-1].rstrip("\r\n")
        return (self._mark + "".join(raw)).encode(self._encoding)

    def _ending(self, line: int) -> str:
        """The end of this line, or of the nearest before it that has one."""
        for index in reversed(range(min(line, len(self._raw)))):
            if ending := self._raw[index][len(self.lines[index]) :]:
                return ending
        return "\n"


class TextFiles:
    """The files that one check step reads in order to fix them."""

    def __init__(self, page_encoding: str = "utf-8", srcdir: str = "") -> None:
        self.project = project_of(Path(mirror.original(srcdir))) if srcdir else None
        self._encoding = page_encoding
        self._files: dict[str, TextFile | None] = {}

    def get(self, path: str, encoding: str = "") -> TextFile | None:
        """None for a file that cannot be read as text, and so cannot be fixed."""
        path = os.path.realpath(mirror.original(os.path.normpath(path)))
        if path not in self._files:
            try:
                self._files[path] = TextFile(path, encoding or self._encoding)
            except (OSError, UnicodeError):
                self._files[path] = None
        return self._files[path]

    def may_change(self, path: str) -> bool:
        """Pages must be the project's own. A library's working tree may be anywhere."""
        file = Path(path)
        is_own = self.project is None or file.is_relative_to(self.project)
        is_generated = mirror.FOLDER in file.parts
        return (is_own or file.suffix == ".py") and not (is_installed(file) or is_generated)
