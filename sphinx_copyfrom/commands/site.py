"""Check a site from the command line, through a real Sphinx build of it."""

from __future__ import annotations

import logging
import multiprocessing
import os
import re
import sys
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util import console
from sphinx.util.docutils import docutils_namespace, patch_docutils

from ..core import mirror
from ..core.baseline import Baseline
from ..core.codec import digest
from ..core.edits import TextFiles
from ..core.findings import Finding
from ..core.settings import EVERY_LIBRARY, Settings
from ..core.trees import is_installed
from ..sphinxext.state import builds
from .project import UsageError

_ALL_ON = {"copyfrom_check_examples": True, "copyfrom_check_signatures": True}
#: Extensions that write pages into the source folder.
_GENERATORS = re.compile("autosummary|apidoc|autoapi|automodapi|gallery")


@dataclass(frozen=True)
class Site:
    srcdir: Path
    confdir: Path
    #: As ``-D`` gives them.
    overrides: Mapping[str, Any] = field(default_factory=dict)
    #: Whether examples and signatures are checked even if ``conf.py`` lists us and leaves them off.
    all_on: bool = True
    #: The interpreter whose libraries are tried, or nothing for each library's own.
    python: str = ""

    @classmethod
    def at(cls, srcdir: Path, confdir: Path | None, defines: list[str], **more: Any) -> Site:
        if not srcdir.is_dir():
            raise UsageError(f"{srcdir} is not a folder. Name the folder of the site's pages.")
        confdir = confdir or srcdir
        if not (confdir / "conf.py").is_file():
            near = next(iter(sorted(confdir.glob("*/conf.py"))), None)
            advice = f"Did you mean {near.parent}?" if near else "-c names the folder that has it."
            raise UsageError(f"{confdir} has no conf.py. {advice}")
        if wrong := [each for each in defines if "=" not in each]:
            raise UsageError(f"-D {wrong[0]}: expected NAME=VALUE.")
        overrides = dict(each.split("=", 1) for each in defines)
        return cls(srcdir.resolve(), confdir.resolve(), overrides, **more)

    @property
    def home(self) -> Path:
        """Where runs keep their cache, doctrees and report: never in the source tree."""
        caches = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        return Path(caches, "sphinx-copyfrom", digest(str(self.srcdir), str(self.confdir))[:16])


@dataclass(frozen=True)
class CheckedSite:
    #: All but those that ``suppress_warnings`` hides.
    findings: list[Finding]
    settings: Settings
    baseline: Baseline
    files: TextFiles
    #: The files and folders that the verdicts rest on, and that somebody may edit.
    inputs: list[str]
    #: What the build imported of Sphinx and its parts.
    modules: list[str]

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.known]


def check_site(site: Site, *, quiet: bool = False, fresh: bool = False) -> CheckedSite:
    """In a process of its own, so that what ``conf.py`` and autodoc import does not stay loaded."""
    sys.stdout.flush()
    method = "fork" if sys.platform == "linux" and not fresh else "spawn"
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        try:
            return pool.submit(_build, site, quiet).result()
        except BrokenProcessPool:
            raise UsageError(
                f"Sphinx crashed in reading {site.srcdir}. Run sphinx-build on it to see where."
            ) from None


