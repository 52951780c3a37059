"""Work on a site in a process of its own, which cannot write in the project.

So nothing that ``conf.py`` imports stays loaded, either.
"""

from __future__ import annotations

import contextlib
import errno
import multiprocessing
import os
import re
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO, TypeVar

from ...cli.changes import short_path
from ...core import files
from ...sites.project import UsageError
from ...sites.site import RetryError, Site
from ...worker.inherited import copyfrom_bytecode
from ...worker.processes import process_tree
from ...worker.scratch import remove
from .. import progress
from .failures import cause_of, first_of
from .protection import ConfActsError, Protection

T = TypeVar("T")

#: A line of Sphinx's or ours that tells what is being done.
_DOING = re.compile(r"^(?:[a-z][\w ,'-]*\.\.\. .*|\[auto\w+\] generating)", re.MULTILINE)
_LAST_PAGE = re.compile(r"^reading sources\.\.\. \[.*?\] (.*)", re.MULTILINE)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


class BuildError(UsageError):
    """The site cannot be built. Its log is kept."""


def in_own_process(
    work: Callable[[Site], T], site: Site, *, quiet: bool = False, fresh: bool = False
) -> T:
    """Return ``work(site)``. A quiet run shows its progress on stderr, and tells CI nothing."""
    site.work.mkdir(parents=True, exist_ok=True)
    # The log is not in the cache, which CI saves: it has whatever the site's code prints.
    log = Path(tempfile.mkdtemp(prefix="copyfrom-"), "build.log")
    log.touch()
    sys.stdout.flush()
    method = "fork" if sys.platform == "linux" and not fresh else "spawn"
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
            future = pool.submit(_logged, work, site, log, quiet)
            _show_progress(future, log, sys.stderr if quiet else sys.stdout)
        return future.result()
    except RetryError as retry:
        site = retry.args[0]
    except BrokenProcessPool:
        raise _failure(site, log, "Sphinx's process crashed.") from None
    finally:
        if not isinstance(sys.exception(), BuildError):
            remove(str(log.parent))
    return in_own_process(work, site, quiet=quiet, fresh=fresh)


def _show_progress(future: Future[Any], log: Path, stream: TextIO) -> None:
    start, is_terminal = time.monotonic(), stream.isatty()
    doing, pause = "starting Sphinx...", 0.2 if is_terminal else 3
    try:
        while wait([future], pause).not_done:
            doing = [doing, *_DOING.findall(_end_of(log))][-1]
            line = f"[{time.monotonic() - start:.0f} s] {doing}"
            stream.write(progress.over_the_last(line) if is_terminal else progress.in_log(line))
            stream.write("" if is_terminal else "\n")
            stream.flush()
            pause = pause if is_terminal else 10
    finally:
        stream.write(progress.over_the_last("") if is_terminal else "")
        stream.flush()


def _end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 20_000))
        return file.read().decode(errors="replace")


def _logged(work: Callable[[Site], T], site: Site, log: Path, quiet: bool) -> T:
    threading.Thread(target=_end_with_the_command, args=(log.parent,), daemon=True).start()
    # Autodoc imports the library from its working tree, where no bytecode may be written.
    environment = dict(os.environ)
    copyfrom_bytecode.guard()
    copyfrom_bytecode.share(str(site.home.parent), "")
    for name in os.environ.keys() - environment.keys():  # The library's processes have their own.
        del os.environ[name]
    if quiet:
        os.environ.pop("GITHUB_ACTIONS", None)
    # All that Sphinx, conf.py and their programs print. It stays open until the process ends.
    stream = log.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    sys.stdout = sys.stderr = stream
    os.dup2(stream.fileno(), 1)
    os.dup2(stream.fileno(), 2)
    protection = Protection(site, str(log.parent))
    try:
        protection.begin()
        return work(site)
    except ConfActsError as acts:
        raise RetryError(acts.args[0]) from None
    except (Exception, SystemExit) as error:
        if isinstance(first := first_of(error), RetryError):
            raise first from None
        # What was refused may lie outside the source folder, and so outside its copy.
        if (site.copied or protection.has_refused) and site.copied != site.widest:
            raise RetryError(replace(site, copied=site.widest)) from None
        if isinstance(first, UsageError):
            raise first from None
        if isinstance(first, OSError) and first.errno in _NO_ROOM:
            path = first.filename or site.home
            raise UsageError(f"{path} cannot be written, since {files.reason(first)}.") from None
        failure = _failure(site, log, cause_of(error))
        traceback.print_exception(error)
        raise failure from None


def _end_with_the_command(own_folder: Path) -> None:
    """Wait until the command has been killed, and then end this process and its programs."""
    command = multiprocessing.parent_process()
    assert command
    command.join()
    # The library's processes have sessions of their own, and clean up when we are gone.
    for pid in process_tree.descendants():
        with contextlib.suppress(OSError):
            if os.getsid(pid) == os.getsid(0):
                os.kill(pid, signal.SIGKILL)
    for entry in own_folder.iterdir():
        remove(str(entry))
    with contextlib.suppress(OSError):  # The kernel may keep us from the folder above.
        own_folder.rmdir()
    os._exit(1)


def _failure(site: Site, log: Path, cause: str) -> BuildError:
    doing = ["", *_DOING.findall(_end_of(log))][-1]
    page = _LAST_PAGE.match(doing)
    at = f", at or after the page {page[1].strip()}" if page else ""
    lines = [f"{short_path(str(site.srcdir))} cannot be built{at}:", *cause.split("\n")]
    return BuildError("\n  ".join(lines) + f"\nThe full log: {log}")
