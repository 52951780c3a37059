"""Combine the edits of many findings into a patch, which can be printed or applied."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core import files as disk
from ..core.trees import repository_of
from ..model.edits import Edit, TextFiles
from ..model.findings import Finding
from .baseline import Baseline

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_OVERLAP = "its edit overlaps that of another finding"


@dataclass
class Patch:
    """The changes to files that fix a set of findings."""

    #: By path, each file's content before and after.
    contents: dict[str, tuple[bytes, bytes]] = field(default_factory=dict)
    fixed: list[Finding] = field(default_factory=list)
    #: Findings whose edits are left out, each with the reason.
    refused: list[tuple[Finding, str]] = field(default_factory=list)
    #: By path, where a file goes.
    moves: dict[str, str] = field(default_factory=dict)
    #: For each path, the files that must be changed together with it.
    _needs: dict[str, set[str]] = field(default_factory=dict)
    #: The baseline's path. It is written last, so that it keeps the entries of unfixed faults.
    _baseline: str = ""

    @classmethod
    def of(
        cls, findings: Iterable[Finding], files: TextFiles, baseline: Baseline | None = None
    ) -> Patch:
        """Return the patch that fixes the findings, and removes their entries from the baseline."""
        patch, fixable = cls(), [finding for finding in findings if finding.edits]
        clashing = _clashing({edit for finding in fixable for edit in finding.edits})
        for finding in fixable:
            reasons = (_OVERLAP if e in clashing else _obstacle(e, files) for e in finding.edits)
            if reason := next(filter(None, reasons), ""):
                patch.refused.append((finding, reason))
            else:
                patch.fixed.append(finding)
        edits = {edit for finding in patch.fixed for edit in finding.edits}
        for finding in patch.fixed:
            paths = {edit.path for edit in finding.edits}
            for path in paths:
                patch._needs.setdefault(path, set()).update(paths)
        if baseline and baseline.counts:
            edits = baseline.with_baseline_edits(edits, patch.fixed, files)
            known = (finding for finding in patch.fixed if baseline.has_part_of(finding))
            patch._baseline = os.path.realpath(baseline.path)
            patch._needs[patch._baseline] = {
                edit.path for finding in known for edit in finding.edits
            }
        patch.add(edits, files)
        return patch

    def add(self, edits: Iterable[Edit], files: TextFiles) -> None:
        """Add edits that do not overlap, for files that the patch does not change yet."""
        by_path = defaultdict(list)
        for edit in edits:
            by_path[edit.path].append(edit)
        for path, file_edits in sorted(by_path.items()):
            self.moves.update((path, edit.to) for edit in file_edits if edit.to)
            if file := files.get(path):
                after = file.edited(edit for edit in file_edits if not edit.to)
                if after != file.data or path in self.moves:
                    self.contents[path] = (file.data, after)

    def diff(self) -> bytes:
        """Return a diff for ``git apply``. It is bytes, since each file keeps its encoding."""
        names = _names([*self.contents, *self.moves.values()])
        return b"".join(
            line
            for path, (before, after) in self.contents.items()
            for line in _diff(names[path], names[self.moves.get(path, path)], before, after)
        )

    def write(self) -> Iterator[tuple[str, str]]:
        """Change the files. Yield each path with the reason why it was left alone, or ""."""
        # Check every file before writing any, since a finding's edits are made all or none.
        obstacles = {path: _why_not(self._check, path) for path in self.contents}
        for path in sorted(self.contents, key=lambda path: path == self._baseline):
            blocked = sorted(other for other in self._needs.get(path, ()) if obstacles.get(other))
            if not obstacles[path]:
                if blocked:
                    obstacles[path] = f"its change goes with that of {os.path.basename(blocked[0])}"
                else:
                    obstacles[path] = _why_not(self._write, path)
            yield path, obstacles[path]

    def undo(self, written: Iterable[str]) -> None:
        """Put these files back as they were, unless somebody has edited them meanwhile."""
        for path in written:
            before, after = self.contents[path]
            if (to := self.moves.get(path)) and os.path.exists(to) and not os.path.lexists(path):
                Path(to).rename(path)
                with contextlib.suppress(OSError):  # The folder may have been made for the move.
                    Path(to).parent.rmdir()
            if before != after == Path(path).read_bytes():
                disk.rewrite(Path(path), before)

    def _check(self, path: str) -> None:
        if Path(path).read_bytes() != self.contents[path][0]:
            raise OSError("it has changed since the check")
        if disk.is_read_only(Path(path)):
            raise OSError(disk.READ_ONLY)

    def _write(self, path: str) -> None:
        file, after = Path(path), self.contents[path][1]
        if file.read_bytes() != after:  # A hard link to this file may have been written already.
            self._check(path)
            disk.rewrite(file, after)
        if to := self.moves.get(path):
            Path(to).parent.mkdir(parents=True, exist_ok=True)
            file.rename(to)


def _why_not(step: Callable[[str], None], path: str) -> str:
    """Run a step on a file, and return why it failed, or "" if it succeeded."""
    try:
        step(path)
    except OSError as error:
        return disk.reason(error)
    return ""


def _names(paths: Collection[str]) -> dict[str, str]:
    """Return each path relative to the folder in which the patch applies.

    That folder is the files' repository, or else the working directory or a folder above it.
    Windows has no folder above two drives, so each drive has its own.
    """
    names = {}
    for drive in {Path(path).anchor for path in paths}:
        on_drive = [path for path in paths if Path(path).anchor == drive]
        common = os.path.commonpath([os.path.dirname(path) for path in on_drive])
        here = Path.cwd() if Path.cwd().anchor == drive else common
        root = repository_of(Path(common)) or os.path.commonpath([common, here])
        names.update({path: Path(path).relative_to(root).as_posix() for path in on_drive})
    return names


def _clashing(edits: Collection[Edit]) -> set[Edit]:
    """Return the edits that share a line, a point of insertion or the target of a move."""
    targets = Counter(edit.to for edit in edits if edit.to)
    clashing = {edit for edit in edits if targets[edit.to] > 1}
    furthest: Edit | None = None
    for edit in sorted(edits, key=lambda edit: (edit.path, edit.line, edit.end)):
        if furthest is None or furthest.path != edit.path:
            furthest = edit
            continue
        if edit.line < furthest.end or (edit.line, edit.end) == (furthest.line, furthest.end):
            clashing |= {edit, furthest}
        furthest = edit if edit.end >= furthest.end else furthest
    return clashing


def _obstacle(edit: Edit, files: TextFiles) -> str:
    """Return why an edit cannot be made, or "" if it can."""
    file = files.get(edit.path)
    if file is None or file.digest != edit.seen:
        return f"{edit.path} has changed since the check"
    if not file.can_hold(edit):
        return f"the encoding of {edit.path} cannot hold the new text"
    if edit.to and os.path.lexists(edit.to):
        return f"{edit.to} is in the way"
    return ""


def _diff(name: str, to: str, before: bytes, after: bytes) -> Iterator[bytes]:
    old, new = _quoted(f"a/{name}"), _quoted(f"b/{to}")
    yield b"diff --git %s %s\n" % (old, new)
    if to != name:
        yield b"rename from %s\nrename to %s\n" % (_quoted(name), _quoted(to))
    lines = _LINE.findall(before), _LINE.findall(after)
    for line in difflib.diff_bytes(difflib.unified_diff, *lines, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(path: str) -> bytes:
    """Return a path as git writes it in a diff, in quotes if it has special characters."""
    name = os.fsencode(path)
    if not re.search(rb'[\0- "\\]', name):
        return name
    return b'"%s"' % re.sub(rb'[\0-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], name)
