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
    """One batch runs at a time. What is not answered here is asked for later as usual."""

    def __init__(self, ask: Callable[[list[str], Detail], Outcome]) -> None:
        self._ask = ask
        self._pool = ThreadPoolExecutor(1)
        self._waiting: dict[Detail, set[str]] = defaultdict(set)
        self._asked: list[tuple[Detail, Future[Outcome]]] = []

    def expect(self, name: str, detail: Detail) -> None:
        self._waiting[detail].add(name)
        if self._asked:
            last = self._asked[-1][1]
            # A module that hangs or crashes would do so again for each batch that names it.
            if not last.done() or last.exception() or not last.result().finished:
                return
        detail = max(self._waiting, key=lambda each: len(self._waiting[each]))
        if len(self._waiting[detail]) >= _BATCH:
            names = sorted(self._waiting.pop(detail))
            self._asked.append((detail, self._pool.submit(self._ask, names, detail)))

    def finish(self) -> list[tuple[Detail, Outcome]]:
        """The batches that went well. The thread ends, so Sphinx can safely fork its writers."""
        self._pool.shutdown()
        outcomes = [(detail, each.result()) for detail, each in self._asked if not each.exception()]
        return [(detail, outcome) for detail, outcome in outcomes if outcome.finished]
