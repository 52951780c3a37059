"""Give a run another clock and another machine, to see whether its output depends on them."""

from __future__ import annotations

import ctypes
import datetime
import functools
import gc
import os
import platform
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

#: This shift changes the year, month, day, weekday, hour, minute and second.
_SHIFT = datetime.timedelta(days=404, hours=7, minutes=13, seconds=17)
_FAKE_NAME = "elsewhere"


def disguise() -> None:
    """Shift the clock, and change the machine's name and details, for the rest of this process."""
    _shift_the_clock(_SHIFT.total_seconds())
    _shift_datetime()
    _rename_the_machine()


def _shift_the_clock(seconds: float) -> None:
    now, now_ns, strftime, asctime = time.time, time.time_ns, time.strftime, time.asctime

    def from_now(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda when=None: convert(time.time() if when is None else when)

    _replace(
        time,
        time=lambda: now() + seconds,
        time_ns=lambda: now_ns() + int(seconds) * 10**9,
        strftime=lambda form, when=None: strftime(form, when or time.localtime()),
        asctime=lambda when=None: asctime(when or time.localtime()),
        **{name: from_now(getattr(time, name)) for name in ("localtime", "gmtime", "ctime")},
    )


def _shift_datetime() -> None:
    """Patch the ``datetime`` classes in place, because they read the clock in C.

    Replacing them with subclasses would change their repr.
    """
    if sys.implementation.name != "cpython":
        return

    def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    methods: dict[type, dict[str, Callable[..., Any]]] = {
        datetime.date: {"today": lambda cls: cls.fromtimestamp(time.time())},
        datetime.datetime: {
            "now": now,
            "utcnow": lambda cls: cls.now(datetime.timezone.utc).replace(tzinfo=None),
        },
    }
    for cls, replacements in methods.items():
        [members] = gc.get_referents(vars(cls))
        members.update((name, classmethod(method)) for name, method in replacements.items())
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))


def _rename_the_machine() -> None:
    cores = (os.cpu_count() or 1) + 1
    _replace(socket, gethostname=lambda: _FAKE_NAME)
    _replace(os, cpu_count=lambda: cores, getlogin=lambda: _FAKE_NAME)
    if sys.platform != "win32":
        system, _, release, version, machine = os.uname()
        fake_uname = os.uname_result((system, _FAKE_NAME, f"1{release}", f"1{version}", machine))
        _replace(os, uname=lambda: fake_uname)
    if sys.platform == "linux":
        usable = os.sched_getaffinity
        _replace(os, sched_getaffinity=lambda pid: usable(pid) | {max(usable(pid)) + 1})
    # A library might not even import on another system, so only the example sees these values.
    for name in ("system", "machine", "processor", "python_version", "python_implementation"):
        setattr(platform, name, _faked_for_the_example(getattr(platform, name)))


def _faked_for_the_example(original: Callable[[], str]) -> Callable[[], str]:
    """Wrap a function so that it returns a fake value to the example, and the truth to others."""

    def answer() -> str:
        is_example = sys._getframe(1).f_globals.get("__name__", "__main__") == "__main__"
        return _FAKE_NAME if is_example else original()

    return answer


def _replace(module: object, **functions: Callable[..., Any]) -> None:
    for name, function in functions.items():
        setattr(module, name, _Function(function))


class _Function:
    """A callable that, like a built-in function, does not become a method in a class."""

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function)
        self._function = function

    def __call__(self, *arguments: Any) -> Any:
        return self._function(*arguments)
