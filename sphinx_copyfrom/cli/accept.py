"""The ``accept`` command, which makes a report's findings the baseline."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path

from ..core import files
from ..engine.baseline import Baseline, BaselineEntry, BaselineError, entries_in
from ..model.kinds import BASELINE
from ..sites.site import UsageError


def accept(report: Path, target: Path) -> int:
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
    print(f"Wrote {found.total()} known findings to {target}{also}.")
    return 0
