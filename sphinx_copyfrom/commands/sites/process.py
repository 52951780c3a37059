"""Run a build in a process of its own, so that what ``conf.py`` imports does not stay loaded."""

from __future__ import annotations

import errno
import multiprocessing
import os
import re
import sys
import time
import traceback
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import TextIO

from ...core import files
from ...sphinxext import progress
from ...worker.inherited import copyfrom_bytecode
from ..changes import short_path
from ..failures import cause_of, first_of
from ..project import UsageError
from . import conf_copy
from .build import build
from .model import CheckedSite, RetryError, Site

#: A line of Sphinx's or ours that tells what is being done.
_DOING = re.compile(r"^(?:[a-z][\w ,'-]*\.\.\. .*|\[auto\w+\] generating)", re.MULTILINE)
_LAST_PAGE = re.compile(r"^reading sources\.\.\. \[.*?\] (.*)", re.MULTILINE)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def check_site(site: Site, *, quiet: bool = False, fresh: bool = False) -> CheckedSite:
    """A quiet run shows its progress on stderr, and says nothing to a CI service."""
    site.work.mkdir(parents=True, exist_ok=True)
    site.log.write_bytes(b"")
    sys.stdout.flush()
    method = "fork" if sys.platform == "linux" and not fresh else "spawn"
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        future = pool.submit(_logged_build, site, quiet)
        _show_progress(future, site.log, sys.stderr if quiet else sys.stdout)
    try:
        return future.result()
    except RetryError as retry:
        return check_site(retry.args[0], quiet=quiet, fresh=fresh)
    except BrokenProcessPool:
        raise _failure(site, "Sphinx's process crashed.") from None


def _show_progress(future: Future[CheckedSite], log: Path, stream: TextIO) -> None:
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


def _logged_build(site: Site, quiet: bool) -> CheckedSite:
    # Autodoc imports the library from its working tree, where no bytecode may be written.
    environment = dict(os.environ)
    copyfrom_bytecode.guard()
    copyfrom_bytecode.share(str(site.home.parent), "")
    for name in os.environ.keys() - environment.keys():  # The library's processes have their own.
        del os.environ[name]
    if quiet:
        os.environ.pop("GITHUB_ACTIONS", None)
    # All that Sphinx, conf.py and their programs print. It stays open until the process ends.
    log = site.log.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    sys.stdout = sys.stderr = log
    os.dup2(log.fileno(), 1)
    os.dup2(log.fileno(), 2)
    try:
        with conf_copy.retried(site):
            return build(site)
    except (Exception, SystemExit) as error:
        if isinstance(first := first_of(error), RetryError | UsageError):
            raise first from None
        if isinstance(first, OSError) and first.errno in _NO_ROOM:
            path = first.filename or site.home
            raise UsageError(f"{path} cannot be written, since {files.reason(first)}.") from None
        failure = _failure(site, cause_of(error))
        traceback.print_exception(error)
        raise failure from None


def _failure(site: Site, cause: str) -> UsageError:
    doing = ["", *_DOING.findall(_end_of(site.log))][-1]
    page = _LAST_PAGE.match(doing)
    at = f", at or after the page {page[1].strip()}" if page else ""
    lines = [f"{short_path(str(site.srcdir))} cannot be built{at}:", *cause.split("\n")]
    return UsageError("\n  ".join(lines) + f"\nThe full log: {site.log}")
