"""The file of known findings."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from .edits import Edit, TextFiles
from .findings import Finding, Place, Problem, shorten
from .kinds import BASELINE

VERSION = 1
_HEADER = "sphinx-copyfrom baseline {}"
_NOTHING = "-"
#: Fields are split by " | ", not by tabs, which editors turn into spaces.
_ESCAPES = {"%": "%25", "|": "%7C", "｜": "%EF%BD%9C"}


class BaselineEntry(NamedTuple):
    kind: str
    page: str
    ref: str
    detail: str

    @classmethod
    def make(cls, kind: str, page: str, ref: str, detail: str) -> BaselineEntry:
        return cls(str(kind), *map(_field, (page, ref, detail)))

    @classmethod
    def of(cls, finding: Finding) -> BaselineEntry:
        page = "" if finding.whole_library else finding.place.page
        return cls.make(finding.kind, page, finding.ref, finding.problem.detail)


def _field(text: str) -> str:
    if not text.isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace())
    return re.sub("[%|｜]", lambda match: _ESCAPES[match[0]], " ".join(text.split())) or _NOTHING


def render(entries: Iterable[BaselineEntry]) -> str:
    counts = Counter(entry for entry in entries if entry.kind != BASELINE)
    lines = [" | ".join((*entry, str(counts[entry]))) for entry in sorted(counts)]
    return "\n".join([_HEADER.format(VERSION), *lines, ""])


class BaselineError(ValueError):
    """The file cannot be used at all."""


@dataclass
class Baseline:
    path: str = ""
    counts: Counter[BaselineEntry] = field(default_factory=Counter)
    lines: dict[BaselineEntry, list[int]] = field(default_factory=dict)
    #: Lines that cannot be read. The others still count.
    faults: list[Finding] = field(default_factory=list)
    #: How many findings of each entry ``mark`` has taken for known.
    _met: Counter[BaselineEntry] = field(default_factory=Counter)

    @classmethod
    def read(cls, path: str, kinds: Collection[str]) -> Baseline:
        """``kinds`` are the subtypes of warning that an entry may have."""
        baseline = cls(path)
        if not path:
            return baseline
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return baseline  # Not accepted yet, so every finding is new.
        except (OSError, UnicodeError) as error:
            raise BaselineError(f"{path} cannot be read as UTF-8 text: {error}") from error
        lines = [
            (number, line.strip())
            for number, line in enumerate(text.split("\n"), 1)
            if line.strip() and not line.lstrip().startswith("#")
        ]
        if lines:
            _check_header(path, *lines[0])
        for number, line in lines[1:]:
            baseline._read_entry(number, line, kinds)
        return baseline

    def _read_entry(self, number: int, line: str, kinds: Collection[str]) -> None:
        kind, *rest = (" ".join(part.split()) or _NOTHING for part in re.split("[|｜]", line))
        if len(rest) == 4 and kind.lower() in kinds and re.fullmatch(r"\d{1,9}", rest[3]):
            entry = BaselineEntry(kind.lower(), *rest[:3])
            self.counts[entry] += int(rest[3])
            self.lines.setdefault(entry, []).append(number)
            return
        message = (
            f"'{shorten(line)}' is not a baseline entry.\nExpected: kind | page | reference | "
            "detail | count. Fix the line, or run `sphinx-copyfrom accept` again."
        )
        self.faults.append(Finding(Place("", self.path, number), "", Problem(BASELINE, message)))

    def lists(self, finding: Finding) -> bool:
        return bool(self.counts) and BaselineEntry.of(finding) in self.counts

    def mark(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings, known as far as each entry's count goes."""
        left = self.counts.copy()
        marked = []
        for finding in findings:
            known = bool(left) and left[entry := BaselineEntry.of(finding)] > 0
            if known:
                left[entry] -= 1
                self._met[entry] += 1
            marked.append(replace(finding, known=True) if known else finding)
        return marked

    def stale(
        self,
        findings: list[Finding],
        was_checked: Callable[[BaselineEntry], bool],
        files: TextFiles | None = None,
    ) -> Iterator[Finding]:
        """A finding for each entry whose fault is gone."""
        if not self.counts:
            return
        found = Counter(BaselineEntry.of(finding) for finding in findings)
        # A fault that has changed is one new warning. It may also hide the old one behind it.
        changed = {BaselineEntry.of(finding)[1:3] for finding in findings if not finding.known}
        for entry, count in self.counts.items():
            if found[entry] < count and entry[1:3] not in changed and was_checked(entry):
                advice = f"Lower its count to {found[entry]}" if found[entry] else "Delete the line"
                where = "" if entry.page == _NOTHING else f" on {entry.page}"
                message = (
                    f"The known {entry.kind} finding for {entry.ref}{where} no longer occurs"
                    f"{' as often' if found[entry] else ''}.\n"
                    f"{advice}, or run `sphinx-copyfrom accept` again."
                )
                page = "" if entry.page == _NOTHING else entry.page
                place = Place(page, self.path, self.lines[entry][0])
                edits = self._recount(entry, found[entry], files) if files else ()
                problem = Problem(BASELINE, message, entry.detail)
                yield Finding(place, entry.ref, problem, edits=edits)

    def with_entries_gone(
        self, edits: set[Edit], fixed: Iterable[Finding], files: TextFiles
    ) -> set[Edit]:
        """The edits, and those that keep the entries of fixed findings from going stale."""
        for entry, count in Counter(BaselineEntry.of(each) for each in fixed if each.known).items():
            own = self._recount(entry, self._met[entry] - count, files)
            spots = {(edit.path, edit.line) for edit in own}
            edits = {edit for edit in edits if (edit.path, edit.line) not in spots} | {*own}
        return edits

    def _recount(self, entry: BaselineEntry, count: int, files: TextFiles) -> tuple[Edit, ...]:
        file = files.get(self.path, "utf-8")
        if file is None:
            return ()
        first, *others = self.lines[entry]
        kept = [re.sub(r"\d+(?=\s*$)", str(count), file.lines[first - 1])] if count else []
        return file.edit(first, 1, kept), *(file.edit(line, 1, ()) for line in others)


def _check_header(path: str, number: int, line: str) -> None:
    match = re.fullmatch(_HEADER.format(r"(\d{1,9})"), " ".join(line.lower().split()))
    if not match:
        raise BaselineError(
            f"{path}:{number}: expected '{_HEADER.format(VERSION)}' as the first line. "
            "Write the file with `sphinx-copyfrom accept`."
        )
    if int(match[1]) > VERSION:
        raise BaselineError(
            f"{path}:{number}: format {match[1]} is newer than this release reads. "
            "Upgrade sphinx-copyfrom."
        )
