"""The ``review`` command, which records that hand-written pages agree with today's docstrings."""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..checks.pages.model import REVIEWS
from ..checks.pages.reviewed import DamagedFileError, Digests, Key, ReviewedFile
from ..checks.pages.stale import NEVER_REVIEWED, page_exists
from ..core import files
from ..core.folders import short_path
from ..model.findings import Status
from ..model.kinds import IMPORT, STALE_LIBRARY
from ..model.settings import PREFIX
from ..report.terminal import print_findings
from ..report.totals import counted
from ..sites.outcome import CheckedSite
from ..sites.site import Site, UsageError
from .front_ends import check_site

_OBJECTS = ("object", "objects")


def review(sites: Sequence[Site], only_new: bool) -> int:
    """Write each site's reviewed file. Return 1 if a library could not give its docstrings."""
    statuses = []
    for site in sites:
        checked, entries = _checked(site)
        if checked.settings.reviewed:
            statuses.append(_record(site, checked, entries, only_new))
    if sites and not statuses:
        raise UsageError(
            f'No reviewed file is set. Add {PREFIX}reviewed = "reviewed.txt" to conf.py.'
        )
    return max(statuses, default=0)


def _checked(site: Site) -> tuple[CheckedSite, list[dict[str, Any]]]:
    """Check a site without running examples, and return its report's entries for the reviews."""
    with tempfile.TemporaryDirectory() as folder:
        overrides = {**site.overrides, f"{PREFIX}run": "0", f"{PREFIX}report_dir": folder}
        checked = check_site(replace(site, overrides=overrides), quiet=True)
        return checked, json.loads(Path(folder, "report.json").read_bytes())[REVIEWS]


def _record(
    site: Site, checked: CheckedSite, entries: Sequence[Mapping[str, Any]], only_new: bool
) -> int:
    """Bring one reviewed file up to date with these entries, and return the exit status."""
    path, named = checked.settings.reviewed, short_path(checked.settings.reviewed)
    try:
        file = ReviewedFile.read(path)
    except DamagedFileError as error:
        raise UsageError(f"{named}:{error.line}: {error} The file was left as it is.") from None
    faults = [finding for finding in checked.findings if finding.kind in (IMPORT, STALE_LIBRARY)]
    if wrong := [fault for fault in faults if fault.kind == STALE_LIBRARY and not fault.known]:
        print_findings(wrong)
        raise UsageError(f"{named} was left as it is, since the pages are for another release.")

    before = dict(file.records)
    by_key = {Key.make(entry["ref"], entry["page"]): entry for entry in entries}
    recorded = {
        key: entry
        for key, entry in by_key.items()
        if entry["digests"] and (entry["reason"] == NEVER_REVIEWED or not only_new)
    }
    file.records.update((key, Digests.parse(entry["digests"])) for key, entry in recorded.items())
    dropped = [] if only_new else _obsolete(site, before, by_key, recorded)
    for key in dropped:
        del file.records[key]
    if file.records != before:
        try:
            files.rewrite(Path(path), str(file).encode())
        except OSError as error:
            raise UsageError(f"{named} was left as it is, since {files.reason(error)}.") from None

    new = sum(entry["reason"] == NEVER_REVIEWED for entry in recorded.values())
    stale = sum(entry["status"] == Status.FAILED for entry in recorded.values())
    print(f"Recorded {counted(len(recorded), _OBJECTS)} in {named}: {new} new, {stale} changed.")
    if dropped:
        print(f"Dropped the records of {counted(len(dropped), _OBJECTS)} whose page is gone.")
    unread = [e for e in entries if not e["digests"] and e["status"] != Status.SKIPPED]
    if unread:
        first = f"{unread[0]['ref']}, since {unread[0]['reason']}"
        print(f"Could not record {counted(len(unread), _OBJECTS)}, such as {first}.")
    sys.stdout.flush()
    blocking = [fault for fault in faults if unread and fault.kind == IMPORT and not fault.known]
    print_findings(blocking)
    return 1 if blocking else 0


def _obsolete(
    site: Site, old: Collection[Key], described: Collection[Key], recorded: Collection[Key]
) -> list[Key]:
    """Return the old records that no page needs any more.

    A record stays as long as a page that was moved may still be compared with it.
    """
    done = {key.name for key in recorded}
    waiting = {key.name for key in described} - done
    # A page that names no module gives its objects no full name unless the library has them.
    unnamed = {key.page for key in described if key.name in waiting}
    others = (key for key in old if key not in described and key.name not in waiting)
    if site.parts is None:
        return [key for key in others if key.page not in unnamed]
    srcdir = str(site.srcdir)
    return [key for key in others if key.name in done and not page_exists(key.page, srcdir)]
