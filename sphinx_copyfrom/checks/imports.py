"""Report what a document was to show, and what no other check can see since it was not read."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..core.names import top_level
from ..engine.check import Check, Context
from ..engine.coverage import BlockUse
from ..library.description import Detail
from ..model.document import Document, ImportFailure, UnreadBlock
from ..model.findings import Finding, Problem, cause_in, quote, shorten
from ..model.kinds import IMPORT
from ..model.settings import Settings
from ..readers.import_errors import absent_module, blames_the_name, telling_line
from ..worker.run import packages

#: In the name of a module that is private, or of one platform.
_NOT_FOR_ALL = re.compile(r"\._|[._](?:win(?:32|dows)?|osx|macosx?|darwin|linux)(?![a-z])")
_Unread = ImportFailure | UnreadBlock


class ImportCheck(Check[_Unread, None]):
    request_types = (ImportFailure, UnreadBlock)
    order = 950

    def collect(self, document: Document, settings: Settings) -> Iterator[_Unread | Finding]:
        yield from document.import_failures
        yield from document.unread_blocks
        if settings.check_examples or settings.check_code:
            yield from document.broken_blocks

    def judge(self, requests: Sequence[_Unread], context: Context) -> Mapping[_Unread, None]:
        unread = [each for each in requests if isinstance(each, UnreadBlock)]
        for block in unread:
            context.coverage.note(block.place, BlockUse("left", block.reason))
        if unread:
            reasons = shorten("; ".join(dict.fromkeys(block.reason for block in unread)), 300)
            context.remark(f"Some included text was not checked: {reasons}.")
        failures = (each for each in requests if isinstance(each, ImportFailure))
        left = []
        for failure in (f for f in failures if not context.skips.why(f.place, f.name)):
            if _is_for_elsewhere(failure):
                left.append(failure.name)
            else:
                _report(failure, context)
        if left:
            names = shorten(", ".join(left), 300)
            context.remark(f"Not checked, since they cannot be imported here: {names}.")
        return dict.fromkeys(requests)


def _is_for_elsewhere(failure: ImportFailure) -> bool:
    """Return whether a module seems to be a program or for another platform."""
    if failure.is_wanted or failure.raised.startswith(("SyntaxError", "IndentationError")):
        return False
    if failure.may_be_script:
        return True
    absent = absent_module(failure.raised)
    is_standard = top_level(absent) in sys.stdlib_module_names
    return is_standard or any(map(_NOT_FOR_ALL.search, (failure.name, absent)))


def _report(failure: ImportFailure, context: Context) -> None:
    place, name, raised = failure.place, failure.name, failure.raised
    if failure.lacks_text:
        error = context.libraries.describe([name], Detail.EXISTENCE)[name].error
        raised = telling_line(name, error or f"{raised} (sphinx-build shows its text)")
    library, package = top_level(name), absent_module(raised)
    message = f"{name} cannot be imported, so its docstrings are not checked:\n{quote(raised)}"
    problem = Problem(IMPORT, message, name, cause=cause_in(raised))
    if package != library and not place.path.endswith(".py") and blames_the_name(name, raised):
        context.reporter.add(place, name, problem.with_advice("Correct the name."))
        return
    absent = packages.absent(ModuleNotFoundError(name=package), library)
    if absent and absent.extra:
        context.remark(f"Some modules need {package}: install {absent.extra} to check them.")
    elif not (package and context.settings.library(top_level(package)).optional):
        advice = f"Install {package}, or check its spelling." if package else "Cure that error."
        # All that fails for the same reason is one finding.
        problem = replace(problem, detail=re.sub(r" \(.*", "", raised))
        context.reporter.add_once(place, library, problem.with_advice(advice))
