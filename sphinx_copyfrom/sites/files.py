"""Read and check the modules, Markdown pages and notebooks that no Sphinx site has."""

from __future__ import annotations

import contextlib
import filecmp
import functools
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .. import checking
from ..core.trees import project_of
from ..engine.check import SiteFacts
from ..engine.pages import Page, collect
from ..engine.registry import Registry
from ..library.environment import Environment
from ..library.libraries import Libraries
from ..model.document import Document
from ..model.edits import TextFiles
from ..model.settings import SettingError
from ..plugins import all_checks
from ..readers.files import MARKDOWN_SUFFIXES, REST_SUFFIXES, read_page
from ..readers.markdown.reader import Dialect
from ..readers.mkdocs.api import with_api_entries
from ..readers.module_names import import_root, locate
from ..report import render
from ..report.data import Report
from ..report.totals import PAGES, counted
from ..worker.describe import origins
from .lenders import as_lender, check_with_lenders, may_make
from .modules import ReadModule, read_modules
from .outcome import CheckedSite, conclude
from .progress import CommandProgress
from .project import settings_for_files
from .site import Site, UsageError

#: A function that reads reST files, given by page name, into documents.
RestReader = Callable[[Site, Mapping[str, Path]], list[Document]]


@dataclass
class Batch:
    """Files in which each top-level name means one module."""

    #: By the name of each page, its path from the project's folder.
    pages: dict[str, Path] = field(default_factory=dict)
    #: By top-level name, the folder that it is imported from.
    import_roots: dict[str, str] = field(default_factory=dict)

    @property
    def modules(self) -> list[str]:
        return sorted(name for name, path in self.pages.items() if path.suffix == ".py")


def _batches_of(site: Site) -> list[Batch]:
    """Give the files page names, and group them into batches in which no module names clash."""
    batches = [Batch()]
    names: set[str] = set()
    modules = {file: locate(file, site.root) for file in site.files if file.suffix == ".py"}
    # Where names clash, the first batch gets the package, or else the module nearest to the top.
    ranked = sorted(modules.values(), key=lambda m: (not m.is_in_a_package, len(m.base.parts)))
    batch_of: dict[tuple[Path, str], Batch] = {}
    for module in ranked:
        if (module.base, module.top) in batch_of:
            continue
        if all(module.top in batch.import_roots for batch in batches):
            batches.append(Batch())
        batch = next(batch for batch in batches if module.top not in batch.import_roots)
        batch.import_roots[module.top] = str(import_root(module))
        batch_of[module.base, module.top] = batch
    for file in site.files:
        path, batch = file.relative_to(site.root), batches[0]
        name = path.with_suffix("").as_posix()
        if file in modules:
            name, batch = modules[file].name, batch_of[modules[file].base, modules[file].top]
        is_taken = name in names or (site.parts != () and any(site.srcdir.glob(f"{name}.*")))
        names.add(name)
        batch.pages[path.as_posix() if is_taken else name] = path
    return batches


