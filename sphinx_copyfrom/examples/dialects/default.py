"""The default rules for running examples, which apply where no other test runner's do."""

from __future__ import annotations

from collections.abc import Sequence

from ...model.settings import LibrarySettings
from ...worker.protocol.run import Run

_ADVICE = {
    "NameError": "Define the name in the example, or under 'setup' in copyfrom_libraries.",
    "ModuleNotFoundError": "Install it, or add `# doctest: +REQUIRES(module:name)`.",
    "ImportError": "Correct the import, or install what it needs.",
    "EOFError": "Examples have no standard input. Fix it, or add `# doctest: +SKIP('why')`.",
}


class Dialect:
    """The default rules, and the base class for the rules of other test runners."""

    #: The setting of ``conf.py`` that defines names for all examples, if not a library's ``setup``.
    setup_setting = ""
    #: Whether an example that exceeds the time limit is skipped instead of failing.
    may_be_slow = False

    @property
    def asks_a_checker(self) -> bool:
        """Whether the worker needs each expected output, for the runner's own checker."""
        return False

    def settings(self, configured: LibrarySettings) -> LibrarySettings:
        """Return a library's settings as they apply under this runner."""
        return configured

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        """Return the task with this runner's additions. The code in ``left_out`` must not run."""
        return task

    def advice(self, exception: str) -> str:
        """Return specific advice for an exception of this name, or "" if there is none."""
        return _ADVICE.get(exception, "")
