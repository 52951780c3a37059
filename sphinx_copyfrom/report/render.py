"""Write the report in each of its formats."""

from __future__ import annotations

import contextlib
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core import files
from ..core.codec import digest, package_digest
from ..engine.registry import Registry
from ..model.settings import SettingError
from .data import Report

if TYPE_CHECKING:
    from .page import SiteLinks

#: The formats for people and services. They are slow to make, so they are reused if unchanged.
_DERIVED = ("junit.xml", "summary.md", "index.html", "fixes.patch")
#: Patterns that identify the start of a report's files, whichever release wrote them.
_SIGNATURES = {
    "report.json": rb'^\{\s*"version": \d+,\s*"libraries"',
    "index.html": rb"<title>Documentation check</title>",
}


def write_all(report: Report, folder: Path, site: SiteLinks | None, stamp: Path) -> None:
    """Write every format into a folder.

    The file ``stamp`` records the inputs of the last report, so that the slow formats are made
    again only when an input has changed.
    """
    data = _json(report.json)
    files.write(folder / "report.json", data)
    for check in report.results.checks:
        for name, exported in check.exports(report.results.by(check), report.file).items():
            files.write(folder / name, _json(exported))
    inputs = _inputs(report, data, site)
    with contextlib.suppress(OSError):
        if stamp.read_bytes() == _stamp(inputs, (folder / name for name in _DERIVED)):
            return
    from .junit import junit
    from .page import html
    from .summary import summary

    files.write(folder / "junit.xml", junit(report))
    files.write(folder / "summary.md", summary(report))
    stamp.parent.mkdir(parents=True, exist_ok=True)
    files.write(folder / "index.html", html(report, site, stamp.parent))
    files.write(folder / "fixes.patch", report.patch.diff())
    files.write(stamp, _stamp(inputs, (folder / name for name in _DERIVED)))


def write_data(report: Report, folder: Path) -> None:
    """Write only ``report.json``, and remove the formats that an earlier run has derived."""
    files.write(folder / "report.json", _json(report.json))
    for name in _DERIVED:
        (folder / name).unlink(missing_ok=True)


def check_folder(folder: Path, checks: Registry) -> None:
    """Raise ``SettingError`` if a report would overwrite a file that is no part of a report."""
    for name, sign in _SIGNATURES.items():
        with contextlib.suppress(OSError), (folder / name).open("rb") as file:
            if re.search(sign, file.read(1000)):
                return
    exported = (name for check in checks for name in check.exports({}, lambda place: ""))
    paths = (folder / name for name in ("report.json", *exported, *_DERIVED))
    if other := next(filter(Path.exists, paths), None):
        raise SettingError(
            f"The report would overwrite {other}, which is no part of an earlier report. "
            "Name another folder, with --report or in copyfrom_report_dir."
        )


def _inputs(report: Report, data: bytes, site: SiteLinks | None) -> str:
    """Return a digest of everything that the derived formats are made from."""
    base, baseline = report.base, report.files.get(report.baseline.path)
    return digest(
        package_digest(),
        hashlib.sha256(data).hexdigest(),
        [site, report.addresses, report.preview_url, report.srcdir, str(Path.cwd())],
        [
            [entry.ref, report.name(entry.place.path)]
            for section in report.results.entries.values()
            for entry in section
        ],
        [report.name(finding.place.path) for finding in report.findings],
        [edit.seen for finding in report.fixable for edit in finding.edits],
        baseline and baseline.digest,
        base and [list(base.faults.items()), base.quotes is None],
    )


def _stamp(inputs: str, written: Iterable[Path]) -> bytes:
    states = [(str(file), (stat := file.stat()).st_size, stat.st_mtime_ns) for file in written]
    return digest(inputs, states).encode()


def _json(data: Any) -> bytes:
    text = json.dumps(data, ensure_ascii=False, check_circular=False) + "\n"
    return text.encode("utf-8", "backslashreplace")
