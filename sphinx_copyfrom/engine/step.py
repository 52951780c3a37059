"""Have the checks judge the requests of a site, and gather their results and findings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core import mirror
from ..core.names import is_dotted_name, top_level, without_label
from ..library.description import Detail
from ..library.libraries import Libraries
from ..library.staleness import stale
from ..model.document import Request
from ..model.edits import TextFiles
from ..model.findings import Finding, Place, Status
from ..model.kinds import SHARED
from ..model.setting_lines import line_of_setting
from ..model.settings import EVERY_LIBRARY, PREFIX
from . import installed
from .agreement import agreed
from .baseline import Baseline
from .check import Check, Context, Entry, SiteFacts
from .coverage import Coverage
from .registry import Registry
from .reporter import Reporter
from .skips import Skip, Skips


@dataclass(frozen=True)
class LibraryInfo:
    """A library that was used, as the report lists it."""

    name: str
    version: str
    path: str
    python: str


@dataclass(frozen=True)
class Results:
    """Everything that one check step has produced."""

    checks: Registry
    #: Each request's result, of the type that its check gives.
    of: dict[Any, Any]
    #: The entries of each section of the report.
    entries: dict[str, list[Entry]]
    libraries: list[LibraryInfo]
    findings: list[Finding]
    coverage: Coverage
    remarks: list[str]
    #: As in ``Context``.
    borrowed: Collection[str] = ()

    def by(self, check: Check[Any, Any]) -> dict[Any, Any]:
        """Return the results of one check, by request."""
        return {r: result for r, result in self.of.items() if type(r) in check.request_types}

    def joined(self, other: Results, pages: Collection[str]) -> Results:
        """Return these results with those of further pages, which were judged apart."""
        self.coverage.add(other.coverage, pages)
        return replace(
            self,
            of=self.of | other.of,
            entries={
                key: listed + other.entries.get(key, []) for key, listed in self.entries.items()
            },
            libraries=self.libraries + other.libraries,
            findings=self.findings + other.findings,
            remarks=list(dict.fromkeys(self.remarks + other.remarks)),
        )


def _questions(request: Request, checks: Registry) -> list[tuple[str, Detail]]:
    """Return the dotted names that a request's check will look up, each with its detail."""
    check = checks.get(request)
    asked = check.asks(request) if check else ()
    return [
        (name, detail) for name, detail in asked if top_level(without_label(name)).isidentifier()
    ]


def libraries_named(request: Request, checks: Registry) -> Iterator[str]:
    """Yield the top-level name of each library that a request needs."""
    return (top_level(name) for name, _ in _questions(request, checks))


def announce(
    requests: Sequence[Request], checks: Registry, libraries: Libraries, site: SiteFacts
) -> None:
    """Let the libraries begin on requests that will be checked later. It may start threads."""
    for request in requests:
        for name, detail in _questions(request, checks):
            if is_dotted_name(name):
                libraries.of(name).expect(name, detail)
    skips = Skips((r for r in requests if isinstance(r, Skip)), libraries.settings.skip)
    left_out = _left_out(requests, checks, skips)
    for check in checks:
        if its_requests := [
            r for r in requests if checks.get(r) is check and r.place not in left_out
        ]:
            check.begin(its_requests, libraries, site)


