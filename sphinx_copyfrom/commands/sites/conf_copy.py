"""A ``conf.py`` that writes beside itself, or starts a program, is run from the mirror.

Others are not, since there ``__file__`` tells less of the project.
"""

from __future__ import annotations

import contextlib
import pkgutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any

from ...core import mirror
from .guard import ACTS, starts_a_program, written_by
from .model import RetryError, Site


class _ActsError(BaseException):
    """Not an ``Exception``, which Sphinx and ``conf.py`` would catch."""


def folder_of(site: Site) -> Path:
    """From where to run it. A process can build only one site after this."""
    if not site.confdir.is_relative_to(site.srcdir):
        return site.confdir
    if not site.conf_acts:
        sys.addaudithook(lambda event, arguments: _audit(site, event, arguments))
        return site.confdir
    copy = mirror.update(site.srcdir, site.home)

    def from_the_project(entry: str) -> Any:
        """The library is imported from its own place, whatever ``conf.py`` puts on the path."""
        if Path(entry).resolve().is_relative_to(copy) or mirror.original(entry) == entry:
            raise ImportError
        return pkgutil.get_importer(mirror.original(entry))

    sys.path_hooks.insert(0, from_the_project)
    return mirror.twin_of(site.confdir, site.home)


def leave(site: Site) -> None:
    """For when it has run: examples get the project's own folders on their path."""
    if site.conf_acts:
        sys.path[:] = (mirror.original(str(entry)) for entry in sys.path)


@contextlib.contextmanager
def retried(site: Site) -> Iterator[None]:
    try:
        yield
    except _ActsError:
        raise RetryError(replace(site, conf_acts=True)) from None


def _audit(site: Site, event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ACTS:  # The hook stays for the whole build, and hears every event.
        return
    paths = (path for path in written_by(event, arguments) if not path.is_relative_to(site.home))
    if starts_a_program(event, arguments) or any(p.is_relative_to(site.srcdir) for p in paths):
        frame: FrameType | None = sys._getframe()
        # What a package does as it is imported is no act of the site's.
        while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
            if frame.f_code.co_filename == str(site.confdir / "conf.py"):
                raise _ActsError
            frame = frame.f_back
