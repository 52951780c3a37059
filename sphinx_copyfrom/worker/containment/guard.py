"""Keep a process from changing files and from reaching the network.

The kernel enforces this, also for compiled code and for programs. An audit hook comes first: it
tells what was refused, raises the error that code expects, and stands in where the kernel cannot.
"""

from __future__ import annotations

import contextlib
import errno
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..dependencies import audit
from ..paths import is_within
from ..protocol import wire
from ..protocol.jobs import Containment, Network, NetworkRefused, Refusal, WriteRefused
from . import landlock, network, writes

if TYPE_CHECKING:
    from concurrent.futures import Executor

#: Devices such as /dev/null, terminals and GPUs are written to, though no file changes.
_DEVICES = "/dev"
_SHARED_MEMORY = "/dev/shm"
#: It has the arguments of a ``Guard``, and the file to which its refusals are told.
_VARIABLE = "COPYFROM_GUARD"


class Guard:
    """There is one for each interpreter. It does nothing until ``begin`` is called."""

    def __init__(self, rules: Containment, scratch_root: str) -> None:
        self._rules = rules
        self._scratch_root = scratch_root
        writable = (scratch_root, *rules.writable, _SHARED_MEMORY)
        with audit.unwatched:
            self._writable = [*map(os.path.realpath, writable)]
        self._network = network.NetworkRules(rules.network, [scratch_root])
        self._has_begun = self.is_enforced = self.is_lifted = False
        #: It is given each refusal.
        self.tell: Callable[[Refusal], object] = lambda refusal: None
        #: Whether a file outside the writable places has changed while the guard was lifted.
        self.has_let_write = False

    def begin(self) -> None:
        """Refuse what Python itself is asked to do."""
        if not self._has_begun:
            self._has_begun = True
            audit.listen(writes.EVENTS, self._on_write)
            if self._rules.network is not Network.ON:
                audit.listen(network.EVENTS, self._on_socket)

    def enforce(self, all_threads: bool = True) -> None:
        """Have the kernel refuse the rest. That cannot be lifted."""
        self.begin()
        if not self.is_enforced:
            self.is_enforced = True
            allowed = dict.fromkeys(self._writable, landlock.CHANGE)
            allowed[_DEVICES] = landlock.WRITE_FILE
            allowed[self._scratch_root] = landlock.CHANGE | landlock.UNIX_SOCKET
            is_offline = self._rules.network is Network.OFF
            with audit.unwatched:
                landlock.restrict(
                    landlock.CHANGE, allowed, offline=is_offline, all_threads=all_threads
                )

    @contextlib.contextmanager
    def lifted(self) -> Iterator[None]:
        """Refuse nothing in this context, unless the kernel already does."""
        if self.is_enforced:  # What the kernel will refuse is still to be told.
            yield
            return
        self.is_lifted, handed_on = True, os.environ.pop(_VARIABLE, None)
        try:
            yield
        finally:
            self.is_lifted = False
            if handed_on:
                os.environ[_VARIABLE] = handed_on

    def hand_on(self, events_file: str) -> None:
        """Have the Python programs that start from now on guard themselves, and tell that file."""
        os.environ[_VARIABLE] = wire.dump([self._rules, self._scratch_root, events_file]).decode()

    def _on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        with audit.unwatched:
            paths = list(writes.changed_by(event, arguments))
        for path in paths:
            is_device = event == "open" and is_within(path, [_DEVICES])
            if is_device or is_within(path, self._writable):
                continue
            if self.is_lifted:
                self.has_let_write = True
                continue
            self.tell(WriteRefused(path))
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    def _on_socket(self, event: str, arguments: tuple[Any, ...]) -> None:
        host = self._network.refused_host(event, arguments, audit.caller())
        if host and not self.is_lifted:
            self.tell(NetworkRefused(host))
            raise network.error_for(event, host)


_installed: list[Guard] = []


def install(rules: Containment, scratch_root: str, caches: list[str]) -> Guard:
    """Make this interpreter's guard."""
    for folder in caches:
        with contextlib.suppress(OSError):
            os.makedirs(folder, exist_ok=True)
    _installed.append(Guard(replace(rules, writable=(*rules.writable, *caches)), scratch_root))
    return current()


def current() -> Guard:
    return _installed[-1]


def take_over() -> None:
    """Guard a Python program that an example has started."""
    if _VARIABLE not in os.environ:
        return
    rules, scratch_root, events_file = wire.load(os.environ[_VARIABLE])
    told: set[Refusal] = set()

    def tell(refusal: Refusal) -> None:
        if isinstance(refusal, WriteRefused):
            refusal = replace(refusal, is_of_a_program=True)
        if refusal not in told:
            told.add(refusal)
            with contextlib.suppress(OSError), open(events_file, "ab", buffering=0) as file:
                file.write(wire.dump(refusal))

    guard = Guard(rules, scratch_root)
    guard.tell = tell
    guard.begin()


def free_thread() -> Executor:
    """Start a thread that stays free when the kernel is told to restrict only the calling one."""
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(1)
    executor.submit(int).result()
    return executor
