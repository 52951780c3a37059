"""Report the result of one marker."""

from __future__ import annotations

import ast
from dataclasses import replace
from pathlib import Path

from ....engine.check import Context
from ....examples.kinds import MISSING_EXAMPLE
from ....examples.reporting import note_use, report
from ....examples.session import SourceMap, editable_path
from ....examples.sources.selection import Examples, NoExampleError, Reference
from ....library.library import Library
from ....library.staleness import in_checkout
from ....model.findings import Problem
from ....model.kinds import MISSING_OBJECT, SYNTAX
from . import fixes
from .model import ExampleRequest, ExampleResult

_STALE = "The source checkout has this example, so the install is stale: install it again."
_PAST_THE_END = (
    ":emphasize-lines: names line {}, but the example of {} has {}.\nCorrect the option."
)


def record(
    request: ExampleRequest, reference: Reference, result: ExampleResult, context: Context
) -> None:
    """Report a marker's problems with their fixes, and record its coverage."""
    library, reporter = context.libraries.of(reference.name), context.reporter
    problem, place = result.checked.problem, request.place
    if problem and problem.kind in (MISSING_EXAMPLE, MISSING_OBJECT):
        where, meant = "", result.meant
        if problem.kind == MISSING_EXAMPLE:
            where = f"{result.file}:{result.line}" if result.line else result.file
            if _checkout_has(library, reference, result):
                problem, meant = replace(problem, message=f"{problem.message}\n{_STALE}"), ""
        edits = fixes.edits_for(request, meant, context.files)
        reporter.add(place, result.ref, reporter.looked_in(problem, library.name, where), edits)
    else:
        origin = SourceMap("docstring")
        if result.origin:
            origin = replace(result.origin, path=editable_path(library, result.file))
        report(result.checked, origin, place, result.ref, library.name, context)
    if result.code and result.language in ("python", "pycon"):
        note_use(result.checked, place, context)
    if result.code and request.emphasized > (length := result.code.count("\n") + 1):
        message = _PAST_THE_END.format(request.emphasized, result.ref, length)
        reporter.add(place, result.ref, Problem(SYNTAX, message, "emphasize"))


def _checkout_has(library: Library, reference: Reference, result: ExampleResult) -> bool:
    original = in_checkout(library, result.file)
    return original is not None and _file_has_example(original, result.qualname, reference)


def _file_has_example(file: Path, qualname: str, reference: Reference) -> bool:
    """Return whether a file of the ``source`` checkout has the example, without importing it."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return False
    owners: list[ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef] = [tree]
    for name in filter(str.isidentifier, qualname.split(".")):
        owners = [
            node
            for owner in owners
            for node in ast.walk(owner)
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef)
            and node.name == name
        ]
    for owner in owners:
        try:
            Examples(ast.get_docstring(owner) or "").select(reference)
        except NoExampleError:
            continue
        return True
    return False
