"""Give each include its verdict, from its file and from git's history of that file."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from ...core import git
from ...core.includes import real_path
from ...core.text import LINE_END
from ...engine.check import Context
from ...model.edits import Edit, Replacement, replace_spans
from ...model.findings import Problem, Status, Verdict, did_you_mean
from ...model.includes import Include, LineNumber
from ...readers.includes import DIRECTIVE
from .drift import RewrittenError, moved_numbers
from .markers import MissingMarkerError, numbered_part
from .model import INCLUDE


def check_includes(includes: Sequence[Include], context: Context) -> dict[Include, Verdict]:
    verdicts, reported = {}, set()
    for include in includes:
        edits: Sequence[Edit] = ()
        if reason := include.skip or context.skips.why(include.place, include.name):
            verdict = Verdict(Status.SKIPPED, reason)
        else:
            verdict, edits = _judge(include, context)
        verdicts[include], place = verdict, include.place
        # Many pages may include the file that has the directive.
        if verdict.problem and (key := (real_path(place.path), place.line)) not in reported:
            reported.add(key)
            context.reporter.add(place, include.name, verdict.problem, edits)
        elif verdict.status in (Status.SKIPPED, Status.UNVERIFIED):
            context.coverage.skip(place, include.name)
    return verdicts


def _failed(message: str, detail: str) -> Verdict:
    return Verdict(Status.FAILED, problem=Problem(INCLUDE, message, detail))


def _judge(include: Include, context: Context) -> tuple[Verdict, Sequence[Edit]]:
    file = Path(real_path(include.path))
    if not os.path.exists(file):
        return _absent(include, file), ()
    if not (include.markers or include.ranges):
        return Verdict(Status.PASSED), ()
    try:
        lines = _numbered_lines(include, file.read_bytes())
    except (OSError, LookupError, ValueError, SyntaxError):
        return Verdict(Status.UNVERIFIED, f"{include.name} cannot be read or parsed"), ()
    except MissingMarkerError as error:
        message = (
            f"{include.name} has no '{error.marker}' where {error.option} looks for it."
            f"{error.hint}\nPut it back into the file, or name what the file has now."
        )
        return _failed(message, f"{error.option} {error.marker}"), ()
    if not include.ranges:
        return Verdict(Status.PASSED), ()
    verdict, edits = _judge_numbers(include, lines, context)
    is_empty = all(each.first and each.first.index >= len(lines) for each in include.ranges)
    if is_empty and not verdict.problem:
        message = (
            f"{include.name} ends before the lines that are included, so nothing is shown.\n"
            "Correct the line numbers."
        )
        return _failed(message, "lines"), ()
    return verdict, edits


def _numbered_lines(include: Include, content: bytes) -> Sequence[str]:
    text = content.decode(include.encoding or "utf-8").removeprefix("\ufeff")
    lines = LINE_END.split(text)
    return numbered_part(include, lines if lines[-1] else lines[:-1])


def _absent(include: Include, file: Path) -> Verdict:
    if git.is_ignored(file):
        return Verdict(Status.UNVERIFIED, "git ignores the missing file, so a build may make it")
    beside = (
        os.listdir(file.parent) if os.access(file.parent, os.R_OK) and file.parent.is_dir() else ()
    )
    message = (
        f"The included file {include.name} does not exist.{did_you_mean(file.name, beside)}\n"
        "Correct its name, or remove the include."
    )
    return _failed(message, "file")


def _judge_numbers(
    include: Include, lines: Sequence[str], context: Context
) -> tuple[Verdict, Sequence[Edit]]:
    """Compare the numbered lines with those of the commit in which the numbers were written."""
    page = Path(real_path(include.place.path))
    numbers = [number for each in include.ranges for number in (each.first, each.last) if number]
    try:
        commit = git.last_commit_of(page, {include.place.line, *(n.line for n in numbers)})
        if not commit:
            return Verdict(Status.UNVERIFIED, "its line numbers are not committed yet"), ()
        moved = _moved_since(commit, include, lines)
        # The author may have kept the numbers, and rewritten the text to suit what they show now.
        if moved and (around := _lines_around(include, context)):
            later = git.last_commit_of(page, around)
            if later != commit and not (later and _moved_since(later, include, lines)):
                reason = "its lines have moved, but the text beside it was written after that"
                return Verdict(Status.UNVERIFIED, reason), ()
    except git.NoHistoryError as error:
        return Verdict(Status.UNVERIFIED, f"its line numbers need git's history, but {error}"), ()
    except (RewrittenError, MissingMarkerError, ValueError, SyntaxError):
        return Verdict(
            Status.UNVERIFIED, "its lines have changed, and cannot be followed surely"
        ), ()
    if not moved:
        return Verdict(Status.PASSED), ()
    moves = ", ".join(f"{number.written} is now {value}" for number, value in moved.items())
    message = (
        f"The lines of {include.name} have moved since commit {commit[:8]} numbered them: {moves}."
        "\nRun `sphinx-copyfrom fix`, or choose the lines by markers, which move with them."
    )
    return _failed(message, "lines"), _renumbering(str(page), moved, context)


def _moved_since(commit: str, include: Include, lines: Sequence[str]) -> dict[LineNumber, int]:
    file, page = Path(real_path(include.path)), Path(real_path(include.place.path))
    old = _numbered_lines(include, git.content_at(commit, file, page.parent))
    return moved_numbers(include.ranges, old, lines)


def _lines_around(include: Include, context: Context) -> list[int]:
    """Return the lines of a directive and of the prose just before it."""
    page = context.files.get(include.place.path)
    lines, own = page.lines if page else (), include.place.line - 1
    below = itertools.takewhile(lambda n: lines[n].strip(), range(own, len(lines)))
    above = itertools.dropwhile(lambda n: not lines[n].strip(), range(min(own, len(lines)))[::-1])
    prose = list(itertools.takewhile(lambda n: lines[n].strip(), above))
    if any(DIRECTIVE.fullmatch(lines[n]) for n in prose):
        prose = []
    return [index + 1 for index in (*prose, *below)]


def _renumbering(page: str, moved: dict[LineNumber, int], context: Context) -> Sequence[Edit]:
    """Return the edits that write all the new numbers, or none if one cannot be written."""
    changes = [Replacement(page, n.line, n.column, str(n.written), str(moved[n])) for n in moved]
    edits = replace_spans(changes, context.files)
    return sorted(set(edits.values())) if len(edits) == len(changes) else ()
