"""``sphinx-copyfrom check``, on sites that may never have heard of the extension."""

import json
import os
import re
import shutil
import venv
from pathlib import Path

import pytest

from sphinx_copyfrom.core import mirror

from ..support.project import function, listed_kinds
from ..support.watcher import Watcher

WRONG_SIGNATURE = ".. py:function:: lib.f(a, old=1)"


def report(project):
    return json.loads((project.root / "report/report.json").read_bytes())


def places(project):
    found = (each for each in report(project)["findings"] if not each["known"])
    return [f"{Path(each['file']).name}:{each['line']} {each['kind']}" for each in found]


def test_it_checks_a_site_that_does_not_list_us_and_writes_nothing_there(project):
    project.conf(["sphinx.ext.autodoc"]).library(function("f", ">>> 1 + 1\n2", parameters="a"))
    project.page(f"{WRONG_SIGNATURE}\n\n.. automodule:: lib\n   :members:\n   :no-index:\n\n`bad")
    before = project.files()
    first = project.cli("check", "docs", "--report", "report")
    assert first.returncode == 1
    assert "docs/index.rst:4:" in first.stdout and listed_kinds(first) == ["signature"]
    assert "Running Sphinx" not in first.stdout and "1 finding" in first.stdout
    assert [(e["status"], e["cached"]) for e in report(project)["examples"]] == [("passed", False)]

    second = project.cli("check", "docs", "--report", "report", "-D", "copyfrom_check_signatures=0")
    assert (second.returncode, listed_kinds(second)) == (0, [])
    assert [entry["cached"] for entry in report(project)["examples"]] == [True]
    assert project.files() == before


def test_pages_that_an_extension_generates_are_checked_outside_the_source_tree(project):
    project.conf(["sphinx.ext.autosummary"]).library(function("f", ">>> 1 + 1\n3"))
    project.write("README.rst", ">>> 2 + 2\n5\n")
    project.write("pyproject.toml", "")
    project.page(">>> 0\n1\n\n.. autosummary::\n   :toctree: generated\n\n   lib.f")
    other = project.page(".. include:: ../README.rst", "other.rst")
    before = project.files()
    done = project.cli("check", "docs")
    for place in ("docs/index.rst:4", "lib/lib/__init__.py:3", "README.rst:1"):
        assert f"\n{place}:" in "\n" + done.stdout
    assert "mirror" not in done.stdout
    assert project.files() == before

    project.cli("check", "docs/generated/lib.f.rst", "--report", "report")
    assert places(project) == ["__init__.py:3 example-output"]

    other.unlink()
    assert project.cli("fix", "docs", "--write").returncode == 0
    assert ">>> 0\n0\n" in (project.root / "docs/index.rst").read_text()
    assert project.files().keys() == before.keys() - {other}


def test_the_copy_of_a_source_folder_follows_it_and_never_writes_into_it(tmp_path):
    source, home = tmp_path / "a/b/c/docs", tmp_path / "home"
    (source / "tool").mkdir(parents=True)
    for name in ("gone.rst", "tool/pyvenv.cfg", "tool/page.rst"):
        (source / name).write_text("old")
    copy = mirror.update(source, home)
    assert (copy / "tool").is_symlink()
    (copy / "generated.rst").write_text("")

    times = (source / "tool/page.rst").stat()
    for name in ("gone.rst", "tool/pyvenv.cfg"):
        (source / name).unlink()
    listing = home / "mirrored.json"
    listing.write_text(listing.read_text().replace('"tool"', '"lost"'))  # As after Ctrl-C.
    mirror.update(source, home)
    (copy / "tool/page.rst").write_text("generated")
    assert (source / "tool/page.rst").read_text() == "old"

    (source / "tool/page.rst").write_text("new")
    os.utime(source / "tool/page.rst", ns=(times.st_atime_ns, times.st_mtime_ns))
    mirror.update(source, home)
    assert (copy / "tool/page.rst").read_text() == "new"
    assert sorted(each.name for each in copy.iterdir()) == ["generated.rst", "tool"]


def test_folders_that_conf_py_names_are_not_written_to(project):
    project.conf(cache_dir="cache", report_dir="report").examples(f=">>> 1\n1")
    before = project.files()
    assert project.cli("check", "docs").returncode == 0
    assert project.files() == before


def test_what_autodoc_cannot_import_is_one_finding_for_each_cause(project):
    project.conf(["sphinx.ext.autosummary"], libraries={"extra": {"optional": True}})
    project.library(function("f", "Text.")).with_name("plots.py").write_text("import plots")
    directives = "automodule:: lib.plots", "autofunction:: lib.plots.draw", "automodule:: extra"
    directives += "autofunction:: lib.gone", "autosummary::\n\n   lib.f\n   lib.lost"
    project.page("".join(f".. {each}\n\n" for each in directives))
    for _ in range(2):
        assert project.cli("check", "docs", "--report", "report").returncode == 1
        assert places(project) == [f"index.rst:{line} import" for line in (4, 10, 15)]
        assert "No module named 'plots'\nInstall plots" in report(project)["findings"][0]["message"]


