"""``check`` and ``fix`` on pages, modules and files, and from git and pre-commit."""

import json
import os
import pickle
import re
import shutil
import sys

import pytest

from ..support.project import ROOT, function
from ..support.watcher import Watcher
from .test_check_command import places, report

IDENTITY = ["-c", "user.name=a", "-c", "user.email=a@example.org"]
WRONG = ">>> 1 + 1\n3"
RUNS = "open(__file__ + '.ran', 'w')\n"


def check(project, *arguments):
    shutil.rmtree(project.root / "report", ignore_errors=True)
    done = project.cli("check", *arguments, "--report", "report")
    assert done.returncode < 2, done.stderr
    return done


def commit(project):
    for command in (["init", "-q"], ["add", "-A"], [*IDENTITY, "commit", "-qm", "Start"]):
        assert project.run(["git", *command]).returncode == 0


def test_a_part_reads_no_other_page_and_leaves_the_whole_as_it_was(project):
    project.conf(baseline="known.txt").page(WRONG)
    project.page(">>> 2\n2\n\n.. include:: ../shared.inc", "guide/a [1].rst")
    project.write("docs/shared.inc", ">>> 4\n5\n")
    project.page(">>> 6\n6", "guide/b.rst")
    check(project, "docs")
    project.cli("accept", "report/report.json", "docs/known.txt")
    known = (project.root / "docs/known.txt").read_text()
    assert project.cli("check", "docs").returncode == 0
    [whole] = project.root.glob("caches/*/*/site")
    before = {file: file.read_bytes() for file in whole.rglob("*") if file.is_file()}

    assert "partial run, of 2 pages" in check(project, "docs/guide").stdout
    assert [entry["cached"] for entry in report(project)["examples"]] == [True] * 3
    read = {file.stem for file in whole.parent.glob("part/doctrees/**/*.doctree")}
    assert read == {"a [1]", "b"}
    project.cli("accept", "report/report.json", "docs/known.txt")
    assert (project.root / "docs/known.txt").read_text() == known

    project.edit("docs/shared.inc", "5", "4")
    project.edit("docs/index.rst", "3", "2")
    assert "partial run, of 1 page" in check(project, "docs/shared.inc").stdout
    assert [(f["kind"], f["page"]) for f in report(project)["findings"]] == [
        ("baseline", "guide/a [1]")
    ]
    assert all(file.read_bytes() == content for file, content in before.items())


