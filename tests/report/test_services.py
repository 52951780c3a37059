"""What CI services and terminals are given: JUnit, annotations, progress, fixes and state."""

import json
import os
import re
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from junitparser import JUnitXml

from sphinx_copyfrom.sphinx.output_record import OutputRecord

from ..support.project import function, linux_only


def cases(build):
    xml = JUnitXml.fromfile(str(build.reports / "junit.xml"))
    xml = [suite for suite in xml if suite.name != "coverage"]
    return [(c.classname, c.name, [type(r).__name__ for r in c.result]) for s in xml for c in s]


def read(build, name):
    return (build.reports / name).read_text(encoding="utf-8")


def test_junit_names_are_unique_and_outlast_a_move(project):
    project.conf(check_signatures=True, check_examples=True).examples(f=">>> 1/0")
    text = ".. py:function:: lib.f()\n\nCOPY-FROM: lib.f\n\nCOPY-FROM: lib.f\n\n>>> 1\n1\n>>> 2\n3"
    project.page(text)
    before = cases(project.build(builder="copyfrom"))
    assert len({case[:2] for case in before}) == len(before) == 4
    assert [case[2] for case in before].count(["Failure"]) == 3
    project.page(f"More\n\nlines.\n\n{text}")
    assert cases(project.build(builder="copyfrom")) == before


def test_a_suppressed_finding_fails_nothing_and_is_not_fixed(project):
    project.env.update(GITHUB_ACTIONS="true")
    project.examples(Name=">>> 1\n1").page("COPY-FROM: lib.name")
    loud = project.build(builder="copyfrom")
    assert cases(loud)[0][2] == ["Failure"] and "New findings" in read(loud, "summary.md")

    project.conf(extra="suppress_warnings = ['copyfrom.missing-object']")
    build = project.build(builder="copyfrom").passes()
    assert build.finding["suppressed"] and "::warning" not in build.stdout
    [[skipped]] = (case.result for case in next(iter(JUnitXml.fromstring(read(build, "junit.xml").encode()))))  # fmt: skip
    assert skipped.text.startswith("suppressed missing-object finding\nlib.name does not exist")
    assert read(build, "fixes.patch") == ""
    summary = read(build, "summary.md")
    assert "1 is suppressed" in summary and "New findings" not in summary


def test_fixes_are_announced_everywhere_and_git_takes_the_patch(project):
    project.conf(check_signatures=True).examples(f=">>> 1 + 1\n3", g=">>> 1 / 0")
    project.page(".. py:function:: lib.f(gone)\n\nCOPY-FROM: lib.f\n\nCOPY-FROM: lib.g")
    subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
    build = project.build(builder="copyfrom")
    signature, output, error = (finding["fix"] for finding in build.findings)
    old, new = ([f".. py:function:: lib.f({name})"] for name in ("gone", ""))
    assert signature == [{"file": "index.rst", "line": 4, "old": old, "new": new}]
    assert (output[0]["old"], output[0]["new"], error) == (["    3"], ["    2"], None)

    assert build.stderr.count("`sphinx-copyfrom fix` can correct this.") == 2
    assert build.stderr.count("may be a regression") == 1
    summary = read(build, "summary.md")
    assert "can correct 2 findings" in summary and "may be a regression" in summary
    page = BeautifulSoup(read(build, "index.html"), "html.parser")
    assert [line.get_text() for line in page.select(".edit .come")] == [f"+{new[0]}", "+    2"]

    assert project.run(["git", "apply", build.reports / "fixes.patch"]).returncode == 0
    fixed = project.build(builder="copyfrom")
    assert fixed.warnings == ["example-error"] and read(fixed, "fixes.patch") == ""


def test_annotations_keep_to_the_limit_with_the_changes_own_first(project):
    project.library("")
    project.page("\n\n".join(f"COPY-FROM: lib.old{n}" for n in range(12)))
    shutil.copy(project.build(builder="copyfrom").reports / "report.json", project.root)
    project.page("COPY-FROM: lib.名字", "z.rst")
    job = project.write("job.md", "")
    project.env.update(
        GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(job), PYTHONIOENCODING="ascii"
    )
    build = project.build("-Dcopyfrom_compare_to=../report.json", builder="copyfrom")
    *warnings, notice = [line for line in build.stdout.splitlines() if line.startswith("::")]
    assert (build.status, len(warnings)) == (1, 10)
    assert warnings[0].startswith("::warning file=docs/z.rst,line=4,") and "名字" in warnings[0]
    assert notice.startswith("::notice") and "3 more findings are in the job summary" in notice
    summary = job.read_text(encoding="utf-8")
    assert "brings in 1 finding" in summary and summary.index("名字") < summary.index("old0")


