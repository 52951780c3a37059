"""The ``accept`` command, which makes today's findings the baseline."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..core import files
from ..core.folders import short_path
from ..engine.baseline import Baseline, BaselineEntry, BaselineError, entries_in
from ..model.kinds import BASELINE
from ..report.totals import counted
from ..sites.site import Site, UsageError
from .messages import print_error

_USUAL_NAME = "copyfrom-baseline.txt"


def accept(sites: Sequence[Site]) -> int:
    """Check each site, and write the baseline that its settings name. Return the exit status."""
    from .front_ends import check_site  # Accepting a report needs none of the checks.

    status = 0
    for site in sites:
        try:
            settings = check_site(site, quiet=True).settings
            if not settings.baseline:
                raise UsageError(_how_to_name_a_baseline(site))
            accept_report(Path(settings.report_dir, "report.json"), Path(settings.baseline))
        except UsageError as error:
            print_error(error)
            status = 2
    return status


def _how_to_name_a_baseline(site: Site) -> str:
    if site.needs_conf:
        where = f"to {short_path(str(site.confdir / 'conf.py'))}"
        line = f'copyfrom_baseline = "{_USUAL_NAME}"'
    else:
        where = f"under [tool.copyfrom] in {short_path(str(site.root / 'pyproject.toml'))}"
        line = f'baseline = "{_USUAL_NAME}"'
    return f"The settings name no baseline. Add this line {where}, and run accept again:\n  {line}"


def accept_report(report: Path, target: Path) -> int:
    """Write the baseline, keeping its entries that the report's run did not check."""
    try:
        data = json.loads(report.read_bytes())
        counts = entries_in(data).items()
        found = Counter({entry: count for entry, count in counts if entry.kind != BASELINE})
        unchecked = {BaselineEntry(*fields) for fields in data.get("unchecked_entries", ())}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(
            f"{report} is not a report ({type(error).__name__}: {error}). Name the report.json "
            "in the folder that a build's last line gives."
        ) from None
    try:
        old = Baseline.read(str(target), {entry.kind for entry in (*found, *unchecked)})
    except BaselineError as error:
        raise UsageError(f"{error} It was left as it is; delete it to start afresh.") from None
    kept = Counter({entry: old.counts[entry] for entry in unchecked}) - found
    try:
        files.rewrite(target, old.rendered(found + kept).encode())
    except OSError as error:
        raise UsageError(f"{target}: left alone, since {files.reason(error)}.") from None
    also = f", and kept {kept.total()} that this run did not check" if kept else ""
    written = counted(found.total(), ("known finding", "known findings"))
    print(f"Wrote {written} to {short_path(str(target))}{also}.")
    return 0
