"""Give each hand-written object its verdict, its finding and its fix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.codec import digest
from ...engine import homes
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...model.document import ShownAs, WrittenSignature
from ...model.edits import Edit
from ...model.findings import Problem, Status, Verdict
from ...signatures.live import Live
from . import lookups
from .comparison import SignatureComparison, with_unnamed_operands
from .fixes import fix

_NOT_BY_IMPORT = "If it exists only while a program runs, list its name in copyfrom_skip."


@dataclass(frozen=True)
class _Failure:
    """A finding with its fix, as the cache stores them."""

    #: The problem is None if only the object's name is wrong.
    problem: Problem | None
    edits: tuple[Edit, ...]


def check_signatures(
    requests: Sequence[WrittenSignature], context: Context
) -> dict[WrittenSignature, Verdict]:
    """Return the verdict on each request, and report the findings."""
    placed = homes.with_modules(requests, context)
    whole = [each for each in dict.fromkeys(placed.values()) if not isinstance(each, Verdict)]
    verdicts = _check(whole, context)
    return {
        request: each if isinstance(each, Verdict) else verdicts[each]
        for request, each in placed.items()
    }


def _check(
    requests: Sequence[WrittenSignature], context: Context
) -> dict[WrittenSignature, Verdict]:
    """Return the verdict on each request, all of which have their full names."""
    libraries = context.libraries
    reasons = {request: context.skips.why(request.place, request.name) for request in requests}
    verdicts = {request: Verdict(Status.SKIPPED, why) for request, why in reasons.items() if why}

    def undecided() -> list[WrittenSignature]:
        return [request for request in requests if request not in verdicts]

    callables = [request.name for request in undecided() if not request.is_data]
    described = libraries.describe(callables, Detail.SIGNATURE)
    data = [request for request in undecided() if request.is_data]
    for request, result in lookups.find_data(data, context).items():
        if isinstance(result, Verdict):
            verdicts[request] = result
        else:
            described[request.name] = result
    absent = [request for request in undecided() if not described[request.name].exists]
    for request in lookups.find_operators(absent, libraries):
        verdicts[request] = Verdict(Status.VERIFIED)
    methods = [request for request in absent if request.shown_as is ShownAs.METHOD]
    for request, factory in lookups.find_factories(methods, described, libraries).items():
        reason = f"{factory} is a function, and the method may belong to what it returns"
        verdicts.setdefault(request, Verdict(Status.UNVERIFIED, reason))
    absent = [request for request in absent if request not in verdicts]
    verdicts.update(_skip_members_of_missing_owners(absent, described))
    for request, verdict in verdicts.items():
        if verdict.status is Status.SKIPPED:
            context.coverage.skip(request.place, request.name)
    # A fix of an object's name also fixes its parameters, so the object that was meant is needed.
    respelt = [found.respelt_name for found in described.values() if found.respelt]
    described.update(libraries.describe(respelt, Detail.SIGNATURE))
    return verdicts | _compare(undecided(), described, context)


def _compare(
    requests: Sequence[WrittenSignature], described: Mapping[str, Description], context: Context
) -> dict[WrittenSignature, Verdict]:
    """Compare each request with its object, unless the result is cached, and report failures."""
    libraries, reporter = context.libraries, context.reporter
    verdicts: dict[WrittenSignature, Verdict] = {}
    comparisons: dict[WrittenSignature, SignatureComparison] = {}
    failures: dict[WrittenSignature, _Failure] = {}
    for request in requests:
        found, library = described[request.name], libraries.of(request.name)
        meant = described.get(found.respelt_name, found)
        ignored = library.settings.ignore_parameters
        if request.is_abridged:
            ignored += tuple(Live.of(meant).names)
        if not meant.exists:
            reporter.require(request.place, request.name, found, advice=_NOT_BY_IMPORT)
            verdicts[request] = _absent_verdict(found)
        elif verdict := library.recall(Verdict, _verdict_key(request, ignored)):
            verdicts[request] = verdict
        elif failure := library.recall(_Failure, _failure_key(request, ignored, context)):
            failures[request] = failure
        else:
            live = with_unnamed_operands(Live.of(meant))
            comparisons[request] = SignatureComparison(request, live, ignored)

    resolved = lookups.resolve_defaults(list(comparisons.values()), libraries)
    incomplete = [comparison for comparison in resolved if comparison.list_changes.added]
    entries = lookups.describe_parameters(incomplete, libraries)
    for request, comparison in zip(comparisons, resolved, strict=True):
        found, library = described[request.name], libraries.of(request.name)
        verdict, ignored = comparison.verdict, comparison.ignored
        if found.exists and not verdict.problem:
            library.remember(_verdict_key(request, ignored), verdict)
            verdicts[request] = verdict
            continue
        correction = fix(comparison, found, entries.get(comparison.name, {}), context.files)
        if problem := verdict.problem:
            problem = replace(problem, message="\n".join((problem.message, *correction.remarks)))
        failures[request] = _Failure(problem, tuple(correction.edits))
        library.remember(_failure_key(request, ignored, context), failures[request])

    for request, failure in failures.items():
        place, name = request.place, request.name
        if reporter.require(place, name, described[name], edits=failure.edits) and failure.problem:
            reporter.add(place, name, failure.problem, failure.edits)
        verdicts[request] = Verdict(Status.FAILED)
    return verdicts


def _skip_members_of_missing_owners(
    absent: Sequence[WrittenSignature], described: Mapping[str, Description]
) -> dict[WrittenSignature, Verdict]:
    """Return a skip for each member of a missing class or module that its page reports already.

    The one finding is at the owner's directive, or else at its first member's.
    """
    reported, verdicts = set(), {}
    for request in sorted(absent, key=lambda request: (request.name.count("."), request.place)):
        found = described[request.name]
        owner = f"{found.longest}.{found.absent_part}"
        # A member that spells its owner out in the wrong case is reported, since it has a fix.
        is_fixable = found.respelt and f"{found.absent_part}." in request.written[0]
        if found.kind is ObjectKind.MISSING and not is_fixable:
            if (request.place.page, owner) in reported and request.name != owner:
                verdicts[request] = Verdict(Status.SKIPPED, f"{owner} does not exist")
            reported.add((request.place.page, owner))
    return verdicts


def _absent_verdict(found: Description) -> Verdict:
    if found.kind is ObjectKind.MISSING:
        return Verdict(Status.FAILED)
    return Verdict(Status.UNVERIFIED, found.why_unchecked)


def _verdict_key(request: WrittenSignature, ignored: Sequence[str]) -> str:
    """Return the cache key of a verdict without faults, which holds wherever the text stands."""
    listed = [(item.names, item.text, item.type) for item in request.items]
    claims = (request.written, listed, request.mentioned, request.beside, request.shown_as)
    return digest("signature", request.name, claims, ignored)


def _failure_key(request: WrittenSignature, ignored: Sequence[str], context: Context) -> str:
    """Return the cache key of a failure, whose edits hold only while the files are unchanged."""
    files, library = context.files, context.libraries.of(request.name)
    paths = dict.fromkeys((request.place.path, *(item.path for item in request.items)))
    states = [(file.path, file.digest) for path in paths if path and (file := files.get(path))]
    return digest("signature failure", request, ignored, library.settings.descriptions, states)