def test_a_page_alone_knows_what_it_needs_of_other_pages(project):
    project.conf(**{"continue": {"c": "b", "b": "index"}}).library("def f(): ...")
    project.page(f">>> n = 1\n\n{WRONG}")
    project.page(">>> n += 1", "b.rst")
    project.page(">>> n\n2\n\nSee ``lib.gone()`` and :py:data:`lib.MADE`.", "c.rst")
    project.page(".. copyfrom-skip:: made at run time\n\n.. py:data:: lib.MADE", "api.rst")
    assert "The pages show 1 Python block" in check(project, "docs/c.rst").stdout
    assert [(f["page"], f["ref"]) for f in report(project)["findings"]] == [("c", "lib.gone")]
    assert [entry["status"] for entry in report(project)["examples"]] == ["passed"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_included_file_is_checked_in_its_page_in_the_encoding_of_the_site(project, encoding):
    project.conf(extra=f"source_encoding = {encoding!r}")
    project.write("docs/index.rst", ">>> n = 4\n\n.. include:: shared.inc\n".encode(encoding))
    project.write("docs/shared.inc", ">>> n\n5\n".encode(encoding))
    check(project, "docs/shared.inc")
    assert [f["kind"] for f in report(project)["findings"]] == ["example-output"]


def test_a_package_gives_its_public_docstrings_and_no_script_writes(project):
    method = "    def m(self):\n        '''\n        >>> 7\n        8\n        '''\n"
    project.library("from ._impl import f\nfrom . import loud")
    project.write("lib/lib/_impl.py", function("f", WRONG) + function("_private", WRONG))
    project.write("lib/lib/loud.py", f"class C:\n{method}len('')")
    project.write("lib/lib/used.py", "len('')")
    project.write("lib/lib/listed.py", "from . import used\n__all__ = []\n" + function("g", WRONG))
    project.write("lib/lib/old.py", "# coding: latin-1\n'Caf\xe9.'".encode("latin-1"))
    project.write("lib/lib/broken.py", "import not_there")
    for name in ("__main__", "tool", "conftest", "test_f", "../setup"):
        project.write(f"lib/lib/{name}.py", function("h", WRONG) + RUNS)
    done = check(project, "lib")
    assert sorted(places(project)) == [
        "_impl.py:3 example-output",
        "broken.py:1 import",
        "loud.py:4 example-output",
    ]
    assert {entry["ref"] for entry in report(project)["examples"]} == {"lib.f", "lib.loud.C.m"}
    assert "cannot be imported here: lib.tool." in done.stdout
    check(project, "lib/lib/tool.py")
    assert places(project) == ["tool.py:1 import"]
    assert not list(project.root.rglob("*.ran"))


def test_a_module_is_read_again_only_if_what_it_shows_has_changed(project):
    def read_by_check():
        before = stored()
        check(project, "lib")
        return sorted(name for name, _, _ in stored() - before)

    def stored():
        modules = {}
        for path in project.root.glob("caches/*/*/part/state/modules-*.pickle"):
            with path.open("rb") as file:
                _, modules = pickle.load(file), pickle.load(file)
        return {(name, module.source, module.inputs) for name, module in modules.items()}

    project.library("")
    project.write("lib/lib/words.py", "TEXT = ''")
    project.write("lib/lib/still.py", function("f", ">>> 1\n1"))
    filled = "from .words import TEXT\nclass C:\n    def m(self): ...\n    m.__doc__ = TEXT"
    project.write("lib/lib/filled.py", filled)
    project.write("lib/lib/needy.py", "from .words import MORE\n" + function("g", WRONG))
    assert len(read_by_check()) == 5 and places(project) == ["needy.py:1 import"]
    project.write("lib/lib/words.py", f"TEXT = MORE = {WRONG!r}")
    assert read_by_check() == ["lib.filled", "lib.needy", "lib.words"]
    assert [each["ref"] for each in report(project)["findings"]] == [
        "lib.filled.C.m",
        "lib.needy.g",
    ]


def test_a_checkout_that_lacks_its_compiled_modules_is_checked_as_installed(project):
    source = "import os\nopen(os.path.dirname(__file__) + '/_fast.so').close()\n" + function(
        "f", WRONG
    )
    project.library(source)
    project.write("env/site-packages/lib/__init__.py", source)
    project.write("env/site-packages/lib/_fast.so", "")
    project.write("pyproject.toml", "")
    project.env["PYTHONPATH"] = str(project.root / "env/site-packages")
    check(project, "lib")
    [finding] = report(project)["findings"]
    assert (finding["file"], finding["kind"]) == ("lib/lib/__init__.py", "example-output")
    project.library(source.replace("3", "2"))  # The installed copy no longer speaks for it.
    check(project, "lib")
    assert places(project) == ["__init__.py:1 import"]


def test_a_file_is_not_taken_for_its_namesake_of_the_last_run(project):
    project.write("a.md", ">>> 1\n1\n")
    project.write("a.rst", WRONG)
    project.write("b.md", "")
    project.write("b.rst", "")
    check(project, "a.md", "b.rst")
    check(project, "a.rst", "b.md")
    assert places(project) == ["a.rst:1 example-output"]


def test_pages_modules_and_other_files_make_one_report(project):
    project.conf(["sphinx.ext.autodoc"], libraries={"*": {"setup": "n = 1"}}, baseline="known.txt")
    project.library(function("shown", ">>> n\n2") + function("hidden", ">>> n\n3"))
    project.page(".. autofunction:: lib.shown")
    project.write("docs/README.md", "```python\n>>> n\n4\n```\n")
    project.write("NOTES.rst", "Notes\n\n.. doctest::\n\n   >>> n\n   1\n   >>> 5\n   6\n")
    project.write("pyproject.toml", "")
    found = ["NOTES.rst:7", "README.md:2", "__init__.py:11", "__init__.py:3"]
    check(project, "docs/index.rst", "docs/README.md", "NOTES.rst", "lib/lib/__init__.py")
    assert sorted(places(project)) == [f"{each} example-output" for each in found]

    check(project, "docs")
    project.cli("accept", "report/report.json", "docs/known.txt")
    check(project, "lib/lib")
    assert places(project) == ["__init__.py:11 example-output"]
    assert project.cli("fix", "--write").returncode == 0
    assert (project.root / "lib/lib/__init__.py").read_text().count(">>> n\n    1\n") == 2


def test_markdown_gets_the_same_verdict_however_it_was_saved(project):
    text = "# T\n\n- item\n\n  ```pycon\n  >>> 1 + 1\n  2\n  ```\n\n~~~\n>>> 3\n4\n~~~\n"
    project.write("a.md", text)
    project.write("B.MD", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    check(project, "a.md", "B.MD")
    assert places(project) == ["B.MD:11 example-output", "a.md:11 example-output"]


def test_cells_need_no_extension(project):
    text = {"cell_type": "markdown", "metadata": {}, "source": ["```\n", ">>> 1\n", "2\n", "```"]}
    code = [
        {"cell_type": "code", "metadata": {"tags": tags}, "source": ["n = 1\n", "n.gone"]}
        for tags in (["raises-exception"], [])
    ]
    project.write("a.ipynb", json.dumps({"cells": [text, *code]}, indent=1))
    project.write("b.ipynb", "{\n\n]")
    project.myst().page(
        ".. ipython:: python\n   :okexcept:\n\n   1 / 0\n\n.. ipython::\n\n   In [1]: ().gone"
    )
    tagged = "```{code-cell} ipython3\n---\ntags:\n  - raises-exception\n---\n1 / 0\n```"
    project.page(f"{tagged}\n\n```{{code-cell}}\n:tags: [remove-cell]\n\n[].gone\n```", "c.md")
    check(project, "a.ipynb", "b.ipynb", "docs")
    assert sorted(places(project)) == [
        "a.ipynb:32 example-error",
        "a.ipynb:8 example-output",
        "b.ipynb:3 syntax",
        "c.md:15 example-error",
        "index.rst:11 example-error",
    ]


def test_changed_takes_what_git_lists_and_we_can_check(project):
    project.page(WRONG)
    project.page(WRONG, "gone.rst")
    project.write(".gitignore", "caches\nreport\n")
    commit(project)
    (project.root / "docs/gone.rst").unlink()
    project.write("setup.py", RUNS)
    project.write("docs/logo.svg", "<svg/>")
    assert "nothing to check" in check(project, "--changed").stderr
    project.write("docs/notes.txt", "No page includes this.")
    assert "of no page" in check(project, "--changed").stdout
    unknown = project.cli("check", "--changed", "main~99")
    assert unknown.returncode == 2 and "no revision 'main~99'" in unknown.stderr
    project.conf(timeout=9)
    check(project, "--changed")
    assert places(project) == ["index.rst:4 example-output"]


def test_watch_takes_a_folder_and_sees_a_new_module(project):
    project.library(function("f", ">>> 1\n1"))
    with Watcher(project, "lib") as watcher:
        assert "0 findings" in watcher.until()
        project.write("lib/lib/new.py", function("g", WRONG))
        assert "new.py:3" in watcher.until("1 finding")


def test_the_hooks_work_under_pre_commit(project):
    pytest.importorskip("pre_commit")
    hooks = project.tmp / "hooks"
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    commit(type(project)(hooks))
    revision = project.run(["git", "-C", hooks, "rev-parse", "HEAD"]).stdout.strip()
    # The environment is the project's own: its library can be imported there and nowhere else.
    project.env["PYTHONPATH"] = str(project.root / "lib")
    project.env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), project.env["PATH"]])
    used = [{"id": "copyfrom-check"}, {"id": "copyfrom-fix"}]
    config = {"repos": [{"repo": str(hooks), "rev": revision, "hooks": used}]}
    project.write(".pre-commit-config.yaml", json.dumps(config))
    project.library("N = 9")
    project.page("")
    readme = project.write("README.md", "```pycon\n>>> import lib\n>>> lib.N\n8\n```\n")
    project.write("setup.py", RUNS)
    commit(project)

    def run(*arguments):
        return project.run([sys.executable, "-m", "pre_commit", "run", *arguments])

    first = run("--all-files")
    assert first.returncode == 1 and "README.md:3" in first.stdout, first.stdout + first.stderr
    assert "files were modified" in first.stdout and "lib.N\n9\n" in readme.read_text()
    assert run("copyfrom-check", "--files", "README.md", "setup.py").returncode == 0
    assert not list(project.root.rglob("*.ran"))


