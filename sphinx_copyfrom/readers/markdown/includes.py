"""Put included files into a page's text, as MkDocs' extensions do before Markdown is parsed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core import limits
from ...core.text import backticks_for, indent_of
from ...model.document import UnreadBlock
from ...model.findings import Place, shorten
from ...model.includes import Include, IncludeForm
from ..includes import ranges_in

_SCISSORS = r"-+8<-+"
_INCLUDE = re.compile(
    r"(?P<margin>[ \t>]*+)(?:"
    rf"""{_SCISSORS}[ \t]+(?P<quote>["'])(?P<snippet>.+)(?P=quote)|(?P<list>{_SCISSORS})"""
    r"|\{![>]? *(?P<text>[^\s!]+)(?P<text_options>[^!]*)!(?:lines=(?P<lines>[\d -]+))?\}"
    r"|\{\* *(?P<code>\S+)(?P<code_options>.*)\*\}"
    r")\s*"
)
_SNIPPET = re.compile(r"(?P<file>.+?)(?::(?P<lines>[\d:,-]*)|:(?P<section>[A-Za-z][\w-]*))?")
_LINE_OPTION = re.compile(r"\bln(?:\[|:)([\d:,-]+)")


@dataclass(frozen=True, slots=True)
class SourceLine:
    """A line of the text that is parsed, and where it is written."""

    text: str
    path: str
    number: int
    #: The line as its file has it, without the margin of the directive that includes it.
    written: str


@dataclass(frozen=True)
class Inclusion:
    """What a directive asks for."""

    file: str
    #: As in "1:5,8" or "1-5 8".
    lines: str = ""
    section: str = ""
    #: Whether the file is shown as a block of code, and not read as Markdown.
    is_code: bool = False
    #: ``lines`` as the directive has them, and whether a lone number there has an open end.
    written_lines: str = ""
    is_snippet: bool = False


class NotIncludedError(Exception):
    """A file cannot be included. The message says why."""


@dataclass
class Includer:
    """Expands the includes of one page."""

    page: str
    #: The folders in which a name is looked for, in order.
    folders: Sequence[Path]
    #: No file outside this folder is read, since its text could reach a report.
    root: Path
    #: By path, the lines of each file that was included.
    files: dict[str, list[str]] = field(default_factory=dict)
    unread: list[UnreadBlock] = field(default_factory=list)
    #: The includes of MkDocs' extensions that were met.
    snippets: list[Include] = field(default_factory=list)
    _characters: int = 0

    def expanded(
        self, lines: Sequence[SourceLine], chain: tuple[str, ...] = ()
    ) -> list[SourceLine]:
        """Return the lines with what they include. ``chain`` has the files being included."""
        expanded, is_in_a_list = list[SourceLine](), False
        for line in lines:
            found = _INCLUDE.fullmatch(line.text)
            if found and found["list"]:
                is_in_a_list = not is_in_a_list and self._closes_later(line, lines)
            elif found:
                expanded += self._included(_inclusion(found), line, found["margin"], chain)
            elif not is_in_a_list:
                expanded.append(line)
            elif (name := line.text.strip()) and not name.startswith(";"):
                margin = line.text[: indent_of(line.text)]
                expanded += self._included(_snippet(name), line, margin, chain)
        return expanded

    @staticmethod
    def _closes_later(opener: SourceLine, lines: Sequence[SourceLine]) -> bool:
        later = (line for line in reversed(lines) if line.text == opener.text)
        return next(later) is not opener

    def _included(
        self, wanted: Inclusion, directive: SourceLine, margin: str, chain: tuple[str, ...]
    ) -> list[SourceLine]:
        self._note(wanted, directive)
        try:
            lines = self.read(wanted, chain)
        except NotIncludedError as error:
            self.note_unread(directive, error)
            return []
        if wanted.is_code:
            fence = backticks_for("\n".join(line.text for line in lines))
            language = Path(wanted.file).suffix.lstrip(".") or "text"
            opener, closer = (replace(directive, text=text) for text in (fence + language, fence))
            lines = [opener, *lines, closer]
        elif lines:
            lines = self.expanded(lines, (*chain, lines[0].path))
        return [replace(line, text=margin + line.text) for line in lines]

    def _note(self, wanted: Inclusion, directive: SourceLine) -> None:
        if not (path := self.path_of(wanted.file)) or "{{" in wanted.file:
            return
        number, text = directive.number, directive.written
        after_the_name = text.find(wanted.file) + len(wanted.file)
        option = _LINE_OPTION.search(text, after_the_name)
        column = text.find(wanted.written_lines, option.start() if option else after_the_name) + 1
        self.snippets.append(
            Include(
                Place(self.page, directive.path, number),
                IncludeForm.SNIPPET,
                wanted.file,
                path,
                (("section", wanted.section),) if wanted.section else (),
                ranges_in(wanted.written_lines, number, column, wanted.is_snippet),
            )
        )

    def path_of(self, name: str) -> str:
        """Return the file that a name means or would mean, or "" if it is not to be read."""
        if "://" in name or "\0" in name:
            return ""
        paths = [os.path.realpath(folder / name) for folder in self.folders]
        existing = [path for path in paths if os.path.exists(path)]
        inside = (path for path in existing[:1] or paths if Path(path).is_relative_to(self.root))
        return next(inside, "")

    def note_unread(self, directive: SourceLine, error: NotIncludedError) -> None:
        place = Place(self.page, directive.path, directive.number)
        self.unread.append(UnreadBlock(place, str(error)))

    def read(self, wanted: Inclusion, chain: tuple[str, ...] = ()) -> list[SourceLine]:
        """Return the lines that a directive asks for. Raises ``NotIncludedError``."""
        if self._characters > limits.INCLUDED_CHARACTERS:
            raise NotIncludedError(_TOO_MUCH)
        path = self._find(wanted.file)
        if path in chain or len(chain) >= limits.MARKDOWN_DEPTH:
            raise NotIncludedError(f"{wanted.file} includes itself, or includes nest too deeply")
        if path not in self.files:
            self.files[path] = _read_lines(path, wanted.file)
        texts = self.files[path]
        indices = list(_chosen(wanted, texts))
        self._characters += sum(len(texts[index]) for index in indices) + len(texts) + 100
        if not indices and any(texts):
            raise NotIncludedError(f"{wanted.file} has no such section or lines")
        return [SourceLine(texts[index], path, index + 1, texts[index]) for index in indices]

    def _find(self, name: str) -> str:
        if "://" in name:
            raise NotIncludedError("it is included from the network")
        paths = (os.path.realpath(folder / name) for folder in self.folders if "\0" not in name)
        path = next(filter(os.path.isfile, paths), None)
        if path is None:
            raise NotIncludedError(f"the included file {shorten(name, 100)} was not found")
        if not Path(path).is_relative_to(self.root):
            raise NotIncludedError(f"the included file {name} lies outside the project")
        return path


_TOO_MUCH = f"its page includes more than the limit of {limits.INCLUDED_CHARACTERS:,} characters"


def _read_lines(path: str, name: str) -> list[str]:
    try:
        if os.path.getsize(path) > limits.INCLUDED_CHARACTERS:
            raise NotIncludedError(_TOO_MUCH)
        return Path(path).read_text("utf-8-sig").removesuffix("\n").split("\n")
    except (OSError, UnicodeError):
        raise NotIncludedError(f"the included file {name} cannot be read as UTF-8") from None


def _inclusion(found: re.Match[str]) -> Inclusion:
    if found["snippet"]:
        return _snippet(found["snippet"])
    option = _LINE_OPTION.search(found["text_options"] or found["code_options"] or "")
    lines = option[1] if option else found["lines"] or ""
    return Inclusion(
        found["text"] or found["code"], lines, is_code=bool(found["code"]), written_lines=lines
    )


def _snippet(text: str) -> Inclusion:
    found = _SNIPPET.fullmatch(text.strip() or "?")
    assert found
    # For pymdownx.snippets, a lone number is the first line of the rest of the file.
    ranges = (part if ":" in part else f"{part}:" for part in (found["lines"] or "").split(","))
    return Inclusion(
        found["file"],
        ",".join(ranges),
        found["section"] or "",
        written_lines=found["lines"] or "",
        is_snippet=True,
    )


def _chosen(wanted: Inclusion, texts: Sequence[str]) -> Iterator[int]:
    """Yield the indices of the lines that a directive asks for."""
    if wanted.section:
        mark = re.compile(rf"{_SCISSORS}[ \t]+\[ *(start|end) *: *{wanted.section} *\]")
        marks = {found[1]: n for n, text in enumerate(texts) if (found := mark.search(text))}
        yield from range(marks.get("start", len(texts)) + 1, marks.get("end", len(texts)))
        return
    indices: dict[int, None] = {}
    for part in wanted.lines.replace(",", " ").split()[:100] or [":"]:
        if found := re.fullmatch(r"(-?\d{1,9})?(?:([:-])(-?\d{1,9})?)?", part):
            first = int(found[1] or 1)
            last = int(found[3] or -1) if found[2] else first
            # A negative number counts from the end, so that -1 is the last line.
            first, last = (n if n >= 0 else len(texts) + 1 + n for n in (first, last))
            indices |= dict.fromkeys(range(max(first - 1, 0), min(last, len(texts))))
    yield from indices