def test_conf_may_choose_how_processes_start(project):
    project.write(
        "docs/conf.py", "import multiprocessing\nmultiprocessing.set_start_method('spawn')"
    )
    project.page(">>> 1\n1")
    done = project.cli("check", "docs")
    assert done.returncode == 0, done.stderr


def test_prompts_that_the_parser_drops_are_found_in_any_build(project):
    project.myst(check_examples=True)
    project.page(
        ".. tab:: One\n\n   >>> 1\n   1\n\n.. tab:: No code\n\n.. code:: pycon\n\n   >>> 2\n   2"
    )
    project.page(
        "```{tab} One\n>>> 1\n1\n```\n\n```{code-block}\n:lineno:\n\n>>> 2\n2\n```", "b.md"
    )
    build = project.build(builder="copyfrom")
    assert [(f["file"], f["line"], f["kind"]) for f in build.findings] == [
        ("b.md", 4, "syntax"),
        ("index.rst", 4, "syntax"),
    ]
    assert build.statuses() == ["passed", "passed"]


EXTENSION = r"""
import os, subprocess, sys
from docutils.parsers.rst import Directive
from sphinx.util.docutils import SphinxDirective

class Plot(Directive):
    has_content = True
    def run(self):
        try:
            exec("\n".join(self.content).replace(">>> ", ""), {})
        except Exception:
            pass
        return []

class Shell(Directive):
    def run(self):
        subprocess.run([sys.executable, "-c", "open('ran.txt', 'w')"])
        return []

class Box(SphinxDirective):
    has_content = True
    def run(self):
        import dataclasses, fractions
        dataclasses.make_dataclass("Made", ["x"])
        return self.parse_content_to_nodes()

def gallery(app):
    for name in ("made.rst", "old.txt"):
        (app.srcdir / name).write_text(">>> 5\n5")
    exec("open('ran.txt', 'w')")

def setup(app):
    for each in (Plot, Shell, Box):
        app.add_directive(each.__name__.lower(), each)
    app.connect("builder-inited", gallery)
    app.connect("build-finished", lambda *_: 1 / 0)
"""


def test_no_other_extension_runs_code_or_writes_in_the_source_tree(project):
    project.conf(["acting"]).write("lib/acting.py", EXTENSION)
    project.write("docs/old.txt", "From an earlier build.")
    plots = (
        ".. plot::\n\n   open('ran.txt', 'w')\n\n.. box::\n\n   .. plot::\n\n      >>> 1\n      2"
    )
    project.page(f"{plots}\n\n.. shell::")
    before = project.files()
    done = project.cli("check", "docs", "--report", "report")
    assert places(project) == ["index.rst:12 example-output"], done.stderr
    assert [entry["page"] for entry in report(project)["examples"]] == ["index", "made"]
    assert "project: the directive plot, the directive shell, the handler gallery." in done.stdout
    assert project.files() == before and not list(project.root.rglob("ran.txt"))


ACTS = {
    "writes": "(HERE / 'made.rst').write_text(PAGE)",
    "starts a program": "subprocess.run(['sh', '-c', f'echo \"{PAGE}\" > made.rst'])",
    "has a handler": "def setup(app): app.connect('config-inited', lambda *_: (HERE / 'made.rst').write_text(PAGE))",
}


@pytest.mark.parametrize("act", ACTS)
def test_what_conf_py_generates_is_checked_and_not_left_in_the_source_tree(project, act):
    lines = [
        "import lib, pathlib, subprocess",
        "HERE, PAGE = pathlib.Path(__file__).parent, '>>> 5\\n6'",
        "copyfrom_baseline = str(HERE / 'known.txt')",
    ]
    project.library(function("f", ">>> 1\n2"))
    project.conf(["sphinx.ext.autodoc"], "\n".join([*lines, ACTS[act]]))
    project.page(".. autofunction:: lib.f")
    project.write("docs/known.txt", "")
    before = project.files()
    done = project.cli("check", "docs", "--report", "report")
    assert sorted(each["page"] for each in report(project)["findings"]) == ["index", "made"]
    assert "\nlib/lib/__init__.py:" in done.stdout
    assert project.files() == before
    assert "--- a/lib/lib/__init__.py" in project.cli("fix", "docs").stdout


