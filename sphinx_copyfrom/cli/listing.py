"""Print the result of ``check``: each finding in full if they are few, and else their causes."""

from __future__ import annotations

import sys
from collections.abc import Iterator

from ..core.folders import short_path
from ..core.text import printable
from ..model.findings import Finding, shorten
from ..report import causes, github, machine
from ..report.terminal import warning_text
from ..report.totals import FINDINGS, counted
from ..sites.outcome import CheckedSite

_MOST_IN_FULL = 20
_MOST_CAUSES = 15
#: About how many findings are named under their causes.
_MOST_NAMED = 50


def print_result(checked: CheckedSite, in_full: bool) -> None:
    """Print the findings of a site, the commands for a CI service, and the closing lines."""
    findings = _distinct(checked.new_findings)
    faults, lacking = machine.split(findings)
    _print_findings(faults, checked, in_full)
    if lacking:
        print(f"{machine.HEADING} ({len(lacking)}). {machine.EXPLANATION}", file=sys.stderr)
        _print_findings(lacking, checked, in_full)
    if repeats := len(checked.new_findings) - len(findings):
        print(f"Not listed: {repeats} more, where other pages show the same text.", file=sys.stderr)
    sys.stderr.flush()
    github.print_commands(checked.commands)
    print(*checked.last_lines, sep="\n", flush=True)


def _print_findings(findings: list[Finding], checked: CheckedSite, in_full: bool) -> None:
    if in_full or len(findings) <= _MOST_IN_FULL:
        for finding in findings:  # In Sphinx's format, which editors and CI services can read.
            at = printable(f"{finding.place.path}:{finding.place.line}")
            text = warning_text(finding, checked.advice)
            print(f"{at}: WARNING: {text} [copyfrom.{finding.kind}]", file=sys.stderr)
    else:
        print(github.escape_commands(printable("\n".join(_by_cause(findings)))), file=sys.stderr)


def _distinct(findings: list[Finding]) -> list[Finding]:
    """Return the findings without repeats.

    An inherited docstring or an included file has its fault on each page that shows it.
    """
    first: dict[object, Finding] = {}
    for finding in findings:
        key = finding.place.path, finding.place.line, finding.kind, finding.problem.detail
        first.setdefault(key, finding)
    return list(first.values())


def one_line(finding: Finding) -> str:
    """Return a finding's place and the first line of its message."""
    first = finding.message.partition("\n")[0]
    return f"{short_path(finding.place.path)}:{finding.place.line}: {first}"


def _by_cause(findings: list[Finding]) -> Iterator[str]:
    """Yield a line for each cause, with a few of its findings below."""
    groups = causes.groups(findings)
    # Findings with a unique cause are the likeliest to be real, so their groups are always listed.
    listed = [group for n, group in enumerate(groups) if n < _MOST_CAUSES or not group.cause]
    sizes = [len(group.findings) for group in listed]
    fitting = (n for n in range(10, 2, -1) if sum(min(n, size) for size in sizes) <= _MOST_NAMED)
    most = next(fitting, 2)
    for group, count in zip(listed, sizes, strict=True):
        cause = group.cause or "no shared cause"
        yield f"{counted(count, FINDINGS)}: {cause} [copyfrom.{group.kind}]"
        yield from (f"  {shorten(one_line(finding), 240)}" for finding in group.findings[:most])
    if rest := len(findings) - sum(sizes):
        yield f"{counted(rest, FINDINGS)}: {len(groups) - len(listed)} further causes"
    yield "The report has each finding in full, and --all prints them here."
