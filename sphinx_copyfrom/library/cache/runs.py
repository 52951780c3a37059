"""Cache the outcomes of runs, and reuse those of earlier states that no change affects."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from ...core.codec import digest
from ...worker.dependencies.hashing import stamp_of
from ...worker.protocol import wire
from ...worker.protocol.jobs import Ended
from ...worker.protocol.trace import DocstringsUnread, Stage, Traced, WatchDocstrings
from ..dispatch import Dispatcher
from ..outcome import Outcome
from .database import CacheScope
from .fingerprints import Fingerprints
from .outlines import Outlines, stored_outline
from .results import ResultStore
from .revision import FileEdit, Revision


@dataclass(frozen=True)
class _CachedRun:
    """A run as the cache stores it."""

    outcome: str
    #: The cache keys of the run's stages, which runs share. A run that was not traced has none.
    stages: tuple[str, ...]


class _EarlierState:
    """The cached runs of an earlier state of the library, and the edits since then."""

    def __init__(self, results: ResultStore, compare: Callable[[CacheScope], Revision]) -> None:
        self.results = results
        self._compare = compare
        self.stage = cache(self._stage)
        self.renumbered_stage = cache(self._renumbered_stage)

    @cached_property
    def revision(self) -> Revision:
        return self._compare(self.results.scope)

    def _stage(self, key: str) -> Stage | None:
        text = self.results.scope.get(key)
        return wire.load(text) if text else None

    def _renumbered_stage(self, key: str) -> str:
        stage = self.stage(key)
        assert stage
        return wire.dump(self.revision.renumbered_stage(stage)).decode()


class RunStore:
    """The cached runs of one library."""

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
        self._has_stored_runs = False
        self._store_stage = cache(self._put_stage)

    def recall(self, key: str) -> Outcome | None:
        """Return the outcome of a run from this state or an earlier one, if it is still valid."""
        cached, inputs = self._results.recall(_CachedRun, f"run {key}")
        if cached:
            return replace(Outcome.read(cached.outcome.encode()), imports=inputs)
        for earlier in self._earlier:
            if outcome := self._carry_over(key, earlier):
                return outcome
        return None

    def why_missing(self, key: str) -> str:
        """Return why ``recall`` has no outcome, as words that can follow "since"."""
        if entry := self._scope.get(f"run {key}"):
            if not entry[0]:
                return "it reads something that cannot be tracked, such as another program's output"
            return "a file, an environment variable or a package that it uses has changed"
        for earlier in self._earlier:
            if earlier.results.scope.get(f"run {key}"):
                changed = earlier.revision.files
                if not changed:
                    return "a package that it uses has changed"
                more = f" and {len(changed) - 1} more files have" if changed[1:] else " has"
                return f"{changed[0]}{more} changed"
        return "the cache has no result for this code with this library and these settings"

    def keep(self, key: str, outcome: Outcome) -> None:
        """Cache the outcome of a run, with its stages if it was traced."""
        if traced := outcome.first(Traced):
            self._keep(key, outcome.without(Traced), traced.stages)
        else:
            known, _ = self._results.recall(_CachedRun, f"run {key}")
            # Storing the same outcome again would lose the stages that are stored with it.
            if not known or known.outcome != outcome.dump():
                self._keep(key, outcome, ())

    def finish(self) -> None:
        """Wait for the outlines that a later build needs."""
        self._outlines.finish()

    def close(self) -> None:
        self._outlines.close()

    def was_edited_during_build(self) -> bool:
        """Return whether a source file has changed, so that runs may have seen either version."""
        sources = self._fingerprints.survey.sources if self._has_stored_runs else {}
        try:
            now = (stamp_of(os.stat(self._fingerprints.path_of(file))) for file in sources)
            return list(now) != [stamp for _, stamp in sources.values()]
        except OSError:
            return True

    def _keep(self, key: str, outcome: Outcome, stages: Sequence[str]) -> None:
        if not self._has_stored_runs:
            self._has_stored_runs = True
            self._scope.put("sources", self._fingerprints.sources)
            self._scope.put("base key", self._fingerprints.base_key)
        keys = tuple(map(self._store_stage, stages))
        cached = _CachedRun(outcome.dump(), keys if all(keys) else ())
        self._results.remember(f"run {key}", cached, outcome.imports)

    def _put_stage(self, text: str) -> str:
        """Store a stage and return its key, or "" if it ran a file that is newer than the build."""
        stage: Stage = wire.load(text)
        if not self._fingerprints.survey.sources.keys() >= stage.ran.keys():
            return ""
        self._outlines.want(stage.ran, [earlier.results.scope for earlier in self._earlier])
        key = f"stage {digest(text)}"
        self._scope.put(key, text)
        if stage.module and stage.module not in (modules := self._scope.get("modules", [])):
            self._scope.put("modules", [*modules, stage.module])
        return key

    @cached_property
    def _earlier(self) -> list[_EarlierState]:
        """The earlier states that differ at most in source files and in other distributions."""
        base_key = self._fingerprints.base_key
        return [
            _EarlierState(ResultStore(scope, self._fingerprints), self._revision_since)
            for scope in self._earlier_scopes()
            if scope.get("base key") == base_key and scope.get("sources") is not None
        ]

    def _carry_over(self, key: str, earlier: _EarlierState) -> Outcome | None:
        """Copy a run from an earlier state and return its outcome, unless an edit affects it."""
        cached, inputs = earlier.results.recall(_CachedRun, f"run {key}")
        if not cached:
            return None
        outcome = Outcome.read(cached.outcome.encode())
        stages = [stage for name in cached.stages if (stage := earlier.stage(name))]
        # A run that was cut short has not reported all the code that it ran.
        if not outcome.finished or len(stages) < len(cached.stages):
            return None
        if revision := earlier.revision:
            ended: Ended = wire.load(cached.outcome)
            if not revision.leaves_unaffected(stages, ended):
                return None
            outcome = Outcome.read(wire.dump(revision.renumbered_end(ended)))
        outcome = replace(outcome, imports=inputs)
        self._keep(key, outcome, [earlier.renumbered_stage(name) for name in cached.stages])
        return outcome

    def _revision_since(self, scope: CacheScope) -> Revision:
        """Return the edits to the source files since an earlier state."""
        digests, sources = scope.get("sources"), self._fingerprints.sources
        changed = [file for file in sources if digests[file] != sources[file]]
        old_outlines = {file: stored_outline(scope, digests[file]) for file in changed}
        new_outlines = self._outlines.now([file for file in changed if old_outlines[file]])
        edits = {
            file: FileEdit.between(old_outlines[file], new_outlines.get(file)) for file in changed
        }
        return Revision(edits, lambda docstrings: self._unread(scope, docstrings))

    def _unread(self, scope: CacheScope, docstrings: dict[str, list[str]]) -> set[str]:
        """Return the files in which importing the library reads none of the given docstrings."""
        files = {self._fingerprints.path_of(file): file for file in docstrings}
        task = WatchDocstrings(
            modules=tuple(scope.get("modules", ())),
            docstrings={path: docstrings[file] for path, file in files.items()},
        )
        return {
            files[event.path]
            for event in self._dispatcher.before_import(task).all(DocstringsUnread)
        }
