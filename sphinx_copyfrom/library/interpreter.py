"""How the library's interpreter is started."""

from __future__ import annotations

import os
import site
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..core.git import HOOK_VARIABLES
from ..model.settings import Settings
from . import launcher
from .environment import Environment
from .secrets import Secrets

_WORKER = Path(__file__).parent.with_name("worker") / "__main__.py"

#: Examples already run one to a core, and a thread pool does not survive a fork.
_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
#: Every run gets these values.
_FIXED = {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "MPLBACKEND": "Agg"}
#: The variables that we set for a run.
OWN_VARIABLES = (*_THREAD_COUNTS, *_FIXED, "PYTHONUSERBASE", "COPYFROM_*")
#: These would lead out of the scratch home, or let the build's own flags change a verdict.
_NOT_PASSED_ON = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "MPLCONFIGDIR"),
    *("PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONINSPECT", "PYTHONDEVMODE"),
    *("COLUMNS", "LINES", "FORCE_COLOR"),
    *HOOK_VARIABLES,  # An example's own `git add` would go into the user's commit.
)


@dataclass(frozen=True)
class Interpreter:
    python: str
    #: The ``sys.path`` to use, or None for the interpreter's own.
    path: tuple[str, ...] | None
    variables: dict[str, str]
    secrets: Secrets
    #: The folder of ``conf.py``, and when the build began, in nanoseconds.
    site: str
    since: int
    environment: Environment

    @classmethod
    def of_this_build(cls, site: str, environment: Environment) -> Interpreter:
        """Taken before any page is read, since what autodoc imports may change it in one build."""
        secrets, site, now = Secrets(os.environ), os.path.abspath(site), time.time_ns()
        return cls(sys.executable, environment.path, _variables(), secrets, site, now, environment)

    def for_library(self, name: str, settings: Settings) -> Interpreter:
        """Return the interpreter in which that library is imported."""
        own_root = self.environment.import_roots.get(name)
        if python := settings.library(name).python:
            variables = dict(self.variables)
            if own_root and self.environment.prefers_roots:
                entries = filter(None, (own_root, variables.get("PYTHONPATH")))
                variables["PYTHONPATH"] = os.pathsep.join(entries)
            elif own_root:  # Its own copy comes first, since the user wants to have that tried.
                variables["COPYFROM_PATH"] = own_root
            return replace(self, python=python, path=None, variables=variables)
        roots = self.environment.import_roots.items()
        first = [own_root, *(root for top, root in roots if os.path.isdir(f"{root}/{top}"))]
        return replace(self, path=tuple(dict.fromkeys(filter(None, (*first, *(self.path or ()))))))

    def start(self, role: str, **options: Any) -> subprocess.Popen[bytes]:
        return launcher.call(
            subprocess.Popen,
            [self.python, str(_WORKER), role],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.variables,
            # Out of reach of Ctrl-C: the worker ends in good order when its stdin closes.
            start_new_session=True,
            **options,
        )


def _variables() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if key not in _NOT_PASSED_ON}
    if "PYTHONPATH" in inherited:
        entries = inherited["PYTHONPATH"].split(os.pathsep)
        inherited["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return {
        **dict.fromkeys(_THREAD_COUNTS, "1"),
        # Found by way of the real home, so it must be named before the home changes.
        "PYTHONUSERBASE": site.getuserbase(),
        **inherited,
        **_FIXED,
    }
