"""Check all the markers of a site: look in the cache, copy the code, run it and report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from ....engine.check import Context
from ....examples.session import Result, Session
from ....library.description import Description, Detail, ObjectKind
from ....model.findings import MalformedError, Problem, Status
from ....model.kinds import SYNTAX
from . import findings
from .cache import MarkerCache
from .model import ExampleRequest, ExampleResult, Excerpt


def check_examples(
    requests: Iterable[ExampleRequest], context: Context
) -> dict[ExampleRequest, ExampleResult]:
    """Return and report the result of each marker. Equal markers share one run."""
    answers = {}
    by_excerpt: dict[Excerpt, list[ExampleRequest]] = defaultdict(list)
    for request in requests:
        try:
            by_excerpt[_excerpt(request, context)].append(request)
        except MalformedError as error:
            context.reporter.add(request.place, request.text, Problem(SYNTAX, str(error)))
            answers[request] = ExampleResult(request.text, Result(Status.MISSING, "malformed"))
    results = _Results(by_excerpt, context).all()
    for excerpt, markers in by_excerpt.items():
        for request in markers:
            answers[request] = results[excerpt]
            findings.record(request, excerpt.reference, results[excerpt], context)
    return answers


def _excerpt(request: ExampleRequest, context: Context) -> Excerpt:
    excerpt = Excerpt.of(request, context.libraries)
    reason = context.skips.why(request.place, excerpt.reference.name)
    return replace(excerpt, no_run=reason) if reason else excerpt


class _Results:
    """Works out the result of each excerpt, from the cache or by copying and running it."""

    def __init__(self, by_excerpt: dict[Excerpt, list[ExampleRequest]], context: Context) -> None:
        self._places = {
            excerpt: [r.place for r in markers] for excerpt, markers in by_excerpt.items()
        }
        self._context = context
        self._cache = MarkerCache(context)
        self._results: dict[Excerpt, ExampleResult] = {}
        self._sessions: dict[Excerpt, Session] = {}

    def all(self) -> dict[Excerpt, ExampleResult]:
        for excerpt, places in self._places.items():
            if result := self._cache.get(excerpt, places):
                self._results[excerpt] = result
        new = [excerpt for excerpt in self._places if excerpt not in self._results]
        for detail in (Detail.DOCSTRING, Detail.SOURCE):
            batch = [excerpt for excerpt in new if excerpt.source == (detail is Detail.SOURCE)]
            described = self._context.libraries.describe([e.reference.name for e in batch], detail)
            for excerpt in batch:
                self._copy(excerpt, described[excerpt.reference.name])
        if self._sessions:
            self._run()
        return self._results

    def _copy(self, excerpt: Excerpt, found: Description) -> None:
        from .copying import copy, session_of, unfilled

        ref, places = str(excerpt.reference), self._places[excerpt]
        if found.kind is ObjectKind.UNAVAILABLE:
            checked = Result(Status.SKIPPED, found.why_unchecked)
            self._results[excerpt] = unfilled(excerpt, found, checked)
            for place in places:
                self._context.reporter.require(place, ref, found)
            return
        self._results[excerpt], selection = copy(excerpt, found)
        if selection is None:
            self._cache.put(excerpt, self._results[excerpt])
            return
        library = self._context.libraries.of(found.name)
        baseline_keys = tuple((place, ref) for place in places)
        self._sessions[excerpt] = session_of(excerpt, found, selection, library, baseline_keys)

    def _run(self) -> None:
        from ....examples.runner import run_sessions

        context = self._context
        ran = run_sessions(list(self._sessions.values()), context.libraries, context.reporter)
        for (excerpt, session), [checked] in zip(self._sessions.items(), ran, strict=True):
            origin = replace(session.blocks[0].origin, path="") if checked.corrections else None
            self._results[excerpt] = replace(self._results[excerpt], checked=checked, origin=origin)
            self._cache.put(excerpt, self._results[excerpt])
