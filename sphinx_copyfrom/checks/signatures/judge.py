"""Hold a hand-written signature and parameter list against the library."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from ...core.codec import digest
from ...core.findings import (
    NOWHERE,
    MalformedError,
    Problem,
    Status,
    Verdict,
    did_you_mean,
    shorten,
)
from ...engine.ledger import Ledger
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...signatures.fit import best_fit, may_be_left_out, read
from ...signatures.live import Live
from ...signatures.model import Origin, Signature
from .model import SIGNATURE, SignatureRequest

#: The parameter or rule, for the baseline, and the sentence.
_Fault = tuple[str, str]


def check_signatures(
    requests: Collection[SignatureRequest], libraries: Libraries, ledger: Ledger
) -> dict[SignatureRequest, Status]:
    described = libraries.describe([request.name for request in requests], Detail.SIGNATURE)
    statuses = {}
    for request in requests:
        found = described[request.name]
        if not ledger.require(request.place, request.name, found):
            missing = found.kind is ObjectKind.MISSING
            statuses[request] = Status.FAILED if missing else Status.UNVERIFIED
            continue
        library = libraries.of(request.name)
        ignored = library.settings.ignore_parameters
        key = digest("signature", replace(request, place=NOWHERE), found, ignored)
        if (verdict := library.recall(Verdict, key)) is None:
            verdict = _judge(request, found, ignored)
            library.remember(key, verdict)
        if verdict.problem:
            ledger.add(request.place, request.name, verdict.problem)
        statuses[request] = verdict.status
    return statuses


def _judge(request: SignatureRequest, found: Description, ignored: Collection[str]) -> Verdict:
    if found.kind in (ObjectKind.VALUE, ObjectKind.MODULE):
        return Verdict(Status.UNVERIFIED)
    live = Live.of(found)
    if problem := _problem(request, live, ignored):
        return Verdict(Status.FAILED, problem=problem)
    return Verdict(Status.VERIFIED if live.is_complete else Status.UNVERIFIED)


def _problem(request: SignatureRequest, live: Live, ignored: Collection[str]) -> Problem | None:
    exact = [each for each in live.signatures if each.origin is not Origin.DOCSTRING]
    faults: list[_Fault] = []
    best = exact[0] if exact else None
    for text in request.written:
        try:
            page = read(text, live)
        except MalformedError as error:
            faults.append(("unreadable", f"the signature is not Python: {error}"))
            continue
        if page is not None and (fit := best_fit(page, live, ignored)):
            best = fit.real
            faults += [(fault.about, fault.sentence) for fault in fit.faults]
    if best and request.listed is not None:
        said = {name for name, _ in faults}
        in_list = _in_list(request.listed, request.mentioned, best, live, ignored)
        faults += [fault for fault in in_list if fault[0] not in said]
    if not faults:
        return None
    lines = [f"The page's signature or parameter list of {request.name} is not the library's:"]
    lines += [f"- {sentence}" for sentence in dict.fromkeys(text for _, text in faults)]
    lines += [f"The page has:  {shorten(' '.join(text.split()), 600)}" for text in request.written]
    if best:
        lines.append(f"The library has, and the page should have:  {request.name}{best}")
    detail = " ".join(sorted({name for name, _ in faults if name}))
    return Problem(SIGNATURE, "\n".join(lines), detail)


def _in_list(
    listed: tuple[str, ...],
    mentioned: tuple[str, ...],
    real: Signature,
    live: Live,
    ignored: Collection[str],
) -> Iterator[_Fault]:
    unlisted = [name for name in real.by_name if name not in listed]
    takes_more = any(parameter.is_variadic for parameter in real.parameters)
    for name in listed:
        if live.lacks(name) and name not in ("self", "cls") and not takes_more:
            hint = did_you_mean(name, unlisted)
            yield name, f"the list has '{name}', which the library does not.{hint}"
    for name in unlisted:
        if name not in mentioned and not may_be_left_out(real.by_name[name], ignored):
            yield name, f"the list lacks '{name}'"
