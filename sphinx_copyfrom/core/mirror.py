"""A stand-in for a source folder, for extensions that generate pages into the one they are given.

It repeats the folder's whole path below ``FOLDER``, so a path in it tells its own original.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

FOLDER = "copyfrom-mirror"
_PREFIX = re.compile(rf".*[/\\]{FOLDER}(?=[/\\])")
#: Pages reach this far up, with ``../``, for files to include.
_LEVELS = 3


def original(path: str) -> str:
    """A page that was generated has no original, and so keeps its path."""
    real = _PREFIX.sub("", path) if FOLDER in path else path
    return real if real == path or os.path.exists(real) else path


def update(source: Path, home: Path, suffixes: Collection[str]) -> Path:
    """Pages are copied, so that generating over one harms nothing. All else is linked."""
    mirror = home / FOLDER / source.relative_to(source.anchor)
    _update(source, mirror, tuple(suffixes), home)
    # What the source had last time and has no more must go, unlike what was generated.
    listing = home / "mirrored.txt"
    now = {str(page.relative_to(source)) for s in suffixes for page in source.rglob(f"*{s}")}
    for name in set(listing.read_text("utf-8").split("\n") if listing.exists() else ()) - now:
        if name and (mirror / name).is_file():
            (mirror / name).unlink()
    listing.write_text("\n".join(sorted(now)), "utf-8")
    for real, stand_in in list(zip(source.parents, mirror.parents, strict=False))[:_LEVELS]:
        for entry in real.iterdir() if os.access(real, os.R_OK) else ():
            _link(entry, stand_in / entry.name)
    return mirror


def _update(source: Path, mirror: Path, suffixes: tuple[str, ...], home: Path) -> None:
    mirror.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        twin = mirror / entry.name
        if entry.is_dir() and not (entry.is_symlink() or entry.name.startswith(".")):
            if entry != home:
                _update(entry, twin, suffixes, home)
        elif entry.name.endswith(suffixes) and entry.is_file():
            if not twin.exists() or twin.read_bytes() != entry.read_bytes():
                shutil.copyfile(entry, twin)
        else:
            _link(entry, twin)


def _link(target: Path, link: Path) -> None:
    if not os.path.lexists(link):
        link.symlink_to(target, target.is_dir())
