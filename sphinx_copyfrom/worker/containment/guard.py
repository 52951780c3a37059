"""Keep a process from changing files and from reaching the network.

The kernel enforces the limits, also for compiled code and for child processes. An audit hook comes
first: it reports what was refused, raises the error that code expects, and is the fallback where
the kernel cannot enforce a limit.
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
#: This variable holds the arguments of a child's ``Guard``, and the file for its refusals.
_VARIABLE = "COPYFROM_GUARD"


class Guard:
    """Refuses the writes and connections of one interpreter, once ``begin`` has been called."""

    def __init__(self, rules: Containment, scratch_root: str) -> None:
        self._rules = rules
        self._scratch_root = scratch_root
        writable = (scratch_root, *rules.writable, _SHARED_MEMORY)
        with audit.unwatched:
            self._writable = [*map(os.path.realpath, writable)]
        self._network = network.NetworkRules(rules.network, [scratch_root])
        self._has_begun = self.is_enforced = self.is_lifted = False
        #: Called with each refusal.
        self.on_refusal: Callable[[Refusal], object] = lambda refusal: None
        #: Whether a write or a connection was let through only because the guard was lifted.
        self.has_allowed_change = False

    def begin(self) -> None:
        """Start to refuse the writes and connections that raise an audit event."""
        if not self._has_begun:
            self._has_begun = True
            audit.listen(writes.EVENTS, self._on_write)
            if self._rules.network is not Network.ON:
                audit.listen(network.EVENTS, self._on_socket)

    def enforce(self, all_threads: bool = True) -> None:
        """Have the kernel enforce the rules too. This cannot be undone."""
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
        """Refuse nothing in this context, unless the kernel already enforces the rules."""
        if self.is_enforced:  # Keep reporting what the kernel will refuse anyway.
            yield
            return
        self.is_lifted, for_children = True, os.environ.pop(_VARIABLE, None)
        try:
            yield
        finally:
            self.is_lifted = False
            if for_children:
                os.environ[_VARIABLE] = for_children

    def pass_to_children(self, events_file: str) -> None:
        """Have later Python child processes guard themselves, and report refusals to this file."""
        os.environ[_VARIABLE] = wire.dump([self._rules, self._scratch_root, events_file]).decode()

    def _on_write(self, event: str, arguments: tuple[Any, ...]) -> None:
        with audit.unwatched:
            paths = list(writes.changed_by(event, arguments))
        for path in paths:
            is_device = event == "open" and is_within(path, [_DEVICES])
            if is_device or is_within(path, self._writable):
                continue
            if self.is_lifted:
                self.has_allowed_change = True
                continue
            self.on_refusal(WriteRefused(path))
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    def _on_socket(self, event: str, arguments: tuple[Any, ...]) -> None:
        host = self._network.refused_host(event, arguments, audit.caller())
        if host and self.is_lifted:
            self.has_allowed_change = True
        elif host:
            self.on_refusal(NetworkRefused(host))
            raise network.error_for(event, host)


_installed: list[Guard] = []


def install(rules: Containment, scratch_root: str, caches: list[str]) -> Guard:
    """Create this interpreter's guard, which also allows writes to the cache folders."""
    for folder in caches:
        with contextlib.suppress(OSError):
            os.makedirs(folder, exist_ok=True)
    _installed.append(Guard(replace(rules, writable=(*rules.writable, *caches)), scratch_root))
    return current()


def current() -> Guard:
    """Return this interpreter's guard."""
    return _installed[-1]


def guard_child() -> None:
    """Guard this process, if it is a Python program that an example has started."""
    if _VARIABLE not in os.environ:
        return
    rules, scratch_root, events_file = wire.load(os.environ[_VARIABLE])
    reported: set[Refusal] = set()

    def report(refusal: Refusal) -> None:
        if isinstance(refusal, WriteRefused):
            refusal = replace(refusal, is_from_child_process=True)
        if refusal not in reported:
            reported.add(refusal)
            with contextlib.suppress(OSError), open(events_file, "ab", buffering=0) as file:
                file.write(wire.dump(refusal))

    guard = Guard(rules, scratch_root)
    guard.on_refusal = report
    guard.begin()


def free_thread() -> Executor:
    """Start a thread that stays unrestricted when Landlock restricts only the calling thread."""
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(1)
    executor.submit(int).result()
    return executor
