"""Collect the code objects that start to run, by the cheapest means that this Python has."""

from __future__ import annotations

import sys
import time
from types import CodeType

if sys.version_info >= (3, 12):
    from sys import monitoring

    #: Audit events after which code may run unseen.
    BLINDING = ("sys.monitoring.register_callback",)

    class MonitoredCalls:
        """Each code object costs one callback, in any thread, and then runs at full speed."""

        def __init__(self) -> None:
            """Raises ``ValueError`` if the tool's number, which has no set use, is taken."""
            self._tool = 4
            self._codes: list[CodeType] = []
            monitoring.use_tool_id(self._tool, "sphinx-copyfrom")
            monitoring.register_callback(self._tool, monitoring.events.PY_START, self._on_start)
            monitoring.set_events(self._tool, monitoring.events.PY_START)

        def _on_start(self, code: CodeType, offset: int) -> object:
            self._codes.append(code)
            return monitoring.DISABLE

        def take(self, goes_on: bool = True) -> list[CodeType]:
            """Those since the last time. Unless it ``goes_on``, nothing more is of interest."""
            codes, self._codes = self._codes, []
            if goes_on:
                monitoring.restart_events()
            return codes

        def stop(self) -> None:
            monitoring.set_events(self._tool, 0)

        def missed_a_thread(self) -> bool:
            return False

    Calls = MonitoredCalls

else:
    import cProfile

    BLINDING = ("_thread.start_new_thread",)

    class _Profile(cProfile.Profile):
        def __call__(self, *event: object) -> None:
            """For code that puts back what ``sys.getprofile()`` gave it."""

    class ProfiledCalls:
        """The profiler is written in C, and so costs far less than a ``sys.settrace`` function."""

        def __init__(self) -> None:
            self._profile = _Profile(subcalls=False, builtins=False)
            self._other_threads = 0

        def take(self, goes_on: bool = True) -> list[CodeType]:
            self._profile.disable()
            ran = [entry.code for entry in self._profile.getstats()]
            self._profile.clear()
            # Read in this order here and in the other below, so that the gap cannot mislead.
            self._other_threads = -time.thread_time_ns() + time.process_time_ns()
            if goes_on:
                self._profile.enable()
            return [code for code in ran if isinstance(code, CodeType)]

        def stop(self) -> None:
            self._profile.disable()

        def missed_a_thread(self) -> bool:
            """Whether a thread ran that compiled code started, and that may have called back."""
            return time.process_time_ns() - time.thread_time_ns() > self._other_threads

    Calls = ProfiledCalls
