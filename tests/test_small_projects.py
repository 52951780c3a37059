"""Each table of cases/*.toml is a whole project, with its right result.

A project is a git repository with a site in src/ and a library in lib/. Its keys:

lib, files, conf, page   the module m, more files of lib/, lines for conf.py, and src/p.rst
project, edit            files by their path from the root, and [file, old, new] replacements
env, before, run, exit   variables, a command that prepares, the command to test, and its status
findings, says, prints   the kinds of new finding (a|b is either), their text, the command's text
all, never, at_least     a status that every check has, one that none has, least counts by status
coverage                 that of report.json
has, lacks, absent       text that files hold or do not, by pattern, and files that must not exist
then                     further steps in the same project, with the same keys
"""

import json
import os
import re
import subprocess
import time
import tomllib
from pathlib import Path

import pytest

from sphinx_copyfrom.plugins import all_checks

from .support.project import CASES, PYTHON

PROJECTS = {
    f"{file.stem}-{name}": case
    for file in sorted(CASES.glob("*.toml"))
    for name, case in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
SECTIONS = {check.section for check in all_checks()} - {""}
KEYS = {
    *(
        "lib",
        "files",
        "conf",
        "page",
        "project",
        "edit",
        "env",
        "before",
        "run",
        "exit",
        "findings",
    ),
    *("says", "prints", "all", "never", "at_least", "coverage", "has", "lacks", "absent", "then"),
}
IN_WINE = "COPYFROM_WINE_PYTHON" in os.environ
BUILD = "-m sphinx -q -W -b {} -d dt -D copyfrom_report_dir=../report src html"
CONF = """import os, sys
sys.path.insert(0, os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "lib"))
extensions = [{}"sphinx_copyfrom"]
suppress_warnings = ["toc.not_included"]
"""


@pytest.mark.parametrize("name", PROJECTS)
def test_it_gets_the_right_verdict(project, name):
    run_case(project, PROJECTS[name])


def run_case(project, case):
    if "polars" in repr(case) and IN_WINE:
        pytest.skip("Polars does not load in Wine")
    # Loading MyST and writing HTML would take half of the time, so only cases about them do.
    conf = CONF.format('"myst_parser", ' * bool(re.search(r"\.md\b|myst", repr(case))))
    build = [PYTHON, *BUILD.format("html" if "html" in repr(case) else "copyfrom").split()]
    (project.root / "docs/conf.py").unlink()
    project.run(["git", "init", "-q"])
    project.env["ROOT"] = str(project.root)
    project.env["PATH"] = os.pathsep.join([os.path.dirname(PYTHON), project.env["PATH"]])
    project.env["XDG_CACHE_HOME"] = str(project.root / ".cache")
    prepare(project, {"conf": "", "project": {"src/index.rst": "Index\n=====\n"}}, conf)
    for step in [case, *case.get("then", [])]:
        prepare(project, step, conf)
        path = project.root / "report/report.json"
        path.unlink(missing_ok=True)
        done = run_line(project, step["run"]) if "run" in step else project.run(build)
        output = done.stdout + done.stderr
        report = json.loads(path.read_bytes()) if path.exists() else {}
        check_findings(step, report, done.returncode, output)
        check_statuses(step, report)
        check_files(step, project.root)


def run_line(project, line):
    """Run a shell's line. Our own commands, joined by ``;`` or ``&&``, are forked with no shell."""
    first, *rest = re.split(r"(;| &&) ", line)
    commands = [command_of(text) for text in (first, *rest[1::2])]
    if not all(commands):
        return project.run(["sh", "-c", line])
    runs = []
    for joint, command in zip([";", *rest[::2]], commands, strict=True):
        if joint == ";" or runs[-1].returncode == 0:
            runs.append(project.run(command))
    stdout, stderr = "".join(run.stdout for run in runs), "".join(run.stderr for run in runs)
    return subprocess.CompletedProcess(line, runs[-1].returncode, stdout, stderr)


def command_of(text):
    """Return the words of a command that needs no shell, or None."""
    simple = re.fullmatch(
        r"(?:python -m )?(sphinx)(?:-build|[-_](copyfrom))? ([\w ./=,:@-]*)", text
    )
    if not simple:
        return ["true"] if text == "true" else None
    return [PYTHON, "-m", "sphinx_copyfrom" if simple[2] else "sphinx", *simple[3].split()]


def prepare(project, step, conf):
    assert step.keys() <= KEYS, "nothing would read these keys"
    files = {f"lib/{name}": text for name, text in step.get("files", {}).items()}
    if "lib" in step:
        files["lib/m.py"] = step["lib"]
    if "page" in step:
        files["src/p.rst"] = f":orphan:\n\nPage\n====\n\n{step['page']}\n"
    if "conf" in step:
        files["src/conf.py"] = f"{conf}{step['conf']}\n"
    for name, text in {**files, **step.get("project", {})}.items():
        project.write(name, text.encode())
    for path, old, new in step.get("edit", []):
        if path.endswith(".py"):  # Sphinx's own Python trusts bytecode of the same second and size.
            time.sleep(max(0, (project.root / path).stat().st_mtime // 1 + 1.02 - time.time()))
        project.edit(path, old, new)
    project.env |= step.get("env", {})
    if "before" in step:
        done = run_line(project, step["before"])
        assert done.returncode == 0, done.stderr


def check_findings(step, report, status, output):
    found = [f for f in report.get("findings", []) if not f["known"] and not f["suppressed"]]
    kinds, wanted = sorted(f["kind"] for f in found), sorted(step.get("findings", []))
    if "findings" in step or "run" not in step:
        assert report, output
        assert len(kinds) == len(wanted) and all(map(re.fullmatch, wanted, kinds)), output
    assert status == step.get("exit", int(bool(wanted))), output
    said = " ".join(f"{f['file']}:{f['line']} {f['message']}" for f in found)
    for key, told in (("says", said), ("prints", output)):
        either = told + told.replace("\\", "/") * IN_WINE  # As Windows writes a path.
        assert [text for text in step.get(key, []) if text not in either] == [], told


def check_statuses(step, report):
    statuses = [entry["status"] for section in SECTIONS for entry in report.get(section, [])]
    if "never" in step:
        assert statuses and step["never"] not in statuses
    if "all" in step:
        assert set(statuses) == {step["all"]}
    for status, least in step.get("at_least", {}).items():
        assert statuses.count(status) >= least, statuses
    if "coverage" in step:
        assert report["coverage"] == step["coverage"]


def check_files(step, root):
    for key, is_wanted in (("has", True), ("lacks", False)):
        for pattern, texts in step.get(key, {}).items():
            files = [file for file in root.glob(pattern) if file.is_file()]
            assert files, f"no file matches {pattern}"
            data = b"".join(map(Path.read_bytes, files))
            assert [t for t in texts if (t.encode() in data) != is_wanted] == [], (key, pattern)
    assert [file for pattern in step.get("absent", []) for file in root.glob(pattern)] == []
