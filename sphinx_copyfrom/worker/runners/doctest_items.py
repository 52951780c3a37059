"""Run statements under the doctest item that pytest or pytest-doctestplus has made of them."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from .. import errors
from ..identifiers import identifiers
from ..protocol.jobs import Job
from ..protocol.run import HiddenFailed, Run, Step
from ..scratch import Events
from .harness import Harness, Lineup, is_accepted, set_up, tear_down, why_skipped


class DoctestHarness(Harness):
    def __init__(
        self, task: Run, names: dict[str, Any], items: list[Any], job: Job, events: Events
    ) -> None:
        super().__init__(task, names)
        assert task.pytest
        pairings = {item: Lineup(task, [e.source for e in item.dtest.examples]) for item in items}
        # Where pytest does not find the docstring, another of its module gives the fixtures.
        self._item = max(items, key=lambda item: _likeness(pairings[item], item))
        self._pairing, self._examples = pairings[self._item], self._item.dtest.examples
        self._module, self._events, self._is_skipping = task.pytest.module, events, False
        own = dict(self._item.dtest.globs)
        set_up(self._item)
        given = {k: v for k, v in self._item.dtest.globs.items() if own.get(k, own) is not v}
        names.update((k, given[k]) for k in given.keys() - identifiers(job.setup).bound.keys())

    def before(self, index: int) -> None:
        for number, is_hidden in self._pairing.before(index):
            example = self._examples[number]
            # Of a docstring we may run a part on purpose. Doctestplus puts code of its own first.
            is_written = example.source.partition("\n")[0] in self._item.dtest.docstring
            is_due = not self._module or (bool(self._pairing.theirs) and not is_written)
            if is_hidden and is_due and not (self.skip or _is_skipped(example) or example.exc_msg):
                self._run_hidden(example)

    def _run_hidden(self, example: Any) -> None:
        try:
            exec(compile(example.source, "<hidden>", "exec", dont_inherit=True), self.names)
        except BaseException as error:
            self.skip = why_skipped(raised := errors.summary(error))
            if not self.skip:
                self._events.emit(HiddenFailed(example.source, example.lineno + 1, raised))

    def run(self, index: int, attempt: Callable[[], Step]) -> Step:
        number = self._pairing.theirs.get(index)
        if number is not None:  # A statement that is read in another way goes with the one before.
            self._is_skipping = _is_skipped(self._examples[number])
        if self._is_skipping or self.skip:
            return Step(skipped=self.skip or "the project's runner skips it")
        step = super().run(index, attempt) if number is None else attempt()
        self.skip = why_skipped(step.error)
        return (
            Step(skipped=self.skip) if self.skip else replace(step, is_collected=number is not None)
        )

    def accepts(self, index: int, step: Step) -> bool:
        example = self._examples[self._pairing.theirs[index]]
        return is_accepted(self._item.runner, example, step, self._module)

    def close(self) -> None:
        tear_down(self._item)


def _likeness(pairing: Lineup, item: Any) -> tuple[int, int]:
    return len(pairing.theirs), -len(item.dtest.examples)


def _is_skipped(example: Any) -> bool:
    return bool(example.options.get(sys.modules["doctest"].SKIP))
