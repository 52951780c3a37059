"""Cache the results of markers, so that a build with no changes asks the library nothing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ....core.codec import digest
from ....core.trees import is_installed
from ....engine.check import Context
from ....examples.flags import registered_here
from ....examples.requirements import is_met
from ....library.library import Library
from ....library.pytest_project import runner_of
from ....model.findings import Place
from .model import ExampleResult, Excerpt


class MarkerCache:
    """Stores each excerpt's result under a key that covers the settings which affect it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._conditions: dict[Library, str] = {}

    def get(self, excerpt: Excerpt, places: Sequence[Place]) -> ExampleResult | None:
        """Return the cached result, or None if the marker must be checked again.

        It must if a requirement has changed, or if its run failed and the baseline lacks the
        failure.
        """
        library, context = self._library(excerpt), self._context
        result = library.recall(ExampleResult, self._key(excerpt))
        if result is None:
            return None
        checked = result.checked
        if any(is_met(r, context.settings, library) != met for r, met in checked.requirements):
            return None
        run_failure = checked.problem if checked.seconds else None
        if run_failure and not all(
            context.reporter.is_known(place, result.ref, run_failure) for place in places
        ):
            return None
        library.files_used.add(result.file)
        return replace(result, checked=replace(checked, cached=True))

    def put(self, excerpt: Excerpt, result: ExampleResult) -> None:
        """Cache a result, unless a fault in the library's settings caused it."""
        checked = result.checked
        if not checked.library_fault:
            kept = replace(result, checked=replace(checked, imports=()))
            self._library(excerpt).remember(self._key(excerpt), kept, checked.imports)

    def _library(self, excerpt: Excerpt) -> Library:
        return self._context.libraries.of(excerpt.reference.name)

    def _key(self, excerpt: Excerpt) -> str:
        library = self._library(excerpt)
        if library not in self._conditions:
            build, configured = self._context.settings, library.settings
            project = runner_of(build.runner, build.confdir)
            self._conditions[library] = digest(
                (build.run, build.timeout, build.memory_mb, build.network, build.public),
                [os.path.relpath(path, build.confdir) for path in build.writable],
                (build.check_deprecations, project and project.conditions),
                (
                    configured.setup,
                    configured.namespace,
                    configured.rtol,
                    configured.atol,
                    configured.normalize,
                    configured.isolation,
                ),
                (configured.flags, configured.checker, registered_here()),
                # A fix is worked out only where it could be made.
                (bool(configured.source), is_installed(Path(library.place).resolve())),
            )
        options = f"{excerpt.source} {excerpt.no_run!r} {excerpt.compare}"
        return f"example {excerpt.reference} {options} {self._conditions[library]}"
