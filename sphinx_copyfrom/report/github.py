"""Write annotations and the job summary under GitHub Actions."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..core.text import printable
from ..core.trees import is_installed, repository_of
from ..model.findings import Finding
from .data import Report
from .diagnostics import Diagnostic
from .totals import counted

#: GitHub shows this many warnings of a step, and silently drops the others.
_MOST_ANNOTATIONS = 10
#: GitHub takes 1 MiB of summary from a step, which may hold several builds.
_SUMMARY_BYTES = 300_000


def _is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def escape_commands(text: str) -> str:
    """Escape workflow commands in text, if this is a run of GitHub Actions.

    The runner obeys ``::`` at the start of a line, and ``##[`` anywhere.
    """
    if not _is_running():
        return text
    return re.sub(r"(?m)^([^\S\n]*+)::", r"\1| ::", text).replace("##[", "## [")


def publish(report: Report) -> list[str]:
    """Add to the job summary, and return the commands to print, each on a line of its own."""
    if not _is_running():
        return []
    from .summary import summary

    commands = [_annotation(finding, report) for finding in report.by_urgency[:_MOST_ANNOTATIONS]]
    if (rest := len(report.failing) - _MOST_ANNOTATIONS) > 0:
        more = counted(rest, ("more finding is", "more findings are"))
        message = f"GitHub shows only {_MOST_ANNOTATIONS} warnings. {more} in the job summary."
        commands.append(_command("notice", {"title": "copyfrom"}, message))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "ab") as file:
            file.write(summary(report, _SUMMARY_BYTES).encode("utf-8", "backslashreplace"))
    return commands


def print_commands(commands: Iterable[str], start: str = "") -> None:
    """Print workflow commands for the runner, each after ``start``."""
    for command in commands:
        line = f"{start}{command}\n"
        sys.stdout.flush()
        if buffer := getattr(sys.stdout, "buffer", None):
            buffer.write(line.encode())  # The runner reads UTF-8, whatever the locale says.
        else:
            sys.stdout.write(line)
        sys.stdout.flush()


def _annotation(finding: Finding, report: Report) -> str:
    place, message = finding.place, f"{finding.message}\n{report.advice.get(finding, '')}".rstrip()
    properties = {"file": report.name(place.path), "line": str(place.line)}
    # GitHub could show no line for a file such as another library's.
    if os.path.isabs(properties["file"]) or not os.path.isfile(place.path):
        properties, message = {}, f"{report.where(place)}: {message}"
    return _command("warning", {**properties, "title": f"copyfrom.{finding.kind}"}, message)


def error_annotation(diagnostic: Diagnostic) -> str:
    """Return the command that marks a finding's span, for ``--output-format github``."""
    start, end, file = diagnostic.start, diagnostic.end, Path(diagnostic.finding.place.path)
    root = repository_of(Path.cwd()) or Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    properties: dict[str, object] = {"title": f"copyfrom.{diagnostic.kind}"}
    if file.is_relative_to(root) and file.is_file() and not is_installed(file):
        name = file.relative_to(root).as_posix()
        properties |= {"file": name, "line": start.line, "endLine": end.line}
        if start.line == end.line:  # GitHub takes columns only within one line.
            properties |= {"col": start.column, "endColumn": end.column}
    return _command("error", properties, f"{diagnostic.where}: {diagnostic.message}")


def _command(name: str, properties: Mapping[str, object], message: str) -> str:
    listed = ",".join(f"{key}={_escape(str(value), ':,')}" for key, value in properties.items())
    return f"::{name} {listed}::{_escape(message)}"


def _escape(text: str, also: str = "") -> str:
    text = printable(text).replace("##[", "## [")
    return re.sub(f"[%\n{also}]", lambda match: f"%{ord(match[0]):02X}", text)
