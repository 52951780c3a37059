"""Check all the mappings of a site."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import cache

from ...core.findings import Problem, Status
from ...core.names import is_dotted_name
from ...engine.ledger import Ledger
from ...library.description import Description, Detail, ObjectKind
from ...library.libraries import Libraries
from ...signatures.live import Live
from . import expressions
from .judge import judge
from .model import MAPPING, MappingRequest, MappingResult


def check_mappings(
    requests: Collection[MappingRequest], libraries: Libraries, ledger: Ledger
) -> dict[MappingRequest, MappingResult]:
    names = [side.name for r in requests for side in (r.source, r.target) if side]
    described = libraries.describe(filter(is_dotted_name, names), Detail.SIGNATURE)

    @cache
    def live(name: str) -> Live:
        # A target may be absent, or a literal such as 'bilinear'.
        return Live.of(described.get(name) or Description(name, ObjectKind.UNKNOWABLE))

    results = {}
    first: dict[str, MappingRequest] = {}
    for request in requests:
        source, target = (
            live(request.source.name),
            live(request.target.name if request.target else ""),
        )
        found = [
            described[name]
            for name in (source.description.name, target.description.name)
            if name in described
        ]
        ignored = {
            name for each in found for name in libraries.of(each.name).settings.ignore_parameters
        }
        result, problem = judge(request, source, target, ignored)
        ledger.require(
            request.place,
            request.ref,
            *found,
            optional=bool(request.own_text and request.own_text.optional),
        )
        if missing := [each.name for each in found if each.kind is ObjectKind.MISSING]:
            result = replace(result, status=Status.FAILED, reason=f"{missing[0]} does not exist")
        for row, fault in expressions.faults(request, source):
            ledger.add(replace(request.place, line=row.line, last=0), request.ref, fault)
            if result.status is Status.VERIFIED:
                result = replace(result, status=Status.UNVERIFIED, reason="a row cannot be read")
        earlier = first.setdefault(request.ref, request)
        if earlier is not request and (
            request.is_first or earlier.place.page != request.place.page
        ):
            problem = _twice(request, earlier, problem)
            result = replace(result, status=Status.FAILED, reason="it is mapped twice")
        if problem:
            ledger.add(request.place, request.ref, problem)
        results[request] = result
    return results


def _twice(request: MappingRequest, earlier: MappingRequest, other: Problem | None) -> Problem:
    message = (
        f"{request.ref} is mapped twice: also on {earlier.place.page}, line {earlier.place.line}.\n"
        "Keep one of the two, and link to it."
    )
    if other:
        return Problem(MAPPING, f"{message}\n{other.message}", f"twice {other.detail}")
    return Problem(MAPPING, message, "twice")
