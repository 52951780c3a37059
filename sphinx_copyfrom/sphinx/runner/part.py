"""A build of some pages of a site, with the verdicts that they get in the whole."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import basename, dirname

from sphinx.project import EXCLUDE_PATHS, Project
from sphinx.util.matching import get_matching_files

from ...cli.changes import short_path
from ...core import mirror
from ...engine.baseline import BaselineEntry, entries_of
from ...engine.coverage import Coverage
from ...examples.consequences import UNDEFINED
from ...model.findings import Finding
from ...model.kinds import MISSING_OBJECT
from ...porting.index import CHECK as INDEXES
from ...sites.project import UsageError
from ...sites.site import RetryError, Site
from .. import records
from ..state import builds
from .application import Application
from .files import FILE_TYPES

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
    def find_pages(self) -> Project:
        project = _Part(
            self.srcdir, self.config.source_suffix, self.site, self.config.copyfrom_continue
        )
        self.connect("env-updated", lambda *_: self._tell_of_the_rest(project), priority=0)
        return project

    def _tell_of_the_rest(self, project: _Part) -> None:
        """What the checks must know of the pages that were not read."""
        for named in set(self.site.parts or ()) - self.site.found:
            if not project.within([named]):
                raise UsageError(f"{short_path(str(named))} holds no page of its site.")
        # A fix must not change text that one of them includes, nor one that is included itself.
        needed = (file for files in self.env.dependencies.values() for file in files)
        included = {os.path.basename(file) for file in needed}
        project.add(name for name, path in project.paths.items() if basename(path) in included)
        project.add(name for name, text in project.texts.items() if b"include" in text.lower())
        if self.config.copyfrom_check_names:
            texts = project.texts.values()
            self.note_libraries(top.decode() for text in texts for top in _LIBRARY.findall(text))


class _Part(Project):
    def __init__(
        self, srcdir: Path, suffixes: Iterable[str], site: Site, earlier: Mapping[str, str]
    ) -> None:
        super().__init__(srcdir, suffixes)
        self._site, self._earlier = site, earlier
        #: Every page of the site, with its path from the source folder.
        self.paths: dict[str, str] = {}
        #: The pages that were asked for. The others are read only for their sake.
        self.chosen: set[str] = set()

    def __reduce__(self) -> tuple[object, ...]:
        """Each run finds the pages anew, so the stored environment need not list them."""
        return Project, (self.srcdir, self.source_suffix)

    def discover(
        self, exclude_paths: Iterable[str] = (), include_paths: Iterable[str] = ("**",)
    ) -> set[str]:
        site = self._site
        if not self.paths or self.srcdir != site.srcdir:  # Only a mirror gains pages.
            self.paths = self._list([*exclude_paths, *EXCLUDE_PATHS], include_paths)
        self.chosen = self.within(site.parts or ())
        pages = {site.srcdir / self.paths[name] for name in self.chosen}
        if strangers := [each for each in site.parts or () if each.is_file() and each not in pages]:
            raise RetryError(self._without(strangers))
        names = list(self.chosen)
        for name in names:
            if name in self._earlier and self._earlier[name] not in names:
                names.append(self._earlier[name])
        self.docnames = set()
        self.add({*names, *self.within(site.context or ())} & self.paths.keys())
        return self.docnames

    def _list(self, excluded: Iterable[str], included: Iterable[str]) -> dict[str, str]:
        """As Sphinx finds them, less the ``Path`` objects that take four fifths of its time."""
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
        names = {each.relative_to(self._site.srcdir).as_posix() for each in places}
        folders = tuple("" if name == "." else f"{name}/" for name in names)
        return {n for n, path in self.paths.items() if path in names or path.startswith(folders)}

    @functools.cached_property
    def texts(self) -> dict[str, bytes]:
        """Of each page that somebody has written. Without its zeros, UTF-16 can be searched too."""
        texts, srcdir = {}, str(self._site.srcdir)
        for name, path in self.paths.items():
            with contextlib.suppress(OSError), open(f"{srcdir}/{path}", "rb", buffering=0) as file:
                texts[name] = file.read().replace(b"\0", b"")
        return texts

    def mentioning(self, pattern: str, folder: str | None = None) -> dict[str, Path]:
        """In the whole site, or in that folder itself."""
        search = re.compile(pattern.encode()).search
        names = (name for name in self.texts if folder in (None, dirname(name)))
        return {n: self._site.srcdir / self.paths[n] for n in names if search(self.texts[n])}

    def _without(self, strangers: Collection[Path]) -> Site:
        """A file that is no page is checked in the pages that include it, or else by itself."""
        site = self._site
        parts, files = [each for each in site.parts or () if each not in strangers], [*site.files]
        for file in strangers:
            if pages := self.mentioning(rf"{_INCLUDE}{re.escape(file.name)}(?!\S)"):
                parts += pages.values()
            elif file in site.found:
                continue
            elif file.suffix.lower() in FILE_TYPES:
                files.append(file)
            else:
                raise UsageError(
                    f"{short_path(str(file))} is no page of its site, and no page includes it."
                )
        return replace(site, parts=tuple(dict.fromkeys(parts)), files=tuple(files))


def widen(app: Application) -> None:
    """Start again with more pages, if a verdict may be another once they are read."""
    site, project, read = app.site, app.project, records.of(app.env)
    if not isinstance(project, _Part) or site.context is not None:
        return
    requests = (request for page in project.chosen for request in read[page].requests)
    if any(isinstance(request, INDEXES.request_types) for request in requests):
        raise RetryError(replace(site, context=(site.srcdir,)))
    findings = builds[app.env].results.findings
    pages = _describing(findings, project) | _defining(findings, project)
    if pages.keys() - read.keys():
        raise RetryError(replace(site, context=tuple(pages.values())))


def _describing(findings: Iterable[Finding], project: _Part) -> dict[str, Path]:
    """A name that the library lacks may be one that another page describes."""
    missing = (each for each in findings if each.kind == MISSING_OBJECT)
    names = "|".join({re.escape(each.problem.detail.rpartition(".")[2]) for each in missing})
    return project.mentioning(rf"{_DESCRIPTION}(?:{names})\b") if names else {}


def _defining(findings: Iterable[Finding], project: _Part) -> dict[str, Path]:
    """A name that an example lacks may be one that another page of its folder defines."""
    by_folder: dict[str, set[str]] = defaultdict(set)
    for each in findings:
        if not each.place.path.endswith(".py") and (names := UNDEFINED.findall(each.message)):
            by_folder[dirname(each.place.page)].update(names)
    pages: dict[str, Path] = {}
    for folder, own in by_folder.items():
        pages |= project.mentioning(_DEFINITION.format("|".join(own)), folder)
    return pages


def chosen_pages(app: Application) -> set[str]:
    return app.project.chosen if isinstance(app.project, _Part) else app.project.docnames


@dataclass
class _PartCoverage(Coverage):
    #: As the baseline spells them. What belongs to no page may come from any of the others.
    pages: Collection[str] = ()

    def covers(self, entry: BaselineEntry) -> bool:
        return entry.page in self.pages and super().covers(entry)


def narrow(app: Application, pages: Collection[str], modules: Collection[str]) -> None:
    """Leave out what is of other pages, and claim nothing about them."""
    build = builds[app.env]
    results = build.results
    findings = [each for each in results.findings if each.whole_library or each.place.page in pages]
    spelt = {BaselineEntry.make("", page, "", "").page for page in pages}
    coverage = results.coverage
    if app.site.parts is not None:
        coverage = _PartCoverage(**vars(coverage), pages=spelt)
        coverage.blocks = {at: use for at, use in coverage.blocks.items() if at.page in pages}
    results = replace(
        results,
        findings=list(_as_on_the_site(findings, modules, build.baseline.counts)),
        entries={
            section: [each for each in entries if each.place.page in pages]
            for section, entries in results.entries.items()
        },
        coverage=coverage,
    )
    builds[app.env] = replace(build, results=results)


def _as_on_the_site(
    findings: list[Finding], modules: Collection[str], listed: Iterable[BaselineEntry]
) -> Iterator[Finding]:
    """A docstring's fault is the same one, whether its module or a page has shown it."""

    def fault(entry: BaselineEntry) -> tuple[str, ...]:
        # A page may know the object by a shorter path.
        return entry.kind, entry.ref.rpartition(".")[2], entry.detail

    def spot(finding: Finding) -> tuple[object, ...]:
        return mirror.original(finding.place.path), finding.place.line, finding.kind

    known = {fault(entry) for entry in listed if entry.page not in modules}
    shown = {spot(each) for each in findings if each.place.page not in modules}
    for each in findings:
        if each.place.page not in modules:
            yield each
        elif spot(each) not in shown:
            yield replace(each, known=each.known or known.issuperset(map(fault, entries_of(each))))
