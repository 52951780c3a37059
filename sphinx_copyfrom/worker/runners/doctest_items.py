"""Run statements under the doctest item that pytest or pytest-doctestplus has made of them."""

from __future__ import annotations

import builtins
import contextlib
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

from .. import errors
from ..identifiers import identifiers
from ..protocol.jobs import Job
from ..protocol.run import HiddenFailed, Run, Step
from ..scratch import Events
from .harness import Harness, Lineup, code_key, is_accepted, set_up, tear_down, why_skipped


class Doctests:
    """The items of one file. It is made before the forks, so that no job goes through them all."""

    def __init__(self, items: list[Any]) -> None:
        self.items = items
        self._holders: dict[str, list[int]] = {}
        for number, item in enumerate(items):
            for key in set(map(code_key, _sources(item))):
                self._holders.setdefault(key, []).append(number)
        self._shortest = sorted(items, key=lambda item: len(item.dtest.examples))[:1]

    def nearest(self, task: Run) -> list[Any]:
        """Those that have the most of its statements."""
        keys = (code_key(each.source) for each in task.statements)
        counts = Counter(number for key in keys for number in self._holders.get(key, ()))
        most = max(counts.values(), default=0)
        return [self.items[n] for n in sorted(counts) if counts[n] == most] or self._shortest


class DoctestHarness(Harness):
    def __init__(
        self, task: Run, names: dict[str, Any], items: Doctests, job: Job, events: Events
    ) -> None:
        super().__init__(task, names)
        assert task.pytest
        # Where pytest does not find the docstring, another of its module gives the fixtures.
        pairings = {item: Lineup(task, _sources(item)) for item in items.nearest(task)}
        self._item = max(pairings, key=lambda item: _likeness(pairings[item], item))
        self._pairing, self._examples = pairings[self._item], self._item.dtest.examples
        self._module, self._events, self._is_skipping = task.pytest.module, events, False
        with self._taking_names(identifiers(job.setup).bound.keys()):
            set_up(self._item)
            self._context = _context_of(self._item)

    @contextlib.contextmanager
    def _taking_names(self, of_setup: Set[str]) -> Iterator[None]:
        """Those that a plugin's finder has added to the module's, and that fixtures now add."""
        test, inherent = self._item.dtest, vars(self._item.parent.module) if self._module else {}
        own = {k: v for k, v in test.globs.items() if k in inherent or k[:2] == "__"}
        yield
        given = {k: v for k, v in test.globs.items() if own.get(k, own) is not v}
        self.names.update((k, given[k]) for k in given.keys() - of_setup)
        # Where it leaves the module's names out, `max` is the built-in one.
        for name in inherent.keys() & vars(builtins).keys() - test.globs.keys():
            if name not in of_setup and name[:2] != "__":
                self.names.pop(name, None)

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
        if step.is_collected:
            example = self._examples[self._pairing.theirs[index]]
        else:  # The project's rules for outputs also hold where its runner misses a docstring.
            code = self.task.statements[index]
            example = SimpleNamespace(want=code.want, exc_msg=code.want_error, options={})
        return is_accepted(self._item.runner, example, step, self._module)

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._context.close()
        tear_down(self._item)


def _context_of(item: Any) -> contextlib.ExitStack:
    """What scipy-doctest puts round each docstring, as to fix a seed. A warning stays no error."""
    context, filters = contextlib.ExitStack(), list(warnings.filters)
    if settings := getattr(item.config, "dt_config", None):
        context.enter_context(settings.user_context_mgr(item.dtest))
        vars(warnings)["filters"][:] = filters
    return context


def _sources(item: Any) -> list[str]:
    return [example.source for example in item.dtest.examples]


def _likeness(pairing: Lineup, item: Any) -> tuple[int, int]:
    return len(pairing.theirs), -len(item.dtest.examples)


def _is_skipped(example: Any) -> bool:
    return bool(example.options.get(sys.modules["doctest"].SKIP))