class _Application(Sphinx):
    def __init__(self, site: Site, quiet: bool) -> None:
        self._site = site
        # Sphinx reads all pages again when a setting changes, so each command has its doctrees.
        work = site.home / ("check" if site.all_on else "fix")
        self._work = work
        folders = {
            "copyfrom_cache_dir": site.home / "cache",
            "copyfrom_report_dir": work / "report",
        }
        super().__init__(
            site.srcdir,
            site.confdir,
            work / "out",
            work / "doctrees",
            "copyfrom",
            {**{name: str(path) for name, path in folders.items()}, **site.overrides},
            status=_Ours(sys.stdout, quiet),  # type: ignore[arg-type]
            warning=_Ours(sys.stderr, quiet),  # type: ignore[arg-type]
        )

    def preload_builder(self, name: str) -> None:
        """Sphinx calls this once the site's extensions are loaded, and before it reads settings."""
        _show_only_ours()
        if self._site.all_on or "sphinx_copyfrom" not in self.extensions:
            self.config.overrides.update({**_ALL_ON, **self.config.overrides})
        self.setup_extension("sphinx_copyfrom")
        # After an extension of ours has given its defaults, and before they are validated.
        self.connect("config-inited", self._adjust, priority=650)
        super().preload_builder(name)

    def _adjust(self, app: Sphinx, config: Config) -> None:
        config.gettext_auto_build = False
        if "intersphinx_mapping" in config:  # No link is resolved, so nothing need be fetched.
            config.intersphinx_mapping = {}
        libraries = config.copyfrom_libraries
        if self._site.python and isinstance(libraries, dict):
            config.copyfrom_libraries = {
                name: {**keys, "python": self._site.python} if isinstance(keys, dict) else keys
                for name, keys in {EVERY_LIBRARY: {}, **libraries}.items()
            }
        if any(map(_GENERATORS.search, self.extensions)):
            suffixes = {".rst", ".md", *_suffixes(config.source_suffix)}
            self.srcdir = type(self.srcdir)(mirror.update(self._site.srcdir, self._work, suffixes))


def _suffixes(setting: Any) -> list[str]:
    return [setting] if isinstance(setting, str) else list(setting)


class _Ours:
    """A stream that stays shut until ``_show_only_ours`` can tell whose each message is."""

    is_open = False

    def __init__(self, stream: Any, quiet: bool) -> None:
        self._stream = stream
        self._quiet = quiet

    def write(self, text: str) -> None:
        if _Ours.is_open and not self._quiet:
            self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _show_only_ours() -> None:
    def is_ours(record: logging.LogRecord) -> bool:
        # What autodoc cannot import goes unchecked, so that is our reader's business too.
        is_unread = getattr(record, "subtype", "") == "import_object"
        return record.name.startswith("sphinx.sphinx_copyfrom") or is_unread

    _Ours.is_open = True
    for handler in logging.getLogger("sphinx").handlers:
        handler.filters.insert(0, is_ours)


def _build(site: Site, quiet: bool) -> CheckedSite:
    sys.dont_write_bytecode = True  # Autodoc imports the library from its working tree.
    if quiet:  # Nor is a run that shows nothing to annotate a pull request.
        os.environ.pop("GITHUB_ACTIONS", None)
        sys.stdout = sys.stderr  # What conf.py prints must not end up in a diff.
    if not (console.color_terminal() and sys.stdout.isatty()):
        console.nocolor()
    try:
        with patch_docutils(site.confdir), docutils_namespace():
            app = _Application(site, quiet)
            app.build()
    except SphinxError as error:
        advice = " Install what the site's own build needs." if "import" in str(error) else ""
        raise UsageError(f"{site.confdir / 'conf.py'}: {error}{advice}") from None
    finally:
        sys.stdout.flush()
    return _checked(app, site)


def _checked(app: Sphinx, site: Site) -> CheckedSite:
    build, env = builds[app.env], app.env
    results, report = build.results, build.report
    assert report
    needed = (os.path.join(env.srcdir, f) for files in env.dependencies.values() for f in files)
    inputs = {str(site.srcdir), str(site.confdir / "conf.py"), build.settings.baseline}
    inputs.update(mirror.original(os.path.normpath(path)) for path in needed)
    inputs.update(library.path for library in results.libraries)
    parts = ("sphinx", "docutils", "myst_parser", "markdown_it", "jinja2", "pygments")
    return CheckedSite(
        [finding for finding in report.findings if not report.is_suppressed(finding)],
        build.settings,
        build.baseline,
        build.files,
        sorted(path for path in inputs if path and not is_installed(Path(path))),
        [name for name in sys.modules if name.partition(".")[0] in parts],
    )
