"""Collect the code objects that start to run, by the cheapest means that this Python has."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from types import CodeType

if sys.version_info >= (3, 12):
    from sys import monitoring

    #: Audit events after which code may run unseen.
    BLINDING = ("sys.monitoring.register_callback",)

    class MonitoredCalls:
        """Collects calls with ``sys.monitoring``.

        Each code object costs one callback, in any thread, and then runs at full speed. So it is
        reported only by the first stage that runs it, on which all later stages depend anyway.
        """

        def __init__(self, is_reported_again: Callable[[CodeType], bool]) -> None:
            """Claim tool id 4, which has no assigned use. Raise ``ValueError`` if it is taken."""
            self._tool = 4
            self._codes: dict[int, CodeType] = {}
            self._is_reported_again = is_reported_again
            monitoring.use_tool_id(self._tool, "sphinx-copyfrom")
            monitoring.register_callback(self._tool, monitoring.events.PY_START, self._on_start)
            monitoring.set_events(self._tool, monitoring.events.PY_START)

        def _on_start(self, code: CodeType, offset: int) -> object:
            if (key := id(code)) in self._codes:
                return None
            self._codes[key] = code
            return None if self._is_reported_again(code) else monitoring.DISABLE

        def take(self, resume: bool = True) -> list[CodeType]:
            """Return the code that was reported since the last call."""
            codes, self._codes = self._codes, {}
            return list(codes.values())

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
            """Do nothing, so that code can reinstall the object that ``sys.getprofile()`` gave."""

    class ProfiledCalls:
        """Collects calls with the C profiler, which costs far less than ``sys.settrace``."""

        def __init__(self, is_reported_again: Callable[[CodeType], bool]) -> None:
            self._profile = _Profile(subcalls=False, builtins=False)
            self._other_threads_ns = 0

        def take(self, resume: bool = True) -> list[CodeType]:
            """Return the code that ran since the last call. With ``resume``, keep collecting."""
            self._profile.disable()
            ran = [entry.code for entry in self._profile.getstats()]
            self._profile.clear()
            # `missed_a_thread` reads the two clocks in the opposite order, so that the time between
            # the readings cannot look like the work of another thread.
            self._other_threads_ns = -time.thread_time_ns() + time.process_time_ns()
            if resume:
                self._profile.enable()
            return [code for code in ran if isinstance(code, CodeType)]

        def stop(self) -> None:
            self._profile.disable()

        def missed_a_thread(self) -> bool:
            """Return whether another thread has run, and so may have called Python code unseen.

            A thread that compiled code starts raises no audit event.
            """
            return time.process_time_ns() - time.thread_time_ns() > self._other_threads_ns

    Calls = ProfiledCalls
