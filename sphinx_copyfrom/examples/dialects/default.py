"""Our own rules, which hold where no other runner's do. Every dialect starts from them."""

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
    #: The setting of ``conf.py`` that defines names for all examples, if not a library's ``setup``.
    setup_setting = ""
    #: If so, what passes the time limit is not judged, and else it fails.
    may_be_slow = False

    @property
    def asks_a_checker(self) -> bool:
        """Whether the worker needs each expected output, for the runner's own checker."""
        return False

    def settings(self, own: LibrarySettings) -> LibrarySettings:
        """A library's settings, as they hold under this runner."""
        return own

    def task(self, task: Run, left_out: Sequence[str]) -> Run:
        """The task, with all else that this runner would give it. ``left_out`` must not run."""
        return task

    def advice(self, exception: str) -> str:
        """What to do about an exception of this name, if there is more to say than "fix it"."""
        return _ADVICE.get(exception, "")
