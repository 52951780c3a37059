"""``check``: check sites and files, whether or not a ``conf.py`` lists the extension."""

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

_OLDEST = (3, 10)


def with_options(
    sites: Sequence[Site], report: Path | None, python: str, base: Path | None
) -> list[Site]:
    if base and not base.is_file():
        raise UsageError(
            f"{base} does not exist. Make it with `sphinx-copyfrom check --report DIR`."
        )
    python = python and _interpreter(python)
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
    """Check and print each site. One that cannot be built gives None, and stops no other."""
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
    return max((2 if each is None else int(bool(each.new_findings)) for each in checked), default=0)


def _described(site: Site) -> str:
    first, *others = [*((site.srcdir,) if site.parts is None else site.parts), *site.files]
    return short_path(str(first)) + (f" and {len(others)} more" if others else "")


def _interpreter(named: str) -> str:
    """A program's name or path, or the folder of an environment."""
    inside = (os.path.join(named, part, "python") for part in ("bin", "Scripts", ""))
    found = next(filter(None, map(shutil.which, (named, *inside))), None)
    test = f"import sys; print(sys.version.split()[0]); sys.exit(sys.version_info < {_OLDEST})"
    done = found and subprocess.run([found, "-Sc", test], input=b"", capture_output=True)
    if not found or not done or not done.stdout[:1].isdigit():
        raise UsageError(
            f"--python: {named} is no interpreter. Name one, such as .venv/bin/python."
        )
    if done.returncode:
        raise UsageError(
            f"--python: {named} is Python {done.stdout.decode().strip()}. Name an environment with "
            f"Python {_OLDEST[0]}.{_OLDEST[1]} or later."
        )
    # Not resolved: a virtual environment's python is a link that must not be followed.
    return os.path.abspath(found)
