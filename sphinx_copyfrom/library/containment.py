"""What the settings allow a library's examples to change and to reach."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

from ..core.trees import project_of
from ..model.settings import Settings
from ..worker.containment import landlock
from ..worker.paths import is_within
from ..worker.protocol.jobs import Containment, Network
from .interpreter import Interpreter

_NETWORKS = {False: Network.OFF, "loopback": Network.LOOPBACK, True: Network.ON}


def containment_for(settings: Settings, interpreter: Interpreter) -> Containment:
    writable = (*settings.writable, *temporary_folders(interpreter))
    return Containment(_NETWORKS[settings.network], writable)


def temporary_folders(interpreter: Interpreter) -> list[str]:
    """Return the system's temporary folders in which neither the project nor its Python lies."""
    project = str(project_of(Path(interpreter.site)))
    kept = [project, os.path.dirname(interpreter.python), os.path.expanduser("~"), sys.prefix]
    kept_paths = [os.path.realpath(each) for each in kept]
    # Examples name /tmp, whichever folder this machine has set.
    folders = dict.fromkeys(os.path.realpath(each) for each in (tempfile.gettempdir(), "/tmp"))
    return [each for each in folders if not any(is_within(path, [each]) for path in kept_paths)]


def what_the_kernel_misses(settings: Settings) -> str:
    """Return a sentence on what only the guard in Python refuses here, or nothing."""
    version, is_offline = landlock.version(), settings.network is False
    gaps = {
        "change files": version < landlock.FILES_SINCE,
        "reach the network": settings.network == "loopback"
        or (is_offline and version < landlock.TCP_SINCE),
        "reach Unix sockets": is_offline and version < landlock.UNIX_SOCKETS_SINCE,
    }
    missed = " and ".join(what for what, is_open in gaps.items() if is_open)
    return missed and (
        f"The kernel cannot contain examples fully here: compiled code and programs other than "
        f"Python could still {missed}."
    )
