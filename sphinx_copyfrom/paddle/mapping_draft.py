"""``map`` on PaddlePaddle's site: print a first draft of a mapping page in that site's format."""

from __future__ import annotations

from dataclasses import replace

from .. import porting
from ..checks.pages.outline import outline_of
from ..cli.messages import say
from ..core.names import is_dotted_name
from ..engine.baseline import Baseline
from ..engine.check import Context, SiteFacts
from ..engine.coverage import Coverage
from ..engine.registry import Registry
from ..engine.reporter import Reporter
from ..engine.skips import Skips
from ..engine.step import judge
from ..library.libraries import Libraries
from ..model.edits import TextFiles
from ..model.findings import NOWHERE, Finding, Status, shorten
from ..model.settings import Settings
from ..model.translation import MARK
from ..porting import draft as directive
from ..porting.mappings.categories import derive
from ..porting.mappings.site import check_mappings
from ..porting.model.mapping import Category, Handwritten, MappingRequest, Row
from ..porting.model.pairing import Matched
from ..porting.model.result import Behavior, MappingResult
from . import formats
from .mapping_page import read_page
from .mapping_writer import PageWriter
from .notes import NO_CONVERSION
from .plugin import PLUGIN
from .same_code import has_same_name, try_same_code

#: A mapping with this is judged by the rules for a page in a category's folder.
_FILED = Handwritten(
    label="",
    cells=(),
    urls=("", ""),
    signatures=((), ()),
    at_most=False,
    is_first=True,
    optional=False,
    language="zh",
    counts_aliases=True,
)


class NoDraftError(Exception):
    """There is no page to print. The message says why."""


def draft(source: str, target: str, settings: Settings) -> int:
    """Print the page on stdout and what is left to do on stderr. Return the exit status."""
    is_for_paddle = target.startswith("paddle") and not source.startswith("paddle")
    if not (is_for_paddle and is_dotted_name(source) and is_dotted_name(target)):
        return directive.draft(source, target, settings)
    try:
        with Libraries(settings) as libraries:
            writer, findings = checked_draft(source, target, libraries)
    except NoDraftError as error:
        say(str(error))
        return 1
    print(writer.text, end="")
    say("\n".join(_steps(writer)))
    for finding in findings:
        say(f"The draft has a finding at line {finding.place.line}: {finding.message}")
    return 1 if findings else 0


def checked_draft(
    source: str, target: str, libraries: Libraries
) -> tuple[PageWriter, list[Finding]]:
    """Return a page and the findings that a check of it gives. Raises ``NoDraftError``."""
    writer = _writer(source, target, _context(libraries))
    findings, result = _check(writer, libraries)
    if result.difference and not result.remark:  # Nothing on the page explains the difference.
        call = next(call for call in result.calls if call.behavior is Behavior.DIFFERS)
        code = call.source.rpartition("\n")[2]
        writer = writer.with_difference(f"for {shorten(code, 160)}, {result.difference}")
        findings, _ = _check(writer, libraries)
    return writer, findings


def _context(libraries: Libraries) -> Context:
    """Return a context for judging a mapping that is on no page."""
    coverage = Coverage()
    reporter, skips = Reporter(libraries, Baseline(), coverage), Skips((), libraries.settings.skip)
    return Context(libraries, reporter, coverage, skips, TextFiles(), (), SiteFacts())


def _writer(source: str, target: str, context: Context) -> PageWriter:
    """Pair the parameters, and choose the category that the signatures show."""
    request = MappingRequest(NOWHERE, source, target, handwritten=_FILED)
    bare = check_mappings([request], context)[request]
    if context.reporter.findings:
        raise NoDraftError("\n".join(found.message for found in context.reporter.findings))
    if not bare.matched.is_known:
        raise NoDraftError(f"There is no draft, since {bare.reason}. Write the page by hand.")
    # These rows have the pairing choose the source's overload that has the most parameters.
    overloads = bare.matched.source.signatures
    longest = max(overloads, key=lambda signature: len(signature.parameters))
    shared = (name for name in longest.by_name if overloads[1:] and bare.matched.target.has(name))
    request = replace(request, rows=tuple(Row(0, (name,), (name,)) for name in shared))
    guessed = directive.guess_rows(check_mappings([request], context)[request])
    request = replace(request, rows=(*request.rows, *guessed))
    matched = _matched(request, context)
    described = {
        each.parameter.name: each.paragraphs[0]
        for name in request.sides
        for each in outline_of(name, context.libraries).parameters
        if each.paragraphs
    }
    if derive(matched).leanest.strength <= Category.IDENTICAL.strength:
        writer = PageWriter(matched, Category.IDENTICAL, described)
        return _unless_the_same(writer, request, context) if has_same_name(request) else writer
    # A parameter that has a row counts for the category, and the page gives each one a row.
    rows = (
        Row(
            0,
            tuple(p.starred_name for p in pair.source),
            tuple(p.starred_name for p in pair.target),
        )
        for pair in matched.pairing.pairs
    )
    matched = _matched(replace(request, rows=tuple(rows)), context)
    return PageWriter(matched, derive(matched).at_least, described)


def _matched(request: MappingRequest, context: Context) -> Matched:
    return check_mappings([request], context)[request].matched


def _unless_the_same(writer: PageWriter, request: MappingRequest, context: Context) -> PageWriter:
    """Return the writer for two APIs with one name and one signature, if calls tell them apart."""
    verdict = try_same_code(request, writer.matched, context)
    if verdict.status is Status.FAILED:
        return writer.with_difference(verdict.reason)
    if verdict.status is Status.VERIFIED:
        raise NoDraftError(
            f"{request.source} needs no page, since it is {formats.SAME}: {verdict.reason}."
        )
    raise NoDraftError(
        f"The parameters agree, but calls have not shown that the APIs do: {verdict.reason}.\n"
        f"Compare them by hand. If they agree, the mapping is {formats.SAME} and needs no page."
    )


def _check(writer: PageWriter, libraries: Libraries) -> tuple[list[Finding], MappingResult]:
    """Return the draft's findings, and the result of its mapping."""
    requests = read_page(writer.page, f"{writer.page}.md", writer.text.split("\n"))
    results = judge(requests, Registry([*porting.PLUGIN.checks, *PLUGIN.checks]), libraries)
    mapping = next(request for request in requests if isinstance(request, MappingRequest))
    return results.findings, results.of[mapping]


def _steps(writer: PageWriter) -> list[str]:
    """Return what a contributor has yet to do."""
    steps = [f"Save the page as {writer.page}.md, and see that its two links work."]
    if MARK in writer.text:
        steps.append(f"Translate the text after each {MARK} mark, and delete the mark.")
    renamed = [
        f"{pair[0].name} to {pair[1].name}"
        for pair in (pair.one_to_one for pair in writer.matched.pairing.pairs)
        if pair and pair[0].name != pair[1].name
    ]
    if renamed:
        steps.append(f"Confirm these renames, which may be guesses: {', '.join(renamed)}.")
    if NO_CONVERSION in writer.text:
        steps.append(f"Where a note says {NO_CONVERSION}, add a conversion if you know one.")
    if writer.difference:
        steps.append("A call showed a difference. See whether another category suits it better.")
    return steps
