"""Adopt, measure and kill the processes that descend from this one."""

from __future__ import annotations

import contextlib
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "linux":
    import ctypes

    _prctl = ctypes.CDLL(None).prctl
elif sys.platform == "win32":
    from .windows_job import end_descendants_at_exit


def adopt_orphans() -> None:
    """Become the parent of any descendant whose parent exits, so that none can escape."""
    if sys.platform == "linux":
        _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    elif sys.platform == "win32":
        end_descendants_at_exit()


def die_with_parent() -> None:
    """Have Linux kill this process when its parent exits."""
    if sys.platform == "linux":
        _prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def exit_status(pid: int) -> int | None:
    """Return the exit status of a child process, or None while it runs."""
    done, status = os.waitpid(pid, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if done else None


def private_bytes(pid: int) -> int:
    """Return a process's resident memory without mapped files, or 0 if there is no ``/proc``."""
    if sys.platform != "linux":
        return 0
    try:
        with open(f"/proc/{pid}/statm", "rb") as file:
            _, resident, shared, *_ = map(int, file.read().split())
    except (OSError, ValueError):
        return 0
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE")


def idle_cpu_ticks(pids: list[int]) -> int | None:
    """Return the CPU time of the processes and their finished children, in clock ticks.

    Return None unless all the processes are asleep.
    """
    states = [fields for fields in map(_status, pids) if fields]
    if not states or any(fields[0] != b"S" for fields in states):
        return None
    return sum(int(ticks) for fields in states for ticks in fields[11:15])


def _status(pid: int | str) -> list[bytes]:
    """Return the fields of ``/proc/PID/stat`` after the name, or none if the process has gone."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].split()
    except OSError:
        return []


def descendants() -> list[int]:
    """Return the ids of all the processes below this one. The list is empty except on Linux."""
    if sys.platform != "linux":
        return []
    children: dict[int, list[int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        if fields := _status(name):
            children.setdefault(int(fields[1]), []).append(int(name))
    found = children.pop(os.getpid(), [])
    for pid in found:
        found.extend(children.pop(pid, ()))
    return found


def end_all(leader: int, running: bool) -> None:
    """Kill a job's process, which leads a process group, and every process that it started."""
    if sys.platform == "win32":
        if running:  # The job's descendants end with the supervisor, which runs only this one job.
            with contextlib.suppress(OSError):
                os.kill(leader, signal.SIGTERM)
        return
    with contextlib.suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    if running:
        with contextlib.suppress(OSError):
            os.kill(leader, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):  # No child is left.
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for pid in descendants():
                    with contextlib.suppress(OSError):
                        os.kill(pid, signal.SIGKILL)
                os.waitpid(-1, 0)