def test_annotations_name_only_files_of_the_repository(project):
    project.conf(["sphinx_copyfrom", "sphinx.ext.autodoc"])
    project.library(function("f", "Does.\n\nCOPY-FROM: lib.gone"))
    project.page(".. autofunction:: lib.f")
    for workspace, named in ((project.root, ["lib/lib/__init__.py"]), (project.root / "docs", [])):
        project.env.update(GITHUB_ACTIONS="true", GITHUB_WORKSPACE=str(workspace))
        [line] = re.findall("::warning .*", project.build(builder="copyfrom").stdout)
        assert re.findall("file=([^,]*)", line) == named


@linux_only
def test_progress_names_items_on_a_terminal_and_is_short_in_a_log(project):
    import pty

    project.examples(**{f"f{n}": f">>> {n}\n{n}" for n in range(30)})
    log = project.build(builder="copyfrom").passes().stdout
    assert re.findall(r"\[(\d+)/30\]", log) == ["0", "25", "30"]

    screen, terminal = pty.openpty()
    command = project.command(builder="copyfrom", doctrees="cold")
    with subprocess.Popen(command, cwd=project.root, env=project.env, stdout=terminal):
        os.close(terminal)
        shown = b""
        with pytest.raises(OSError):  # That is how a terminal ends.
            while True:
                shown += os.read(screen, 4096)
    os.close(screen)
    assert len(set(re.findall(rb"\r\x1b\[K[^\r]*/30\] (lib\.f\d+)", shown))) == 30


def test_damaged_state_is_dropped_and_a_kept_report_is_never_stale(project):
    project.examples(f=">>> 1\n1").page("COPY-FROM: lib.f\n\nSee COPY-FROM: lib.f.")
    project.prefix = ("env",)  # A new interpreter, which has not compiled the templates yet.
    first = project.build()
    state = list((project.root / "doctrees/copyfrom-written").iterdir())
    templates = [file for file in state if file.suffix == ".cache"]
    assert templates and len(state) - len(templates) == 2
    for file in state:
        file.write_text(json.dumps({"index": 5}))
    assert project.build().stderr == first.stderr

    page = first.reports / "index.html"
    written, content = page.stat().st_mtime_ns, page.read_bytes()
    project.build()
    assert page.stat().st_mtime_ns == written
    page.write_text("Damaged.")
    project.build()
    assert page.read_bytes() == content


@pytest.mark.parametrize("damage", ["[1]", '{"index": ["a", [5]]}', '{"index": {"0": 1}}', "[" * 10**5, "\0"], ids=range(5))  # fmt: skip
def test_no_record_of_written_pages_can_crash_a_build(tmp_path, damage):
    folders = {name: tmp_path / name for name in ("srcdir", "confdir", "outdir", "doctreedir")}
    builder = SimpleNamespace(name="html", **folders)
    record = OutputRecord(builder, {"index": "a"})
    record.note("index")
    record.save({})
    assert OutputRecord(builder, {"index": "a"}).outdated == []
    [file] = tmp_path.rglob("*.json")
    file.write_text(damage)
    assert OutputRecord(builder, {"index": "a"}).outdated == ["index"]


def test_the_collector_runs_during_a_build_and_is_left_as_it_was(project):
    watch = """
import atexit, gc
frozen = gc.get_freeze_count()
def setup(app):
    app.connect("doctree-read", lambda *event: print("collecting:", gc.isenabled()))
    atexit.register(lambda: print("after:", gc.isenabled(), gc.get_freeze_count() <= frozen))
"""
    project.conf(extra=watch).page("")
    log = project.build(builder="copyfrom").passes().stdout
    assert "collecting: True" in log and "after: True True" in log