def judge(
    requests: Iterable[Request],
    checks: Registry,
    libraries: Libraries,
    baseline: Baseline | None = None,
    files: TextFiles | None = None,
    site: SiteFacts | None = None,
) -> Results:
    """Return the results of the requests, among which may be a ``Skip`` or a ``Finding``.

    The checks may consult the baseline, but no finding is marked as known yet.
    """
    everything, baseline = list(dict.fromkeys(requests)), baseline or Baseline()
    enabled = [check for check in checks if check.is_on(libraries.settings)]
    coverage = Coverage(kinds={*SHARED, *(kind for check in enabled for kind in check.kinds)})
    reporter = Reporter(libraries, baseline, coverage)
    skips = Skips((r for r in everything if isinstance(r, Skip)), libraries.settings.skip)
    context = Context(
        libraries, reporter, coverage, skips, files or TextFiles(), everything, site or SiteFacts()
    )
    assigned: dict[Check[Any, Any], list[Request]] = defaultdict(list)
    for request in everything:
        if isinstance(request, Finding):
            reporter.record(request)
        elif not isinstance(request, Skip):
            assigned[checks.of(request)].append(request)
    left_out = _left_out(everything, checks, skips)
    reporter.leave_out(left_out)
    for check in checks:
        if check.section and assigned[check]:
            libraries.progress.note(f"checking {check.nouns[1]}")
        answers = check.judge(assigned[check], context)
        context.results.update({request: answers[request] for request in assigned[check]})

    secrets = libraries.secrets
    entries: dict[str, list[Entry]] = {check.section: [] for check in checks if check.section}
    for check in checks:
        for request in assigned[check]:
            if entry := check.entry(request, context.results[request]):
                if reason := left_out.get(request.place):
                    guesses = skips.guesses_at(request.place)
                    entry = replace(entry, status=Status.SKIPPED, reason=reason, excused_by=guesses)
                    coverage.skip(entry.place, entry.ref)
                entries[check.section].append(replace(entry, reason=secrets.hidden(entry.reason)))
    infos = _libraries_used([r for r in everything if r.place not in left_out], checks, context)
    redacted = map(secrets.redact_finding, reporter.findings)
    found = (_at_its_source(_at_its_setting(f, context), context.files) for f in redacted)
    findings = sorted(agreed(found, entries), key=lambda finding: finding.place)
    remarks = list(map(secrets.hidden, context.remarks))
    return Results(
        checks, context.results, entries, infos, findings, coverage, remarks, context.borrowed
    )


def _at_its_setting(finding: Finding, context: Context) -> Finding:
    """Move a finding about a setting to the line of ``conf.py`` that has the setting."""
    conf = context.site.conf
    file = context.files.get(conf) if conf and finding.problem.setting else None
    keys = f"{PREFIX}libraries", *finding.problem.setting
    line = line_of_setting(file.lines, *keys) if file else 0
    return replace(finding, place=Place(finding.place.page, conf, line)) if line else finding


def _at_its_source(finding: Finding, files: TextFiles) -> Finding:
    """Move a finding from an installed or mirrored copy to the original file.

    The edits are dropped if one of them would change a file that is not the project's.
    """
    finding = installed.at_source(finding, files.project)
    if not all(map(files.may_change, {edit.path for edit in finding.edits})):
        finding = replace(finding, edits=())
    path, problem = finding.place.path, finding.problem
    if (real := mirror.original(path)) != path:
        problem = replace(problem, message=problem.message.replace(path, real))
        finding = replace(finding, place=replace(finding.place, path=real), problem=problem)
    return finding


def _left_out(requests: Sequence[Request], checks: Registry, skips: Skips) -> dict[Place, str]:
    """Return the reason for each place that is skipped."""
    return {
        request.place: reason
        for request in (requests if skips else ())
        if (reason := skips.why(request.place, *(n for n, _ in _questions(request, checks))))
    }


def _libraries_used(
    requests: Iterable[Request], checks: Registry, context: Context
) -> list[LibraryInfo]:
    """Return the libraries that were loaded, and report each one that has the wrong version."""
    first_use: dict[str, Place] = {}
    for request in requests:
        for name in libraries_named(request, checks):
            first_use.setdefault(name, request.place)
    infos = []
    for name, place in sorted({**context.reporter.libraries_met, **first_use}.items()):
        library = context.libraries.of(name)
        if library.was_loaded:
            infos.append(
                LibraryInfo(name, library.version, library.place, library.interpreter.python)
            )
            for problem in stale(library):
                context.reporter.add_once(place, name, problem)
        if not library.is_available or not context.settings.run:
            context.coverage.skip_library(name, EVERY_LIBRARY)
    if not context.settings.run:
        context.coverage.skip_library(EVERY_LIBRARY)
    return infos
