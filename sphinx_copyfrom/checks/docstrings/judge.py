"""Give each docstring its verdict, and each of its faults one finding."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.codec import digest
from ...engine.check import Context
from ...examples.session import editable_path
from ...library.description import Detail, ObjectKind
from ...model.findings import Place, Status
from ...model.kinds import Kind
from . import fixes
from .model import UNDOCUMENTED, DocstringFault, DocstringRequest, DocstringResult
from .verdicts import verdict


def check_docstrings(
    requests: Sequence[DocstringRequest], context: Context
) -> dict[DocstringRequest, DocstringResult]:
    reasons = {each: context.skips.why(each.place, each.name) for each in requests}
    by_name = _results([each.name for each in requests if not reasons[each]], context)
    results = {
        each: DocstringResult(Status.SKIPPED, why) if why else _as_shown(each, by_name[each.name])
        for each, why in reasons.items()
    }
    faults = [(each, fault) for each, result in results.items() for fault in result.faults]
    # Many objects may show one docstring. The one in whose definition it stands answers for it.
    faults.sort(key=lambda pair: (not pair[1].is_own, not pair[1].fix, pair[0].name, pair[0].place))
    seen: set[tuple[str, int, Kind, str]] = set()
    for request, fault in faults:
        key = (fault.file or request.name, fault.line, fault.problem.kind, fault.problem.detail)
        if key not in seen:
            seen.add(key)
            _report(request, fault, context)
    for request, result in results.items():
        if result.status is Status.SKIPPED:
            context.coverage.skip(request.place, request.name)
    return results


def _as_shown(request: DocstringRequest, result: DocstringResult) -> DocstringResult:
    """Parameters that the page's signature hides need no entry."""
    if not (request.shown and result.faults):
        return result
    visible = set(re.findall(r"\w+", request.shown))
    faults = tuple(
        each
        for each in result.faults
        if each.problem.kind != UNDOCUMENTED or visible.intersection(each.problem.detail.split())
    )
    return replace(result, faults=faults) if faults else DocstringResult(Status.PASSED)


def _results(names: Sequence[str], context: Context) -> dict[str, DocstringResult]:
    libraries = context.libraries
    ignored = {name: libraries.of(name).settings.ignore_parameters for name in names}
    keys = {name: digest("docstring", name, ignored[name]) for name in names}
    recalled = {name: libraries.of(name).recall(DocstringResult, keys[name]) for name in keys}
    results = {name: result for name, result in recalled.items() if result}
    waiting = [name for name in keys if name not in results]
    for name, found in libraries.describe(waiting, Detail.CLAIMS).items():
        if found.exists:
            results[name] = verdict(found, ignored[name])
        else:
            # Autodoc has seen it, through a mock or something else that only conf.py sets up.
            is_missing = found.kind is ObjectKind.MISSING
            why = (
                f"importing {found.longest} does not give it" if is_missing else found.why_unchecked
            )
            results[name] = DocstringResult(Status.SKIPPED, why)
        if found.kind is not ObjectKind.UNAVAILABLE:
            libraries.of(name).remember(keys[name], results[name])
    return results


def _report(request: DocstringRequest, fault: DocstringFault, context: Context) -> None:
    library, place = context.libraries.of(request.name), request.place
    editable = editable_path(library, fault.file) if fault.file else ""
    path = editable or os.path.join(os.path.dirname(library.place), fault.file)
    if os.path.isfile(path):
        place = Place(place.page, path, fault.line)
    file = context.files.get(editable) if editable and fault.fix else None
    edits = fixes.edits(fault.fix, file, context.files) if file else []
    context.reporter.add(place, request.name, fault.problem, edits)
