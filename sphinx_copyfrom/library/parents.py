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
class Way:
    """What is known of one step from a parent."""

    #: Whether an example has made it itself, within its limits.
    is_proven: bool = False
    was_tried: bool = False
    #: The process that has made it: the parent itself if it does nothing, or None if it cannot be
    #: shared.
    end: Parent | None = None
    #: Held while it is tried.
    lock: threading.Lock = field(default_factory=threading.Lock)


class Parent:
    def __init__(self, control: socket.socket, grown: tuple[str, ...] = ()) -> None:
        self.control = control
        #: The modules that have gained a name by its own step.
        self.grown = grown
        self.ways: dict[Prelude, Way] = defaultdict(Way)

    def is_gone(self) -> bool:
        try:
            return not self.control.recv(1, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
        except OSError:
            return True

    def fork(
        self, request: Fork, seconds: float
    ) -> tuple[socket.socket, Forked] | AlreadyImported | None:
        (channel, theirs), answer = socket.socketpair(), None
        channel.settimeout(min(seconds, 1e6))
        with contextlib.suppress(OSError, ValueError), channel.makefile("rb") as answers:
            with theirs:
                channel.sendall(wire.dump(request))
                socket.send_fds(self.control, [b"!"], [theirs.fileno()])
            answer = wire.load(answers.readline())
            try:
                answer = answer if answer == AlreadyImported() else wire.load(answers.readline())
            except TimeoutError:
                os.kill(answer.pid, signal.SIGKILL)
        if isinstance(answer, Forked):
            channel.setblocking(True)
            return channel, answer
        channel.close()
        return answer if isinstance(answer, AlreadyImported) else None
