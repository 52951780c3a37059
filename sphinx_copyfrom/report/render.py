"""Write the report in each of its formats."""

from __future__ import annotations

import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..core import files
from ..core.findings import Status
from ..core.text import printable
from .data import Report, totals_line
from .junit import junit
from .summary import summary

_SLOWEST = 20
_NOT_IN_FULL = (Status.SKIPPED, Status.PARTIAL, Status.UNVERIFIED)


def write_all(report: Report, folder: Path, site: str | None) -> None:
    """``site`` is where the built pages are, seen from ``folder``."""
    files.write(folder / "report.json", _json(report.json))
    for check in report.results.checks:
        for name, data in check.exports(report.results.by(check), report.file).items():
            files.write(folder / name, _json(data))
    files.write(folder / "junit.xml", junit(report))
    files.write(folder / "summary.md", summary(report))
    write_html(report, folder, site)


def write_html(report: Report, folder: Path, site: str | None) -> None:
    data = report.json
    checks = report.checked
    findings = [
        {**each, "status": "known" if each["known"] else "new"} for each in data["findings"]
    ]
    timed = {entry["name"]: entry for entry in checks if entry.get("seconds")}
    page = (
        _templates()
        .get_template("report.html.jinja")
        .render(
            data=data,
            totals=report.totals,
            headline=totals_line(report),
            findings=sorted(findings, key=lambda finding: finding["known"]),
            tally=lambda values: sorted(Counter(values).items()),
            unchecked=[entry for entry in checks if entry["status"] in _NOT_IN_FULL],
            slowest=sorted(timed.values(), key=lambda entry: -entry["seconds"])[:_SLOWEST],
            links={} if site is None else {k: site + v for k, v in report.addresses.items()},
        )
    )
    files.write(folder / "index.html", printable(page))


def _json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False) + "\n"


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
