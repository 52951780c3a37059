"""Tell from an audit event which host or service Python's ``socket`` is about to reach."""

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
    def __init__(self, allowed: Network, own_folders: Iterable[str]) -> None:
        """A Unix socket in one of the ``own_folders`` is the example's, and no service."""
        self._allows_this_machine = allowed is Network.LOOPBACK
        self._own_sockets = list(own_folders)

    def refused_host(self, event: str, arguments: tuple[Any, ...], caller: FrameType | None) -> str:
        """Return what the call would reach and may not, or nothing."""
        if event in _LOOK_UPS:
            return self._of_look_up(event, arguments[0])
        sender, address = arguments
        if not address:
            return ""
        if sender.family == getattr(socket, "AF_UNIX", None):
            return self._of_unix_socket(event, os.fsdecode(address))
        is_ip = sender.family in (socket.AF_INET, socket.AF_INET6)
        # asyncio wakes itself through a socket pair, which on Windows is a loopback connection.
        is_pair = caller and caller.f_code.co_name.endswith("socketpair")
        if not is_ip or is_pair or event == "socket.bind" or self._is_allowed(address[0]):
            return ""
        return f"{address[0]}:{address[1]}"

    def _of_look_up(self, event: str, host: Any) -> str:
        host = host[0] if event == "socket.getnameinfo" else host or ""
        name = host.decode() if isinstance(host, bytes) else str(host)
        # Turning a numeric address into itself asks nobody.
        asks_nobody = event in ("socket.getaddrinfo", "socket.gethostbyname") and _address(name)
        return "" if asks_nobody or self._is_allowed(name) else name

    def _of_unix_socket(self, event: str, name: str) -> str:
        name = name.replace("\0", "@") if name.startswith("\0") else os.path.realpath(name)
        if event == "socket.bind":
            self._own_sockets.append(name)
        return "" if self._allows_this_machine or is_within(name, self._own_sockets) else name

    def _is_allowed(self, host: str) -> bool:
        if not self._allows_this_machine:
            return False
        if address := _address(host):
            return address.is_loopback or address.is_unspecified
        return host in ("", "localhost", socket.gethostname())


def error_for(event: str, host: str) -> OSError:
    """Return the error that the call raises on a machine without a network."""
    text = f"copyfrom_network does not let examples reach {host}"
    if event in _LOOK_UPS:
        return socket.gaierror(socket.EAI_AGAIN, text)
    is_unix_socket = host.startswith(("/", "@"))
    return OSError(errno.ECONNREFUSED if is_unix_socket else errno.ENETUNREACH, text)


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None
