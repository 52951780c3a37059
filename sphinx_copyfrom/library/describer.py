"""Ask the imported library about names, and work round the modules that crash or hang it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from ..model.findings import Problem
from ..worker.protocol.describe import Broken, Describe, Facts, Importing, Version
from ..worker.protocol.jobs import ImportFailed, Job, Raised
from .description import Description, Detail, ObjectKind
from .dispatch import Dispatcher
from .import_problems import cannot_import, hung, quotes_only_its_source, sudden_end
from .outcome import Outcome

Listener = Callable[[Description], None]
#: Each batch costs a fork, and reads source files and stubs anew.
_BATCH = 100


class _Prefetch:
    """Asks the library about names in the background, while Sphinx is still reading pages.

    One batch runs at a time. A name that is not answered here is asked for later as usual.
    """

    def __init__(self, ask: Callable[[list[str], Detail], Outcome]) -> None:
        self._ask = ask
        self._pool = ThreadPoolExecutor(1)
        self._waiting: dict[Detail, set[str]] = defaultdict(set)
        self._asked: tuple[Detail, Future[Outcome]] | None = None
        self._has_failed = False

    def expect(self, name: str, detail: Detail) -> None:
        """Queue a name for a later batch."""
        self._waiting[detail].add(name)

    def advance(self) -> list[tuple[Detail, Outcome]]:
        """Return the batch that has succeeded since the last call, if any, and start the next."""
        if self._has_failed or (self._asked and not self._asked[1].done()):
            return []
        answered = self._take()
        detail = max(self._waiting, key=lambda detail: len(self._waiting[detail]), default=None)
        if detail and len(self._waiting[detail]) >= _BATCH and not self._has_failed:
            names = sorted(self._waiting.pop(detail))
            self._asked = detail, self._pool.submit(self._ask, names, detail)
        return answered

    def finish(self) -> list[tuple[Detail, Outcome]]:
        """Return the last batch, and end the thread so that Sphinx can safely fork its writers."""
        self._pool.shutdown()
        return self._take()

    def _take(self) -> list[tuple[Detail, Outcome]]:
        if self._asked is None:
            return []
        (detail, batch), self._asked = self._asked, None
        # A module that hangs or crashes would do so again for each batch that names it.
        self._has_failed = bool(batch.exception()) or not batch.result().finished
        return [] if self._has_failed else [(detail, batch.result())]


class Describer:
    """Describes the names of one library by asking its process. It does not use the cache."""

    def __init__(
        self,
        library: str,
        dispatcher: Dispatcher,
        showable_error: Callable[[str, Raised, Outcome], tuple[Raised, str]],
    ) -> None:
        self._showable_error = showable_error
        self._problems: dict[str, Problem] = {}
        #: For each module that cannot be imported, as much of its error as may be shown.
        self.errors: dict[str, str] = {}
        self._library = library
        self._dispatcher = dispatcher
        self._python = dispatcher.interpreter.python
        self._seconds = dispatcher.limits.import_seconds
        self._broken_modules: list[Broken] = []
        self._prefetch: _Prefetch | None = None
        self._prefetched: dict[tuple[Detail, str], Description] = {}
        self._listeners: dict[tuple[Detail, str], list[Listener]] = defaultdict(list)
        #: The library's version, or None until the library has been imported.
        self.version: str | None = None
        #: Why the library itself cannot be imported.
        self.problem: Problem | None = None
        #: The packages and other inputs that the answers so far depend on.
        self.imports: set[str] = set()

    def start_prefetch(self) -> None:
        """Start asking about expected names in the background."""
        processes = self._dispatcher.processes
        self._prefetch = _Prefetch(lambda *arguments: processes.forked(self._job_for(*arguments)))

    def expect(self, name: str, detail: Detail, then: Listener | None = None) -> None:
        """Queue a name for prefetching, and pass the answers so far to their listeners."""
        if not self._prefetch:
            return
        if then:
            self._listeners[detail, name].append(then)
        self._prefetch.expect(name, detail)
        for key in self._store_prefetched(self._prefetch.advance()):
            for listener in self._listeners.pop(key, ()):
                listener(self._prefetched[key])

    def _store_prefetched(self, batches: list[tuple[Detail, Outcome]]) -> list[tuple[Detail, str]]:
        """Store the descriptions of prefetched batches, and return their keys."""
        descriptions = {
            (detail, description.name): description
            for detail, outcome in batches
            for description in self._descriptions_in(outcome, detail)
        }
        self._prefetched.update(descriptions)
        return list(descriptions)

    def close(self) -> None:
        """Wait for the background thread to end."""
        if self._prefetch:
            self._prefetch.finish()

    def ask(self, names: list[str], detail: Detail) -> list[Description]:
        """Describe some of the names: at least one, unless the library cannot be imported."""
        prefetch, self._prefetch = self._prefetch, None
        self._store_prefetched(prefetch.finish() if prefetch else [])
        self._listeners.clear()
        prefetched = [
            found for name in names if (found := self._prefetched.pop((detail, name), None))
        ]
        if prefetched:
            return prefetched
        size = max(_BATCH, math.ceil(len(names) / self._dispatcher.parallel_forks))
        parts = [names[start : start + size] for start in range(0, len(names), size)]
        jobs = [self._job_for(part, detail) for part in parts]
        pool = ThreadPoolExecutor(len(jobs))
        others = [pool.submit(self._dispatcher.perform, job) for job in jobs[1:]]
        pool.shutdown(wait=False)  # After an interrupt, ending the processes frees the threads.
        outcomes = [self._dispatcher.perform(jobs[0]), *(other.result() for other in others)]
        pool.shutdown()
        answers = (self._answers(*pair, detail) for pair in zip(parts, outcomes, strict=True))
        return [found for answer in answers for found in answer]

    def _answers(self, names: list[str], outcome: Outcome, detail: Detail) -> list[Description]:
        """Return the descriptions that a job has given, and note why it gave no more."""
        if outcome.first(ImportFailed):
            outcome = self._ask_under_pytest(names, detail, self._library) or outcome
        if not outcome.first(Version):
            failed = outcome.first(ImportFailed)
            error = failed.error if failed else sudden_end(outcome, self._seconds)
            self.problem = self.cannot_import(self._library, error, outcome)
            return []
        descriptions = self._descriptions_in(outcome, detail)
        if len(descriptions) < len(names):  # One of the names has crashed or hung the process.
            culprit, last = names[len(descriptions)], outcome.events[-1]
            module = (last.module if isinstance(last, Importing) else "") or culprit
            error = sudden_end(outcome, self._seconds_for(detail))
            self._broken_modules.append(Broken(culprit, module, error))
            descriptions.append(self._read(self._broken_modules[-1], outcome))
        return descriptions

    def _job_for(self, names: list[str], detail: Detail) -> Job:
        task = Describe(names=tuple(names), detail=detail, broken=tuple(self._broken_modules))
        return self._dispatcher.job(task, self._seconds_for(detail))

    def _seconds_for(self, detail: Detail) -> float:
        return self._dispatcher.module_seconds if detail is Detail.LISTING else self._seconds

    def _ask_under_pytest(self, names: list[str], detail: Detail, module: str) -> Outcome | None:
        """Describe names after the project's pytest has started, as a Django app needs.

        Return None if pytest does not run the module, or if the library still cannot be imported.
        """
        job = self._dispatcher.in_project_session(self._job_for(names, detail), module)
        outcome = self._dispatcher.perform(job) if job else None
        return outcome if outcome and outcome.finished else None

    def _descriptions_in(self, outcome: Outcome, detail: Detail) -> list[Description]:
        """Return an outcome's descriptions, and record its inputs and the library's version."""
        broken = [event for event in outcome.all(Broken) if _may_need_setup(event.error)]
        names = [event.name for event in broken]
        second = self._ask_under_pytest(names, detail, broken[0].module) if broken else None
        mended = {facts.name: facts for facts in second.all(Facts)} if second else {}
        self.imports |= second.imports if second else set()
        self.imports |= outcome.imports
        self.version = outcome.all(Version)[0].text
        return [
            self._read(mended.get(event.name, event), outcome)
            for event in outcome.events
            if isinstance(event, Facts | Broken)
        ]

    def _read(self, event: Facts | Broken, outcome: Outcome) -> Description:
        if isinstance(event, Facts):
            return Description(**vars(event))
        problem = self.cannot_import(event.module, event.error, outcome)
        error = self.errors[event.module]
        return Description(
            event.name, ObjectKind.UNAVAILABLE, broken=event.module, problem=problem, error=error
        )

    def cannot_import(self, module: str, error: Raised, outcome: Outcome) -> Problem:
        """Return the problem of a module that cannot be imported, without any private text."""
        if module not in self._problems:
            log = ""
            has_hung = error in map(hung, (self._seconds, self._dispatcher.module_seconds))
            if not (has_hung or quotes_only_its_source(error)):
                error, log = self._showable_error(module, error, outcome)
            self.errors[module] = outcome.without_scratch(error.text)
            shown = replace(outcome, log=log if module == self._library else "")
            self._problems[module] = cannot_import(module, self._python, error, shown)
        return self._problems[module]


def _may_need_setup(error: Raised) -> bool:
    """Return whether an import has raised an error that set-up code could prevent."""
    return bool(error.frame) and {"ModuleNotFoundError", "SyntaxError"}.isdisjoint(error.classes)
