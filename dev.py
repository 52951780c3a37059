#!/usr/bin/env python3
"""Set up an environment in .venv, then do one task in it. Needs only Python 3.11 or later.

example     build the example site
test        run the tests that need no other project; further arguments go to pytest
lint        run ruff and mypy
docs        build the manual
tables      bring the generated tables of the manual up to date
transcripts run the manual's commands, and record their output

These take longer. Those with * need PaddlePaddle's pages in PADDLE_DOCS.

paddle             * Check all of PaddlePaddle's pages.
sweeps             * Run the other tests: those on real projects, and those too long for CI.
benchmark          * Measure speed and memory, as ratios in one run.
"""

import ast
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


PYTEST = ["-m", "pytest", "-n", "auto", "--dist", "worksteal"]
LONG_TESTS = "real or paddle or sweep"
#: The extras that each task needs, and its commands.
TASKS = {
    "example": ("example", [site("example_docs/quickstart", "quickstart")]),
    "test": ("test", [[*PYTEST, "-m", f"not ({LONG_TESTS})"]]),
    "lint": (
        "lint",
        [["-m", "ruff", "check"], ["-m", "ruff", "format", "--check"], ["-m", "mypy"]],
    ),
    "docs": ("example", [site("docs", "docs")]),
    "paddle": ("test,paddle", [["-m", "pytest", "-m", "paddle", "--all-pages"]]),
    "sweeps": ("test,paddle", [[*PYTEST, "-m", LONG_TESTS, "--dist", "loadfile"]]),
    "benchmark": ("benchmark", [["-m", "benchmarks"]]),
    "tables": ("myst", [["-m", "docs.tables"]]),
    "transcripts": (
        "test",
        [["-m", f"docs.{each}"] for each in ("kinds", "picture", "transcripts")],
    ),
}


def add_measurements():
    """Make a task of each script in measurements/, and return a line of help for each."""
    lines = []
    for file in sorted(ROOT.glob("measurements/*.py")):
        source = file.read_text(encoding="utf-8")
        if '__name__ == "__main__"' in source:
            task, needs_paddle = file.stem.replace("_", "-"), "paddle_site" in source
            extras = "test,paddle" if needs_paddle else "test"
            TASKS[task] = (extras, [["-m", f"measurements.{file.stem}"]])
            summary = ast.get_docstring(ast.parse(source)).partition("\n")[0]
            lines.append(f"{task:<19}{'*' if needs_paddle else ' '} {summary}")
    return "\n".join(lines)


def run(*arguments):
    if status := subprocess.run([PYTHON, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def main(task="", *arguments):
    measurements = add_measurements()
    if task not in TASKS or sys.version_info < (3, 11):
        sys.exit(__doc__ + measurements)
    extras, commands = TASKS[task]
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    run("-m", "pip", "install", "--quiet", "--editable", f".[{extras}]")
    for command in commands:
        run(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
