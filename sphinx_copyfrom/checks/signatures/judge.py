"""Give each hand-written object its verdict, its finding and its fix."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.codec import digest
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...model.document import WrittenSignature
from ...model.edits import Edit
from ...model.findings import Problem, Status, Verdict
from ...signatures.live import Live
from . import constants, data, descriptions, operators
from .comparison import SignatureComparison
from .fixes import fix

_NOT_BY_IMPORT = "If it exists only while a program runs, list its name in copyfrom_skip."


@dataclass(frozen=True)
class _Failure:
    #: None if only the object's name is wrong.
    problem: Problem | None
    edits: tuple[Edit, ...]


def check_signatures(
    requests: Sequence[WrittenSignature], context: Context
) -> dict[WrittenSignature, Verdict]:
    libraries, reporter = context.libraries, context.reporter
    reasons = {each: context.skips.why(each.place, each.name) for each in requests}
    verdicts = {each: Verdict(Status.SKIPPED, why) for each, why in reasons.items() if why}
    requests = [each for each in requests if each not in verdicts]
    described = libraries.describe([r.name for r in requests if not r.is_data], Detail.SIGNATURE)
    for request, result in data.look_for([r for r in requests if r.is_data], context).items():
        if isinstance(result, Verdict):
            verdicts[request] = result
        else:
            described[request.name] = result
    absent = [r for r in requests if r not in verdicts and not described[r.name].exists]
    verdicts.update(dict.fromkeys(_operators(absent, libraries), Verdict(Status.VERIFIED)))
    verdicts.update(_of_missing_owners([r for r in absent if r not in verdicts], described))
    for request in (r for r in verdicts if verdicts[r].status is Status.SKIPPED):
        context.coverage.skip(request.place, request.name)
    requests = [each for each in requests if each not in verdicts]
    # An object whose name is fixed has the rest fixed with it.
    respelt = [each.respelt_name for each in described.values() if each.respelt]
    described.update(libraries.describe(respelt, Detail.SIGNATURE))

    comparisons: dict[WrittenSignature, SignatureComparison] = {}
    failures: dict[WrittenSignature, _Failure] = {}
    for request in requests:
        found, library = described[request.name], libraries.of(request.name)
        meant = described.get(found.respelt_name, found)
        ignored = library.settings.ignore_parameters
        ignored += tuple(Live.of(meant).names) if request.is_abridged else ()
        if not meant.exists:
            reporter.require(request.place, request.name, found, advice=_NOT_BY_IMPORT)
            verdicts[request] = _of_absent(found)
        elif verdict := library.recall(Verdict, _key(request, ignored)):
            verdicts[request] = verdict
        elif failure := library.recall(_Failure, _failure_key(request, ignored, context)):
            failures[request] = failure
        else:
            comparisons[request] = SignatureComparison(
                request, operators.with_unnamed_operands(Live.of(meant)), ignored
            )

    looked_up = constants.look_up(list(comparisons.values()), libraries)
    entries = descriptions.of([each for each in looked_up if each.list_changes.added], libraries)
    for request, comparison in zip(comparisons, looked_up, strict=True):
        found, library = described[request.name], libraries.of(request.name)
        verdict, ignored = comparison.verdict, comparison.ignored
        if found.exists and not verdict.problem:
            library.remember(_key(request, ignored), verdict)
            verdicts[request] = verdict
            continue
        made = fix(comparison, found, entries.get(comparison.name, {}), context.files)
        if problem := verdict.problem:
            problem = replace(problem, message="\n".join((problem.message, *made.remarks)))
        failures[request] = _Failure(problem, tuple(made.edits))
        library.remember(_failure_key(request, ignored, context), failures[request])

    for request, failure in failures.items():
        place, name = request.place, request.name
        if reporter.require(place, name, described[name], edits=failure.edits) and failure.problem:
            reporter.add(place, name, failure.problem, failure.edits)
        verdicts[request] = Verdict(Status.FAILED)
    return verdicts


def _operators(absent: Sequence[WrittenSignature], libraries: Libraries) -> list[WrittenSignature]:
    """Those that show the use of a special method which their class has."""
    meant = {each: operators.meant_by(each) for each in absent}
    found = libraries.describe([n for names in meant.values() for n in names], Detail.SIGNATURE)
    methods = {name for name, each in found.items() if each.kind is ObjectKind.METHOD}
    return [each for each, names in meant.items() if methods.intersection(names)]


def _of_missing_owners(
    absent: Sequence[WrittenSignature], described: Mapping[str, Description]
) -> dict[WrittenSignature, Verdict]:
    """A missing class or module is one finding for a page: its own, or its first member's."""
    told, verdicts = set(), {}
    for request in sorted(absent, key=lambda r: (r.name.count("."), r.place)):
        found = described[request.name]
        owner = f"{found.longest}.{found.absent_part}"
        # One that spells the owner out in the wrong case has a fix of its own.
        is_fixable = found.respelt and f"{found.absent_part}." in request.written[0]
        if found.kind is ObjectKind.MISSING and not is_fixable:
            if (request.place.page, owner) in told and request.name != owner:
                verdicts[request] = Verdict(Status.SKIPPED, f"{owner} does not exist")
            told.add((request.place.page, owner))
    return verdicts


def _of_absent(found: Description) -> Verdict:
    if found.kind is ObjectKind.MISSING:
        return Verdict(Status.FAILED)
    return Verdict(Status.UNVERIFIED, found.why_unchecked)


def _key(request: WrittenSignature, ignored: Sequence[str]) -> str:
    listed = [(item.names, item.text) for item in request.items]
    said = (request.written, listed, request.mentioned, request.beside)
    return digest("signature", request.name, said, ignored)


def _failure_key(request: WrittenSignature, ignored: Sequence[str], context: Context) -> str:
    """Edits hold only for the very files that they were made for."""
    files, library = context.files, context.libraries.of(request.name)
    paths = dict.fromkeys((request.place.path, *(each.path for each in request.items)))
    states = [(file.path, file.digest) for path in paths if path and (file := files.get(path))]
    return digest("signature failure", request, ignored, library.settings.descriptions, states)
