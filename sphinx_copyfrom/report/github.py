"""Annotations and the job summary, under GitHub Actions."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..core.findings import Finding
from ..core.text import printable


def _is_running() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def defused(text: str) -> str:
    """Text that the runner will not obey: it reads ``::`` at a line's start, ``##[`` anywhere."""
    if not _is_running():
        return text
    return re.sub(r"(?m)^([^\S\n]*+)::", r"\1| ::", text).replace("##[", "## [")


def annotate(finding: Finding) -> None:
    if not _is_running():
        return
    workspace = os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
    file = Path(finding.place.path.removeprefix(os.path.realpath(workspace) + os.sep)).as_posix()
    properties = {"file": file, "line": finding.place.line, "title": f"copyfrom.{finding.kind}"}
    listed = ",".join(f"{key}={_escape(str(value), ':,')}" for key, value in properties.items())
    # On a line of its own: Sphinx may be in the middle of a progress line.
    print(f"\n::warning {listed}::{_escape(finding.message)}", flush=True)


def _escape(text: str, also: str = "") -> str:
    text = printable(text).replace("##[", "## [")
    return re.sub(f"[%\n{also}]", lambda match: f"%{ord(match[0]):02X}", text)


def add_to_job_summary(summary: Path) -> None:
    if _is_running() and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(path, "ab") as file:
            file.write(summary.read_bytes())
