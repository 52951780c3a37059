"""``check``: check a site, whether or not its ``conf.py`` lists the extension."""

from __future__ import annotations

import os
import shutil
from dataclasses import replace
from pathlib import Path

from .project import UsageError
from .site import Site, check_site
from .watch import watch


def check(site: Site, report: Path | None, python: str, base: Path | None, watching: bool) -> int:
    overrides = dict(site.overrides)
    if report:
        overrides["copyfrom_report_dir"] = str(report.absolute())
    if base:
        if not base.is_file():
            raise UsageError(
                f"{base} does not exist. Make it with `sphinx-copyfrom check --report DIR`."
            )
        overrides["copyfrom_compare_to"] = str(base.absolute())
    site = replace(site, overrides=overrides, python=python and _interpreter(python))
    return watch(site) if watching else int(bool(check_site(site).new_findings))


def _interpreter(named: str) -> str:
    """A program's name or path, or the folder of an environment."""
    inside = (os.path.join(named, part, "python") for part in ("bin", "Scripts", ""))
    found = next(filter(None, map(shutil.which, (named, *inside))), None)
    if found is None:
        raise UsageError(
            f"--python: {named} is no interpreter. Name one, such as .venv/bin/python."
        )
    # Not resolved: a virtual environment's python is a link that must not be followed.
    return os.path.abspath(found)