def test_examples_in_a_git_hook_leave_the_commit_alone_and_are_recalled(project):
    own_repository = "open('x', 'w').close(); os.system('git init -q && git add x')"
    project.library("import os\nSETTINGS = dict(os.environ)\n" + function("f", ">>> 1\n1"))
    project.write("README.md", f"```pycon\n>>> import os; {own_repository}\n0\n```\n")
    project.write(".gitignore", "caches\nreport\n")
    commit(project)
    command = f"'{sys.executable}' -m sphinx_copyfrom check README.md lib --report report"
    project.write(".git/hooks/pre-commit", f"#!/bin/sh\n{command}\n").chmod(0o755)
    for day in (1, 2):
        project.write("docs/conf.py", f"# {day}")
        date = f"--date=2020-01-0{day}T00:00"
        done = project.run(["git", *IDENTITY, "commit", "-qam", "Next", date])
        assert done.returncode == 0, done.stderr
        assert project.run(["git", "status", "--short"]).stdout == ""
    assert {e["ref"]: e["cached"] for e in report(project)["examples"]}["lib.f"]


def test_without_a_site_the_advice_is_for_pyproject_toml_and_it_works(project):
    shutil.rmtree(project.root / "docs")
    project.write("pyproject.toml", "")
    examples = (function(f"f{n}", f">>> math.floor({n}.5)\n{n}") for n in range(3))
    project.write("k/__init__.py", "".join(examples))
    done = check(project, "k")
    [block] = re.findall(r"in pyproject.toml:\n((?:  .*\n)+)", done.stdout)
    project.write("pyproject.toml", f"[tool.copyfrom]\n{block}")
    assert (done.returncode, check(project, "k").returncode) == (1, 0)


@pytest.mark.by_python
def test_tracing_makes_no_example_fail_that_counts_references(project):
    body = "a = numpy.zeros(4); a.resize(2); return a.size"
    project.write("k/__init__.py", "import numpy\n" + function("f", ">>> f()\n2", body))
    plain = project.run([sys.executable, "-c", "import k; k.f()"])  # It fails from 3.14 on.
    assert check(project, "k").returncode == plain.returncode


def test_pytest_s_settings_may_lie_in_the_package(project):
    project.write("k/__init__.py", function("f", ">>> unit\n'cm'"))
    project.write("k/pyproject.toml", "[tool.pytest.ini_options]\naddopts = '--doctest-modules'")
    fixture = "@pytest.fixture(autouse=True)\ndef names(doctest_namespace):\n"
    project.write("k/conftest.py", f"import pytest\n{fixture}    doctest_namespace['unit'] = 'cm'")
    assert "1 example (1 passed)" in check(project, "k").stdout
