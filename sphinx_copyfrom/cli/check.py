"""The ``check`` command, which works whether or not a ``conf.py`` lists the extension."""

from __future__ import annotations

import os
import shutil
import subprocess
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.folders import short_path
from ..sites.outcome import CheckedSite
from ..sites.site import Site, UsageError
from ..sites.targets import files_alone
from .closing import Selection
from .front_ends import check_site
from .listing import Listing

_OLDEST_PYTHON = (3, 10)


def run(find: Callable[[], list[Site]], arguments: Namespace) -> int:
    """Check the sites that ``find`` returns, once or after each save. Return the exit status."""
    listing = Listing(arguments.output_format, arguments.all, _selection(arguments))

    def check_all(fresh: bool = False) -> list[CheckedSite | None]:
        checked = check(_with_options(find(), arguments), listing, fresh)
        listing.finish()
        return checked

    if arguments.watch:
        from .watch import watch

        return watch(check_all, arguments.paths or [Path()])
    return exit_status(check_all())


def _selection(arguments: Namespace) -> Selection:
    confdir = ("-c", str(arguments.confdir)) if "confdir" in arguments else ()
    return Selection(
        paths=list(map(str, arguments.paths)),
        settings=[*confdir, *(word for define in arguments.defines for word in ("-D", define))],
        changed=("--changed", arguments.changed) if arguments.changed else (),
        python=("--python", arguments.python) if arguments.python else (),
    )


def _with_options(sites: Sequence[Site], arguments: Namespace) -> list[Site]:
    """Return the sites with the options applied that only ``check`` has."""
    report, base = arguments.report, arguments.compare_to
    if base and not base.is_file():
        raise UsageError(
            f"{base} does not exist. Make it with `sphinx-copyfrom check --report DIR`."
        )
    python = interpreter(arguments.python) if arguments.python else ""
    ready = []
    for number, site in enumerate(sites, 1):
        overrides = dict(site.overrides)
        if report:
            folder = report / str(number) if number > 1 else report
            overrides["copyfrom_report_dir"] = str(folder.absolute())
        if base:
            overrides["copyfrom_compare_to"] = str(base.absolute())
        if arguments.no_cache:
            overrides["copyfrom_cache_dir"] = str(start_afresh(site))
        ready.append(
            replace(site, overrides=overrides, python=python, is_verbose=arguments.verbose)
        )
    return ready


def start_afresh(site: Site) -> Path:
    """Drop the pages that earlier runs have read, and return an empty folder for a cache.

    The usual cache stays, since it also has the results of pages that this run does not check.
    """
    empty = site.work / "unshared-cache"
    for folder in (site.work / "doctrees", site.work / "state", empty):
        shutil.rmtree(folder, ignore_errors=True)
    return empty


def check(sites: Sequence[Site], listing: Listing, fresh: bool) -> list[CheckedSite | None]:
    """Check and print each site. A site that cannot be built gives None, and stops no other."""
    checked: list[CheckedSite | None] = []
    for site in sites:
        if len(sites) > 1:
            listing.begin_site(_described(site), is_first=not checked)
        try:
            checked.append(result := check_site(site, quiet=listing.is_for_programs, fresh=fresh))
        except UsageError as error:
            listing.add_error(error)
            checked += [None, *check(files_alone(site), listing, fresh)]
        else:
            listing.add(result)
    return checked


def exit_status(checked: Sequence[CheckedSite | None]) -> int:
    """Return 2 if a site could not be checked, 1 if there are new findings, and else 0."""
    if any(site is None for site in checked):
        return 2
    return 1 if any(site and site.new_findings for site in checked) else 0


def _described(site: Site) -> str:
    first, *others = [*((site.srcdir,) if site.parts is None else site.parts), *site.files]
    return short_path(str(first)) + (f" and {len(others)} more" if others else "")


def interpreter(named: str) -> str:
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
