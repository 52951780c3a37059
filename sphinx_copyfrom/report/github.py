"""Annotations and the job summary, under GitHub Actions."""

from __future__ import annotations

import os
import re
import sys

from ..core.text import printable
from ..model.findings import Finding
from .data import Report
from .totals import counted

#: GitHub shows this many warnings of a step, and drops the others without a word.
_MOST_ANNOTATIONS = 10
#: It takes 1 MiB of summary from a step, which may hold several builds.
_SUMMARY_BYTES = 300_000


def _is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def defused(text: str) -> str:
    """Text that the runner will not obey: it reads ``::`` at a line's start, ``##[`` anywhere."""
    if not _is_running():
        return text
    return re.sub(r"(?m)^([^\S\n]*+)::", r"\1| ::", text).replace("##[", "## [")


def publish(report: Report) -> None:
    if not _is_running():
        return
    from .summary import summary

    for finding in report.by_urgency[:_MOST_ANNOTATIONS]:
        _annotate(finding, report)
    if (rest := len(report.failing) - _MOST_ANNOTATIONS) > 0:
        more = counted(rest, ("more finding is", "more findings are"))
        message = f"GitHub shows only {_MOST_ANNOTATIONS} warnings. {more} in the job summary."
        _command("notice", {"title": "copyfrom"}, message)
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(path, "ab") as file:
            file.write(summary(report, _SUMMARY_BYTES).encode("utf-8", "backslashreplace"))


def _annotate(finding: Finding, report: Report) -> None:
    place, message = finding.place, f"{finding.message}\n{report.advice.get(finding, '')}".rstrip()
    properties = {"file": report.name(place.path), "line": str(place.line)}
    # Such as another library's docstring. GitHub could show no line for it.
    if os.path.isabs(properties["file"]) or not os.path.isfile(place.path):
        properties, message = {}, f"{report.where(place)}: {message}"
    _command("warning", {**properties, "title": f"copyfrom.{finding.kind}"}, message)


def _command(name: str, properties: dict[str, str], message: str) -> None:
    listed = ",".join(f"{key}={_escape(value, ':,')}" for key, value in properties.items())
    # On a line of its own: Sphinx may be in the middle of a progress line.
    line = f"\n::{name} {listed}::{_escape(message)}\n"
    sys.stdout.flush()
    if buffer := getattr(sys.stdout, "buffer", None):
        buffer.write(line.encode())  # The runner reads UTF-8, whatever the locale says.
    else:
        sys.stdout.write(line)
    sys.stdout.flush()


def _escape(text: str, also: str = "") -> str:
    text = printable(text).replace("##[", "## [")
    return re.sub(f"[%\n{also}]", lambda match: f"%{ord(match[0]):02X}", text)
