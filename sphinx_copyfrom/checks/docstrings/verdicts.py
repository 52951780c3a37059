"""The verdict on one object's docstrings, with each fault at its line of the file."""

from __future__ import annotations

from collections.abc import Collection

from ...core import limits
from ...core.names import top_level
from ...library.description import Description, ObjectKind
from ...model import guesses
from ...model.findings import Problem, Status
from ...signatures.descriptions import Descriptions
from ...signatures.live import Live
from ...signatures.model import Parameter, Signature, SignatureOrigin
from ...worker.protocol.describe import WrittenDocstring
from .comparison import DocstringComparison, DocstringMismatch
from .model import DocstringFault, DocstringResult, Rewording

#: Enough of the text before a word to tell it from its like on the same line.
_CONTEXT = 10


def verdict(found: Description, ignored: Collection[str]) -> DocstringResult:
    if any(len(each.text) > limits.DOCSTRING_CHARACTERS for each in found.docstrings):
        reason = f"it is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters"
        return DocstringResult(Status.SKIPPED, reason)
    written = {Descriptions(each.text): each for each in found.docstrings}
    lists = [each for each in written if each.entries or each.unread]
    if not lists or found.kind in (ObjectKind.VALUE, ObjectKind.MODULE):
        return DocstringResult(None)
    if all(_is_foreign(written[each], found) for each in lists):
        return DocstringResult(Status.SKIPPED, "its docstring is another package's")
    if not any(each.entries for each in lists):
        return DocstringResult(Status.SKIPPED, "no entry of its list of parameters can be read")
    live = Live.of(found)
    if not live.signatures:
        return DocstringResult(Status.SKIPPED, "it has no signature that names its parameters")

    comparison = DocstringComparison([*written], live, ignored)
    faults = comparison.faults
    doubt = comparison.doubt
    if faults and not live.is_live:
        faults, doubt = [], f"only {live.source} says otherwise: {faults[0].sentence}"
    elif faults and any(
        guesses.DOCSTRING_SAYS_COPIED.pattern.search(each.text) for each in written
    ):
        comparison.excused_by.add(guesses.DOCSTRING_SAYS_COPIED.name)
        faults, doubt = [], f"it says that it is another function's: {faults[0].sentence}"
    elif faults and found.written_for is not None:
        parameters = tuple(Parameter(**vars(each)) for each in found.written_for)
        author = Live(found, (Signature(parameters, SignatureOrigin.LIVE),))
        shared = {each.about for each in DocstringComparison([*written], author, ignored).faults}
        doubt = f"its docstring was written for another function: {faults[0].sentence}"
        faults = [each for each in faults if each.about in shared and parameters]
    placed = tuple(
        _placed(each, written[each.docstring], found)
        for each in faults
        if not _is_foreign(written[each.docstring], found)
    )
    excused_by = tuple(sorted(comparison.excused_by))
    if placed:
        return DocstringResult(Status.FAILED, "", placed, excused_by)
    return DocstringResult(Status.UNVERIFIED if doubt else Status.PASSED, doubt, (), excused_by)


def _is_foreign(docstring: WrittenDocstring, found: Description) -> bool:
    package = docstring.file.partition("/")[0].removesuffix(".py")
    return bool(package) and package.strip("_") != top_level(found.name).strip("_")


def _placed(
    fault: DocstringMismatch, written: WrittenDocstring, found: Description
) -> DocstringFault:
    text, name = fault.docstring, found.name
    message = f"The docstring of {name} {fault.sentence}.\n{fault.advice}"
    fix = []
    # Text that is written elsewhere may be right for the other objects that have it.
    for span, new in fault.fix if written.is_own else ():
        index = text.line_at(span.start)
        before = text.text[text.starts[index] : span.start][-_CONTEXT:].rpartition("  ")[2].lstrip()
        fix.append(Rewording(_line(written, index), before, text.text[span], new))
    problem = Problem(fault.kind, message, fault.about, cause=f"the docstring {fault.sentence}")
    if not written.shifts:  # It is in no file, so the object's definition stands for it.
        return DocstringFault(problem, found.file if found.line else "", found.line, False)
    line = _line(written, fault.line)
    author = written.qualname.removesuffix(".__init__").removesuffix(".__new__")
    is_own = written.is_own and name.endswith(f".{author}")
    return DocstringFault(problem, written.file, line, is_own, tuple(fix))


def _line(written: WrittenDocstring, index: int) -> int:
    """Lines that a template filled in get the line of the file that stands for them."""
    start, line = max((s for s in written.shifts if s[0] <= index), default=written.shifts[0])
    later = [each - 1 for at, each in written.shifts if at > index and each > line]
    return max(line, min([line + index - start, *later[:1]]))
