"""Measure the branch coverage of the tests, in every process that they start.

python -m measurements.branches [PYTEST'S ARGUMENTS]

Use Python 3.14, where coverage and our own tracing do not compete for ``sys.settrace``. Tests that
look at what a process has imported or left behind may fail here, since coverage is in it too.
"""

import subprocess
import sys

from tests.support.project import ROOT

FOLDER = ROOT / "build/coverage"
#: The worker runs under another package name, so files are chosen by their path.
SETTINGS = f"""
[run]
branch = true
data_file = {FOLDER}/data
include = {ROOT}/sphinx_copyfrom/*
patch = subprocess, _exit
disable_warnings = no-data-collected, already-imported
[report]
skip_covered = true
show_missing = true
"""


def main(*arguments):
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "coverage>=7.10"], check=True
    )
    FOLDER.mkdir(parents=True, exist_ok=True)
    (settings := FOLDER / "settings.ini").write_text(SETTINGS, encoding="utf-8")
    tests = arguments or ("-m", "not paddle and not real and not install")
    pytest = ("-m", "pytest", "-q", "--tb=no", "-n", "auto", "--dist", "loadfile", *tests)
    for command, *rest in (["erase"], ["run", *pytest], ["combine", "--quiet"], ["report"]):
        coverage = [sys.executable, "-m", "coverage", command, f"--rcfile={settings}"]
        subprocess.run([*coverage, *rest], cwd=ROOT)


if __name__ == "__main__":
    main(*sys.argv[1:])
