"""Keep the process of a build from writing in the project.

An audit hook refuses what Python is asked to write. Where ``conf.py`` starts programs, the kernel
refuses their writes too.
"""

from __future__ import annotations

import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import Any

from ...core import mirror
from ...core.codec import digest
from ...core.folders import shared_cache
from ...library import launcher
from ...sites.site import Site
from ...worker.containment import landlock, writes
from ...worker.dependencies import audit
from ...worker.paths import is_within
from . import guard

_REFUSAL = "sphinx-copyfrom lets nothing write in the project"


class ConfActsError(BaseException):
    """The build has to begin again as its argument. No ``Exception``, which Sphinx would catch."""


class Protection:
    """It holds from ``begin`` to the end of the process."""

    def __init__(self, site: Site, own_folder: str) -> None:
        """``own_folder`` is an empty temporary folder."""
        self._site, self._own_folder = site, own_folder
        # A home folder is not taken for a project, since programs keep their caches there.
        holds_the_home = is_within(os.path.realpath(os.path.expanduser("~")), [str(site.root)])
        folders = (site.srcdir, site.confdir, *([] if holds_the_home else [site.root]))
        self._protected = [os.path.realpath(each) for each in folders]
        ours = (site.overrides.get(f"copyfrom_{name}_dir") for name in ("report", "cache"))
        self._ours = [os.path.realpath(site.confdir / each) for each in ours if each]
        # An editable install may compile the library in build/ whenever it is imported.
        free = (shared_cache().parent, site.root / "build", tempfile.gettempdir(), sys.prefix)
        inside = (
            path
            for path in (os.path.realpath(str(each)) for each in free)
            if not self._leads_to_pages(path)
        )
        self._allowed = [*inside, *self._ours, str(shared_cache().resolve()), own_folder]
        #: Whether a write has been refused with an error.
        self.has_refused = False

    def _leads_to_pages(self, folder: str) -> bool:
        return any(is_within(each, [folder]) for each in self._protected)

    def begin(self) -> None:
        for folder in self._ours:
            os.makedirs(folder, exist_ok=True)
        audit.listen(writes.EVENTS, self._on_write)
        if not self._site.starts_programs:
            audit.listen(guard.STARTING, self._on_program)
        elif landlock.version():
            self._restrict_programs()

    @property
    def _in_a_copy(self) -> Site:
        site = self._site
        narrowest = site.srcdir if site.confdir.is_relative_to(site.srcdir) else site.widest
        return replace(site, copied=site.copied or narrowest)

    def _restrict_programs(self) -> None:
        launcher.keep_a_thread_free()
        # No new file can be made in a folder above the project, and that may be /tmp.
        if self._leads_to_pages(os.path.realpath(tempfile.gettempdir())):
            os.environ["TMPDIR"] = tempfile.tempdir = self._own_folder
        allowed = [*landlock.all_but([os.sep], self._protected), *self._allowed]
        rights = dict.fromkeys(allowed, landlock.CHANGE)
        landlock.restrict(landlock.CHANGE, rights, all_threads=False)

    def _on_program(self, event: str, arguments: tuple[Any, ...]) -> None:
        if guard.starts_a_program(event, arguments) and self._is_conf_at_work(imports_count=False):
            raise ConfActsError(replace(self._in_a_copy, starts_programs=True))

    def _on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        for path in writes.changed_by(event, arguments):
            if not is_within(path, self._protected) or is_within(path, self._allowed):
                continue
            if _is_importing_a_package():
                continue
            if not self._site.copied and self._is_conf_at_work(imports_count=True):
                raise ConfActsError(self._in_a_copy)
            guard.stop_extension()
            if event == "open" and self._is_own_file_of_conf(path, arguments[0]):
                continue
            self.has_refused = True
            raise PermissionError(errno.EACCES, _REFUSAL, path)

    def _is_own_file_of_conf(self, path: str, given: str) -> bool:
        """Return whether ``conf.py`` makes a new file whose full path it was given, as for a log.

        No copy can stand in for that path, and nothing is lost. It may write that file again.
        """
        site = self._site
        is_given = os.path.isabs(given) and not is_within(os.fsdecode(given), [str(site.home)])
        is_a_page = is_within(path, [str(site.srcdir), str(site.confdir)])
        if is_a_page or not (is_given and self._is_conf_at_work(imports_count=False)):
            return False
        note = site.home / "made" / digest(path)
        if not os.path.lexists(path):
            note.mkdir(parents=True, exist_ok=True)
        return note.exists()

    def _is_conf_at_work(self, imports_count: bool) -> bool:
        for frame in _stack():
            if Path(mirror.original(frame.f_code.co_filename)) == self._site.confdir / "conf.py":
                return True
            if frame.f_code.co_filename.startswith("<frozen importlib") and not imports_count:
                break
        return False


def _is_importing_a_package() -> bool:
    """Return whether a library is being imported, which is not contained anywhere."""
    return any(
        frame.f_code.co_name == "<module>"
        and "__path__" in frame.f_globals
        and "." not in frame.f_globals.get("__name__", ".")
        for frame in _stack()
    )


def _stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back
