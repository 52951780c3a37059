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
    """Return what the library's examples may write to, and how far they may use the network."""
    writable = (*settings.writable, *temporary_folders(interpreter))
    return Containment(_NETWORKS[settings.network], writable)


def temporary_folders(interpreter: Interpreter) -> list[str]:
    """Return the system's temporary folders that hold neither the project nor its Python."""
    project = str(project_of(Path(interpreter.site)))
    protected = [project, os.path.dirname(interpreter.python), os.path.expanduser("~"), sys.prefix]
    protected_paths = [os.path.realpath(folder) for folder in protected]
    # Examples write to /tmp by name, even where the temporary folder is another one.
    folders = dict.fromkeys(os.path.realpath(folder) for folder in (tempfile.gettempdir(), "/tmp"))
    return [
        folder
        for folder in folders
        if not any(is_within(path, [folder]) for path in protected_paths)
    ]


def containment_gaps(settings: Settings) -> str:
    """Return a sentence on what only the guard in Python prevents here, or an empty string."""
    version, is_offline = landlock.version(), settings.network is False
    gaps = {
        "change files": version < landlock.FILES_SINCE,
        "reach the network": settings.network == "loopback"
        or (is_offline and version < landlock.TCP_SINCE),
        "reach Unix sockets": is_offline and version < landlock.UNIX_SOCKETS_SINCE,
    }
    missed = " and ".join(what for what, is_open in gaps.items() if is_open)
    if not missed:
        return ""
    return (
        f"The kernel cannot contain examples fully here: compiled code and programs other than "
        f"Python could still {missed}."
    )
