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
from .harness import Harness, Pairing, code_key, is_accepted, set_up, tear_down, why_skipped


class Doctests:
    """The doctest items of one file, indexed by their statements.

    The index is built before forking, so that no job has to go through all the items.
    """

    def __init__(self, items: list[Any]) -> None:
        self.items = items
        self._items_by_key: dict[str, list[int]] = {}
        for number, item in enumerate(items):
            for key in set(map(code_key, _sources(item))):
                self._items_by_key.setdefault(key, []).append(number)
        self._shortest = sorted(items, key=lambda item: len(item.dtest.examples))[:1]

    def nearest(self, task: Run) -> list[Any]:
        """Return the items that share the most statements with the task, or else the shortest."""
        keys = (code_key(code.source) for code in task.statements)
        counts = Counter(number for key in keys for number in self._items_by_key.get(key, ()))
        most = max(counts.values(), default=0)
        return [self.items[n] for n in sorted(counts) if counts[n] == most] or self._shortest


class DoctestHarness(Harness):
    """Runs statements with the fixtures, flags and checker of the best matching doctest item."""

    def __init__(
        self, task: Run, names: dict[str, Any], items: Doctests, job: Job, events: Events
    ) -> None:
        super().__init__(task, names)
        assert task.pytest
        # If pytest does not find the docstring, another item of its module supplies the fixtures.
        pairings = {item: Pairing(task, _sources(item)) for item in items.nearest(task)}
        self._item = max(pairings, key=lambda item: _rank(pairings[item], item))
        self._pairing, self._examples = pairings[self._item], self._item.dtest.examples
        self._module = task.pytest.module
        self._events = events
        self._is_skipping = False
        with self._copying_globals(identifiers(job.setup).bound.keys()):
            set_up(self._item)
            self._context = _enter_user_context(self._item)

    @contextlib.contextmanager
    def _copying_globals(self, setup_names: Set[str]) -> Iterator[None]:
        """Copy the globals that plugins and fixtures give the doctest into the namespace.

        The fixtures run in this context. Names that the library's ``setup`` binds are left alone.
        """
        test = self._item.dtest
        module_globals = vars(self._item.parent.module) if self._module else {}
        original = {
            name: value
            for name, value in test.globs.items()
            if name in module_globals or name[:2] == "__"
        }
        yield
        added = {
            name: value
            for name, value in test.globs.items()
            if name not in original or original[name] is not value
        }
        self.names.update((name, added[name]) for name in added.keys() - setup_names)
        # If the runner leaves out the module's globals, a name like `max` means the builtin.
        for name in module_globals.keys() & vars(builtins).keys() - test.globs.keys():
            if name not in setup_names and name[:2] != "__":
                self.names.pop(name, None)

    def before(self, index: int) -> None:
        for number, is_hidden in self._pairing.before(index):
            example = self._examples[number]
            # The build may run only part of a docstring on purpose. So of a docstring's other
            # examples, run only the code that doctestplus has inserted.
            is_written = example.source.partition("\n")[0] in self._item.dtest.docstring
            is_due = not self._module or (bool(self._pairing.example_of) and not is_written)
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
        number = self._pairing.example_of.get(index)
        if number is not None:  # An unpaired statement is skipped if the one before it was.
            self._is_skipping = _is_skipped(self._examples[number])
        if self._is_skipping or self.skip:
            return Step(skipped=self.skip or "the project's runner skips it")
        step = super().run(index, attempt) if number is None else attempt()
        self.skip = why_skipped(step.error)
        if self.skip:
            return Step(skipped=self.skip)
        return replace(step, is_collected=number is not None)

    def accepts(self, index: int, step: Step) -> bool:
        if step.is_collected:
            example = self._examples[self._pairing.example_of[index]]
        else:  # The project's rules for outputs also hold where its runner misses a docstring.
            code = self.task.statements[index]
            example = SimpleNamespace(want=code.want, exc_msg=code.want_error, options={})
        return is_accepted(self._item.runner, example, step, self._module)

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._context.close()
        tear_down(self._item)


def _enter_user_context(item: Any) -> contextlib.ExitStack:
    """Enter the context that scipy-doctest puts around each docstring, such as a fixed seed.

    The warning filters are restored, so that a warning does not become an error.
    """
    context, filters = contextlib.ExitStack(), list(warnings.filters)
    if settings := getattr(item.config, "dt_config", None):
        context.enter_context(settings.user_context_mgr(item.dtest))
        vars(warnings)["filters"][:] = filters
    return context


def _sources(item: Any) -> list[str]:
    return [example.source for example in item.dtest.examples]


def _rank(pairing: Pairing, item: Any) -> tuple[int, int]:
    """Rank an item: more paired statements are better, and then fewer examples."""
    return len(pairing.example_of), -len(item.dtest.examples)


def _is_skipped(example: Any) -> bool:
    return bool(example.options.get(sys.modules["doctest"].SKIP))
