"""Give each docstring its verdict, and each of its faults one finding with its fix."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...core.codec import digest
from ...core.names import top_level
from ...engine.check import Context
from ...examples.session import editable_path
from ...library.description import Detail, ObjectKind
from ...library.presence import find_names
from ...model.edits import Edit, Replacement, TextFile, TextFiles, replace_spans
from ...model.findings import Place, Status
from ...model.kinds import Kind
from ...worker.protocol.names import NameQuery
from .model import UNDOCUMENTED, DocstringFault, DocstringRequest, DocstringResult, Rewording
from .verdicts import queries, verdict

#: Text that would mean something else in a string literal, or in a template.
_UNSAFE = re.compile(r"""[\\%{}\n]|'''|\"\"\"""")
#: The start of a string that is not triple-quoted, and so ends at the next such quote.
_SINGLE_QUOTES = re.compile(r"""\s*(?:(?:def|class) .*: *)?[rRuU]?(['"])(?!\1\1)""")
_TRIPLE_QUOTES = re.compile("'{3,}|\"{3,}")


def check_docstrings(
    requests: Sequence[DocstringRequest], context: Context
) -> dict[DocstringRequest, DocstringResult]:
    """Return the result for each request, and report the findings."""
    reasons = {request: context.skips.why(request.place, request.name) for request in requests}
    by_name = _results([request.name for request in requests if not reasons[request]], context)
    results = {}
    for request, why in reasons.items():
        if why:
            results[request] = DocstringResult(Status.SKIPPED, why)
        else:
            results[request] = _without_hidden_parameters(request, by_name[request.name])
    faults = [(request, fault) for request, result in results.items() for fault in result.faults]
    faults.sort(key=lambda pair: _precedence(*pair))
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


def _precedence(request: DocstringRequest, fault: DocstringFault) -> tuple[bool, bool, str, Place]:
    """Rank the objects that share a docstring, so that the one that defines it is reported."""
    return not fault.is_own, not fault.fix, request.name, request.place


def _without_hidden_parameters(
    request: DocstringRequest, result: DocstringResult
) -> DocstringResult:
    """Drop the faults about missing entries for parameters that the page's signature hides."""
    if not (request.shown and result.faults):
        return result
    visible = set(re.findall(r"\w+", request.shown))
    faults = tuple(
        fault
        for fault in result.faults
        if fault.problem.kind != UNDOCUMENTED or visible.intersection(fault.problem.detail.split())
    )
    return replace(result, faults=faults) if faults else DocstringResult(Status.PASSED)


def _results(names: Sequence[str], context: Context) -> dict[str, DocstringResult]:
    """Return the result for each object's name, from the cache where possible."""
    libraries = context.libraries
    ignored = {name: libraries.of(name).settings.ignore_parameters for name in names}
    keys = {name: digest("docstring", name, ignored[name]) for name in names}
    cached = {name: libraries.of(name).recall(DocstringResult, keys[name]) for name in keys}
    results = {name: result for name, result in cached.items() if result}
    uncached = [name for name in keys if name not in results]
    described = libraries.describe(uncached, Detail.CLAIMS)
    asked: dict[str, list[NameQuery]] = defaultdict(list)
    for name, found in described.items():
        asked[top_level(name)] += queries(found)
    answers = {top: find_names(libraries.of(top), own) for top, own in asked.items()}
    for name, found in described.items():
        if found.exists:
            results[name] = verdict(found, ignored[name], answers[top_level(name)])
        else:
            why = found.why_unchecked
            if found.kind is ObjectKind.MISSING:
                # Autodoc saw the object through a mock or something else that only conf.py sets up.
                why = f"importing {found.longest} does not give it"
            results[name] = DocstringResult(Status.SKIPPED, why)
        if found.kind is not ObjectKind.UNAVAILABLE:
            libraries.of(name).remember(keys[name], results[name])
    return results


def _report(request: DocstringRequest, fault: DocstringFault, context: Context) -> None:
    """Report a fault at its line of the source file, or on the page if there is no such file."""
    library, place = context.libraries.of(request.name), request.place
    editable = editable_path(library, fault.file) if fault.file else ""
    path = editable or os.path.join(os.path.dirname(library.place), fault.file)
    if os.path.isfile(path):
        place = Place(place.page, path, fault.line)
    file = context.files.get(editable) if editable and fault.fix else None
    edits = _edits(fault.fix, file, context.files) if file else []
    context.reporter.add(place, request.name, fault.problem, edits)


def _edits(rewordings: Sequence[Rewording], file: TextFile, files: TextFiles) -> list[Edit]:
    """Return the edits that fix a finding, or none unless all can be made."""
    replacements = [_locate(rewording, file) for rewording in rewordings]
    made = replace_spans(filter(None, replacements), files)
    for replacement in replacements:
        if replacement not in made or not _keeps_the_string(made[replacement], file):
            return []
    return sorted(set(made.values()))


def _locate(change: Rewording, file: TextFile) -> Replacement | None:
    """Find the words to replace in the file. Return None if that is ambiguous or unsafe."""
    # Backslashes may join several lines of the file into the one of the docstring.
    last = change.line
    while last < len(file.lines) and file.lines[last - 1].endswith("\\"):
        last += 1
    sought = re.compile(rf"{re.escape(change.before)}(?<![\w.])({re.escape(change.old)})(?!\w)")
    lines = enumerate(file.lines[change.line - 1 : last], change.line)
    found = [(number, match) for number, line in lines for match in sought.finditer(line)]
    # Words with no text before them open the line, so their first match is the right one.
    if not found or (len(found) > 1 and change.before) or _UNSAFE.search(change.new):
        return None
    number, match = found[0]
    return Replacement(file.path, number, match.start(1) + 1, change.old, change.new)


def _keeps_the_string(edit: Edit, file: TextFile) -> bool:
    """Return whether the string literal still ends where it did, and can be saved."""
    old, new = "".join(edit.old), "".join(edit.new)
    opening = _SINGLE_QUOTES.match(old)
    if opening and old.count(opening[1]) != new.count(opening[1]):
        return False
    return _TRIPLE_QUOTES.findall(old) == _TRIPLE_QUOTES.findall(new) and file.can_hold(edit)
