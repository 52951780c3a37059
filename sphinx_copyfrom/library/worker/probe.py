"""Find and fingerprint packages without importing them."""

from __future__ import annotations

import hashlib
import os
import sys
import time
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec

from .protocol import wire
from .protocol.probe import Probe, Probed

_SECOND = 1_000_000_000


def main() -> None:
    request: Probe = wire.load(sys.stdin.buffer.read())
    if request.path is not None:
        sys.path[:] = request.path
    hasher = _Hasher(request.hashes)
    places = {name: _places(name) for name in request.names}
    answer = Probed(
        sys.version_info[:2],
        (sys.version, sys.platform, hasher.digest([sys.executable])),
        tuple(sorted(set(_distributions()))),
        places,
        {name: None if found is None else hasher.digest(found) for name, found in places.items()},
        hasher.learnt,
    )
    # On a line of its own, since a .pth file or sitecustomize may have printed something.
    sys.stdout.buffer.write(b"\n" + wire.dump(answer))


def _find(name: str) -> ModuleSpec | None:
    top, *rest = name.split(".")
    try:
        spec = find_spec(top)
    except (ImportError, ValueError):
        return None
    for part in rest:
        folders = list(spec.submodule_search_locations or ()) if spec else []
        spec = PathFinder.find_spec(part, folders)
    return spec


def _places(name: str) -> list[str] | None:
    """The files and folders of a module, or None if it is not there. A path stands for itself."""
    if os.path.isabs(name):
        return [name] if os.path.exists(name) else None
    spec = _find(name)
    if spec is None:
        return None
    folders = list(spec.submodule_search_locations or ())
    if folders:
        # Wheels keep the shared libraries that they bundle beside the package.
        return folders + [folder + ".libs" for folder in folders]
    if not spec.has_location or not spec.origin:
        return []
    return [spec.origin, os.path.splitext(spec.origin)[0] + ".pyi"]


def _distributions() -> Iterator[str]:
    for folder in filter(os.path.isdir, sys.path):
        if os.access(folder, os.R_OK):
            for name in os.listdir(folder):
                if name.endswith((".dist-info", ".egg-info")):
                    yield name


def _files(path: str, name: str, seen: set[int]) -> Iterator[tuple[str, str, os.stat_result]]:
    try:
        status = os.stat(path)
        kind = status.st_mode & 0o170000
        if kind == 0o100000:
            yield name, path, status
        elif kind == 0o040000 and status.st_ino not in seen:
            for entry in sorted(os.listdir(path)):
                if entry not in ("__pycache__", ".git"):
                    yield from _files(f"{path}/{entry}", f"{name}/{entry}", seen | {status.st_ino})
    except NotADirectoryError:
        # A module inside a zip archive: the archive stands for it.
        yield from _files(os.path.dirname(path), name, seen)
    except OSError:
        return


def _has_settled(changed: int) -> bool:
    """Whether a file is too old to change again within the same tick of its time stamps."""
    is_coarse = changed % (_SECOND // 100) == 0  # Some file systems count in whole seconds.
    return time.time_ns() - changed > (2 * _SECOND if is_coarse else _SECOND // 10)


class _Hasher:
    """Hashes content. Time stamps and inodes only tell when a known hash still holds."""

    def __init__(self, known: dict[str, list[str]]) -> None:
        self._known = known
        self.learnt: dict[str, list[str]] = {}

    def digest(self, places: list[str]) -> str:
        files = [file for place in places for file in _files(place, "", set())]
        if not files:
            return ""
        stamps = [(n, s.st_size, s.st_mtime_ns, s.st_ctime_ns, s.st_ino) for n, _, s in files]
        stamp = hashlib.sha256(repr(stamps).encode()).hexdigest()
        known_stamp, known_digest = self._known.get(places[0], ("", ""))
        if stamp == known_stamp:
            return str(known_digest)
        settled = _has_settled(max(s.st_ctime_ns for _, _, s in files))
        content = hashlib.sha256()
        for name, path, status in files:
            content.update(repr((name, status.st_size)).encode())
            if os.access(path, os.R_OK):
                with open(path, "rb", buffering=0) as file:
                    while chunk := file.read(1 << 20):
                        content.update(chunk)
        digest = content.hexdigest()[:32]
        # On Windows ctime is the time of creation, so it does not reveal an edit.
        if settled and os.name == "posix":
            self.learnt[places[0]] = [stamp, digest]
        return digest
