"""The interface of a check, and the context that a check is given."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from ..library.description import Detail
from ..library.libraries import Libraries
from ..model.document import Document, Part, Request
from ..model.edits import TextFiles
from ..model.findings import Finding, Place, Status, Verdict
from ..model.kinds import Kind
from ..model.settings import Settings
from .coverage import Coverage
from .reporter import Reporter
from .skips import Skip, Skips

Q = TypeVar("Q", bound=Request)
R = TypeVar("R")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Entry:
    """One checked thing, as the report lists it."""

    place: Place
    #: The name of the checked thing, as its findings give it.
    ref: str
    status: Status
    reason: str = ""
    #: Its keys in ``report.json`` besides ``page``, ``line``, ``status`` and ``reason``.
    keys: Mapping[str, Any] = field(default_factory=dict)
    #: The names of the heuristics that have excused the checked thing, or a part of it.
    excused_by: tuple[str, ...] = ()
    #: For ``--verbose``: why no cached result was used, as words that can follow "since".
    ran_because: str = ""

    @classmethod
    def of(cls, place: Place, ref: str, verdict: Verdict) -> Entry:
        """Return the entry of a verdict, with ``ref`` as its only key."""
        return cls(place, ref, verdict.status, verdict.reason, {"ref": ref}, verdict.excused_by)


@dataclass(frozen=True, slots=True)
class Quote:
    """Text that a page takes from a library, so that two builds can show how it differs."""

    label: str
    text: str
    #: Whether the page chose the text by a number, which may later pick another text.
    is_numbered: bool = False
    #: For a numbered quote, all the texts that a number can pick, in order.
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class SiteFacts:
    """What a front end knows of the site as a whole."""

    #: The folder from which the report names files, and the file that has the settings.
    srcdir: str = ""
    conf: str = ""
    #: The dotted names of the Python objects that its pages describe, and of its own packages.
    documented: Collection[str] = ()
    #: The modules that ``conf.py`` and autodoc have imported.
    imported: Container[str] = ()
    #: Whether some page may have a marker, also one that has not been read yet.
    has_markers: bool = False
    #: The value of Sphinx's setting ``suppress_warnings``.
    suppress_warnings: Collection[str] = ()
    #: The pages to report on, if the run is not of the whole site.
    chosen: Collection[str] | None = None
    #: The pages that belong to no Sphinx site, such as a README or a module.
    outside: Collection[str] = ()
    #: Whether the chosen pages are all those of a site, as they may be under MkDocs.
    has_all_chosen: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether the run has every page of the site."""
        return self.chosen is None or self.has_all_chosen


@dataclass(frozen=True)
class Context:
    """What a check is given in order to judge its requests."""

    libraries: Libraries
    reporter: Reporter
    coverage: Coverage
    skips: Skips
    files: TextFiles
    #: Every request of the site.
    requests: Sequence[Request]
    site: SiteFacts
    #: The results so far, by request. A check may amend the results of earlier checks.
    results: dict[Any, Any] = field(default_factory=dict)
    #: Advice for the last lines of the build.
    remarks: list[str] = field(default_factory=list)
    #: The names whose meaning was sought on other pages. ``*`` stands for ``import *``.
    borrowed: set[str] = field(default_factory=set)

    @property
    def settings(self) -> Settings:
        return self.libraries.settings

    def remark(self, text: str) -> None:
        """Add advice to the last lines of the build, unless the same advice is there already."""
        if text not in self.remarks:
            self.remarks.append(text)

    def requests_of(self, cls: type[T]) -> list[T]:
        return [request for request in self.requests if isinstance(request, cls)]


class Check(ABC, Generic[Q, R]):
    """One kind of check. It collects requests from each document, and then judges them together."""

    #: The classes of its requests.
    request_types: tuple[type[Q], ...]
    #: Checks run, and are reported, from the lowest to the highest.
    order = 500
    #: The key of its entries in ``report.json``, and the word for one and for many of them.
    section = ""
    nouns = ("", "")
    #: The subtypes of warning that it gives, besides those of ``model.kinds``.
    kinds: tuple[Kind, ...] = ()

    #: The costly parts of a document that ``collect`` looks at. Blocks are always read.
    reads: tuple[Part, ...] = ()
    #: The directives that ``collect`` looks for, which a Sphinx site then accepts.
    directives: tuple[str, ...] = ()

    def collect(self, document: Document, settings: Settings) -> Iterable[Q | Skip | Finding]:
        """Yield what is to be judged in a document. This must not depend on any library."""
        return ()

    def needs_the_whole_site(self, request: Q) -> bool:
        """Return whether a request's result depends on pages that a partial run would not read."""
        return False

    def lent(self, request: Q) -> Q | None:
        """Return what other pages may borrow from a request, with nothing left to judge in it.

        A partial run reads the pages that may make a name in ``Context.borrowed`` for this alone.
        """
        return None

    def is_on(self, settings: Settings) -> bool:
        """Return whether the check runs. If not, the baseline's entries of its kinds are kept."""
        return True

    def asks(self, request: Q) -> Iterable[tuple[str, Detail]]:
        """Yield the names that ``judge`` will ask about, so that their libraries start early."""
        return ()

    def begin(self, requests: Sequence[Q], libraries: Libraries, site: SiteFacts) -> None:
        """Start work on a page that has just been read. This is a hint, and may never be called."""

    @abstractmethod
    def judge(self, requests: Sequence[Q], context: Context) -> Mapping[Q, R]:
        """Return a result for each request, and give the findings to ``context.reporter``."""

    def entry(self, request: Q, result: R) -> Entry | None:
        """Return the row that the report has for a request, if it has one."""
        return None

    def exports(self, results: Mapping[Q, R], file_of: Callable[[Place], str]) -> dict[str, Any]:
        """Return further JSON files for the report's folder, by name."""
        return {}

    def shown(self, request: Q, result: R) -> Iterable[object]:
        """Yield what the page takes from elsewhere, without lines and paths."""
        return ()

    def quote(self, request: Q, result: R) -> Quote | None:
        """Return the text that the page takes from a library, to compare two builds by."""
        return None
