"""The one check step: all the requests of a site in, all their results and findings out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from .examples.check import check_examples
from .examples.model import ExampleRequest, ExampleResult
from .findings import Finding, Place, Status
from .ledger import Ledger
from .library.description import Want
from .library.libraries import Libraries
from .library.staleness import stale
from .mappings.check import check_mappings
from .mappings.conversions import check_conversions
from .mappings.index import build_indexes
from .mappings.model import (
    ConversionRequest,
    ConversionResult,
    IndexItem,
    IndexRequest,
    IndexResult,
    MappingRequest,
    MappingResult,
)
from .names import is_dotted_name, plain, top_level
from .report.baseline import Baseline
from .signatures.check import SignatureRequest, check_signatures

T = TypeVar("T")

#: A ``Finding`` is a fault that reading alone has found.
Request = (
    ExampleRequest
    | SignatureRequest
    | MappingRequest
    | ConversionRequest
    | IndexRequest
    | IndexItem
    | Finding
)


@dataclass(frozen=True)
class LibraryInfo:
    name: str
    version: str
    path: str
    python: str


@dataclass(frozen=True)
class Results:
    examples: dict[ExampleRequest, ExampleResult]
    signatures: dict[SignatureRequest, Status]
    mappings: dict[MappingRequest, MappingResult]
    conversions: dict[ConversionRequest, ConversionResult]
    indexes: dict[IndexRequest | IndexItem, IndexResult]
    libraries: list[LibraryInfo]
    findings: list[Finding]
    #: ``(page, reference)`` of checks that did not run in full. A library has no page.
    unchecked: set[tuple[str, str]]


def _questions(request: Request) -> list[tuple[str, Want]]:
    """The names that checking a request will ask the libraries about first."""
    names: Iterable[str] = ()
    want = Want.SIGNATURE
    if isinstance(request, ExampleRequest):
        names = [plain(request.text).partition(":")[0].strip()]
        want = Want.SOURCE if request.source else Want.DOCSTRING
    elif isinstance(request, SignatureRequest):
        names = [request.name]
    elif isinstance(request, MappingRequest):
        names = [side.name for side in (request.source, request.target) if side]
    elif isinstance(request, ConversionRequest):
        names, want = request.libraries, Want.EXISTENCE
    elif isinstance(request, IndexRequest) and request.unmapped:
        names, want = [request.prefix], Want.MEMBERS
    return [(name, want) for name in names if top_level(name).isidentifier()]


def libraries_named(request: Request) -> Iterator[str]:
    return (top_level(name) for name, _ in _questions(request))


def announce(requests: Iterable[Request], libraries: Libraries) -> None:
    """Let the libraries begin on requests that will be checked later. It may start threads."""
    for request in requests:
        for name, want in _questions(request):
            if is_dotted_name(name):
                libraries.of(name).expect(name, want)


def check(requests: Iterable[Request], libraries: Libraries, baseline: Baseline) -> Results:
    everything = list(dict.fromkeys(requests))
    ledger = Ledger(libraries, baseline)

    def only(kind: type[T]) -> list[T]:
        return [request for request in everything if isinstance(request, kind)]

    for finding in only(Finding):
        ledger.add(finding.place, finding.ref, finding.problem)
    examples = check_examples(only(ExampleRequest), libraries, ledger)
    signatures = check_signatures(only(SignatureRequest), libraries, ledger)
    mappings = check_mappings(only(MappingRequest), libraries, ledger)
    conversions = check_conversions(only(ConversionRequest), libraries, ledger)
    indexes = build_indexes([*only(IndexRequest), *only(IndexItem)], mappings, libraries, ledger)

    first_use: dict[str, Place] = {}
    for request in everything:
        for name in libraries_named(request):
            first_use.setdefault(name, request.place)
    infos = []
    for name, place in sorted(first_use.items()):
        library = libraries.of(name)
        if library.was_loaded:
            infos.append(
                LibraryInfo(name, library.version, library.place, library.interpreter.python)
            )
            for problem in stale(library):
                ledger.add_once(place, name, problem)
        if not library.is_available or not libraries.settings.run:
            ledger.unchecked.add(("", name))
    findings = baseline.mark(sorted(ledger.findings, key=lambda finding: finding.place))
    return Results(
        examples, signatures, mappings, conversions, indexes, infos, findings, ledger.unchecked
    )
