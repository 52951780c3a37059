"""How much of a restored cache is recalled with another run id, workspace and home folder.

python -m measurements.moved_cache [--every 1] [paddle] [networkx]

As on a CI service, only the cache is carried over, and the first workspace is gone by then. The
environment is reached through a link in the workspace, so its path changes too.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.support.paddle_site import expected
from tests.support.project import Build, Project, offline

from .rerun import NETWORKX, working_tree

_REPORTS = "doctrees/copyfrom-report"


def _networkx(project):
    tree, names = working_tree(NETWORKX, project.root)
    tree.rename(project.root / "lib")
    project.conf(libraries={"networkx": {"setup": NETWORKX.setup}})
    return names


def _paddle(project):
    project.conf(["sphinx_copyfrom.paddle"])
    return [row["ref"] for row in expected("examples") if row["lookup"] == "found"]


SITES = {"networkx": _networkx, "paddle": _paddle}


def _ci_run(lay_out, every, folder, number):
    home = Path(folder, f"home-{number}")
    project = Project(home / f"work/workspace-{number}")
    project.page("\n\n".join(f"COPY-FROM: {name}" for name in lay_out(project)[::every]))
    environment = project.root / ".venv"
    environment.symlink_to(sys.prefix)
    programs = [environment / "bin", home / ".local/bin", os.environ["PATH"]]
    project.env.update(
        HOME=str(home),
        PATH=os.pathsep.join(map(str, programs)),
        VIRTUAL_ENV=str(environment),
        XDG_CACHE_HOME=str(home / ".cache"),
        GITHUB_RUN_ID=str(number),
        GITHUB_WORKSPACE=str(project.root),
        RUNNER_TEMP=str(project.tmp),
    )
    cache = f"-Dcopyfrom_cache_dir={project.root / 'cache'}"
    if number > 1:
        Path(folder, "saved").rename(project.root / "cache")
    command = project.command(cache, builder="copyfrom")
    done = project.run([*offline(), environment / "bin/python", *command[1:]])
    build = Build(done.returncode, done.stdout, done.stderr, None, project.root / _REPORTS)
    (project.root / "cache").rename(Path(folder, "saved"))
    shutil.rmtree(home)
    return build.examples


def measure(name, every, folder):
    """How many examples ran without failing, and those of them that ran again.

    A failure always runs again, unless a baseline knows it.
    """
    first, second = (_ci_run(SITES[name], every, folder, number) for number in (1, 2))
    ran = [ref for ref, each in first.items() if each["seconds"] and each["status"] != "failed"]
    return len(ran), [ref for ref in ran if not second[ref]["cached"]]


def main():
    parser = argparse.ArgumentParser(prog="python -m measurements.moved_cache")
    parser.add_argument("sites", nargs="*", default=list(SITES))
    parser.add_argument("--every", type=int, default=1, help="take each n-th example")
    arguments, shares = parser.parse_args(), []
    for name in arguments.sites:
        with tempfile.TemporaryDirectory() as folder:
            count, again = measure(name, arguments.every, folder)
        shares.append(1 - len(again) / count)
        print(f"{name}: {shares[-1]:.1%} of {count} examples recalled. Run again: {again[:20]}")
    return min(shares) < 0.95


if __name__ == "__main__":
    sys.exit(main())
