"""Prepare findings for the command's output formats: a span, a headline, notes and advice."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..core.folders import relative_path
from ..core.trees import is_installed
from ..library.secrets import Secrets
from ..model.edits import TextFile, TextFiles
from ..model.findings import Finding
from ..model.kinds import Kind
from . import fixable
from .excerpts import Position, SourceLine, excerpt, span_of

#: Advice opens with a verb, "If" or "Did". A fact opens with a name, or with one of these words.
_OPENS_A_FACT = (
    "The|This|That|These|Those|There|It|Its|They|An|And|At|In|On|With|No|Not|Nothing|One|Some|Each"
    "|All|Both|Neither|Python|Loaded|Looked|Raised|Stopped"
)
_ADVICE = re.compile(rf"(?:^|(?<=[.?] ))(?!(?:{_OPENS_A_FACT})\b)[A-Z][a-z]+ (?!.*:$)")
#: How ``quote`` sets off a line.
_QUOTED = "  | "


@dataclass(frozen=True)
class Diagnostic:
    """A finding as the command shows it. Its texts are not yet escaped for any format."""

    finding: Finding
    #: What has made it, which also knows the site's other files.
    site: Diagnostics
    #: The file's path from the working directory, or its absolute path if it is not the project's.
    path: str
    start: Position
    end: Position
    source: Sequence[SourceLine]
    #: What is wrong, the further facts, and what to do.
    headline: str
    notes: Sequence[str]
    advice: Sequence[str]
    is_fixable: bool

    @property
    def kind(self) -> str:
        return str(self.finding.kind)

    @property
    def where(self) -> str:
        return f"{self.path}:{self.start.line}:{self.start.column}"

    @property
    def message(self) -> str:
        """The headline, the notes and the advice as one text."""
        return "\n".join((self.headline, *self.notes, *self.advice))


class Diagnostics:
    """Makes the diagnostics of one checked site."""

    def __init__(
        self,
        files: TextFiles,
        fixes: Mapping[Finding, str],
        kinds: Iterable[Kind],
        secrets: Secrets,
    ) -> None:
        """``fixes`` says for each finding with edits whether ``fix`` can correct it."""
        self.files, self._fixes, self._secrets = files, fixes, secrets
        self._cures = {str(kind): kind.cure for kind in kinds}
        self._here = Path.cwd()
        self._folders = [self._here, *filter(None, [files.project])]

    def of(self, finding: Finding) -> Diagnostic:
        place = finding.place
        file = self.files.get(place.path) if place.path else None
        headline, *rest = finding.message.split("\n")
        statement_lines = _drop_own_statement(rest, finding, file)
        start, end = span_of(finding, file, statement_lines)
        source = excerpt(file.lines, start, end) if file and place.line > 0 else []
        headline, notes, advice = _parts(*map(self._with_short_paths, (headline, *rest)))
        fix = self._fixes.get(finding, "")
        is_fixable = fix.startswith(fixable.CAN_FIX)
        advice = advice or [self._cures.get(finding.kind, "")]
        return Diagnostic(
            finding,
            self,
            self.path_of(place.path),
            start,
            end,
            list(map(self._without_secrets, source)),
            headline,
            notes,
            list(filter(None, (*advice, "" if is_fixable else fix))),
            is_fixable,
        )

    def path_of(self, path: str) -> str:
        """Return a path from the working directory, if the file lies below it or in the project."""
        file = Path(path)
        if file.is_relative_to(self._here):
            return relative_path(file)
        is_of_the_project = any(map(file.is_relative_to, self._folders)) and not is_installed(file)
        return relative_path(file) if is_of_the_project else path

    def _with_short_paths(self, line: str) -> str:
        """Shorten the project's paths in a line. An indented line is a quotation, and stays."""
        if line.startswith(" "):
            return line
        for folder in (folder for folder in self._folders if folder.parent != folder):
            short = relative_path(folder) + os.sep
            line = line.replace(f" {folder}{os.sep}", " " + short.removeprefix(f".{os.sep}"))
            if line.endswith(f" {folder}"):
                line = line.removesuffix(str(folder)) + short
        return line

    def _without_secrets(self, line: SourceLine) -> SourceLine:
        text = line.before + line.marked + line.after
        if not self._secrets.are_in(text):
            return line
        hidden = self._secrets.hidden(text)  # As a whole, since a secret may lie across the mark.
        return SourceLine(line.number, *(("", hidden) if line.marked else (hidden,)))


def _drop_own_statement(lines: list[str], finding: Finding, file: TextFile | None) -> int:
    """Remove the quotation of the statement that the excerpt shows, and return its length."""
    place = finding.place
    if not file or lines[:1] != [f"At {place.path}:{place.line}:"]:
        return 0
    count = 0
    for quoted, source in zip(lines[1:], file.lines[place.line - 1 :], strict=False):
        code = quoted.removeprefix(_QUOTED).strip()
        is_same = quoted.startswith(_QUOTED) and source.rstrip().endswith(code)
        # The exception is quoted right below, and may equal the output that the page shows.
        if not is_same or (count and not code.startswith("...")):
            break
        count += 1
    if count:
        del lines[: count + 1]
    return count


def _parts(first: str, *rest: str) -> tuple[str, list[str], list[str]]:
    """Split the lines of a message into its headline, its further facts and its advice."""
    notes, advice = [], []
    if found := _ADVICE.search(first, 1):
        first, advice = first[: found.start()].rstrip(), [first[found.start() :]]
    for line in filter(str.strip, rest):
        found = None if line.startswith(" ") else _ADVICE.search(line)
        if fact := (line[: found.start()] if found else line).rstrip():
            notes.append(fact)
        if found:
            advice.append(line[found.start() :])
    return first, notes, advice
