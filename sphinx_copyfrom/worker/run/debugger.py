"""Show an example's statements as they run, and open pdb where the example fails."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from types import TracebackType
from typing import Any

from ..dependencies.readers import is_worker_file
from ..protocol.run import Step


class Debugger:
    """Talks to the terminal, which is this process's own input and output."""

    def __init__(self, failing_step: int, names: dict[str, Any]) -> None:
        self._failing_step, self._names = failing_step, names
        self._terminal = open(os.dup(1), "w", buffering=1)  # noqa: SIM115
        self._index = -1

    def before(self, index: int, source: str) -> None:
        """Show the statement that is about to run."""
        self._index = index
        print(">>> " + source.replace("\n", "\n... "), file=self._terminal)

    def after(self, step: Step) -> None:
        """Show what the statement gave, and open pdb if it is the one that fails."""
        error = step.error.text if step.error else ""
        skipped = f"(skipped: {step.skipped})\n" if step.skipped else ""
        self._terminal.write(step.output + error + skipped)
        if self._index != self._failing_step:
            return
        traceback = _without_worker(getattr(sys, "last_traceback", None)) if step.error else None
        with self._pdb() as pdb:
            if traceback:
                pdb.reset()
                pdb.interaction(None, traceback)
            else:
                print("The page shows something else. Type q to quit.", file=self._terminal)
                pdb.run(compile("pass", "<after the statement>", "exec"), self._names)
        os._exit(1)

    @contextlib.contextmanager
    def _pdb(self) -> Iterator[Any]:
        import pdb

        with contextlib.redirect_stdout(self._terminal):
            sys.displayhook = sys.__displayhook__
            yield pdb.Pdb(stdin=sys.stdin, stdout=self._terminal, nosigint=True, readrc=False)


def _without_worker(traceback: TracebackType | None) -> TracebackType | None:
    """Return the traceback without our own frames, such as those of the guard."""
    kept = []
    while traceback:
        if not is_worker_file(traceback.tb_frame.f_code.co_filename):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
