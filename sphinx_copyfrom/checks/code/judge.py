"""Hold each block's names and calls against the libraries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...engine.check import Context
from ...engine.coverage import BlockUse
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...library.presence import find_names
from ...model.findings import Place, Problem, Status
from ...signatures.live import Live
from ...worker.protocol.names import NameKind, NameQuery
from .binding import judge_call
from .fixes import Respelling
from .model import CodeRequest, CodeResult, Use
from .reach import Reach


def check_code(
    requests: Sequence[CodeRequest], context: Context
) -> dict[CodeRequest, CodeResult | None]:
    """A block that another check has run has no result: the run has said it all."""
    run = {place for place, done in context.coverage.blocks.items() if done.use == "run"}
    results = _results([each for each in requests if each.place not in run], context)
    for request, result in results.items():
        is_left = result.status is Status.SKIPPED and not result.names
        reason = result.reason if is_left else "" if request.syntax else request.obstacle
        context.coverage.note(request.place, BlockUse("left" if reason else "read", reason))
    return {each: results.get(each) for each in requests}


def _results(requests: Sequence[CodeRequest], context: Context) -> dict[CodeRequest, CodeResult]:
    libraries, skips = context.libraries, context.skips
    # A skipped block's own libraries are not imported for it.
    read = [each for each in requests if not skips.why(each.place)]
    full = Reach(libraries).full_names(use for each in read for use in each.uses)
    full = _without_other_results(full, libraries)
    uses = {each: [full[use] for use in each.uses if use in full] for each in read}
    names = [use.name for each in read for use in uses[each]]
    found = libraries.describe(names, Detail.SIGNATURE)
    missing = [each for each in found.values() if each.kind is ObjectKind.MISSING]
    near = {name for each in missing for name in (each.longest, each.respelt_name)}
    found.update(libraries.describe(sorted(near - {"", *found}), Detail.EXISTENCE))
    for use in (use for own in uses.values() for use in own if use.on_instance):
        if found[use.name].kind is ObjectKind.MISSING:
            query = NameQuery(use.name, NameKind.INSTANCE_ATTRIBUTE)
            if not find_names(libraries.of(use.name), [query])[query].is_absent:
                found[use.name] = replace(found[use.name], kind=ObjectKind.UNKNOWABLE, near=())
    judge = _CodeJudge(context, found, Respelling(uses, found, context.files))
    return {each: judge.block(each, uses.get(each, each.uses)) for each in requests}


def _without_other_results(full: dict[Use, Use], libraries: Libraries) -> dict[Use, Use]:
    """Less the methods that are called on what a function returns, which may be anything."""
    makers = {use: own.name.rpartition(".")[0] for use, own in full.items() if use.on_instance}
    found = libraries.describe(makers.values(), Detail.SIGNATURE)
    others = {use for use, name in makers.items() if found[name].kind is not ObjectKind.CLASS}
    return {use: own for use, own in full.items() if use not in others}


def _absent(missing: Description) -> str:
    return f"{missing.longest}.{missing.absent_part}"


class _CodeJudge:
    def __init__(
        self, context: Context, found: dict[str, Description], respelling: Respelling
    ) -> None:
        self._context, self._found, self._respelling = context, found, respelling
        #: The guesses that have excused a use of the block being judged.
        self._excused_by: set[str] = set()

    def block(self, request: CodeRequest, uses: Sequence[Use]) -> CodeResult:
        self._excused_by = set(request.excused_by)
        return replace(self._result(request, uses), excused_by=tuple(sorted(self._excused_by)))

    def _result(self, request: CodeRequest, uses: Sequence[Use]) -> CodeResult:
        reporter, skips = self._context.reporter, self._context.skips
        failed: dict[str, None] = {}
        doubts, reasons, checked = [], [skips.why(request.place)], []
        for use in uses:
            place = Place(request.place.page, request.place.path, use.line)
            reason = skips.why(request.place, use.name)
            doubt = "" if reason else self._use(request, use, place, failed)
            reasons.append(reason)
            doubts.append(doubt)
            if not reason:
                checked.append(use.name)
                reporter.note_library(place, use.name)
            if reason or self._found[use.name].kind is ObjectKind.UNAVAILABLE:
                parts = use.name.split(".")
                for length in range(1, len(parts) + 1):  # A finding may be about any of them.
                    self._context.coverage.skip(place, ".".join(parts[:length]))
        names = tuple(dict.fromkeys((*failed, *checked)))
        if failed:
            return CodeResult(Status.FAILED, "", names)
        if any(reasons):
            return CodeResult(Status.SKIPPED, next(filter(None, reasons)), names)
        if request.syntax:
            reporter.add(request.syntax[0], "code block", request.syntax[1])
            return CodeResult(Status.FAILED)
        if not uses:
            reason = request.obstacle or "none of its names leads into an installed library"
            return CodeResult(Status.UNVERIFIED, reason)
        doubt = next(filter(None, doubts), "")
        return CodeResult(Status.UNVERIFIED if doubt else Status.VERIFIED, doubt, names)

    def _use(self, request: CodeRequest, use: Use, place: Place, failed: dict[str, None]) -> str:
        """Record its fault, if it has one. Else return any doubt about it."""
        reporter, found = self._context.reporter, self._found[use.name]
        if not found.exists and found.kind is not ObjectKind.MISSING:
            return found.why_unchecked
        outcome: Problem | str = ""
        if use.call and found.exists:
            outcome = judge_call(use.call, Live.of(found), use.on_instance)
        if found.exists and not isinstance(outcome, Problem):
            return outcome
        version = self._context.libraries.of(use.name).version
        if use.release and not f"{version}.".startswith(f"{use.release.number}."):
            self._excused_by.add(use.release.guess)
            return f"the page says that its use of {use.name} is for another release"
        if isinstance(outcome, Problem):
            reporter.add(place, use.name, reporter.looked_in(outcome, use.name, found.where))
            failed[use.name] = None
            return ""
        absent = _absent(found)
        if self._found[found.longest].kind not in (ObjectKind.MODULE, ObjectKind.CLASS):
            return f"{absent} may exist only while a program runs"
        if absent.count(".") < use.imported and not use.is_import:
            return f"the import of {absent} fails"  # That is the one finding.
        if absent not in failed:
            edits = self._respelling.edits(request, absent)
            reporter.require(place, absent, replace(found, name=absent), edits=edits)
            failed[absent] = None
        return ""
