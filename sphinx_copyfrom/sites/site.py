"""What one run of a command is to check."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.folders import user_cache
from ..model.settings import PREFIX
from ..readers.mkdocs.config import MkDocsSite


class UsageError(Exception):
    """The command cannot start, or cannot check one of its sites."""


@dataclass(frozen=True)
class Site:
    """A Sphinx site, the files of a project that no such site has, or both."""

    #: The project's folder, which may have a ``pyproject.toml``.
    root: Path
    #: The folders of the pages and of ``conf.py``. With no site, both are ``root``.
    srcdir: Path
    confdir: Path
    #: The files and folders of the site that were named, or None for all of it.
    parts: tuple[Path, ...] | None = None
    #: Modules, and pages that the site does not have.
    files: tuple[Path, ...] = ()
    #: The paths among ``parts`` and ``files`` that were met in a folder or a change, and not named.
    found: frozenset[Path] = frozenset()
    #: Pages that are read only because a verdict on ``parts`` depends on them.
    context: tuple[Path, ...] | None = None
    #: The folder in whose copy ``conf.py`` runs, once it is known to write or to start a program.
    copied: Path | None = None
    #: Whether ``conf.py`` is known to start a program.
    starts_programs: bool = False
    #: The settings that ``-D`` overrides.
    overrides: Mapping[str, Any] = field(default_factory=dict)
    #: The interpreter for all libraries. If empty, each library uses the one in its settings.
    python: str = ""
    #: The MkDocs sites that some of ``files`` are pages of.
    mkdocs: tuple[MkDocsSite, ...] = ()
    #: Why the site cannot be checked, if that is known already.
    error: str = ""
    #: Whether a CI service is told nothing, and no report is made for people, as under ``fix``.
    is_quiet: bool = False
    #: Whether to say why each example ran or was skipped.
    is_verbose: bool = False
    #: The file and the line of the example that the ``debug`` command is to run.
    debugged: tuple[str, int] | None = None
    #: Sentences for the last lines.
    notes: tuple[str, ...] = ()

    @property
    def needs_pages(self) -> bool:
        """Whether the run includes pages of a Sphinx site."""
        return self.parts != ()

    @property
    def needs_conf(self) -> bool:
        """Whether the run includes such pages, or takes its settings from a ``conf.py``."""
        return self.needs_pages or (self.confdir / "conf.py").is_file()

    @property
    def output_settings(self) -> dict[str, Any]:
        """The settings that keep the cache and the report out of the project."""
        return {
            f"{PREFIX}cache_dir": str(self.home / "cache"),
            f"{PREFIX}report_dir": str(self.work / "report"),
        }

    @property
    def home(self) -> Path:
        """Where runs keep their cache, doctrees and report: never in the source tree."""
        return user_cache(self.srcdir, self.confdir)

    @property
    def work(self) -> Path:
        """The folder for doctrees and the report. Partial runs have one apart from whole runs."""
        return self.home / ("site" if self.parts is None else "part")

    @property
    def widest(self) -> Path:
        """The widest folder that is worth copying. A home folder is not taken for a project."""
        inner = Path(os.path.commonpath([self.srcdir, self.confdir]))
        is_a_project = not Path(os.path.expanduser("~")).is_relative_to(self.root)
        return self.root if is_a_project and inner.is_relative_to(self.root) else inner

    @property
    def mirrors(self) -> Path:
        """The folder for copies. A copy of the project is kept apart from a copy of the site."""
        return self.home if self.copied in (None, self.srcdir) else self.home / "project"
