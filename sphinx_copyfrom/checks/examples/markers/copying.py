"""Find the code that a marker shows, and what of it is to run."""

from __future__ import annotations

from dataclasses import replace

from ....core import limits
from ....examples.kinds import MISSING_EXAMPLE
from ....examples.lines import display
from ....examples.session import Example, Result, Session, SourceMap
from ....examples.sources.selection import Examples, NoExampleError, Selection
from ....library.description import Description
from ....library.library import Library
from ....model.findings import Place, Problem, Status
from ....model.kinds import MISSING_OBJECT
from . import fixes
from .model import ExampleResult, Excerpt

_UNKNOWABLE = (
    "{} cannot be reached by importing: it belongs to an instance, or is defined only on other "
    "machines.\nName the class that defines it instead, or skip it."
)
_TOO_LONG = "The docstring of {} is longer than the limit of {:,} characters.\nShorten it."
_NO_SOURCE = "{} has no Python source to show.\nRemove :source:, or name a function or a class."


def copy(excerpt: Excerpt, found: Description) -> tuple[ExampleResult, Selection | None]:
    """Return what a marker shows, and the selection to run, if any.

    With a selection, the result does not yet have its verdict.
    """
    result = unfilled(excerpt, found, Result(Status.SKIPPED))
    if not found.exists:
        message = found.absence if found.longest else _UNKNOWABLE.format(found.name)
        problem = Problem(MISSING_OBJECT, message, found.name, cause=found.cause_of_absence)
        checked = Result(Status.MISSING, "no such object", problem)
        meant = fixes.meant_name(excerpt.reference, found)
        return replace(result, checked=checked, meant=meant), None
    if len(found.text) > limits.DOCSTRING_CHARACTERS:
        return _no_example(result, _TOO_LONG.format(found.name, limits.DOCSTRING_CHARACTERS)), None
    if excerpt.source and not found.text:
        return _no_example(result, _NO_SOURCE.format(found.name)), None
    if excerpt.source:
        return _skipped(replace(result, code=found.text.rstrip()), "source is not run"), None
    return _from_docstring(excerpt, Examples(found.text), result)


def unfilled(excerpt: Excerpt, found: Description, checked: Result) -> ExampleResult:
    """Return a result that has the docstring's location, but no code yet."""
    ref = str(excerpt.reference)
    return ExampleResult(ref, checked, file=found.file, line=found.line, qualname=found.qualname)


def session_of(
    excerpt: Excerpt,
    found: Description,
    selection: Selection,
    library: Library,
    baseline_keys: tuple[tuple[Place, str], ...] = (),
) -> Session:
    """Return the session that runs a marker's example."""
    block = Example(SourceMap.of(found, library, str(excerpt.reference)), selection, baseline_keys)
    return Session(library, (block,), found.module, found.preload, excerpt.compare)


def _from_docstring(
    excerpt: Excerpt, examples: Examples, result: ExampleResult
) -> tuple[ExampleResult, Selection | None]:
    reference = excerpt.reference
    try:
        selection = examples.select(reference)
    except NoExampleError as error:
        meant = fixes.meant_selector(reference, examples.selectors)
        return _no_example(replace(result, meant=meant), str(error)), None
    first = selection.shown[0]
    if not selection.is_python:
        result = replace(result, code=first.code, language=first.language.lower() or "text")
        return _skipped(result, "not Python"), None
    language = "pycon" if first.has_prompts else "python"
    result = replace(result, code=display(selection.shown), language=language)
    if reference.numbers and first.name != reference.selector:
        result = replace(result, choices=tuple(display((piece,)) for piece in examples.numbered))
    if excerpt.no_run is not None:
        return _skipped(result, excerpt.no_run or ":no-run:"), None
    return result, selection


def _no_example(result: ExampleResult, message: str) -> ExampleResult:
    problem = Problem(MISSING_EXAMPLE, message)
    return replace(result, checked=Result(Status.MISSING, "no such example", problem))


def _skipped(result: ExampleResult, reason: str) -> ExampleResult:
    return replace(result, checked=Result(Status.SKIPPED, reason))
