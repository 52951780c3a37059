"""A process that jobs are forked from, and what is known of each step that leads on from it."""

from __future__ import annotations

import contextlib
import os
import signal
import socket
import threading
from collections import defaultdict
from dataclasses import dataclass, field

from ..worker.protocol import wire
from ..worker.protocol.forks import AlreadyImported, Fork, Forked, Prelude


@dataclass
class _StepState:
    """What is known about one step, such as an import, that may be made from a parent process."""

    #: Whether an example has made the step itself, within the example's limits.
    is_proven: bool = False
    was_tried: bool = False
    #: The process that has made the step. It is the parent itself if the step changes nothing, and
    #: None if the step cannot be shared between jobs.
    process: Parent | None = None
    #: Held while the step is being tried.
    lock: threading.Lock = field(default_factory=threading.Lock)


class Parent:
    """A process that jobs and further parent processes are forked from."""

    def __init__(self, control: socket.socket, grown: tuple[str, ...] = ()) -> None:
        self.control = control
        #: The modules that have gained a name through the step that this process made.
        self.grown = grown
        self.steps: dict[Prelude, _StepState] = defaultdict(_StepState)

    def is_gone(self) -> bool:
        """Return whether the process has ended."""
        try:
            return not self.control.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError:
            return True

    def fork(
        self, request: Fork, seconds: float
    ) -> tuple[socket.socket, Forked] | AlreadyImported | None:
        """Ask the process to fork, and return a socket to the fork with the fork's reply.

        Return ``AlreadyImported`` if no fork is needed, and None if no fork is ready in time.
        """
        channel, child_end = socket.socketpair()
        answer = None
        channel.settimeout(min(seconds, 1e6))
        with contextlib.suppress(OSError, ValueError), channel.makefile("rb") as answers:
            with child_end:
                channel.sendall(wire.dump(request))
                socket.send_fds(self.control, [b"!"], [child_end.fileno()])
            answer = wire.load(answers.readline())
            try:
                if answer != AlreadyImported():
                    answer = wire.load(answers.readline())
            except TimeoutError:
                os.kill(answer.pid, signal.SIGKILL)
        if isinstance(answer, Forked):
            channel.setblocking(True)
            return channel, answer
        channel.close()
        return answer if isinstance(answer, AlreadyImported) else None
