"""What a kind of check must be, and what it is given to work with."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from ..library.description import Detail
from ..library.libraries import Libraries
from ..model.edits import TextFiles
from ..model.findings import Place, Status
from ..model.kinds import Kind
from ..model.settings import Settings
from .coverage import Coverage
from .reporter import Reporter
from .skips import Skips

if TYPE_CHECKING:
    from docutils import nodes
    from sphinx.application import Sphinx
    from sphinx.builders import Builder


class Request(Protocol):
    """What a page asks to have checked: a frozen dataclass, pickled with the environment."""

    @property
    def place(self) -> Place: ...


Q = TypeVar("Q", bound=Request)
R = TypeVar("R")
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Entry:
    """One checked thing, as the report lists it."""

    place: Place
    #: What it is called, as in its findings.
    ref: str
    status: Status
    reason: str = ""
    #: Its keys in ``report.json`` besides ``page``, ``line``, ``status`` and ``reason``.
    keys: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Quote:
    """Text that a page takes from a library, so that two builds can show how it differs."""

    label: str
    text: str
    #: Whether the page chose it by its number, which may come to mean another one.
    is_numbered: bool = False
    #: If so, the text of each thing that the number counts, in order, this one included.
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class SiteFacts:
    #: The path of the file that has the settings.
    conf: str = ""
    #: The dotted names of the Python objects that its pages describe.
    documented: Collection[str] = ()
    #: Gives the names of its pages in the order of the table of contents.
    contents: Callable[[], Iterable[str]] = tuple


@dataclass(frozen=True)
class Context:
    libraries: Libraries
    reporter: Reporter
    coverage: Coverage
    skips: Skips
    files: TextFiles
    #: Every request of the site.
    requests: Sequence[Request]
    site: SiteFacts
    #: The results so far, by request. A check may amend those of the checks before it.
    results: dict[Any, Any] = field(default_factory=dict)
    #: Advice for the last lines of the build.
    remarks: list[str] = field(default_factory=list)

    @property
    def settings(self) -> Settings:
        return self.libraries.settings

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def requests_of(self, cls: type[T]) -> list[T]:
        return [request for request in self.requests if isinstance(request, cls)]


class Check(ABC, Generic[Q, R]):
    """One kind of check. Only ``request_types`` and ``judge`` are needed."""

    request_types: tuple[type[Q], ...]
    #: Checks run, and are reported, from the lowest to the highest.
    order = 500
    #: The key of its entries in ``report.json``, and the word for one and for many of them.
    section = ""
    nouns = ("", "")
    #: The subtypes of warning that it gives, besides those of ``core.kinds``.
    kinds: tuple[Kind, ...] = ()

    def setup(self, app: Sphinx) -> None:
        """Add the directives, transforms and handlers that find its requests in a page."""

    def is_on(self, settings: Settings) -> bool:
        """If not, the baseline's entries of its kinds are not taken for fixed."""
        return True

    def asks(self, request: Q) -> Iterable[tuple[str, Detail]]:
        """The names that judging will ask about, so that their libraries can start early."""
        return ()

    def begin(self, requests: Sequence[Q], libraries: Libraries) -> None:
        """Start work on a page that has just been read. It is only a hint, and may never come."""

    @abstractmethod
    def judge(self, requests: Sequence[Q], context: Context) -> Mapping[Q, R]:
        """A result for each request. Findings go to the reporter. Called on every build."""

    def entry(self, request: Q, result: R) -> Entry | None:
        return None

    def exports(self, results: Mapping[Q, R], file_of: Callable[[Place], str]) -> dict[str, Any]:
        """JSON files of its own for the report's folder, by name."""
        return {}

    def shown(self, request: Q, result: R) -> Iterable[object]:
        """What the page takes from elsewhere, with no line or path. A change rewrites the page."""
        return ()

    def quote(self, request: Q, result: R) -> Quote | None:
        return None

    def fill(self, node: nodes.Element, request: Q, result: R, builder: Builder) -> None:
        """Complete the node that carries the request, just before its page is written."""

    def assets(self, request: Q) -> Iterable[str]:
        """The names of the style sheets and scripts that its page needs."""
        return ()
