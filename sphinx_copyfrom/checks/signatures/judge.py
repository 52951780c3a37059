"""Give each hand-written object its verdict, its finding and its mend."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...core.codec import digest
from ...core.findings import Status, Verdict
from ...engine.check import Context
from ...library.description import Description, Detail, ObjectKind
from ...signatures.live import Live
from . import constants, descriptions
from .comparison import Comparison
from .mend import mend
from .model import SignatureRequest


def check_signatures(
    requests: Sequence[SignatureRequest], context: Context
) -> dict[SignatureRequest, Verdict]:
    libraries, ledger = context.libraries, context.ledger
    reasons = {each: context.skips.why(each.place, each.name) for each in requests}
    verdicts = {each: Verdict(Status.SKIPPED, why) for each, why in reasons.items() if why}
    requests = [each for each in requests if each not in verdicts]
    described = libraries.describe([each.name for each in requests], Detail.SIGNATURE)
    # An object whose name is mended has the rest mended with it.
    respelt = [each.respelt_name for each in described.values() if each.respelt]
    described.update(libraries.describe(respelt, Detail.SIGNATURE))

    comparisons: dict[SignatureRequest, Comparison] = {}
    for request in requests:
        found, library = described[request.name], libraries.of(request.name)
        meant = described.get(found.respelt_name, found)
        ignored = library.settings.ignore_parameters
        if not meant.exists:
            ledger.require(request.place, request.name, found)
            verdicts[request] = _of_absent(found)
        elif found.exists and (known := library.recall(Verdict, _key(request, found, ignored))):
            verdicts[request] = known
        else:
            comparisons[request] = Comparison(request, Live.of(meant), ignored)

    looked_up = constants.look_up(list(comparisons.values()), libraries)
    entries = descriptions.of([each for each in looked_up if each.list_changes.added], libraries)
    for request, comparison in zip(comparisons, looked_up, strict=True):
        found, verdict = described[request.name], comparison.verdict
        if found.exists and not verdict.problem:
            libraries.of(request.name).remember(_key(request, found, comparison.ignored), verdict)
            verdicts[request] = verdict
            continue
        made = mend(comparison, found, entries.get(comparison.name, {}), context.files)
        if ledger.require(request.place, request.name, found, edits=made.edits):
            assert verdict.problem
            message = "\n".join((verdict.problem.message, *made.remarks))
            problem = replace(verdict.problem, message=message)
            ledger.add(request.place, request.name, problem, made.edits)
        verdicts[request] = Verdict(Status.FAILED)
    return verdicts


def _of_absent(found: Description) -> Verdict:
    if found.kind is ObjectKind.MISSING:
        return Verdict(Status.FAILED)
    return Verdict(Status.UNVERIFIED, found.why_unchecked)


def _key(request: SignatureRequest, found: Description, ignored: Sequence[str]) -> str:
    said = (request.written, request.listed, request.mentioned, request.beside)
    return digest("signature", said, found, ignored)
