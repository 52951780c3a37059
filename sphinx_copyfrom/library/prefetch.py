"""Ask the library about names in the background, while Sphinx is still reading pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from .description import Detail
from .outcome import Outcome

#: Each batch costs a fork, and reads source files and stubs anew.
_BATCH = 100


class Prefetch:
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
