"""Read, match and update the baseline: the file of known findings."""

from __future__ import annotations

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..model.edits import Edit, TextFiles
from ..model.findings import Finding, Place, Problem, quote, shorten
from ..model.kinds import BASELINE

VERSION = 1
_HEADER = "sphinx-copyfrom baseline {}"
_NOTHING = "-"
#: Fields are split by " | ", not by tabs, which editors turn into spaces.
_ESCAPES = {"%": "%25", "|": "%7C", "｜": "%EF%BD%9C"}


class BaselineEntry(NamedTuple):
    """One line of a baseline, without its count."""

    kind: str
    page: str
    ref: str
    detail: str

    @classmethod
    def make(cls, kind: str, page: str, ref: str, detail: str) -> BaselineEntry:
        """Return an entry whose fields are normalised and escaped as in the file."""
        return cls(str(kind), *map(_field, (page, ref, detail)))


def entries_of(finding: Finding) -> Counter[BaselineEntry]:
    """Return the baseline entries of a finding: one for each statement that fails."""
    page, problem = "" if finding.whole_library else finding.place.page, finding.problem
    faults = [(problem.kind, problem.detail), *problem.further]
    return Counter(BaselineEntry.make(kind, page, finding.ref, detail) for kind, detail in faults)


def entries_in(report: Mapping[str, Any]) -> Counter[BaselineEntry]:
    """Return the baseline entries of all the findings in a ``report.json``.

    The findings of older reports have no key ``further``.
    """
    return Counter(
        BaselineEntry.make(
            fault["kind"],
            "" if finding["whole_library"] else finding["page"],
            finding["ref"],
            fault["detail"],
        )
        for finding in report["findings"]
        for fault in (finding, *finding.get("further", ()))
    )


def _field(text: str) -> str:
    if not text.isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace())
    return re.sub("[%|｜]", lambda match: _ESCAPES[match[0]], " ".join(text.split())) or _NOTHING


def _line(entry: BaselineEntry, count: int) -> str:
    return " | ".join((*entry, str(count)))


class BaselineError(ValueError):
    """The baseline file cannot be used at all."""


