"""``accept``: make a report's findings the baseline."""

from __future__ import annotations

import json
from pathlib import Path

from ..core import baseline, files
from ..core.kinds import BASELINE
from .project import UsageError


def accept(report: Path, target: Path) -> int:
    try:
        entries = [
            baseline.BaselineEntry.make(
                finding["kind"],
                "" if finding["whole_library"] else finding["page"],
                finding["ref"],
                finding["detail"],
            )
            for finding in json.loads(report.read_bytes())["findings"]
            if finding["kind"] != BASELINE
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(
            f"{report} is not a report ({type(error).__name__}: {error}). Name the report.json "
            "in the copyfrom-report folder of a build's doctree folder."
        ) from None
    try:
        baseline.Baseline.read(str(target), ())
    except baseline.BaselineError as error:
        raise UsageError(f"{error} It was left as it is; delete it to start afresh.") from None
    files.write(target, baseline.render(entries))
    print(f"Wrote {len(entries)} known findings to {target}.")
    return 0
