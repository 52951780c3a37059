"""Copy the clone of another project, and check the copy without a network."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.project import ROOT, offline


@contextlib.contextmanager
def copied(clone, with_history=False):
    with tempfile.TemporaryDirectory() as folder:
        ignored = shutil.ignore_patterns("__pycache__", *(() if with_history else [".git"]))
        yield Path(shutil.copytree(clone, Path(folder, clone.name), symlinks=True, ignore=ignored))


def library_files(root):
    """Return the source files of the package or module that has the clone's name."""
    for folder in (root / "src", root / "lib", root):
        files = [*folder.glob(f"{root.name}/**/*.py"), *folder.glob(f"{root.name}.py")]
        if files:
            return sorted(file for file in files if not {"tests", "_tests"} & set(file.parts))
    raise SystemExit(f"{root} has no library of its own name.")


def check(root, python, *arguments, path=()):
    """Return the report of ``check``, run by this Python with our checkout on its path."""
    report, cache = root.parent / "report", root.parent / "cache"
    command = [*offline(), python, "-P", "-m", "sphinx_copyfrom", "check", *arguments]
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT, *path])),
        "XDG_CACHE_HOME": str(cache),
    }
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    shutil.rmtree(report, ignore_errors=True)
    done = subprocess.run(
        [*command, "--report", report], cwd=root, env=variables, capture_output=True, text=True
    )
    assert done.returncode in (0, 1), done.stdout[-2000:] + done.stderr[-2000:]
    return json.loads((report / "report.json").read_bytes())
