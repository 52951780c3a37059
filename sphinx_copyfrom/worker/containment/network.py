"""Find out from an audit event which host or service Python's ``socket`` is about to reach."""

from __future__ import annotations

import errno
import ipaddress
import os
import socket
from collections.abc import Iterable
from types import FrameType
from typing import Any

from ..paths import is_within
from ..protocol.jobs import Network

_LOOK_UPS = {
    *("socket.getaddrinfo", "socket.getnameinfo"),
    *("socket.gethostbyname", "socket.gethostbyaddr"),
}
EVENTS = {*_LOOK_UPS, "socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"}


class NetworkRules:
    """Decides which socket calls a job may make."""

    def __init__(self, allowed: Network, job_folders: Iterable[str]) -> None:
        """Allow this much of the network, and any Unix socket in the ``job_folders``."""
        self._allows_this_machine = allowed is Network.LOOPBACK
        self._job_sockets = list(job_folders)

    def refused_host(self, event: str, arguments: tuple[Any, ...], caller: FrameType | None) -> str:
        """Return the forbidden host or socket that the call would reach, or "" if it is allowed."""
        if event in _LOOK_UPS:
            return self._refused_look_up(event, arguments[0])
        sender, address = arguments
        if not address:
            return ""
        if sender.family == getattr(socket, "AF_UNIX", None):
            return self._refused_unix_socket(event, os.fsdecode(address))
        is_ip = sender.family in (socket.AF_INET, socket.AF_INET6)
        # asyncio wakes itself through a socket pair, which on Windows is a loopback connection.
        is_pair = caller and caller.f_code.co_name.endswith("socketpair")
        if not is_ip or is_pair or event == "socket.bind" or self._is_allowed(address[0]):
            return ""
        return f"{address[0]}:{address[1]}"

    def _refused_look_up(self, event: str, host: Any) -> str:
        host = host[0] if event == "socket.getnameinfo" else host or ""
        name = host.decode() if isinstance(host, bytes) else str(host)
        # Resolving a numeric address sends no query.
        is_numeric = event in ("socket.getaddrinfo", "socket.gethostbyname") and _parse_address(
            name
        )
        return "" if is_numeric or self._is_allowed(name) else name

    def _refused_unix_socket(self, event: str, name: str) -> str:
        name = name.replace("\0", "@") if name.startswith("\0") else os.path.realpath(name)
        if event == "socket.bind":
            self._job_sockets.append(name)
        return "" if self._allows_this_machine or is_within(name, self._job_sockets) else name

    def _is_allowed(self, host: str) -> bool:
        if not self._allows_this_machine:
            return False
        if address := _parse_address(host):
            return address.is_loopback or address.is_unspecified
        return host in ("", "localhost", socket.gethostname())


def error_for(event: str, host: str) -> OSError:
    """Return the error that the call raises on a machine without a network."""
    text = f"copyfrom_network does not let examples reach {host}"
    if event in _LOOK_UPS:
        return socket.gaierror(socket.EAI_AGAIN, text)
    is_unix_socket = host.startswith(("/", "@"))
    return OSError(errno.ECONNREFUSED if is_unix_socket else errno.ENETUNREACH, text)


def _parse_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
