"""Run statements as the examples of a Sybil document, between the regions that only Sybil sees."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .. import errors
from ..protocol.jobs import Job
from ..protocol.run import HiddenFailed, Run, Step
from ..run import packages
from ..scratch import Events
from .harness import Harness, Pairing, is_accepted, run_phase, tear_down, why_skipped

_SKIPPED = "the project's runner skips it"


class SybilHarness(Harness):
    """Runs statements in the namespace of the Sybil document that matches them best."""

    def __init__(
        self, task: Run, names: dict[str, Any], items: list[Any], job: Job, events: Events
    ) -> None:
        assert task.pytest
        # Several Sybils may each read the file, such as one that runs it and one that lints it.
        documents: dict[object, list[Any]] = {}
        for item in items:
            documents.setdefault(item.example.document, []).append(item)
        found = [(Pairing(task, list(map(_source, group))), group) for group in documents.values()]
        self._pairing, self._items = max(found, key=lambda pair: len(pair[0].example_of))
        self._is_page = bool(task.pytest.page)
        self._events = events
        self._library = job.library
        super().__init__(task, self._items[0].example.namespace)
        self.names.update(
            (name, value) for name, value in names.items() if not name.startswith("__")
        )
        self._current = self._items[0]

    def around(self, statements: Callable[[Harness], None]) -> None:
        run_phase(self._current, "setup")
        statements(self)
        self.unrestricted(lambda: tear_down(self._current))

    def before(self, index: int) -> None:
        for number, is_hidden in self._pairing.before(index):
            item = self._items[number]
            is_due = not _source(item) or (is_hidden and self._is_page)
            # An example that the build excludes must still use up a "skip: next".
            step = self._evaluate(item, None if is_due else Step)
            if step.error:
                line = item.example.line
                self._events.emit(HiddenFailed(_source(item), line, step.error))

    def run(self, index: int, attempt: Callable[[], Step]) -> Step:
        if index not in self._pairing.example_of:
            return super().run(index, lambda: self._at_a_prompt(attempt))
        item = self._items[self._pairing.example_of[index]]
        substitute = (lambda: self._at_a_prompt(attempt)) if _is_doctest(item) else None
        return replace(self._evaluate(item, substitute), is_collected=True)

    def _at_a_prompt(self, attempt: Callable[[], Step]) -> Step:
        """Run a statement with ``__name__`` set, as Sybil does for doctests but not code blocks."""
        if "__name__" in self.names:
            return attempt()
        self.names["__name__"] = "__test__"
        step = attempt()
        self.names.pop("__name__", None)
        return step

    def _evaluate(self, item: Any, substitute: Callable[[], Step] | None) -> Step:
        """Evaluate an item through its document, so that Sybil's ``skip`` directives apply.

        If ``substitute`` is given, it is called in place of the region's evaluator.
        """
        region, steps = item.example.region, []
        evaluator = region.evaluator

        def recording_evaluator(example: Any) -> Any:
            steps.append(substitute() if substitute else Step())
            return None if substitute else evaluator(example)

        # Sybil recognizes a skip directive by its evaluator, so leave regions without code alone.
        region.evaluator = recording_evaluator if _source(item) and evaluator else evaluator
        try:
            if item is not self._current:
                tear_down(self._current, item)
                self._current = item
                run_phase(item, "setup")
            item.ihook.pytest_runtest_call(item=item)
        except BaseException as error:
            line, absent = _line_in(item.example, error), packages.absent(error, self._library)
            steps = [Step(error=errors.summary(error), error_line=line, absent=absent)]
        finally:
            region.evaluator = evaluator
        step = steps[0] if steps else Step(skipped=_SKIPPED)
        return Step(skipped=skip) if (skip := why_skipped(step.error)) else step

    def accepts(self, index: int, step: Step) -> bool:
        if not step.is_collected:
            return False
        example = self._items[self._pairing.example_of[index]].example
        runner = getattr(example.region.evaluator, "runner", None)
        return runner is not None and is_accepted(runner, example.parsed, step, "")


def _is_doctest(item: Any) -> bool:
    return hasattr(item.example.parsed, "want")


def _source(item: Any) -> str:
    """Return an item's code, or "" for a region such as a ``skip`` or a ``capture``."""
    parsed = item.example.parsed
    if _is_doctest(item):
        return str(parsed.source)
    return str(parsed) if isinstance(parsed, str) else ""


def _line_in(example: Any, error: BaseException) -> int:
    """Return the line of an error, from 0 in its code block.

    Sybil compiles a block with the line numbers that it has in the file.
    """
    first = example.line + getattr(example.parsed, "line_offset", 0) + 1
    frames = traceback.walk_tb(error.__traceback__)
    lines = (line for frame, line in frames if frame.f_code.co_filename == example.path)
    return max(0, int(next(lines, first) - first))
