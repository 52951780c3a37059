"""Work on a site in a process of its own, which cannot write in the project.

The separate process also keeps the imports of ``conf.py`` out of the command's process.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sphinx.errors import SphinxError

from ...core.folders import short_path
from ...sites.outcome import disk_error_of
from ...sites.progress import READING, CommandProgress, status_line
from ...sites.site import Site, UsageError
from ...worker.inherited import copyfrom_bytecode
from ...worker.processes import process_tree
from ...worker.scratch import remove
from .failures import cause_of, root_cause
from .protection import ConfSideEffectError, Protection

T = TypeVar("T")
#: The file beside the log that says what is being done, and its size.
_STATUS, _STATUS_BYTES = "status", 500


class RetryError(SphinxError):
    """The build must start again, with the ``Site`` that is the exception's one argument."""


class BuildError(UsageError):
    """The site cannot be built. Its log is kept."""


class _ProgressInAFile(CommandProgress):
    """Keeps the status where the command's process can read it, also after a crash."""

    def __init__(self, file: Path, debugged: tuple[str, int] | None) -> None:
        super().__init__(debugged)
        self._file = file.open("r+b", buffering=0)

    def show(self, status: str) -> None:
        super().show(status)
        self._file.seek(0)
        self._file.write(status.encode(errors="replace")[:_STATUS_BYTES].ljust(_STATUS_BYTES))


def _status_in(log: Path) -> str:
    return log.with_name(_STATUS).read_bytes().decode(errors="replace").rstrip()


def in_own_process(
    work: Callable[[Site, CommandProgress], T], site: Site, fresh: bool = False
) -> T:
    """Return what ``work`` gives for the site. A ``fresh`` process has imported nothing yet."""
    site.work.mkdir(parents=True, exist_ok=True)
    # The log is not in the cache, which CI saves: it has whatever the site's code prints.
    log = Path(tempfile.mkdtemp(prefix="copyfrom-"), "build.log")
    log.touch()
    log.with_name(_STATUS).touch()
    sys.stdout.flush()
    method = "fork" if sys.platform == "linux" and not fresh else "spawn"
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
            future = pool.submit(_logged, work, site, log)
            with status_line(lambda: _status_in(log)):
                wait([future])
        return future.result()
    except RetryError as retry:
        site = retry.args[0]
    except BrokenProcessPool:
        raise _failure(site, log, "Sphinx's process crashed.") from None
    finally:
        if not isinstance(sys.exception(), BuildError):
            remove(str(log.parent))
    return in_own_process(work, site, fresh)


def _logged(work: Callable[[Site, CommandProgress], T], site: Site, log: Path) -> T:
    """Run ``work`` in the child process, with writes restricted and all output sent to the log."""
    threading.Thread(target=_end_with_the_command, args=(log.parent,), daemon=True).start()
    multiprocessing.set_start_method(None, force=True)  # Leave that choice to conf.py.
    # Autodoc imports the library from its working tree, where no bytecode may be written.
    environment = dict(os.environ)
    copyfrom_bytecode.guard()
    copyfrom_bytecode.share(str(site.home.parent), "")
    for name in os.environ.keys() - environment.keys():  # Library processes set their own.
        del os.environ[name]
    # The log takes all that Sphinx, conf.py and their programs print, until the process ends.
    stream = log.open("a", buffering=1, encoding="utf-8", errors="backslashreplace")
    sys.stdout = sys.stderr = stream
    os.dup2(stream.fileno(), 1)
    os.dup2(stream.fileno(), 2)
    protection = Protection(site, str(log.parent))
    progress = _ProgressInAFile(log.with_name(_STATUS), site.debugged)
    try:
        protection.begin()
        return work(site, progress)
    except ConfSideEffectError as error:
        raise RetryError(error.args[0]) from None
    except (Exception, SystemExit) as error:
        if isinstance(first := root_cause(error), RetryError):
            raise first from None
        # What was refused may lie outside the source folder, and so outside its copy.
        if (site.copied or protection.has_refused) and site.copied != site.widest:
            raise RetryError(replace(site, copied=site.widest)) from None
        if isinstance(first, UsageError):
            raise first from None
        if no_room := disk_error_of(first, site):
            raise no_room from None
        failure = _failure(site, log, cause_of(error))
        traceback.print_exception(error)
        raise failure from None


def _end_with_the_command(temporary_folder: Path) -> None:
    """Wait until the command has been killed, and then end this process and its programs."""
    command = multiprocessing.parent_process()
    assert command
    command.join()
    # The library's processes have sessions of their own, and clean up when we are gone.
    for pid in process_tree.descendants():
        with contextlib.suppress(OSError):
            if os.getsid(pid) == os.getsid(0):
                os.kill(pid, signal.SIGKILL)
    for entry in temporary_folder.iterdir():
        remove(str(entry))
    with contextlib.suppress(OSError):  # The kernel may keep us from the folder above.
        temporary_folder.rmdir()
    os._exit(1)


def _failure(site: Site, log: Path, cause: str) -> BuildError:
    status, at = _status_in(log), ""
    if status.startswith(READING):
        at = f", at or after the page {status.removeprefix(READING)}"
    lines = [f"{short_path(str(site.srcdir))} cannot be built{at}:", *cause.split("\n")]
    return BuildError("\n  ".join(lines) + f"\nThe full log: {log}")
