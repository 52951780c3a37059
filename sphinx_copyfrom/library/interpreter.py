"""Start the library's interpreter, with the right import path and environment variables."""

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
from ..core.names import label_of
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
SET_VARIABLES = (*_THREAD_COUNTS, *_FIXED, "PYTHONUSERBASE", "COPYFROM_*")
#: These variables would point outside the scratch home, or let the build's flags change a verdict.
_NOT_PASSED_ON = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "MPLCONFIGDIR"),
    *("PYTHONOPTIMIZE", "PYTHONWARNINGS", "PYTHONINSPECT", "PYTHONDEVMODE"),
    *("COLUMNS", "LINES", "FORCE_COLOR"),
    *HOOK_VARIABLES,  # With these, a `git add` in an example would go into the user's commit.
)


@dataclass(frozen=True)
class Interpreter:
    """A Python executable, with the path and the variables that its processes start with."""

    python: str
    #: The ``sys.path`` to use, or None for the interpreter's default.
    path: tuple[str, ...] | None
    variables: dict[str, str]
    secrets: Secrets
    #: The folder of ``conf.py``, and when the build began, in nanoseconds.
    site: str
    since: int
    environment: Environment

    @classmethod
    def of_this_build(cls, site: str, environment: Environment) -> Interpreter:
        """Return the interpreter that runs the build.

        Call this before any page is read. The modules that autodoc imports may change the
        environment variables, and only in the builds that read their pages.
        """
        return cls(
            python=sys.executable,
            path=environment.path,
            secrets=Secrets(os.environ),
            site=os.path.abspath(site),
            since=time.time_ns(),
            variables=_variables(),
            environment=environment,
        )

    def for_library(self, name: str, settings: Settings) -> Interpreter:
        """Return the interpreter in which the named library is imported."""
        library = settings.library(name)
        library_root = library.path or self.environment.import_roots.get(name)
        if python := library.python:
            variables = dict(self.variables)
            if label_of(name) and not library.path:
                variables.pop("PYTHONPATH", None)  # It may well lead to the current release.
            if library_root and (library.path or self.environment.prefers_roots):
                entries = filter(None, (library_root, variables.get("PYTHONPATH")))
                variables["PYTHONPATH"] = os.pathsep.join(entries)
            # That interpreter's installed copy comes first, since the user wants to have it tested.
            elif library_root:
                variables["COPYFROM_PATH"] = library_root
            return replace(self, python=python, path=None, variables=variables)
        roots = self.environment.import_roots.items()
        first = [library_root, *(root for top, root in roots if os.path.isdir(f"{root}/{top}"))]
        path = filter(None, (*first, *(self.path or ())))
        return replace(self, path=tuple(dict.fromkeys(path)))

    def command(self, role: str) -> tuple[str, ...]:
        """Return the command line of a worker process. ``role`` names the module that it runs."""
        return self.python, str(_WORKER), role

    def start(self, role: str, **options: Any) -> subprocess.Popen[bytes]:
        """Start a worker process."""
        return launcher.call(
            subprocess.Popen,
            self.command(role),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self.variables,
            # Out of reach of Ctrl-C: the worker ends in good order when its stdin closes.
            start_new_session=True,
            **options,
        )


def _variables() -> dict[str, str]:
    """Return the environment variables that the library's processes start with."""
    inherited = {key: value for key, value in os.environ.items() if key not in _NOT_PASSED_ON}
    if "PYTHONPATH" in inherited:
        entries = inherited["PYTHONPATH"].split(os.pathsep)
        inherited["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return {
        **dict.fromkeys(_THREAD_COUNTS, "1"),
        # Python derives this folder from HOME, so it must be set before HOME is changed.
        "PYTHONUSERBASE": site.getuserbase(),
        **inherited,
        **_FIXED,
    }
