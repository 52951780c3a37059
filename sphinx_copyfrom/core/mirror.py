"""A copy of a source folder, for extensions that write into the one they are given.

It repeats the folder's whole path below ``FOLDER``, so a path in it tells its own original.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from . import files

FOLDER = "copyfrom-mirror"
_PREFIX = re.compile(rf".*[/\\]{FOLDER}(?=[/\\])")
#: Pages reach this far up, with ``../``, for files to include.
_LEVELS = 3
#: A larger file is data or a picture, which no extension writes.
_MOST_COPIED_BYTES = 2**20
_MADE = {"__pycache__", "_build", "build", "dist", "node_modules"}


def is_made(folder: str) -> bool:
    """Whether a tool has made the folder, and no author."""
    name = os.path.basename(folder)
    return name[0] == "." or name in _MADE or os.path.exists(os.path.join(folder, "pyvenv.cfg"))


def original(path: str) -> str:
    """A page that was generated has no original, and so keeps its path."""
    if FOLDER not in path:
        return path
    real = _PREFIX.sub("", path)
    if sys.platform == "win32":
        drive, _, rest = real.replace("/", "\\")[1:].partition("\\")
        real = f"{unquote(drive)}\\{rest}"
    return real if os.path.exists(real) else path


def twin_of(path: Path, home: Path) -> Path:
    return home / FOLDER / quote(path.drive, safe="") / path.relative_to(path.anchor)


def update(source: Path, home: Path) -> Path:
    """Files are copied, so that writing over one harms nothing. What was generated stays."""
    mirror = twin_of(source, home)
    listing = home / "mirrored.json"
    before: dict[str, list[int]] = {}
    with contextlib.suppress(OSError, ValueError):
        before = json.loads(listing.read_bytes()) if mirror.exists() else {}
    now = dict(_entries(str(source), "", str(home)))
    mirror.mkdir(parents=True, exist_ok=True)
    for name in before.keys() - now.keys():
        _unlinked(mirror, name).unlink(missing_ok=True)
    for name in (name for name, stamp in now.items() if before.get(name) != stamp):
        twin = _unlinked(mirror, name)
        twin.parent.mkdir(parents=True, exist_ok=True)
        if now[name] and now[name][0] <= _MOST_COPIED_BYTES:
            # Never through a link, and never half of it for another run that is reading.
            draft = twin.with_name(f".copy-{os.getpid()}")
            os.replace(shutil.copyfile(source / name, draft), twin)
        else:
            _link(source / name, twin)
    if now != before:
        files.write(listing, json.dumps(now))
    for real, stand_in in list(zip(source.parents, mirror.parents, strict=False))[:_LEVELS]:
        for entry in real.iterdir() if os.access(real, os.R_OK) else ():
            _link(entry, stand_in / entry.name)
    return mirror


def _unlinked(mirror: Path, name: str) -> Path:
    """A path that does not lead into the source through a folder that was once linked."""
    for folder in reversed(Path(name).parents[:-1]):
        with contextlib.suppress(OSError):
            os.readlink(mirror / folder)  # It also tells a junction.
            os.unlink(mirror / folder)
    return mirror / name


def _entries(folder: str, prefix: str, home: str) -> Iterator[tuple[str, list[int]]]:
    """Each file with its size and times, and with none what is linked as a whole."""
    for entry in os.scandir(folder):
        if entry.is_file() and os.access(entry, os.R_OK):
            status = entry.stat()
            yield prefix + entry.name, [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        elif entry.name == "_build":  # It is Sphinx's output, where an extension may want to write.
            continue
        elif entry.is_symlink() or not entry.is_dir() or is_made(entry.path):
            yield prefix + entry.name, []
        elif not (home + os.sep).startswith(entry.path + os.sep) and os.access(entry, os.R_OK):
            yield from _entries(entry.path, f"{prefix}{entry.name}/", home)


def _link(target: Path, link: Path) -> None:
    if link.is_symlink() or link.is_dir():
        return
    link.unlink(missing_ok=True)
    try:
        link.symlink_to(target, target.is_dir())
    except OSError:  # On Windows a symbolic link needs a privilege, and a junction none.
        with contextlib.suppress(OSError):
            if sys.platform == "win32" and target.is_dir():
                import _winapi

                _winapi.CreateJunction(str(target), str(link))
            elif target.stat().st_size <= _MOST_COPIED_BYTES:
                shutil.copyfile(target, link)
            else:
                link.hardlink_to(target)
