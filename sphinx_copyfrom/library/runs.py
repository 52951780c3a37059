"""The outcomes of runs, carried over from earlier states where no change bears on them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from ..core.codec import digest
from ..worker.dependencies.hashing import stamp_of
from ..worker.protocol import wire
from ..worker.protocol.jobs import Ended
from ..worker.protocol.trace import DocstringsUnread, Stage, Traced, WatchDocstrings
from .cache import CacheScope
from .dispatch import Dispatcher
from .fingerprints import Fingerprints
from .outcome import Outcome
from .outlines import Outlines, stored_outline
from .results import ResultStore
from .revision import FileEdit, Revision


@dataclass(frozen=True)
class _Kept:
    outcome: str
    #: The keys of its stages, which runs share. None are known of a run that was not traced.
    stages: tuple[str, ...]


class _EarlierState:
    def __init__(self, results: ResultStore, compare: Callable[[CacheScope], Revision]) -> None:
        self.results = results
        self._compare = compare
        self.stage = cache(self._stage)
        self.stage_now = cache(self._stage_now)

    @cached_property
    def revision(self) -> Revision:
        return self._compare(self.results.scope)

    def _stage(self, key: str) -> Stage | None:
        text = self.results.scope.get(key)
        return wire.load(text) if text else None

    def _stage_now(self, key: str) -> str:
        stage = self.stage(key)
        assert stage
        return wire.dump(self.revision.stage_now(stage)).decode()


class RunStore:
    def __init__(
        self,
        results: ResultStore,
        earlier: Callable[[], Iterable[CacheScope]],
        fingerprints: Fingerprints,
        dispatcher: Dispatcher,
    ) -> None:
        self._results = results
        self._scope = results.scope
        self._earlier_scopes = earlier
        self._fingerprints = fingerprints
        self._dispatcher = dispatcher
        self._outlines = Outlines(results.scope, fingerprints, dispatcher)
        self._has_grown = False
        self._store_stage = cache(self._stored_stage)

    def recall(self, key: str) -> Outcome | None:
        kept, inputs = self._results.recall(_Kept, f"run {key}")
        if kept:
            return replace(Outcome.read(kept.outcome.encode()), imports=inputs)
        for earlier in self._earlier:
            if outcome := self._carry_over(key, earlier):
                return outcome
        return None

    def keep(self, key: str, outcome: Outcome) -> None:
        if traced := outcome.first(Traced):
            events = tuple(event for event in outcome.events if event is not traced)
            self._keep(key, replace(outcome, events=events), traced.stages)
        else:
            known, _ = self._results.recall(_Kept, f"run {key}")
            if not known or known.outcome != outcome.dump():  # Else it would lose its stages.
                self._keep(key, outcome, ())

    def finish(self) -> None:
        self._outlines.finish()

    def close(self) -> None:
        self._outlines.close()

    def was_overtaken(self) -> bool:
        """Whether a file was edited during the build, so that the runs may be of either text."""
        sources = self._fingerprints.survey.sources if self._has_grown else {}
        try:
            now = (stamp_of(os.stat(self._fingerprints.path_of(file))) for file in sources)
            return list(now) != [stamp for _, stamp in sources.values()]
        except OSError:
            return True

    def _keep(self, key: str, outcome: Outcome, stages: Sequence[str]) -> None:
        if not self._has_grown:
            self._has_grown = True
            self._scope.put("sources", self._fingerprints.sources)
            self._scope.put("footing", self._fingerprints.footing)
        keys = tuple(map(self._store_stage, stages))
        kept = _Kept(outcome.dump(), keys if all(keys) else ())
        self._results.remember(f"run {key}", kept, outcome.imports)

    def _stored_stage(self, text: str) -> str:
        """Its key, or nothing if it used a file that was not there when the build began."""
        stage: Stage = wire.load(text)
        if not self._fingerprints.survey.sources.keys() >= stage.ran.keys():
            return ""
        self._outlines.want(stage.ran, [earlier.results.scope for earlier in self._earlier])
        self._scope.put(key := f"stage {digest(text)}", text)
        if stage.module and stage.module not in (modules := self._scope.get("modules", [])):
            self._scope.put("modules", [*modules, stage.module])
        return key

    @cached_property
    def _earlier(self) -> list[_EarlierState]:
        """Those that differ at most in the text of source files, and in other distributions."""
        footing = self._fingerprints.footing
        return [
            _EarlierState(ResultStore(scope, self._fingerprints), self._revision_since)
            for scope in self._earlier_scopes()
            if scope.get("footing") == footing and scope.get("sources") is not None
        ]

    def _carry_over(self, key: str, earlier: _EarlierState) -> Outcome | None:
        kept, inputs = earlier.results.recall(_Kept, f"run {key}")
        if not kept:
            return None
        outcome = Outcome.read(kept.outcome.encode())
        stages = [stage for name in kept.stages if (stage := earlier.stage(name))]
        # One that was cut short has not told all that it ran.
        if not outcome.finished or len(stages) < len(kept.stages):
            return None
        if revision := earlier.revision:
            ended: Ended = wire.load(kept.outcome)
            if not revision.spares(stages, ended):
                return None
            outcome = Outcome.read(wire.dump(revision.ended_now(ended)))
        outcome = replace(outcome, imports=inputs)
        self._keep(key, outcome, [earlier.stage_now(name) for name in kept.stages])
        return outcome

    def _revision_since(self, scope: CacheScope) -> Revision:
        digests, sources = scope.get("sources"), self._fingerprints.sources
        changed = [file for file in sources if digests[file] != sources[file]]
        then = {file: stored_outline(scope, digests[file]) for file in changed}
        now = self._outlines.now([file for file in changed if then[file]])
        edits = {file: FileEdit.between(then[file], now.get(file)) for file in changed}
        return Revision(edits, lambda docstrings: self._unread(scope, docstrings))

    def _unread(self, scope: CacheScope, docstrings: dict[str, list[str]]) -> set[str]:
        files = {self._fingerprints.path_of(file): file for file in docstrings}
        task = WatchDocstrings(
            modules=tuple(scope.get("modules", ())),
            docstrings={path: docstrings[file] for path, file in files.items()},
        )
        return {
            files[each.path] for each in self._dispatcher.before_import(task).all(DocstringsUnread)
        }
