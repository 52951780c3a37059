"""Use Linux's Landlock, by which an unprivileged process restricts itself and its children.

The numbers come from ``linux/landlock.h``. Each right is listed with the version of Landlock that
introduced it, because a kernel rejects a right that it does not know.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import stat
import struct
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from types import SimpleNamespace

from ..paths import parents_of

WRITE_FILE, READ_FILE, _REFER, _TRUNCATE, UNIX_SOCKET = (1 << n for n in (1, 2, 13, 14, 16))
#: Bits 4 to 12 are for removing and making each kind of file.
CHANGE = WRITE_FILE | _TRUNCATE | _REFER | sum(1 << n for n in range(4, 13))
_FILE_RIGHTS = WRITE_FILE | READ_FILE | _TRUNCATE | UNIX_SOCKET
_CONNECT_TCP, _SEND_UDP, _ABSTRACT_SOCKETS = 1 << 1, 1 << 3, 1 << 0
_ALL_THREADS = 1 << 3

#: Version 1 refuses every move from one folder to another, which correct examples make.
_OLDEST_USABLE = 2
FILES_SINCE, TCP_SINCE, UNIX_SOCKETS_SINCE = 3, 4, 9
_ABSTRACT_SOCKETS_SINCE, _ALL_THREADS_SINCE, _UDP_SINCE = 6, 8, 10

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION = _RULE_PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38

#: Kept in an object, because a fixture's fake file system replaces `os` in every module.
_real = SimpleNamespace(open=os.open, fstat=os.fstat, close=os.close)
_libc = ctypes.CDLL(None, use_errno=True) if sys.platform == "linux" else None


@functools.cache
def version() -> int:
    """Return the kernel's version of Landlock, or 0 if it has none that we can use."""
    with contextlib.suppress(OSError):
        if (
            _libc
            and (found := _syscall(_CREATE_RULESET, None, 0, _ASK_FOR_VERSION)) >= _OLDEST_USABLE
        ):
            return found
    return 0


def restrict(
    denied: int, allowed: Mapping[str, int], *, offline: bool = False, all_threads: bool = True
) -> None:
    """Deny these rights for good, except beneath the ``allowed`` paths, as far as the kernel can.

    ``offline`` also denies TCP, UDP and the Unix sockets that other processes have made.
    """
    if not _libc or not version():
        return
    denied &= ~_TRUNCATE | _if_since(FILES_SINCE, _TRUNCATE)
    network = scopes = 0
    if offline:
        denied |= _if_since(UNIX_SOCKETS_SINCE, UNIX_SOCKET)
        network = _if_since(TCP_SINCE, _CONNECT_TCP) | _if_since(_UDP_SINCE, _SEND_UDP)
        scopes = _if_since(_ABSTRACT_SOCKETS_SINCE, _ABSTRACT_SOCKETS)
    attributes = struct.pack("=QQQ", denied, network, scopes)
    ruleset = _syscall(_CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, rights in allowed.items():
            _allow(ruleset, path, rights & denied)
        _libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_long, (1, 0, 0, 0)))
        flags = _if_since(_ALL_THREADS_SINCE, _ALL_THREADS) if all_threads else 0
        _syscall(_RESTRICT_SELF, ruleset, flags)
    finally:
        _real.close(ruleset)


def all_but(folders: Iterable[str], excluded: Collection[str]) -> Iterator[str]:
    """Yield paths that cover the folders except the excluded paths, since a rule can only allow."""
    ancestors = {parent for path in excluded for parent in parents_of(path)}
    pending = list(folders)
    while pending:
        if (path := pending.pop()) in ancestors:
            with contextlib.suppress(OSError), os.scandir(path) as entries:
                # A rule for a symbolic link would apply to its target.
                pending += (
                    entry.path
                    for entry in entries
                    if not (entry.is_symlink() or entry.path in excluded)
                )
        else:
            yield path


def _if_since(first_version: int, bits: int) -> int:
    return bits if version() >= first_version else 0


def _allow(ruleset: int, path: str, rights: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(OSError):  # A path that cannot be opened needs no rights.
            descriptor = _real.open(path, os.O_PATH)
            try:
                if not stat.S_ISDIR(_real.fstat(descriptor).st_mode):
                    rights &= _FILE_RIGHTS
                rule = struct.pack("=Qi", rights, descriptor)
                _syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
            finally:
                _real.close(descriptor)


def _syscall(*arguments: int | bytes | None) -> int:
    """Make a system call, and raise ``OSError`` if it fails."""
    assert _libc
    result = int(_libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
