"""Build some pages of a site, with the verdicts that they get in a build of the whole."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from posixpath import basename, dirname

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.project import EXCLUDE_PATHS, Project
from sphinx.util.matching import get_matching_files

from ...core.folders import short_path
from ...engine.pages import Page
from ...model.findings import Finding
from ...model.kinds import MISSING_OBJECT
from ...readers.files import SUFFIXES
from ...report.data import Report
from ...sites.lenders import may_make
from ...sites.site import Site, UsageError
from .. import records
from ..build import lenders_of
from .application import Application
from .process import RetryError

_INCLUDE = r"(?:(?:include|code)(?:::|\}) +|:(?:file|load): +)(?:\S*/)?"
_DESCRIPTION = (
    r"\b(?:module|function|class|exception|method|attribute|property|data)(?:::|\}) +[\w.]*\b"
)
_DEFINITION = r"\n[ \t>]*(?:(?:def|class) +(?:{0})\b|(?:\w+, *)*(?:{0})\b[\w, ]*=)"
_LIBRARY = re.compile(
    rb"(?:\.\. +|\{)[a-z:]*"
    rb"(?:module(?:::|\}) +|(?:function|class|exception|method|data)(?:::|\}) +(?=\w+\.))(\w+)"
)


class PartApplication(Application):
    """Reads only the pages that were named, and the pages that their verdicts depend on."""

    def find_pages(self) -> Project:
        self._part = _PartialProject(
            self.srcdir, self.config.source_suffix, self.site, self.config.copyfrom_continue
        )
        # The last run's lenders stay in the environment, if it was of the same pages.
        if vars(self.env).get("copyfrom_parts") != self.site.parts:
            lenders_of(self.env).clear()
        vars(self.env)["copyfrom_parts"] = self.site.parts
        self._part.lenders = lenders_of(self.env)
        self.connect("env-before-read-docs", self._stand_in_for_the_root_page, priority=900)
        self.connect(
            "env-updated", lambda *_: self._add_pages_with_includes(self._part), priority=0
        )
        return self._part

    @property
    def chosen(self) -> set[str]:
        return self._part.chosen

    def read_lenders(self, names: Collection[str]) -> list[Page]:
        """Read the further pages that may make these names."""
        read = records.of(self.env)
        new = [page for page in may_make(names, self._part.texts) if page not in read]
        self._part.add(new)
        self._part.lenders.update(new)
        for page in new:
            self.events.emit("env-purge-doc", self.env, page)
            self.builder.read_doc(page)
        return [read[page].page for page in new if page in read]

    def _stand_in_for_the_root_page(
        self, app: Sphinx, env: BuildEnvironment, names: list[str]
    ) -> None:
        env.all_docs.setdefault(self.config.root_doc, 0)  # Sphinx insists on one.

    def _add_pages_with_includes(self, project: _PartialProject) -> None:
        """Let Sphinx know of the unread pages that include text, or that are included."""
        for named in set(self.site.parts or ()) - self.site.found:
            if not project.within([named]):
                raise UsageError(f"{short_path(str(named))} holds no page of its site.")
        # A fix must not change text that one of them includes, nor one that is included itself.
        needed = (file for files in self.env.dependencies.values() for file in files)
        included = {os.path.basename(file) for file in needed}
        project.add(name for name, path in project.paths.items() if basename(path) in included)
        project.add(name for name, text in project.texts.items() if b"include" in text.lower())

    def libraries_of_other_pages(self) -> set[str]:
        """Return the libraries that any page describes, so that names are looked up in them."""
        checks = ("names", "code", "signatures")
        is_needed = any(self.config[f"copyfrom_check_{name}"] for name in checks)
        texts = self._part.texts.values() if is_needed else ()
        return {top.decode() for text in texts for top in _LIBRARY.findall(text)}

    def widen(self, report: Report) -> None:
        """Start again with more pages, if reading them could change a verdict."""
        site, checks = self.site, report.results.checks
        if site.context is not None:
            return
        requests = (request for page in self.chosen for request in report.pages[page].requests)
        if any((check := checks.get(r)) and check.needs_the_whole_site(r) for r in requests):
            raise RetryError(replace(site, context=(site.srcdir,)))
        findings = report.results.findings
        pages = _describing(findings, self._part) | _defining(findings, self._part)
        if pages.keys() - (report.pages.keys() - self._part.lenders):
            raise RetryError(replace(site, context=tuple(pages.values())))


class _PartialProject(Project):
    """A Sphinx project that lists only the chosen pages and the pages that they need."""

    def __init__(
        self, srcdir: Path, suffixes: Iterable[str], site: Site, earlier: Mapping[str, str]
    ) -> None:
        super().__init__(srcdir, suffixes)
        self._site, self._earlier = site, earlier
        #: Every page of the site, with its path from the source folder.
        self.paths: dict[str, str] = {}
        #: The pages that were asked for. Any other page is read only because these need it.
        self.chosen: set[str] = set()
        #: The pages that are read only for the names that they make.
        self.lenders: set[str] = set()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as an empty project, since each run finds the pages anew."""
        return Project, (self.srcdir, self.source_suffix)

    def discover(
        self, exclude_paths: Iterable[str] = (), include_paths: Iterable[str] = ("**",)
    ) -> set[str]:
        site = self._site
        if not self.paths or self.srcdir != site.srcdir:  # Only a mirror gains pages.
            self.paths = self._list([*exclude_paths, *EXCLUDE_PATHS], include_paths)
        self.chosen = self.within(site.parts or ())
        pages = {site.srcdir / self.paths[name] for name in self.chosen}
        if non_pages := [part for part in site.parts or () if part.is_file() and part not in pages]:
            raise RetryError(self._without(non_pages))
        # A change to a page can break the pages that continue it.
        changed = self.within(site.found.intersection(site.parts or ()))
        while later := {n for n, earlier in self._earlier.items() if earlier in changed} - changed:
            changed |= later
        self.chosen |= changed & self.paths.keys()
        names = list(self.chosen)
        for name in names:
            if name in self._earlier and self._earlier[name] not in names:
                names.append(self._earlier[name])
        self.docnames = set()
        judged = {*names, *self.within(site.context or ())}
        self.lenders -= judged
        self.add((judged | self.lenders) & self.paths.keys())
        return self.docnames

    def _list(self, excluded: Iterable[str], included: Iterable[str]) -> dict[str, str]:
        """Find the pages as Sphinx does, without the ``Path`` objects that take 80% of its time."""
        paths: dict[str, str] = {}
        for path in get_matching_files(self.srcdir, included, excluded):
            suffix = next(filter(path.endswith, self.source_suffix), None)
            if suffix is not None and os.access(f"{self.srcdir}/{path}", os.R_OK):
                paths.setdefault(path.removesuffix(suffix), path)
        return paths

    def add(self, names: Iterable[str]) -> None:
        """Let Sphinx know of these pages."""
        for name in names:
            self.docnames.add(name)
            self._docname_to_path[name] = path = Path(self.paths[name])
            self._path_to_docname[path] = name

    def within(self, places: Iterable[Path]) -> set[str]:
        """Return the names of the pages that are among these files or below these folders."""
        names = {place.relative_to(self._site.srcdir).as_posix() for place in places}
        folders = tuple("" if name == "." else f"{name}/" for name in names)
        return {n for n, path in self.paths.items() if path in names or path.startswith(folders)}

    @functools.cached_property
    def texts(self) -> dict[str, bytes]:
        """The bytes of each written page. Zero bytes are removed, so UTF-16 can be searched too."""
        texts, srcdir = {}, str(self._site.srcdir)
        for name, path in self.paths.items():
            with contextlib.suppress(OSError), open(f"{srcdir}/{path}", "rb", buffering=0) as file:
                texts[name] = file.read().replace(b"\0", b"")
        return texts

    def mentioning(self, pattern: str, folder: str | None = None) -> dict[str, Path]:
        """Return the pages that match a pattern, in the whole site or directly in one folder."""
        search = re.compile(pattern.encode()).search
        names = (name for name in self.texts if folder in (None, dirname(name)))
        return {n: self._site.srcdir / self.paths[n] for n in names if search(self.texts[n])}

    def _without(self, non_pages: Collection[Path]) -> Site:
        """Return the site without these files among its parts.

        A file that is no page is checked in the pages that include it, or else by itself.
        """
        site = self._site
        parts = [part for part in site.parts or () if part not in non_pages]
        files = list(site.files)
        for file in non_pages:
            if pages := self.mentioning(rf"{_INCLUDE}{re.escape(file.name)}(?!\S)"):
                parts += pages.values()
            elif file in site.found:
                continue
            elif file.suffix.lower() in SUFFIXES:
                files.append(file)
            else:
                raise UsageError(
                    f"{short_path(str(file))} is no page of its site, and no page includes it."
                )
        return replace(site, parts=tuple(dict.fromkeys(parts)), files=tuple(files))


def _describing(findings: Iterable[Finding], project: _PartialProject) -> dict[str, Path]:
    """Return the pages that may describe a name which the library lacks."""
    missing = (finding for finding in findings if finding.kind == MISSING_OBJECT)
    names = "|".join({re.escape(finding.problem.detail.rpartition(".")[2]) for finding in missing})
    return project.mentioning(rf"{_DESCRIPTION}(?:{names})\b") if names else {}


def _defining(findings: Iterable[Finding], project: _PartialProject) -> dict[str, Path]:
    """Return the pages that may define a name which an example in the same folder lacks."""
    by_folder: dict[str, set[str]] = defaultdict(set)
    for finding in findings:
        names = [error.undefined_name for error in finding.problem.raised if error.undefined_name]
        if names and not finding.place.path.endswith(".py"):
            by_folder[dirname(finding.place.page)].update(names)
    pages: dict[str, Path] = {}
    for folder, undefined in by_folder.items():
        pages |= project.mentioning(_DEFINITION.format("|".join(undefined)), folder)
    return pages
