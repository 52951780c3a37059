"""Run statements under the doctest item that pytest or pytest-doctestplus has made of them."""

from __future__ import annotations

import builtins
import contextlib
import doctest
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from types import ModuleType, SimpleNamespace
from typing import Any

import pytest

from .. import errors
from ..identifiers import identifiers
from ..protocol.jobs import Job
from ..protocol.run import HiddenFailed, Run, Step
from ..scratch import Events
from . import compat
from .harness import (
    NOT_COLLECTED,
    Harness,
    Pairing,
    code_key,
    is_accepted,
    run_phase,
    tear_down,
    why_skipped,
)

#: The key of the doctest that each module gets for the docstrings that pytest does not find.
SPARE = "any_other_docstring"


@dataclass(frozen=True)
class Match:
    """The item that a task's statements run under, or the reason why they do not run."""

    item: Any
    pairing: Pairing
    #: Whether the item was made of these statements. Otherwise it only supplies the fixtures.
    is_own: bool
    skip: str = ""


class Doctests:
    """The doctests of one file, indexed by their statements.

    The index is built before forking, so that no job has to go through all the items.
    """

    def __init__(self, items: list[Any], selected: Set[Any], module: ModuleType | None) -> None:
        #: Each doctest, with its item if pytest would run it.
        self._tests = [(item.dtest, item if item in selected else None) for item in items]
        if module and items and not compat.is_stock_collector(items[0].parent):
            self._tests += [(test, None) for test in _left_out(module, items)]
        self._spare = next((item for item in items if item.name.endswith(SPARE)), None)
        self._spare = self._spare or next((item for item in items if item in selected), None)
        self._tests_by_key: dict[str, list[int]] = {}
        for number, (test, _) in enumerate(self._tests):
            for key in set(map(code_key, _sources(test))):
                self._tests_by_key.setdefault(key, []).append(number)

    def match(self, task: Run) -> Match | None:
        """Return the doctest that has most of the task's statements, or else the spare one."""
        assert task.pytest
        keys = (code_key(code.source) for code in task.statements)
        counts = Counter(number for key in keys for number in self._tests_by_key.get(key, ()))
        most = max(counts.values(), default=0)
        nearest = [self._tests[n] for n in sorted(counts) if counts[n] == most]
        paired = [
            (test, item, Pairing(task, _sources(test)))
            for test, item in (self._tests if task.pytest.page else nearest)
        ]
        if paired:
            _, item, pairing = max(paired, key=lambda found: _rank(task, *found))
            if task.pytest.page or 2 * len(pairing.example_of) > len(task.statements):
                return Match(item, pairing, True, _why_not_run(item))
        return self._spare and Match(self._spare, Pairing(task, ()), is_own=False)


def _left_out(module: ModuleType, items: list[Any]) -> list[doctest.DocTest]:
    """Return the doctests that doctest finds, and that a plug-in has made no item of."""
    names = {item.dtest.name for item in items}
    with contextlib.suppress(Exception):
        found = doctest.DocTestFinder().find(module)
        return [test for test in found if test.examples and test.name not in names]
    return []


def _rank(task: Run, test: Any, item: Any, pairing: Pairing) -> tuple[int, ...]:
    """Rank a doctest by its paired statements, their outputs, its length and its selection."""
    same_outputs = sum(
        (task.statements[index].want or "").split() == test.examples[number].want.split()
        for index, number in pairing.example_of.items()
    )
    return len(pairing.example_of), same_outputs, -len(test.examples), item is not None


def _why_not_run(item: Any) -> str:
    if item is None:
        return NOT_COLLECTED
    marks = item.iter_markers("xfail")
    conditions = (mark.args or [mark.kwargs.get("condition", True)] for mark in marks)
    return "the project's runner expects it to fail" if any(map(any, conditions)) else ""


class DoctestHarness(Harness):
    """Runs statements where pytest would run a doctest: inside its hooks, fixtures and runner."""

    def __init__(
        self, task: Run, names: dict[str, Any], match: Match, job: Job, events: Events
    ) -> None:
        super().__init__(task, names)
        assert task.pytest
        self._item, self._is_own = match.item, match.is_own
        self._pairing, self._examples = match.pairing, match.item.dtest.examples
        self._module = task.pytest.module
        self._setup_names = identifiers(job.setup).bound.keys()
        self._events = events
        self._is_skipping = False

    def around(self, statements: Callable[[Harness], None]) -> None:
        """Run the item, with the statements in place of ``doctest.DocTestRunner.run``."""
        original, filters = doctest.DocTestRunner.run, list(warnings.filters)
        restore_display = compat.warning_display_restorer()
        copying = contextlib.ExitStack()
        has_run, raised = False, list[BaseException]()

        def run_statements(*arguments: Any, **options: Any) -> doctest.TestResults:
            nonlocal has_run
            has_run = True
            doctest.DocTestRunner.run = original  # type: ignore[method-assign]
            copying.close()
            restore_display()
            if not self._is_own:  # The project has never run this docstring with its filters.
                vars(warnings)["filters"][:] = filters
            try:
                statements(self)
            except BaseException as error:
                raised.append(error)
            return doctest.TestResults(0, 0)

        copying.enter_context(self._copying_globals(self._setup_names))
        doctest.DocTestRunner.run = run_statements  # type: ignore[method-assign]
        try:
            self._run_item()
        except BaseException:
            if not has_run:  # What fails after the statements is no fault of the page.
                raise
        finally:
            doctest.DocTestRunner.run = original  # type: ignore[method-assign]
        if raised:
            raise raised[0]
        if not has_run:
            pytest.skip()

    def _run_item(self) -> None:
        """Set the item up, run it and tear it down. Raise the first error."""
        item = self._item
        if self._is_own:
            item.config.pluginmanager.register(_Protocol(self))
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        else:
            self.run_phases(item.runtest)

    def run_phases(self, call: Callable[[], None]) -> None:
        """Call ``call`` between the item's set-up and its teardown."""
        try:
            run_phase(self._item, "setup")
            call()
        finally:
            self.unrestricted(lambda: tear_down(self._item))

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


class _Protocol:
    """A plug-in that runs an item without reporting it, inside the wrappers of other plug-ins."""

    def __init__(self, harness: DoctestHarness) -> None:
        self._harness = harness

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any) -> bool:
        self._harness.run_phases(lambda: run_phase(item, "call"))
        return True


def _sources(test: Any) -> list[str]:
    return [example.source for example in test.examples]


def _is_skipped(example: Any) -> bool:
    return bool(example.options.get(doctest.SKIP))
