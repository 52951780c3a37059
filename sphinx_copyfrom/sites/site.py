"""What one build is to check, and what came of it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sphinx.errors import SphinxError

from ..core.folders import user_cache
from ..engine.baseline import Baseline
from ..model.edits import TextFiles
from ..model.findings import Finding
from ..model.settings import Settings


@dataclass(frozen=True)
class Site:
    #: The project's folder, which may have a ``pyproject.toml``.
    root: Path
    #: The folders of the pages and of ``conf.py``. With no site, both are ``root``.
    srcdir: Path
    confdir: Path
    #: The files and folders of the site that were named, or None for all of it.
    parts: tuple[Path, ...] | None = None
    #: Modules, and pages that the site does not have.
    files: tuple[Path, ...] = ()
    #: Those of ``parts`` and ``files`` that were met in a folder or a change, and not named.
    found: frozenset[Path] = frozenset()
    #: Pages that are read only because a verdict on ``parts`` rests on them.
    context: tuple[Path, ...] | None = None
    #: The folder in whose copy ``conf.py`` runs, once it is known to write or to start a program.
    copied: Path | None = None
    #: Whether it is known to start a program.
    starts_programs: bool = False
    #: As ``-D`` gives them.
    overrides: Mapping[str, Any] = field(default_factory=dict)
    #: The interpreter whose libraries are tried, or nothing for each library's own.
    python: str = ""
    #: Sentences for the last lines.
    notes: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return self.parts is None and not self.files

    @property
    def home(self) -> Path:
        """Where runs keep their cache, doctrees and report: never in the source tree."""
        return user_cache(self.srcdir, self.confdir)

    @property
    def work(self) -> Path:
        """A partial run leaves the whole site's doctrees and report as they are."""
        return self.home / ("site" if self.parts is None else "part")

    @property
    def widest(self) -> Path:
        """The widest folder that is worth copying. A home folder is not taken for a project."""
        inner = Path(os.path.commonpath([self.srcdir, self.confdir]))
        is_a_project = not Path(os.path.expanduser("~")).is_relative_to(self.root)
        return self.root if is_a_project and inner.is_relative_to(self.root) else inner

    @property
    def mirrors(self) -> Path:
        """The folder for copies. One of the whole project is kept apart from that of the site."""
        return self.home if self.copied in (None, self.srcdir) else self.home / "project"


class RetryError(SphinxError):
    """The build has learnt that it must be another, which is its one argument."""


@dataclass(frozen=True)
class CheckedSite:
    #: All but those that ``suppress_warnings`` hides.
    findings: list[Finding]
    #: What is said of a finding's fix.
    advice: Mapping[Finding, str]
    #: The build's last lines, and before them its commands to a CI service.
    last_lines: list[str]
    settings: Settings
    baseline: Baseline
    files: TextFiles
    #: The files and folders that the verdicts rest on, and that somebody may edit.
    inputs: list[str]
    #: What the build imported of Sphinx and its parts.
    modules: list[str]
    #: By page, at how many of its places a check has passed.
    confirmed: dict[str, int]
    #: By page, its file.
    paths: dict[str, str]

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.known]
