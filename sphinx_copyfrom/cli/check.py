"""The ``check`` command, which works whether or not a ``conf.py`` lists the extension."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..core.folders import short_path
from ..sites.outcome import CheckedSite
from ..sites.site import Site, UsageError
from ..sites.targets import files_alone
from .front_ends import check_site
from .listing import print_result

_OLDEST_PYTHON = (3, 10)


def with_options(
    sites: Sequence[Site], report: Path | None, python: str, base: Path | None
) -> list[Site]:
    """Return the sites with ``--report``, ``--python`` and ``--compare-to`` applied."""
    if base and not base.is_file():
        raise UsageError(
            f"{base} does not exist. Make it with `sphinx-copyfrom check --report DIR`."
        )
    python = _interpreter(python) if python else ""
    ready = []
    for number, site in enumerate(sites, 1):
        overrides = dict(site.overrides)
        if report:
            folder = report / str(number) if number > 1 else report
            overrides["copyfrom_report_dir"] = str(folder.absolute())
        if base:
            overrides["copyfrom_compare_to"] = str(base.absolute())
        ready.append(replace(site, overrides=overrides, python=python))
    return ready


def check(sites: Sequence[Site], in_full: bool, fresh: bool = False) -> list[CheckedSite | None]:
    """Check and print each site. A site that cannot be built gives None, and stops no other."""
    checked: list[CheckedSite | None] = []
    for site in sites:
        print(f"copyfrom: checking {_described(site)}...", flush=True)
        try:
            checked.append(result := check_site(site, fresh=fresh))
        except UsageError as error:
            print(f"sphinx-copyfrom: {error}", file=sys.stderr, flush=True)
            checked += [None, *check(files_alone(site), in_full, fresh)]
        else:
            print_result(result, in_full)
    return checked


def exit_status(checked: Sequence[CheckedSite | None]) -> int:
    """Return 2 if a site could not be checked, 1 if there are new findings, and else 0."""
    if any(site is None for site in checked):
        return 2
    return 1 if any(site and site.new_findings for site in checked) else 0


def _described(site: Site) -> str:
    first, *others = [*((site.srcdir,) if site.parts is None else site.parts), *site.files]
    return short_path(str(first)) + (f" and {len(others)} more" if others else "")


def _interpreter(named: str) -> str:
    """Return the interpreter for a program's name or path, or for an environment's folder."""
    inside = (os.path.join(named, part, "python") for part in ("bin", "Scripts", ""))
    found = next(filter(None, map(shutil.which, (named, *inside))), None)
    test = (
        f"import sys; print(sys.version.split()[0]); sys.exit(sys.version_info < {_OLDEST_PYTHON})"
    )
    done = subprocess.run([found, "-Sc", test], input=b"", capture_output=True) if found else None
    if not found or not done or not done.stdout[:1].isdigit():
        raise UsageError(
            f"--python: {named} is no interpreter. Name one, such as .venv/bin/python."
        )
    if done.returncode:
        raise UsageError(
            f"--python: {named} is Python {done.stdout.decode().strip()}. Name an environment with "
            f"Python {_OLDEST_PYTHON[0]}.{_OLDEST_PYTHON[1]} or later."
        )
    # Not resolved: a virtual environment's python is a link that must not be followed.
    return os.path.abspath(found)