@dataclass
class Baseline:
    """The known findings, with the lines and the comments of their file."""

    path: str = ""
    counts: Counter[BaselineEntry] = field(default_factory=Counter)
    lines: dict[BaselineEntry, list[int]] = field(default_factory=dict)
    #: A finding for each line that cannot be read. The other lines still count.
    faults: list[Finding] = field(default_factory=list)
    #: Comments, by the number of the line below them. Comments at the end have the key 0.
    _comments: dict[int, list[str]] = field(default_factory=dict)
    #: How often ``mark`` has matched each entry: in total, and for each finding.
    _matched: Counter[BaselineEntry] = field(default_factory=Counter)
    _matched_by_finding: dict[tuple[Place, str, Problem], Counter[BaselineEntry]] = field(
        default_factory=dict
    )

    @classmethod
    def read(cls, path: str, kinds: Collection[str]) -> Baseline:
        """Read a baseline file. ``kinds`` are the subtypes of warning that an entry may have."""
        baseline = cls(path)
        if not path:
            return baseline
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return baseline  # Not accepted yet, so every finding is new.
        except (OSError, UnicodeError) as error:
            raise BaselineError(f"{path} cannot be read as UTF-8 text: {error}") from error
        lines = []
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            if line.startswith("#"):
                baseline._comments.setdefault(0, []).append(line)
            elif line:
                lines.append((number, line))
                baseline._comments[number] = baseline._comments.pop(0, [])
        if lines:
            _check_header(path, *lines[0])
        for number, line in lines[1:]:
            baseline._read_entry(number, line, kinds)
        return baseline

    def rendered(self, counts: Counter[BaselineEntry]) -> str:
        """Return the text of a file with these entries.

        A comment stays above its entry. If the entry is gone, the comment moves to the top.
        """
        comments, lines = dict(self._comments), []
        for entry in sorted(counts):
            lines += [text for n in self.lines.get(entry, ()) for text in comments.pop(n)]
            lines.append(_line(entry, counts[entry]))
        others = [text for texts in comments.values() for text in texts]
        return "\n".join([_HEADER.format(VERSION), *others, *lines, ""])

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
        """Return whether the baseline has every failing statement of a finding."""
        counts = self.counts
        return bool(counts) and all(counts[e] >= count for e, count in entries_of(finding).items())

    def has_part_of(self, finding: Finding) -> bool:
        """Return whether ``mark`` has matched any failing statement of a finding."""
        return bool(self._matched_by_finding.get(_key(finding)))

    def mark(self, findings: Iterable[Finding]) -> list[Finding]:
        """Return the findings, with the known ones marked.

        A finding is known if the baseline's counts cover each of its failing statements.
        """
        marked, unmatched = list(findings), self.counts.copy()
        # Findings that are listed in full have the first claim on an entry.
        order = sorted(range(len(marked)), key=lambda n: not self.lists(marked[n]))
        for index in order if unmatched else ():
            finding, entries = marked[index], entries_of(marked[index])
            matched = Counter(
                {e: min(count, unmatched[e]) for e, count in entries.items() if unmatched[e]}
            )
            unmatched.subtract(matched)
            self._matched.update(matched)
            if matched == entries:
                marked[index] = replace(finding, known=True)
            elif matched:
                marked[index] = _with_new_statements(finding, entries - matched)
            self._matched_by_finding[_key(marked[index])] = matched
        return marked

    def unchecked(self, was_checked: Callable[[BaselineEntry], bool]) -> list[BaselineEntry]:
        """Return the entries that the build did not check, and that ``accept`` therefore keeps."""
        return [entry for entry in self.counts if not was_checked(entry)]

    def stale(
        self,
        findings: list[Finding],
        was_checked: Callable[[BaselineEntry], bool],
        files: TextFiles | None = None,
    ) -> Iterator[Finding]:
        """Yield a finding for each entry whose fault is gone."""
        if not self.counts:
            return
        found = Counter(entry for finding in findings for entry in entries_of(finding).elements())
        # A changed fault gives only one warning, since the new fault may be hiding the old one.
        changed = {entry[1:3] for f in findings if not f.known for entry in entries_of(f)}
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

    def with_baseline_edits(
        self, edits: set[Edit], fixed: Sequence[Finding], files: TextFiles
    ) -> set[Edit]:
        """Return the edits, plus baseline edits for the entries that they would make stale."""
        gone = Counter(
            e for f in fixed for e in self._matched_by_finding.get(_key(f), Counter()).elements()
        )
        moved = {
            _field(finding.place.page): _field(_page_after(finding.place.page, edit))
            for finding in fixed
            for edit in finding.edits
            if edit.to
        }
        stale = {finding.place.line for finding in fixed if finding.kind == BASELINE}
        for entry in self.counts:
            if entry not in gone and entry.page not in moved:
                continue
            # The entry's other occurrences may be in a block that did not run.
            count = (self._matched if self.lines[entry][0] in stale else self.counts)[entry]
            recounted = self._recount(entry, count - gone[entry], files, moved.get(entry.page, ""))
            positions = {(edit.path, edit.line) for edit in recounted}
            edits = {edit for edit in edits if (edit.path, edit.line) not in positions} | {
                *recounted
            }
        return edits

    def _recount(
        self, entry: BaselineEntry, count: int, files: TextFiles, page: str = ""
    ) -> tuple[Edit, ...]:
        """Return the edits that give an entry a new count, and a new page if one is given."""
        file = files.get(self.path, "utf-8")
        if file is None:
            return ()
        first, *others = self.lines[entry]
        text = re.sub(r"\d+(?=\s*$)", str(count), file.lines[first - 1])
        if page:
            text = _line(entry._replace(page=page), count)
        kept = [text] if count else []
        return file.edit(first, 1, kept), *(file.edit(line, 1, ()) for line in others)


def _key(finding: Finding) -> tuple[Place, str, Problem]:
    return finding.place, finding.ref, finding.problem


def _with_new_statements(finding: Finding, new: Iterable[BaselineEntry]) -> Finding:
    statements = quote("\n".join(unquote(entry.detail) for entry in new))
    problem = finding.problem.with_advice("The baseline knows all of this but:", statements)
    return replace(finding, problem=problem)


def _page_after(page: str, move: Edit) -> str:
    """Return the name that a page has after its file is moved."""
    relative = Path(os.path.relpath(move.to, os.path.dirname(move.path))).with_suffix("")
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), relative.as_posix()))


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
