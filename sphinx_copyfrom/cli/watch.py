"""Check again whenever a page or the library is saved, for ``check --watch``."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..core.folders import short_path
from ..core.mirror import is_generated_folder
from ..sites.outcome import CheckedSite
from ..sites.site import UsageError
from .messages import print_error, say

_POLL_SECONDS = 0.05

#: The time of the last change and the size of each file.
_Stamps = dict[str, tuple[int, int]]


def watch(check: Callable[[bool], list[CheckedSite | None]], paths: Iterable[Path]) -> int:
    """Check the sites after each change, until Ctrl-C.

    ``check`` finds the sites anew, since a folder may gain a file. Its argument says whether the
    sites need a process that has imported nothing yet.
    """
    began, named = time.time_ns(), [str(path.resolve()) for path in paths]
    checked = [*filter(None, check(False))]
    for name in (name for site in checked for name in site.modules):
        with contextlib.suppress(Exception):  # Later checks are forked, and inherit the import.
            importlib.import_module(name)
    seen, fresh = _Stamps(), False
    contents: dict[str, int | None] = {}
    while True:
        take_stamps = functools.partial(_stamps, named, checked)
        # A file that a check has added to the inputs may have been saved during that check.
        seen = {path: stamp for path, stamp in take_stamps().items() if stamp[0] < began} | seen
        say("Now watching for changes. Ctrl-C ends it.")
        changed: list[str] = []
        while not changed:
            before, seen = seen, _await_change(take_stamps, seen)
            saved = (path for path in {*before, *seen} if before.get(path) != seen.get(path))
            changed = [path for path in saved if _has_new_content(path, contents)]
        more = f" and {len(changed) - 1} more" if changed[1:] else ""
        say(f"\n{short_path(min(changed))}{more} changed.")
        began, fresh = time.time_ns(), fresh or _are_imported_here(changed)
        try:
            # After a site has failed, as with a half-written conf.py, its inputs are still watched.
            checked = [*filter(None, check(fresh))] or checked
        except UsageError as error:
            print_error(error)


def _has_new_content(path: str, contents: dict[str, int | None]) -> bool:
    """Return whether a file's checksum differs from that in ``contents``, and store it there.

    A ``conf.py`` that rewrites a file on each run must not keep the checks going for ever.
    """
    try:
        with open(path, "rb") as file:
            now = zlib.crc32(file.read())
    except OSError:
        now = None
    before, contents[path] = contents.get(path, -1), now
    return now != before


def _await_change(take_stamps: Callable[[], _Stamps], seen: _Stamps) -> _Stamps:
    """Poll until the stamps differ from ``seen``, and return the new stamps."""
    while True:
        start = time.monotonic()
        if (now := take_stamps()) != seen:
            return now
        # A large tree is looked at less often, so that waiting never takes much of a core.
        time.sleep(max(_POLL_SECONDS, 5 * (time.monotonic() - start)))


def _stamps(named: list[str], checked: list[CheckedSite]) -> _Stamps:
    stamps, inputs = {}, {*named, *(path for site in checked for path in site.inputs)}
    output_folders = [site.settings.report_dir for site in checked]
    output_folders += [os.path.dirname(site.settings.cache_dir) for site in checked]
    for path in _files(inputs, output_folders):
        with contextlib.suppress(OSError):
            status = os.stat(path)
            stamps[path] = (max(status.st_mtime_ns, status.st_ctime_ns), status.st_size)
    return stamps


def _files(inputs: Iterable[str], output_folders: list[str]) -> Iterator[str]:
    for path in inputs:
        if not os.path.isdir(path) and "_build" not in path.split(os.sep):
            yield path
        for parent, folders, files in os.walk(path):
            inside = {name: os.path.join(parent, name) for name in folders}
            folders[:] = [
                name
                for name, folder in inside.items()
                if not (folder in output_folders or is_generated_folder(folder))
            ]
            # Editors keep their drafts under names such as .page.rst.swp and page.rst~.
            yield from (os.path.join(parent, n) for n in files if n[0] != "." and n[-1] != "~")


def _are_imported_here(paths: Iterable[str]) -> bool:
    """Return whether this process has imported one of these files.

    A forked build would then document old code, as for a library that Sphinx itself uses.
    """
    loaded = {vars(module).get("__file__") for module in list(sys.modules.values()) if module}
    return not loaded.isdisjoint(paths)
