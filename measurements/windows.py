"""Run the small projects and the tests of `fix`, time-outs and the cache on Windows' Python.

python -m measurements.windows [PYTEST'S ARGUMENTS]

It needs Wine and micromamba on PATH. The tests themselves run here, and start the product in Wine.
All of them take about half an hour on two cores; `-k fixes-` chooses some.
"""

import os
import shutil
import subprocess
import sys
import tomllib

from tests.support.project import ROOT

FOLDER = ROOT / "build/windows"
VERSION = "3.11"
COMMANDS = {"python": "", "sphinx-build": "-m sphinx", "sphinx-copyfrom": "-m sphinx_copyfrom"}
#: Python cannot start in Wine with a file or a device for its output, so it gets pipes.
SCRIPT = """#!/bin/bash
set -o pipefail
{{ wine "{home}/python.exe" {module} "$@" 2>&1 >&3 | cat >&2; }} 3>&1 | cat
"""
#: What the small projects import. NumPy 2 does not start in Wine 8.
LIBRARIES = ["ipython", "myst-nb", "numpy<2", "pandas<3", "pytest-doctestplus", "sybil"]
TESTS = [
    "tests/worker/test_windows.py",
    "tests/test_small_projects.py",
    "tests/cli/test_fixing.py::test_fix_prints_a_diff_and_writes_only_when_told",
    "tests/cli/test_fixing.py::test_the_patch_fixes_known_findings_and_drops_their_entries",
    "tests/cli/test_fixing.py::test_nothing_installed_or_outside_the_project_is_written",
    "tests/library/test_cache.py::test_editing_a_page_runs_only_what_is_new_to_it",
    "tests/library/test_cache.py::test_a_pass_does_not_survive_a_quiet_edit_to_what_it_used",
    "tests/library/test_cache.py::test_a_failure_runs_again_unless_it_is_known",
]


def _in_wine(path):
    return "Z:" + str(path).replace("/", "\\")


def _run(*command):
    subprocess.run(command, check=True)


def _install(home):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = [*project["dependencies"], *project["optional-dependencies"]["myst"]]
    conda = ["--yes", "--quiet", "--platform", "win-64", "-c", "conda-forge"]
    _run("micromamba", "create", *conda, "--prefix", home, f"python={VERSION}")
    # Unlike pip, uv reads the requirements' markers as the other platform would.
    _run(sys.executable, "-m", "pip", "install", "--quiet", "uv")
    platform = ["--python-platform", "windows", "--python-version", VERSION]
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    _run(*uv, *platform, "--target", home / "Lib/site-packages", *needs, *LIBRARIES)


def set_up():
    """Returns a folder of scripts that start the commands in Wine."""
    home, scripts = FOLDER / "python", FOLDER / "bin"
    if not (home / "Lib/site-packages/sphinx").exists():
        _install(home)
    (home / "Lib/site-packages/copyfrom.pth").write_text(_in_wine(ROOT))
    os.environ.update(
        WINEPREFIX=str(FOLDER / "wine"),
        WINEPATH=_in_wine(home / "Library/bin"),
        WINEDEBUG="-all",
    )
    scripts.mkdir(exist_ok=True)
    for name, module in COMMANDS.items():
        (scripts / name).write_text(SCRIPT.format(home=home, module=module))
        (scripts / name).chmod(0o755)
    return scripts


def main():
    if missing := [name for name in ("wine", "micromamba") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    os.environ["COPYFROM_WINE_PYTHON"] = str(set_up() / "python")
    (FOLDER / "wine").mkdir(exist_ok=True)
    # A server that stays saves each command the start of Windows' own processes.
    subprocess.run(["wineserver", "--persistent"])  # It fails if one is there already.
    try:
        _run("wine", "wineboot")
        pytest = [sys.executable, "-m", "pytest", "-n", "auto", *TESTS, *sys.argv[1:]]
        sys.exit(subprocess.run(pytest, cwd=ROOT).returncode)
    finally:
        subprocess.run(["wineserver", "--kill"])


if __name__ == "__main__":
    main()
