"""Write the last lines of ``check``: what was found, what was covered, and what to type next."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ..core.folders import short_path
from ..report import fixable
from ..report.colours import Painter, Style
from ..report.diagnostics import Diagnostic
from ..report.text import FIXABLE
from ..report.totals import FINDINGS, counted
from ..sites.outcome import CheckedSite

_WIDTH = 100
#: A hook may name hundreds of files, which nobody would type.
_MOST_PATHS = 3


@dataclass(frozen=True)
class Selection:
    """The arguments of ``check`` that another subcommand needs in order to find the same faults."""

    paths: Sequence[str] = ()
    #: The options that decide the settings, and those that decide the files.
    settings: Sequence[str] = ()
    changed: Sequence[str] = ()
    #: ``--python`` and its value. What is found in another environment is not for ``fix``.
    python: Sequence[str] = ()

    def command(self, name: str, *options: str) -> str:
        """Return the command line of a subcommand on the same files."""
        paths = self.paths if len(self.paths) <= _MOST_PATHS else ()
        return _command(name, *paths, *self.settings, *self.changed, *options)


def _command(*arguments: str) -> str:
    return shlex.join(("sphinx-copyfrom", *arguments))


def site_lines(checked: CheckedSite, listed: Sequence[Diagnostic], paint: Painter) -> Iterator[str]:
    """Yield the closing lines of one site. ``listed`` are its new findings without repeats."""
    for remark in checked.remarks:
        yield from (paint(remark), "")
    yield from _found(checked, listed, paint)
    if fixed := [each.finding for each in listed if each.is_fixable]:
        yield f"{paint(FIXABLE, Style.HELP)} {len(fixed)} can be fixed.{fixable.caveat(fixed)}"
    yield from map(paint, _listed("Checked", checked.totals or ["nothing"]))
    yield from map(paint, checked.notes)
    if checked.report_page:
        yield paint(f"Report: {_from_home(short_path(checked.report_page))}")


def _found(checked: CheckedSite, listed: Sequence[Diagnostic], paint: Painter) -> Iterator[str]:
    found = f"Found {counted(len(listed), FINDINGS)}"
    kinds = Counter(each.kind for each in listed).most_common()
    first, *more = (
        _listed(found + ":", [f"{n} {kind}" for kind, n in kinds]) if kinds else [f"{found}."]
    )
    yield paint(found, Style.ERROR if listed else Style.SUCCESS) + paint(first.removeprefix(found))
    yield from map(paint, more)
    others = (
        (len(checked.findings) - len(checked.new_findings), "known from the baseline"),
        (checked.suppressed, "suppressed"),
        (len(checked.new_findings) - len(listed), "on other pages that show the same text"),
    )
    if unlisted := [f"{count} {why}" for count, why in others if count]:
        yield from _listed("Not listed:", unlisted)


def _listed(opening: str, phrases: Iterable[str]) -> list[str]:
    """Return a sentence that lists the phrases, in lines that break only between two phrases."""
    lines = [opening]
    for phrase in phrases:
        if len(lines[-1]) + len(phrase) + 2 > _WIDTH and lines != [opening]:
            lines.append(" ")
        lines[-1] += f" {phrase},"
    return [*lines[:-1], lines[-1].removesuffix(",") + "."]


def _from_home(path: str) -> str:
    """Return a path with ``~`` for the home folder, where a shell understands that."""
    home = os.path.expanduser("~") + os.sep
    is_shorter = os.name == "posix" and path.startswith(home)
    return "~/" + path.removeprefix(home) if is_shorter else path


def next_steps(
    listed: Sequence[Diagnostic], is_shortened: bool, selection: Selection, paint: Painter
) -> Iterator[str]:
    """Yield a line for each command that helps with these findings."""
    steps = []
    if any(each.is_fixable for each in listed) and not selection.python:
        steps.append(("To see the fixes, which --write then makes", selection.command("fix")))
    elif listed and not is_shortened:
        [(kind, _)] = Counter(each.kind for each in listed).most_common(1)
        steps.append(("To see an example and its correction", _command("explain", kind)))
    if is_shortened:
        everything = selection.command("check", *selection.python, "--all")
        steps.append(("To see each finding in full", everything))
        if not selection.python:
            steps.append(("To fail only on new findings", selection.command("accept")))
    for purpose, command in steps:
        yield f"{purpose}: {paint(command, Style.BOLD)}"
