#!/usr/bin/env python3
"""Set up an environment in .venv, then do one task in it. Needs only Python 3.11 or later.

example     build the example site
test        run the tests; further arguments go to pytest
lint        run ruff and mypy
docs        build the manual
tables      bring the tables of docs/reference.md up to date

These take longer. Those with * need PaddlePaddle's pages in PADDLE_DOCS.

paddle           * check all of PaddlePaddle's pages
benchmark        * measure the table of docs/performance.md
mutations        * plant 2,000 faults in real pages and docstrings, and count those missed
wrong-mappings   * count the seeded wrong mappings that trying them catches
mapping-fixes    * count the mapping findings that fix corrects
signature-fixes  * count the signature findings that fix corrects
shown              hold real sites' verdicts against their own runners, and fix planted outputs
recipes            hold the recipes of docs/recipes.md against the libraries' own runners
rerun              hold rebuilds after 500 seeded edits against cold builds
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / os.environ.get("COPYFROM_VENV", ".venv")
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def site(source, name):
    return ["-m", "sphinx", "-W", "-d", f"build/doctrees/{name}", source, f"build/{name}"]


#: The extras that each task needs, and its commands.
TASKS = {
    "example": ("example", [site("example_docs/quickstart", "quickstart")]),
    "test": ("test", [["-m", "pytest", "-n", "auto", "--dist", "loadfile"]]),
    "lint": (
        "lint",
        [["-m", "ruff", "check"], ["-m", "ruff", "format", "--check"], ["-m", "mypy"]],
    ),
    "docs": ("example", [site("docs", "docs")]),
    "paddle": ("test,paddle", [["-m", "pytest", "-m", "paddle", "--all-pages"]]),
    "benchmark": ("benchmark", [["-m", "benchmarks"]]),
    "tables": ("myst", [["-m", "docs.tables"]]),
    **{
        task: (extras, [["-m", f"measurements.{task.replace('-', '_')}"]])
        for extras, tasks in [
            ("test,paddle", ["mutations", "wrong-mappings", "mapping-fixes", "signature-fixes"]),
            ("test", ["shown", "recipes", "rerun"]),
        ]
        for task in tasks
    },
}


def run(*arguments):
    if status := subprocess.run([PYTHON, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def main(task="", *arguments):
    if task not in TASKS or sys.version_info < (3, 11):
        sys.exit(__doc__)
    extras, commands = TASKS[task]
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run("-m", "pip", "install", "--quiet", "--editable", f".[{extras}]")
    for command in commands:
        run(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
