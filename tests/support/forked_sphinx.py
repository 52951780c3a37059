"""``python -m sphinx`` or our command, in a fork of a process that has imported them.

Importing is two thirds of a small build. Each build is still a whole process of its own.
"""

import atexit
import functools
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

#: The interpreter reads variables that begin so as it starts, which a fork does not.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "HOME")
_FORKS = multiprocessing.get_context("forkserver" if os.name == "posix" else None)
if os.name == "posix":
    _FORKS.set_forkserver_preload([__name__, f"{__package__}.warm_up"])


def can_run(command, cwd, env):
    def at_start(variables):
        return {k: v for k, v in variables.items() if k.startswith(_READ_AT_START)}

    return (
        command[:3] in ([sys.executable, "-m", name] for name in ("sphinx", "sphinx_copyfrom"))
        and os.name == "posix"
        and "PYTEST_CURRENT_TEST" in os.environ  # A benchmark must pay for its imports.
        and at_start(env) == at_start(os.environ)
        and not any(cwd.glob("*/sphinx_copyfrom"))  # A test may bring other code of ours.
    )


def run(command, cwd, env, timeout):
    with tempfile.TemporaryDirectory() as folder:
        logs = [Path(folder, name) for name in ("stdout", "stderr")]
        given = (command[2:], str(cwd), env, _fresh_path(), logs)
        process = _FORKS.Process(target=_be_sphinx, args=given)
        process.start()
        process.join(timeout)
        process.kill()
        process.join()
        told = (log.read_text(encoding="utf-8") for log in logs)
        return subprocess.CompletedProcess(command, process.exitcode, *told)


@functools.cache
def _fresh_path():
    """``sys.path`` without what pytest has added."""
    script = "import sys; print(*sys.path[1:], sep='\\n')"
    return subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()


def _be_sphinx(arguments, cwd, env, path, logs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None
    for descriptor, log in enumerate(logs, 1):
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.path[:] = [cwd, *path]
    sys.argv[:] = arguments
    try:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    finally:
        atexit._run_exitfuncs()
