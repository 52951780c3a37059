"""Check the defaults in the signatures that a mapping page spells out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..engine.check import Check, Context
from ..model.document import Request
from ..model.findings import Problem, Status, joined
from ..model.kinds import SIGNATURE
from ..model.settings import Settings
from ..porting.model.mapping import MappingRequest, parsed
from ..porting.model.result import MappingResult
from ..signatures.live import Live
from ..signatures.model import Agreement, Parameter, compare_written, parameters_named
from .mapping_page import PagePair
from .rules.corrections import Corrections
from .rules.model import Correction


@dataclass(frozen=True, slots=True)
class _FalseDefault:
    """A parameter as a page's signature shows it, and as the library has it."""

    side: int
    live: Live
    written: Parameter
    actual: Parameter

    @property
    def sentence(self) -> str:
        truth = "required" if self.actual.is_required else str(self.actual)
        return (
            f"{self.live.description.name} is shown with {self.written}, "
            f"but in {self.live.source} it is {truth}."
        )


class WrittenDefaults(Check[Request, None]):
    """The check that fails a mapping whose page shows a false default. It has no requests."""

    request_types = ()
    order = 360

    def is_on(self, settings: Settings) -> bool:
        return settings.check_signatures

    def judge(self, requests: Sequence[Request], context: Context) -> Mapping[Request, None]:
        corrections = Corrections(context)
        for request in context.requests_of(MappingRequest) if self.is_on(context.settings) else ():
            result: MappingResult = context.results[request]
            faults = list(_false_defaults(request, result))
            if not faults or context.skips.why(request.place, *request.sides):
                continue
            lines = [f"The page's signatures for {request.ref} show false defaults:"]
            lines += [f"- {fault.sentence}" for fault in faults]
            lines.append("Correct them, and any note that repeats them.")
            detail = " ".join(sorted({f"default:{fault.written.name}" for fault in faults}))
            cause = joined(f"the default of '{fault.written.name}' is false" for fault in faults)
            problem = Problem(SIGNATURE, "\n".join(lines), detail, cause=cause)
            edits = corrections.edits(request.place.path, _correction(request, faults, context))
            context.reporter.add(request.place, request.ref, problem, edits)
            if result.status is not Status.FAILED:
                result = replace(result, status=Status.FAILED, reason="it shows a false default")
            context.results[request] = replace(result, is_contradicted=True)
        return {}


def _false_defaults(request: MappingRequest, result: MappingResult) -> Iterator[_FalseDefault]:
    lives = (result.matched.source, result.matched.target)[: len(request.sides)]
    for side, live in enumerate(lives):
        for name, shown in map(parsed, request.written(side)):
            for written in shown.parameters if name == live.description.name else ():
                actual = parameters_named(written.name, live.signatures)
                if actual and all(_contradicts(live, each, written) for each in actual):
                    yield _FalseDefault(side, live, written, actual[0])


def _contradicts(live: Live, actual: Parameter, written: Parameter) -> bool:
    """Return whether a parameter of the library shows that the page's default is false."""
    if written.default is None or actual.is_variadic:
        return False  # A page may leave a default out.
    if not live.is_live:
        # A stub or a docstring has None, or nothing, for many a default that compiled code chooses.
        pair = (actual, written)
        if not all(each.has_literal_default and each.shown_default != "None" for each in pair):
            return False
    return compare_written(written, actual) is Agreement.DIFFERENT


def _correction(
    request: MappingRequest, faults: list[_FalseDefault], context: Context
) -> Correction | None:
    """Return the signatures with their true defaults, unless the page also tells of a default."""
    file, pair = context.files.get(request.place.path), request.handwritten
    if not (file and isinstance(pair, PagePair)):
        return None
    first, lines = pair.layout.first, list(file.lines[: pair.layout.last])
    told = [line for line in lines[first:] if "默认" in line]
    for fault in faults:
        name, actual = fault.written.name, fault.actual
        if not (fault.live.is_live and actual.has_literal_default):
            return None
        if any(re.search(rf"(?<!\w){name}(?!\w)", line, re.ASCII) for line in told):
            return None
        shown = re.compile(
            rf"(?<!\w)({name} *= *){re.escape(fault.written.default or '')}(?= *[,)])"
        )
        start = pair.layout.fences[fault.side]
        number = next((n for n in range(start, len(lines)) if shown.search(lines[n])), None)
        if number is None or any("```" in line for line in lines[start:number]):
            return None
        new = (actual.shown_default or "").replace("\\", r"\\")
        lines[number] = shown.sub(rf"\g<1>{new}", lines[number], count=1)
    return Correction(first, file.lines[first - 1 : len(lines)], tuple(lines[first - 1 :]))
