"""From the edits of many findings to a patch, or to changed files."""

from __future__ import annotations

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import files as disk
from .baseline import Baseline
from .edits import Edit, TextFiles
from .findings import Finding
from .trees import repository_of

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_OVERLAP = "its edit overlaps that of another finding"


@dataclass
class Patch:
    #: By path, each file's content before and after.
    contents: dict[str, tuple[bytes, bytes]] = field(default_factory=dict)
    fixed: list[Finding] = field(default_factory=list)
    #: Findings whose edits are left out, each with the reason.
    refused: list[tuple[Finding, str]] = field(default_factory=list)

    @classmethod
    def of(
        cls, findings: Iterable[Finding], files: TextFiles, baseline: Baseline | None = None
    ) -> Patch:
        """With a baseline, the entries of the known findings that are fixed go too."""
        patch, offered = cls(), [finding for finding in findings if finding.edits]
        clashing = _clashing({edit for finding in offered for edit in finding.edits})
        for finding in offered:
            reasons = (_OVERLAP if e in clashing else _obstacle(e, files) for e in finding.edits)
            if reason := next(filter(None, reasons), ""):
                patch.refused.append((finding, reason))
            else:
                patch.fixed.append(finding)
        edits = {edit for finding in patch.fixed for edit in finding.edits}
        if baseline:
            edits = baseline.with_entries_gone(edits, patch.fixed, files)
        patch.add(edits, files)
        return patch

    def add(self, edits: Iterable[Edit], files: TextFiles) -> None:
        """Take edits that do not overlap, of files that have none yet."""
        by_path = defaultdict(list)
        for edit in edits:
            by_path[edit.path].append(edit)
        for path, own in sorted(by_path.items()):
            if (file := files.get(path)) and (after := file.edited(own)) != file.data:
                self.contents[path] = (file.data, after)

    @property
    def root(self) -> Path:
        """Where the patch applies: the files' repository, else the working directory or above."""
        if not self.contents:
            return Path.cwd()
        common = Path(os.path.commonpath([os.path.dirname(path) for path in self.contents]))
        return repository_of(common) or Path(os.path.commonpath([common, Path.cwd()]))

    def diff(self) -> bytes:
        """For ``git apply``. It is bytes, since each file keeps its own encoding."""
        root = self.root
        return b"".join(
            line
            for path, (before, after) in self.contents.items()
            for line in _diff(Path(path).relative_to(root), before, after)
        )

    def write(self) -> Iterator[tuple[str, str]]:
        """Change the files. Yields each path, and why it was left alone or else nothing."""
        for path, (before, after) in self.contents.items():
            try:
                if Path(path).read_bytes() != before:
                    yield path, "it has changed since the check"
                elif not os.access(path, os.W_OK):
                    yield path, "it is read-only"
                else:
                    disk.write(Path(path), after)
                    yield path, ""
            except OSError as error:
                yield path, error.strerror or str(error)


def _clashing(edits: Iterable[Edit]) -> set[Edit]:
    """Those that share a line with another, or that insert where another does."""
    clashing: set[Edit] = set()
    reach: Edit | None = None
    for edit in sorted(edits, key=lambda edit: (edit.path, edit.line, edit.end)):
        if reach is None or reach.path != edit.path:
            reach = edit
            continue
        if edit.line < reach.end or (edit.line, edit.end) == (reach.line, reach.end):
            clashing |= {edit, reach}
        reach = edit if edit.end >= reach.end else reach
    return clashing


def _obstacle(edit: Edit, files: TextFiles) -> str:
    file = files.get(edit.path)
    if file is None or file.digest != edit.seen:
        return f"{edit.path} has changed since the check"
    if not file.can_hold(edit):
        return f"the encoding of {edit.path} cannot hold the new text"
    return ""


def _diff(name: Path, before: bytes, after: bytes) -> Iterator[bytes]:
    old, new = (_quoted(os.fsencode(f"{side}/{name.as_posix()}")) for side in "ab")
    yield b"diff --git %s %s\n" % (old, new)
    lines = _LINE.findall(before), _LINE.findall(after)
    for line in difflib.diff_bytes(difflib.unified_diff, *lines, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _quoted(name: bytes) -> bytes:
    """As git writes a name that would otherwise end early."""
    if not re.search(rb'[\0- "\\]', name):
        return name
    return b'"%s"' % re.sub(rb'[\0-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], name)
