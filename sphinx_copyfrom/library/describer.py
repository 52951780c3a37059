"""Ask the imported library about names, and get past the modules that bring it down."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ..model.findings import Problem
from ..worker.protocol.describe import Broken, Describe, Facts, Importing, Version
from ..worker.protocol.jobs import ImportFailed, Job, Raised
from .description import Description, Detail, ObjectKind
from .dispatch import Dispatcher
from .import_problems import cannot_import, hung, quotes_only_its_source, sudden_end
from .outcome import Outcome
from .prefetch import Prefetch

Listener = Callable[[Description], None]


class Describer:
    def __init__(
        self,
        library: str,
        dispatcher: Dispatcher,
        showable_error: Callable[[str, Raised, Outcome], tuple[Raised, str]],
    ) -> None:
        self._showable_error = showable_error
        self._problems: dict[str, Problem] = {}
        #: By module, what its import has raised, as far as that may be shown.
        self.errors: dict[str, str] = {}
        self._library = library
        self._dispatcher = dispatcher
        self._python = dispatcher.interpreter.python
        self._seconds = dispatcher.limits.import_seconds
        self._broken_modules: list[Broken] = []
        self._prefetch: Prefetch | None = None
        self._told_ahead: dict[tuple[Detail, str], Description] = {}
        self._listeners: dict[tuple[Detail, str], list[Listener]] = defaultdict(list)
        #: None until the library has been imported.
        self.version: str | None = None
        #: Why the library itself cannot be imported.
        self.problem: Problem | None = None
        #: The packages that the answers so far rest on.
        self.imports: set[str] = set()

    def listen(self) -> None:
        """From now on, ask about expected names in the background."""
        processes = self._dispatcher.processes
        self._prefetch = Prefetch(lambda *asked: processes.forked(self._question(*asked)))

    def expect(self, name: str, detail: Detail, then: Listener | None = None) -> None:
        if not self._prefetch:
            return
        if then:
            self._listeners[detail, name].append(then)
        self._prefetch.expect(name, detail)
        for key in self._keep(self._prefetch.advance()):
            for listener in self._listeners.pop(key, ()):
                listener(self._told_ahead[key])

    def _keep(self, batches: list[tuple[Detail, Outcome]]) -> list[tuple[Detail, str]]:
        told = {(d, each.name): each for d, outcome in batches for each in self._told(outcome)}
        self._told_ahead.update(told)
        return list(told)

    def close(self) -> None:
        if self._prefetch:
            self._prefetch.finish()

    def ask(self, names: list[str], detail: Detail) -> list[Description]:
        """Describe some of the names: at least one, unless the library cannot be imported."""
        advance, self._prefetch = self._prefetch, None
        self._keep(advance.finish() if advance else [])
        self._listeners.clear()
        if ahead := [
            found for name in names if (found := self._told_ahead.pop((detail, name), None))
        ]:
            return ahead
        outcome = self._dispatcher.perform(self._question(names, detail))
        if not outcome.first(Version):
            failed = outcome.first(ImportFailed)
            error = failed.error if failed else sudden_end(outcome, self._seconds)
            self.problem = self.cannot_import(self._library, error, outcome)
            return []
        told = self._told(outcome)
        if len(told) < len(names):  # One has brought the process down.
            culprit, last = names[len(told)], outcome.events[-1]
            module = (last.module if isinstance(last, Importing) else "") or culprit
            error = sudden_end(outcome, self._seconds_for(detail))
            self._broken_modules.append(Broken(culprit, module, error))
            told.append(self._read(self._broken_modules[-1], outcome))
        return told

    def _question(self, names: list[str], detail: Detail) -> Job:
        task = Describe(names=tuple(names), detail=detail, broken=tuple(self._broken_modules))
        return self._dispatcher.job(task, self._seconds_for(detail))

    def _seconds_for(self, detail: Detail) -> float:
        return self._dispatcher.module_seconds if detail is Detail.LISTING else self._seconds

    def _told(self, outcome: Outcome) -> list[Description]:
        self.imports |= outcome.imports
        self.version = outcome.all(Version)[0].text
        return [self._read(e, outcome) for e in outcome.events if isinstance(e, Facts | Broken)]

    def _read(self, told: Facts | Broken, outcome: Outcome) -> Description:
        if isinstance(told, Facts):
            return Description(**vars(told))
        problem = self.cannot_import(told.module, told.error, outcome)
        error = self.errors[told.module]
        return Description(
            told.name, ObjectKind.UNAVAILABLE, broken=told.module, problem=problem, error=error
        )

    def cannot_import(self, module: str, error: Raised, outcome: Outcome) -> Problem:
        if module not in self._problems:
            log = ""
            has_hung = error in map(hung, (self._seconds, self._dispatcher.module_seconds))
            if not (has_hung or quotes_only_its_source(error)):
                error, log = self._showable_error(module, error, outcome)
            self.errors[module] = outcome.without_scratch(error.text)
            shown = replace(outcome, log=log if module == self._library else "")
            self._problems[module] = cannot_import(module, self._python, error, shown)
        return self._problems[module]
