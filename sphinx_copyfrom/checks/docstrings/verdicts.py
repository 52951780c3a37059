"""Judge one object's docstrings, and place each fault at its line of the source file."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ...core import limits
from ...core.names import top_level
from ...library.description import Description, ObjectKind
from ...model.findings import Problem, Status
from ...signatures.docstring_entries import ParsedDocstring
from ...signatures.live import Live
from ...signatures.model import Parameter, Signature, SignatureOrigin
from ...worker.protocol.describe import WrittenDocstring
from ...worker.protocol.names import NameAnswer, NameQuery
from . import other_sections
from .comparison import DocstringComparison, DocstringMismatch
from .model import DocstringFault, DocstringResult, Rewording

#: How many characters before a word are kept, to tell it from other occurrences on its line.
_CONTEXT = 10


def queries(found: Description) -> list[NameQuery]:
    """Return the names in an object's docstrings that ``verdict`` needs the answers for."""
    return [
        entry.query
        for docstring in _own_docstrings(found)
        for entry in other_sections.named_entries(docstring, found)
    ]


def verdict(
    found: Description, ignored: Collection[str], answers: Mapping[NameQuery, NameAnswer]
) -> DocstringResult:
    """Return the result of comparing an object's docstrings with the object."""
    result = _of_parameters(found, ignored)
    placed, is_confirmed = list(result.faults), False
    doubts: list[str] = []
    for docstring, written in _own_docstrings(found).items():
        faults = list(other_sections.result_faults(docstring, found))
        for entry in other_sections.named_entries(docstring, found):
            answer = answers[entry.query]
            faults += filter(None, [entry.fault(answer)])
            doubts += filter(None, [entry.doubt(answer)])
            is_confirmed |= answer.exists
        placed += (_place(fault, written, found) for fault in faults)
    if placed:
        return replace(result, status=Status.FAILED, reason="", faults=tuple(placed))
    if result.status in (None, Status.PASSED) and doubts:
        return replace(result, status=Status.UNVERIFIED, reason=doubts[0])
    return DocstringResult(Status.PASSED) if is_confirmed and not result.status else result


def _own_docstrings(found: Description) -> dict[ParsedDocstring, WrittenDocstring]:
    """Return the docstrings that were written for this object, and not inherited or borrowed."""
    return {
        ParsedDocstring(docstring.text): docstring
        for docstring in found.docstrings
        if docstring.is_own and found.written_for is None and not _is_foreign(docstring, found)
        if len(docstring.text) <= limits.DOCSTRING_CHARACTERS
    }


def _of_parameters(found: Description, ignored: Collection[str]) -> DocstringResult:
    """Return the result of comparing an object's docstrings with its signatures."""
    if any(len(docstring.text) > limits.DOCSTRING_CHARACTERS for docstring in found.docstrings):
        reason = f"it is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters"
        return DocstringResult(Status.SKIPPED, reason)
    written = {ParsedDocstring(docstring.text): docstring for docstring in found.docstrings}
    with_lists = [docstring for docstring in written if docstring.entries or docstring.unread]
    if not with_lists or found.kind in (ObjectKind.VALUE, ObjectKind.MODULE):
        return DocstringResult(None)
    if all(_is_foreign(written[docstring], found) for docstring in with_lists):
        return DocstringResult(Status.SKIPPED, "its docstring is another package's")
    if not any(docstring.entries for docstring in with_lists):
        return DocstringResult(Status.SKIPPED, "no entry of its list of parameters can be read")
    live = Live.of(found)
    if not live.signatures:
        return DocstringResult(Status.SKIPPED, "it has no signature that names its parameters")

    comparison = DocstringComparison([*written], live, ignored)
    faults = comparison.faults
    doubt = comparison.doubt
    if faults and not live.is_live:
        faults, doubt = [], f"only {live.source} says otherwise: {faults[0].sentence}"
    elif faults and found.written_for is not None:
        # A borrowed docstring has only the faults that it has in its original function too.
        parameters = tuple(Parameter(**vars(parameter)) for parameter in found.written_for)
        original = Live(found, (Signature(parameters, SignatureOrigin.LIVE),))
        shared = {
            fault.about for fault in DocstringComparison([*written], original, ignored).faults
        }
        doubt = f"its docstring was written for another function: {faults[0].sentence}"
        faults = [fault for fault in faults if fault.about in shared and parameters]
    placed = tuple(
        _place(fault, written[fault.docstring], found)
        for fault in faults
        if not _is_foreign(written[fault.docstring], found)
    )
    excused_by = tuple(sorted(comparison.excused_by))
    if placed:
        return DocstringResult(Status.FAILED, "", placed, excused_by)
    return DocstringResult(Status.UNVERIFIED if doubt else Status.PASSED, doubt, (), excused_by)


def _is_foreign(docstring: WrittenDocstring, found: Description) -> bool:
    """Return whether a docstring is written in another package than its object's."""
    package = docstring.file.partition("/")[0].removesuffix(".py")
    return bool(package) and package.strip("_") != top_level(found.name).strip("_")


def _place(
    fault: DocstringMismatch, written: WrittenDocstring, found: Description
) -> DocstringFault:
    """Return a fault with its message, its line in the file and its fix."""
    message = f"The docstring of {found.name} {fault.sentence}.\n{fault.advice}"
    problem = Problem(fault.kind, message, fault.about, cause=f"the docstring {fault.sentence}")
    if not written.shifts:  # The docstring is in no file, so the fault goes to the definition.
        return DocstringFault(problem, found.file if found.line else "", found.line, is_own=False)
    line = _file_line(written, fault.line)
    author = written.qualname.removesuffix(".__init__").removesuffix(".__new__")
    is_own = written.is_own and found.name.endswith(f".{author}")
    # Text that is written elsewhere gets no fix, as it may be right for other objects that have it.
    fix = tuple(_rewordings(fault, written)) if written.is_own else ()
    return DocstringFault(problem, written.file, line, is_own, fix)


def _rewordings(fault: DocstringMismatch, written: WrittenDocstring) -> Iterator[Rewording]:
    docstring = fault.docstring
    for span, new in fault.fix:
        index = docstring.line_at(span.start)
        line_start = docstring.text[docstring.starts[index] : span.start]
        before = line_start[-_CONTEXT:].rpartition("  ")[2].lstrip()
        yield Rewording(_file_line(written, index), before, docstring.text[span], new)


def _file_line(written: WrittenDocstring, index: int) -> int:
    """Return the file's line for a line of the docstring.

    Lines that a template filled in get the line of the template's placeholder.
    """
    earlier = (shift for shift in written.shifts if shift[0] <= index)
    start, start_line = max(earlier, default=written.shifts[0])
    line = start_line + index - start
    later = [file_line for at, file_line in written.shifts if at > index and file_line > start_line]
    if later:
        line = min(line, later[0] - 1)
    return max(start_line, line)
