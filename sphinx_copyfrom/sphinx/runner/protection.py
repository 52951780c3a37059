"""Keep the process of a build from writing in the project.

An audit hook refuses what Python is asked to write. Where ``conf.py`` starts programs, the kernel
refuses their writes too.
"""

from __future__ import annotations

import errno
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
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


class ConfSideEffectError(BaseException):
    """``conf.py`` writes or starts a program, so the build must restart with the given site.

    It is no ``Exception``, which Sphinx would catch.
    """


class Protection:
    """Refuses writes in the project, from ``begin`` to the end of the process."""

    def __init__(self, site: Site, temporary_folder: str) -> None:
        """Work out the protected and the allowed folders. ``temporary_folder`` must be empty."""
        self._site, self._temporary_folder = site, temporary_folder
        # A home folder is not taken for a project, since programs keep their caches there.
        holds_the_home = is_within(os.path.realpath(os.path.expanduser("~")), [str(site.root)])
        folders = (site.srcdir, site.confdir, *([] if holds_the_home else [site.root]))
        self._protected = [os.path.realpath(folder) for folder in folders]
        outputs = (site.overrides.get(f"copyfrom_{name}_dir") for name in ("report", "cache"))
        self._output_folders = [
            os.path.realpath(site.confdir / folder) for folder in outputs if folder
        ]
        # An editable install may compile the library in build/ whenever it is imported.
        free = (shared_cache().parent, site.root / "build", tempfile.gettempdir(), sys.prefix)
        inside = (
            path
            for path in (os.path.realpath(str(folder)) for folder in free)
            if not self._contains_protected(path)
        )
        self._allowed = [
            *inside,
            *self._output_folders,
            str(shared_cache().resolve()),
            temporary_folder,
        ]
        #: Whether a write has been refused with an error.
        self.has_refused = False

    def _contains_protected(self, folder: str) -> bool:
        return any(is_within(protected, [folder]) for protected in self._protected)

    def begin(self) -> None:
        """Install the audit hooks, and the kernel's restriction if programs will be started."""
        for folder in self._output_folders:
            os.makedirs(folder, exist_ok=True)
        audit.listen(writes.EVENTS, self._on_write)
        if not self._site.starts_programs:
            audit.listen(guard.STARTING, self._on_program)
        elif landlock.version():
            self._restrict_programs()

    @property
    def _in_a_copy(self) -> Site:
        """The site, changed so that its ``conf.py`` runs in a copy."""
        site = self._site
        narrowest = site.srcdir if site.confdir.is_relative_to(site.srcdir) else site.widest
        return replace(site, copied=site.copied or narrowest)

    def _restrict_programs(self) -> None:
        launcher.reserve_unrestricted_thread()
        # No new file can be made in a folder above the project, and that may be /tmp.
        if self._contains_protected(os.path.realpath(tempfile.gettempdir())):
            os.environ["TMPDIR"] = tempfile.tempdir = self._temporary_folder
        allowed = [*landlock.all_but([os.sep], self._protected), *self._allowed]
        rights = dict.fromkeys(allowed, landlock.CHANGE)
        landlock.restrict(landlock.CHANGE, rights, all_threads=False)

    def _on_program(self, event: str, arguments: tuple[Any, ...]) -> None:
        if guard.starts_a_program(event, arguments) and self._is_conf_at_work(imports_count=False):
            raise ConfSideEffectError(replace(self._in_a_copy, starts_programs=True))

    def _on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        for path in writes.changed_by(event, arguments):
            if not is_within(path, self._protected) or is_within(path, self._allowed):
                continue
            if _is_importing_a_package():
                continue
            if not self._site.copied and self._is_conf_at_work(imports_count=True):
                raise ConfSideEffectError(self._in_a_copy)
            guard.stop_extension()
            if event == "open" and self._is_new_file_of_conf(path, arguments[0]):
                continue
            self.has_refused = True
            raise PermissionError(errno.EACCES, _REFUSAL, path)

    def _is_new_file_of_conf(self, path: str, given: str) -> bool:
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
        """Return whether ``conf.py`` is on the stack, by way of an import if ``imports_count``."""
        for frame in audit.stack():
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
        for frame in audit.stack()
    )