@pytest.mark.parametrize("paths", [["README.rst"], ["README.rst", "docs/index.rst"]], ids=" ".join)
def test_a_conf_py_that_only_gives_a_readme_its_settings_writes_nothing(project, paths):
    project.conf([], "open('made.txt', 'w').close()", libraries={"*": {"setup": "import lib"}})
    project.library("n = 1")
    project.page("")
    project.write("pyproject.toml", "")
    project.write("README.rst", ">>> lib.n\n1\n>>> lib.__file__\n'wrong'\n")
    before = project.files()
    done = project.cli("check", *paths, "--report", "report")
    assert places(project) == ["README.rst:3 example-output"], done.stderr
    assert report(project)["findings"][0]["actual"] == repr(f"{project.root}/lib/lib/__init__.py")
    assert project.files() == before


def test_a_slow_check_says_what_it_is_doing(project):
    project.write("README.md", "```pycon\n>>> import time; time.sleep(3.5)\n```\n")
    project.page(">>> import time; time.sleep(3.5)")
    for path in ("README.md", "docs"):
        assert re.search(
            r"(?m)^\[3 s\] running examples\.\.\. \[0/1\]$", project.cli("check", path).stderr
        )


def test_many_findings_are_told_by_their_causes(project):
    project.library("def f(n): raise ValueError('too large')")
    project.page("\n\n".join(f">>> __import__('lib').f({n})" for n in range(30)) + "\n\n>>> 1\n2")
    brief = project.cli("check", "docs")
    assert len(brief.stdout.splitlines()) < 25 and "check docs --all\n" in brief.stdout
    assert "30 findings: ValueError: too large" in brief.stdout and "index.rst:64" in brief.stdout
    assert len(listed_kinds(project.cli("check", "docs", "--all"))) == 31


def test_a_failing_conf_py_is_told_with_its_line_and_the_log(project):
    project.conf(extra="print('Hello.')\nimport absent").page("")
    done = project.cli("check", "docs")
    assert done.returncode == 2 and "No module named 'absent'" in done.stderr
    assert "docs/conf.py:6" in done.stderr and "Traceback" not in done.stderr
    log = Path(done.stderr.rpartition("The full log: ")[2].strip()).read_text()
    assert "Hello." in log and "Traceback" in log and "Hello." not in done.stdout


def test_python_tries_the_library_of_another_environment(project):
    project.conf(libraries={"lib": {"setup": "n = 1"}}).examples(f=">>> n + 1\n2")
    venv.create(project.root / "next")
    [packages] = (project.root / "next").glob("[lL]ib/**/site-packages")
    (packages / "lib.py").write_text(function("g", ">>> n + 1\n2"))
    assert project.cli("check", "docs").returncode == 0
    for python in ("next", "next/bin/python"):
        done = project.cli("check", "docs", "--python", python)
        assert done.returncode == 1 and "lib.f does not exist" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["docs", "-c", "."], "has no conf.py"),
        (["docs/empty"], "holds no page of its site"),
        (["--changed"], "needs a git repository"),
        (["docs", "-D", "copyfrom_run"], "expected NAME=VALUE"),
        (["docs", "-D", "copyfrom_rnu=0"], "Did you mean 'copyfrom_run'?"),
        (["docs", "-D", "extensions=absent"], "Install what the site's own build needs"),
        (["docs", "--python", "absent"], "absent is no interpreter"),
        (["docs", "--compare-to", "absent.json"], "absent.json does not exist"),
    ],
)
def test_wrong_usage(project, arguments, says):
    project.page("").with_name("empty").mkdir()
    done = project.cli("check", *arguments)
    assert done.returncode == 2 and says in done.stderr and "Traceback" not in done.stderr


def test_watch_is_not_kept_busy_by_a_file_that_conf_py_writes(project):
    project.conf([], "open('made.txt', 'w').write('Text.')").page(".. include:: made.txt")
    with Watcher(project, "docs") as watcher:
        watcher.until()
        watcher.until()  # It cannot know yet that the file is the same.
        project.page(">>> 3\n4", "new.rst")
        assert "docs/new.rst changed" in watcher.until()


def test_watch_checks_again_after_each_save(project):
    project.conf(["sphinx.ext.autodoc"], "master_doc = 'home'").page("", "home.rst")
    project.library(function("f", ">>> 1 + 1\n2") + function("g", ">>> 5\n5"))
    project.page(".. automodule:: lib\n   :members:")
    with Watcher(project, "docs") as watcher:
        assert "0 findings" in watcher.until()

        project.edit("lib/lib/__init__.py", "1 + 1", "1 + 2")
        said = watcher.until()
        assert "__init__.py:3" in said and "1 finding" in said

        project.edit("docs/conf.py", "extensions = ", "extensions = = ")
        assert "syntax error" in watcher.until()
        project.edit("docs/conf.py", "= = ", "= ")
        assert "1 finding" in watcher.until()

        project.page(">>> 3\n4", "new.rst")
        assert "2 findings" in watcher.until()
    assert watcher.process.returncode == 130
    [log] = project.tmp.glob("*/build.log")  # It is kept for the build that has failed.
    shutil.rmtree(log.parent)
    project.assert_nothing_is_left()
