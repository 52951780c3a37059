"""Print the findings of ``check`` in the format that ``--output-format`` names."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from ..core.folders import short_path
from ..model.findings import Finding
from ..model.kinds import Kind
from ..report import github, machine, text
from ..report.colours import Painter, Style
from ..report.diagnostics import Diagnostic, Diagnostics
from ..sites.outcome import CheckedSite
from . import closing
from .messages import print_error

_MOST_IN_FULL = 20


@dataclass
class Listing:
    """Prints the results of the sites of one run. Call ``finish`` after the last site."""

    output_format: str = "full"
    #: Whether to print each finding, however many there are.
    lists_all: bool = False
    #: The arguments that chose the sites, for the commands that the closing lines suggest.
    selection: closing.Selection = field(default_factory=closing.Selection)
    _diagnostics: list[Diagnostic] = field(default_factory=list)
    _errors: list[str] = field(default_factory=list)
    _kinds: set[Kind] = field(default_factory=set)
    _is_shortened: bool = False

    @property
    def is_for_programs(self) -> bool:
        """Whether stdout gets one JSON document, and nothing else."""
        return self.output_format in ("json", "sarif")

    def begin_site(self, name: str, is_first: bool) -> None:
        """Print the heading of one of several sites."""
        gap = [] if is_first else [""]
        self._print([*gap, self._paint(f"Checking {name}", Style.BOLD)])

    def add_error(self, error: Exception) -> None:
        """Say why a site could not be checked."""
        self._errors.append(str(error))
        print_error(error)

    def add(self, checked: CheckedSite) -> None:
        """Print a site's findings, its commands for a CI service, and its closing lines."""
        site = Diagnostics(checked.files, checked.advice, checked.kinds, checked.secrets)
        diagnostics = list(map(site.of, _distinct(checked.new_findings)))
        self._diagnostics += diagnostics
        self._kinds.update(checked.kinds)
        if checked.details:
            self._print([*map(self._paint, checked.details), ""])
        if self.output_format == "github":
            github.print_commands(map(github.error_annotation, diagnostics))
        elif not self.is_for_programs:
            self._print(self._for_people(diagnostics))
            github.print_commands(checked.commands)
        self._print(closing.site_lines(checked, diagnostics, self._paint))

    def finish(self) -> None:
        """Print the document for programs, or else the command to type next."""
        diagnostics, errors, is_shortened = self._diagnostics, self._errors, self._is_shortened
        self._diagnostics, self._errors, self._is_shortened = [], [], False
        if not self.is_for_programs:
            self._print(closing.next_steps(diagnostics, is_shortened, self.selection, self._paint))
            return
        from ..report import json_formats

        if self.output_format == "json":
            print(json_formats.as_json(diagnostics))
        else:
            print(json_formats.as_sarif(diagnostics, sorted(self._kinds), errors))

    @property
    def _stream(self) -> TextIO:
        return sys.stderr if self.is_for_programs else sys.stdout

    @property
    def _paint(self) -> Painter:
        return Painter.of(self._stream)

    def _print(self, lines: Iterable[str]) -> None:
        self._stream.write(github.escape_commands("".join(f"{line}\n" for line in lines)))
        self._stream.flush()

    def _for_people(self, diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
        lacking = [each for each in diagnostics if machine.is_lacking(each.finding)]
        yield from self._group([d for d in diagnostics if not machine.is_lacking(d.finding)])
        if lacking:
            heading = self._paint(f"{machine.HEADING} ({len(lacking)}).", Style.BOLD)
            yield from (f"{heading} {machine.EXPLANATION}", "")
            yield from self._group(lacking)

    def _group(self, diagnostics: Sequence[Diagnostic]) -> Iterator[str]:
        """Yield the lines of these findings, and a blank line after them."""
        paint = self._paint
        if not diagnostics:
            return
        if self.output_format == "concise":
            yield from (*(text.concise(each, paint) for each in diagnostics), "")
        elif self.lists_all or len(diagnostics) <= _MOST_IN_FULL:
            for diagnostic in diagnostics:
                yield from (*text.full(diagnostic, paint), "")
        else:
            self._is_shortened = True
            yield from (*text.by_cause(diagnostics, paint), "")


def _distinct(findings: list[Finding]) -> list[Finding]:
    """Return the findings without repeats, by file and line.

    An inherited docstring or an included file has its fault on each page that shows it.
    """
    first: dict[object, Finding] = {}
    for finding in findings:
        key = finding.place.path, finding.place.line, finding.kind, finding.problem.detail
        first.setdefault(key, finding)
    return sorted(first.values(), key=lambda f: (f.place.path, f.place.line, f.place.column))


def one_line(finding: Finding) -> str:
    """Return a finding's place and the first line of its message."""
    first = finding.message.partition("\n")[0]
    return f"{short_path(finding.place.path)}:{finding.place.line}: {first}"
