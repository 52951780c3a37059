"""Check PaddlePaddle's site, and list the files of the project, environment and home that change.

python -m measurements.untouched [--every N]

It then does the same for a page that runs ``pip install`` on a wheel, in an environment of its own.
"""

import argparse
import os
import re
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from tests.support.paddle_site import SITE, copy_pages
from tests.support.project import Project, offline

_PIP_PAGE = """
>>> import subprocess, sys
>>> subprocess.run([sys.executable, "-m", "pip", "install", "--no-index", {!r}]).returncode
0
"""


def _stamps(folders):
    """Return what any write, move or change of permissions would alter."""
    paths = (
        os.path.join(parent, name)
        for folder in folders
        for parent, _, files in os.walk(folder)
        for name in (os.curdir, *files)
    )
    return {path: ((status := os.lstat(path)).st_ctime_ns, status.st_size) for path in paths}


def _changed_by_check(project, environment, *options):
    """Return the changed paths, and what the command has printed."""
    home = project.root.with_name("home")
    home.mkdir()
    (home / ".profile").touch()
    project.env.update(HOME=str(home), XDG_CACHE_HOME=str(project.root.with_name("cache")))
    watched = [project.root, home, *([environment] if environment else [])]
    before = _stamps(watched)
    done = project.cli("check", "docs", *options)
    assert done.returncode in (0, 1), done.stderr
    changed = sorted({path for path, _ in before.items() ^ _stamps(watched).items()})
    return changed, done.stdout + done.stderr


def paddle(folder, every=1, environment=sys.prefix):
    project = Project(Path(folder, "project")).myst(["sphinx_copyfrom.paddle"])
    project.prefix = offline()
    project.page("")
    files = sorted([*SITE.glob("api/**/*.rst"), *SITE.glob("mapping/**/*.md")])
    copy_pages(files[::every], project.root / "docs")
    return _changed_by_check(project, environment)


def pip_install(folder, may_write=False):
    """``may_write`` lets the page change its environment, which shows that it would."""
    project, environment = Project(Path(folder, "project")), Path(folder, "environment")
    venv.create(environment, with_pip=True)
    wheel = project.root / "toy-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("toy.py", "")
        archive.writestr(
            "toy-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: toy\nVersion: 1\n"
        )
        archive.writestr("toy-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("toy-1.dist-info/RECORD", "")
    project.conf(writable=[str(environment)] * may_write).page(_PIP_PAGE.format(str(wheel)))
    return _changed_by_check(project, environment, "--python", environment)


def main():
    parser = argparse.ArgumentParser(prog="python -m measurements.untouched")
    parser.add_argument("--every", type=int, default=1, help="take each n-th page")
    every = parser.parse_args().every
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        results = {"PaddlePaddle's site": paddle(one, every), "pip install": pip_install(other)}
    for name, (changed, output) in results.items():
        print(*re.findall(r"(?m)^(?:Found|Checked|The pages) .*", output), sep="\n")
        print(f"{name}: {len(changed)} files have changed.", *changed[:20], sep="\n  ")
    return any(changed for changed, _ in results.values())


if __name__ == "__main__":
    sys.exit(main())
