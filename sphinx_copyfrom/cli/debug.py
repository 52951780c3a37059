"""The ``debug`` command, which runs one example in the foreground and opens pdb where it fails."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..sites.site import Site, UsageError
from .check import start_afresh
from .front_ends import check_site
from .messages import say


def debug(place: str, sites_of: Callable[[list[Path]], Sequence[Site]]) -> int:
    """Run the example at ``FILE:LINE``. Return 1 if it fails, and else 0."""
    file, line = _file_and_line(place)
    for site in sites_of([file]):
        overrides = {**site.overrides, "copyfrom_cache_dir": str(start_afresh(site))}
        debugged = replace(site, overrides=overrides, debugged=(str(file.resolve()), line))
        if run := check_site(debugged, quiet=True).foreground_run:
            run.start()
            if not run.fails:
                say("This example does not fail, so there is nothing to debug.")
            return int(run.fails)
    raise UsageError(
        f"{file} has no example that runs. "
        f"`sphinx-copyfrom check --verbose {file}` says why each block is left alone."
    )


def _file_and_line(place: str) -> tuple[Path, int]:
    """Split a place as a finding gives it, with or without its column."""
    parts = place.removesuffix(":").split(":")
    numbers = [parts.pop() for _ in range(2) if len(parts) > 1 and parts[-1].isdecimal()]
    if not numbers:
        raise UsageError(f"{place} has no line. Expected FILE:LINE, such as README.md:12.")
    return Path(":".join(parts)), int(numbers[-1])
