"""Find the slow imports of a job, and leave those that are known to a parent process.

One job makes a slow import and reports it. A later job that asks for the same module exits, and
is run again in a process that has imported it. So no job gets a module that it did not ask for.
"""

from __future__ import annotations

import ast
import contextlib
import os
import sys
from collections.abc import Iterator
from time import process_time
from typing import Any

from ..containment import network, writes
from ..dependencies import audit, children, imports, places
from ..inherited.copyfrom_bytecode import is_installed
from ..protocol.forks import Import, ImportWanted, SlowImport
from ..protocol.jobs import Job
from ..scratch import Events

#: About what it costs to run a job again.
_SLOW_SECONDS = 0.015
_ENVIRONMENT_EVENTS = ("os.putenv", "os.unsetenv")


class SlowImports:
    """Watches the imports of one job.

    An import is moved ahead of the job only while the job has done nothing that an import could
    read, or that must not be done twice.
    """

    def __init__(self, job: Job, events: Events) -> None:
        self._job, self._events = job, events
        self._started = process_time()
        #: The code that has run so far, or is running.
        self._sources = [job.setup]
        self._path: list[str] | None = None
        self._has_side_effects = False
        #: The outermost import that is under way, when it began, and ``_has_side_effects`` by then.
        self._import: tuple[str, float, bool] | None = None
        audit.listen(_ENVIRONMENT_EVENTS, self._on_variable)
        imports.surround(self._importing)

    def before_statement(self, source: str) -> None:
        """Note the statement that is about to run."""
        self._sources.append(source)
        if self._path is None:  # Before the first statement, only set-up has run.
            self._path = list(sys.path)
            audit.listen((*network.EVENTS, *children.EVENTS, "os.chdir"), self._on_side_effect)
            audit.listen(writes.EVENTS, self._on_file)

    @contextlib.contextmanager
    def _importing(self, module: str) -> Iterator[None]:
        """End the job if a parent process should make this import. Otherwise time the import."""
        started = process_time()
        is_worth_it = self._job.slow_imports.get(module, 0) > started - self._started
        if is_worth_it and module not in sys.modules and self._can_move(module):
            self._ask_for(module)
        if self._import:
            yield
            return
        self._import = module, started, self._has_side_effects
        yield
        self._import = None
        seconds = process_time() - started
        if seconds >= _SLOW_SECONDS and module in sys.modules:
            self._events.emit(SlowImport(module, seconds))
            self._started += seconds  # The next job will not have to spend this time.

    def hand_over_import(self) -> None:
        """End the job if a parent process could make the import that is under way."""
        if self._import:
            module, started, self._has_side_effects = self._import
            self._import = None
            if self._can_move(module):
                self._events.emit(SlowImport(module, process_time() - started + _SLOW_SECONDS))
                self._ask_for(module)

    def _ask_for(self, module: str) -> None:
        step = Import(module, is_own=True, is_captured=self._path is not None)
        self._events.abort(ImportWanted(step))

    def _can_move(self, module: str) -> bool:
        """Return whether the import would do the same before the job as it does now."""
        if self._has_side_effects or self._path not in (None, sys.path):
            return False
        top = module.partition(".")[0]
        with audit.unwatched:
            is_foreign = top in sys.stdlib_module_names or any(
                map(is_installed, places.homes(top) or ())
            )
        # The project's own modules may read what the example has set in the library.
        return (is_foreign and top != self._job.library) or all(map(_only_imports, self._sources))

    def _on_side_effect(self, event: str, arguments: tuple[Any, ...]) -> None:
        self._has_side_effects = True

    def _on_variable(self, event: str, arguments: tuple[Any, ...]) -> None:
        self._has_side_effects |= os.fsdecode(arguments[0]) != "PYTEST_CURRENT_TEST"

    def _on_file(self, event: str, arguments: tuple[Any, ...]) -> None:
        with audit.unwatched:
            changed = list(writes.changed_by(event, arguments))
        caches = tuple(filter(None, (self._job.build_cache, self._job.persistent_cache)))
        self._has_side_effects |= any(not path.startswith(caches) for path in changed)


def _only_imports(source: str) -> bool:
    try:
        return all(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.parse(source).body)
    except (SyntaxError, ValueError, RecursionError):
        return False


_watchers: list[SlowImports] = []


def watch(job: Job, events: Events) -> None:
    """Watch the imports of the job that this fork runs."""
    _watchers.append(SlowImports(job, events))


def before_statement(source: str) -> None:
    """Note the statement that is about to run, if imports are watched."""
    for watcher in _watchers:
        watcher.before_statement(source)


def hand_over_import() -> None:
    """End the job if a parent process could make the import that is under way."""
    for watcher in _watchers:
        watcher.hand_over_import()