class OutsideFiles:
    """The files of one run. They are judged with the pages of its Sphinx site, if it has one."""

    def __init__(self, site: Site, read_rest: RestReader) -> None:
        origins.read.cache_clear()  # One process may check again after an edit.
        self._site = site
        self._first, *self._others = _batches_of(site)
        self._files = {name: site.root / path for name, path in self._first.pages.items()}
        rest = {
            name: file for name, file in self._files.items() if file.suffix.lower() in REST_SUFFIXES
        }
        # Read reST now, since no Sphinx application can start while another is at work.
        self._rest = read_rest(site, rest) if rest else []
        self.names = {name for batch in (self._first, *self._others) for name in batch.pages}
        folders = [site.root, site.root / "src"]
        folders += (folder for mkdocs in site.mkdocs for folder in mkdocs.import_folders)
        #: Where examples find the project's packages, as they would under ``python``.
        self.folders = list(dict.fromkeys(str(folder) for folder in folders if folder.is_dir()))
        roots = self._first.import_roots.items()
        self.package_roots = sorted({root for top, root in roots if Path(root, top).is_dir()})

    def environment(self, batch: Batch | None = None) -> Environment:
        """Return the import path and the import roots for a batch, by default the first."""
        path = (*Environment().path, *self.folders, *self.package_roots)
        return Environment(tuple(dict.fromkeys(path)), (batch or self._first).import_roots)

    def check(
        self,
        pages: Sequence[Page],
        libraries: Libraries,
        checks: Registry,
        site: SiteFacts,
        files: TextFiles | None = None,
    ) -> Report:
        """Check the files together with these pages of a Sphinx site."""
        documents = self._documents(libraries, checks)
        with_entries = (document for document in documents if isinstance(document, Document))
        shown = (entry.name for document in with_entries for entry in document.entries)
        site = replace(
            site,
            documented=dict.fromkeys((*site.documented, *sorted(self._packages()), *shown)),
            chosen=None if site.chosen is None else {*site.chosen, *self.names},
            outside=self.names,
        )
        including = {page.name: page.path for page in self._rest if page.depends_on}
        files = files or TextFiles(self._encoding, site.srcdir, including)

        def check(lenders: Sequence[Page]) -> Report:
            everything, further = [*pages, *documents, *lenders], self._clashing(libraries, checks)
            return checking.check(everything, libraries, checks, site, files, further)

        if site.chosen is None or not self._site.mkdocs:
            return check(())
        if libraries.settings.complete and not self._site.needs_pages:
            site = replace(site, has_all_chosen=not self._other_pages)
        lent: set[str] = set()
        return check_with_lenders(
            check, lambda names: self._lenders(names, lent, libraries, checks)
        )

    def _lenders(
        self, names: Collection[str], lent: set[str], libraries: Libraries, checks: Registry
    ) -> list[Page]:
        """Read the further pages of the MkDocs sites that may make these names."""
        new = [path for path in may_make(names, self._other_pages) if path not in lent]
        lent.update(new)
        read = [read_page(p, Path(p), self._dialect(Path(p)), self._encoding) for p in new]
        documents = with_api_entries(read, libraries, set())
        return [as_lender(collect(d, checks, libraries.settings), checks) for d in documents]

    @functools.cached_property
    def _other_pages(self) -> dict[str, bytes]:
        """By path, the bytes of the pages of the MkDocs sites that are not among the files."""
        texts, own = {}, set(self._site.files)
        for file in (file for site in self._site.mkdocs for file in site.docs_dir.rglob("*")):
            if file.suffix.lower() in MARKDOWN_SUFFIXES and file not in own:
                with contextlib.suppress(OSError):
                    texts[str(file)] = file.read_bytes()
        return texts

    @property
    def _encoding(self) -> str:
        return str(self._site.overrides.get("source_encoding", "utf-8-sig"))

    def _packages(self) -> set[str]:
        """Return the project's own packages, in which names are looked up."""
        marks = (file for folder in self.folders for file in Path(folder).glob("*/__init__.py"))
        return {file.parent.name for file in marks} - {"test", "tests"}

    def _documents(self, libraries: Libraries, checks: Registry) -> list[Document | Page]:
        modules = self._modules(self._first, libraries, checks)
        pages = []
        for name, file in self._files.items():
            if file.suffix.lower() not in (".py", *REST_SUFFIXES):
                libraries.progress.note("reading pages")
                pages.append(read_page(name, file, self._dialect(file), self._encoding))
        docstrings = {place for module in modules for place in module.docstrings}
        pages = with_api_entries(pages, libraries, docstrings)
        return [*self._rest, *pages, *(module.page for module in modules)]

    def _dialect(self, page: Path) -> Dialect:
        root = self._site.root
        mkdocs = next((site for site in self._site.mkdocs if site.docs_dir in page.parents), None)
        folders = (*mkdocs.include_folders, root) if mkdocs else (root,)
        return Dialect(project_of(root), folders, is_mkdocs=bool(mkdocs))

    def _modules(self, batch: Batch, libraries: Libraries, checks: Registry) -> list[ReadModule]:
        files = {name: self._site.root / batch.pages[name] for name in batch.modules}
        with self._listing(libraries, files.values()) as listing:
            return read_modules(files, self._site, listing, checks, libraries.settings)

    def _listing(
        self, libraries: Libraries, files: Collection[Path]
    ) -> contextlib.AbstractContextManager[Libraries]:
        """Return libraries that import exactly these modules, or equal copies of them.

        The libraries that run the examples may use another interpreter, which may have another
        release.
        """
        if all(self._is_what_runs(file, libraries) for file in files):
            return contextlib.nullcontext(libraries)
        environment = replace(libraries.environment, prefers_roots=True)
        return Libraries(libraries.settings, environment, libraries.progress)

    def _is_what_runs(self, file: Path, libraries: Libraries) -> bool:
        """Return whether the examples' interpreter imports this file or an equal one."""
        module = locate(file, self._site.root)
        if not libraries.settings.library(module.top).python:
            return True
        copy = Path(libraries.of(module.top).place).parent / file.relative_to(module.base)
        return os.path.isfile(copy) and filecmp.cmp(copy, file, shallow=False)

    def _clashing(self, libraries: Libraries, checks: Registry) -> Iterator[checking.Group]:
        """Yield the modules whose names are taken. Each batch has its own libraries and cache."""
        for number, batch in enumerate(self._others, 1):
            cache = os.path.join(libraries.settings.cache_dir, str(number))
            settings = replace(libraries.settings, cache_dir=cache)
            with Libraries(settings, self.environment(batch), libraries.progress) as apart:
                yield [module.page for module in self._modules(batch, apart, checks)], apart


def partial_note(report: Report, chosen: Collection[str]) -> str:
    """Return the sentence that says how much a partial run has checked."""
    modules = sum(page.is_module for page in report.pages.values())
    counts = ((len(chosen) - modules, PAGES), (modules, ("module", "modules")))
    what = (
        " and ".join(counted(count, nouns) for count, nouns in counts if count)
        or "no page and no module"
    )
    return f"This is a partial run, of {what}."


def check_files(
    site: Site,
    read_rest: RestReader,
    progress: CommandProgress,
    conf: Mapping[str, Any] | None = None,
) -> CheckedSite:
    """Check a site that has no Sphinx pages. ``conf`` has what its ``conf.py`` has set, if any."""
    try:
        settings, suppressed = settings_for_files(site, conf)
        checks, files = all_checks(), OutsideFiles(site, read_rest)
        render.check_folder(Path(settings.report_dir), checks)
        facts = SiteFacts(
            str(site.root),
            os.path.join(settings.confdir, "conf.py"),
            suppress_warnings=suppressed,
            chosen=(),
        )
        with Libraries(settings, files.environment(), progress) as libraries:
            report = files.check([], libraries, checks, facts)
    except SettingError as error:
        raise UsageError(str(error)) from None
    return conclude(report, site, progress, [partial_note(report, files.names)])
