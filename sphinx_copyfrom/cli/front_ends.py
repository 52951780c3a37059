"""Check a site with the front end that it needs, importing Sphinx only for reST or a conf.py."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..model.document import Document
from ..sites.files import check_files
from ..sites.outcome import CheckedSite, disk_error_of
from ..sites.progress import CommandProgress, status_line
from ..sites.site import Site, UsageError


def check_site(site: Site, *, quiet: bool = False, fresh: bool = False) -> CheckedSite:
    """Check a site and return the result. Raise ``UsageError`` if it cannot be checked."""
    if site.error:
        raise UsageError(site.error)
    site = replace(site, is_quiet=quiet)
    if site.needs_conf:
        from ..sphinx.runner.build import build
        from ..sphinx.runner.process import in_own_process

        return in_own_process(build, site, fresh)
    progress = CommandProgress(site.debugged)
    try:
        with status_line(lambda: progress.status):
            return check_files(site, _read_rest, progress)
    except OSError as error:
        raise disk_error_of(error, site) or UsageError(str(error)) from None


def _read_rest(site: Site, pages: Mapping[str, Path]) -> list[Document]:
    from ..sphinx.runner.lone_pages import read_rest

    return read_rest(site, pages)
