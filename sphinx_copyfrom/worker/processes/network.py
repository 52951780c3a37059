"""Refuse name look-ups and IP traffic that go through Python's ``socket`` module."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Callable
from types import FrameType
from typing import Any

from ..dependencies import audit

_LOOK_UPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}
_WATCHED = {*_LOOK_UPS, "socket.getnameinfo", "socket.connect", "socket.sendto", "socket.sendmsg"}


_tell: Callable[[str], object] | None = None


def forbid(tell: Callable[[str], object]) -> None:
    """``tell`` is given each host. It takes the place of that of an earlier call."""
    global _tell
    if _tell is None:
        audit.listen(_WATCHED, _refuse)
    _tell = tell


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if host := _host(event, arguments, audit.caller()):
        if _tell:
            _tell(host)
        raise PermissionError(f"copyfrom_network is off, so {host} cannot be reached")


def _host(event: str, arguments: tuple[Any, ...], caller: FrameType | None) -> str:
    if event == "socket.getnameinfo":
        return str(arguments[0][0])
    if event in _LOOK_UPS:
        host = arguments[0] or ""
        name = host.decode() if isinstance(host, bytes) else str(host)
        # Turning a numeric address into itself asks nobody.
        return "" if event != "socket.gethostbyaddr" and _is_address(name) else name
    sender, address = arguments
    # asyncio wakes itself through a socket pair, which on Windows is a loopback connection.
    is_pair = caller and caller.f_code.co_name.endswith("socketpair")
    if sender.family in (socket.AF_INET, socket.AF_INET6) and address and not is_pair:
        return f"{address[0]}:{address[1]}"
    return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
