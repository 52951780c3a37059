"""A check of a change covers what it can break, and a part borrows names from the other pages."""

import os

import pytest

from .test_check_command import places, report
from .test_paths import IDENTITY, WRONG, check, commit

LIBRARY = """
class Query:
    def first(self): ...
class App:
    def query(self) -> Query: ...
"""


def git(project, *arguments):
    done = project.run(["git", *IDENTITY, *arguments])
    assert done.returncode == 0, done.stderr


def start(project):
    project.write(".gitignore", "caches\nreport\n")
    commit(project)


def block(code):
    return f"```python\n{code}\n```\n"


def test_a_file_affects_what_includes_it_at_any_depth_and_not_what_links_to_it(project):
    project.conf(**{"continue": {"later": "index"}})
    project.page(".. include:: ../parts/outer.inc")
    project.page(">>> n\n1", "later.rst")
    project.page(f"{WRONG}\n\n.. toctree::\n\n   index.rst", "other.rst")
    project.write("parts/outer.inc", ".. include:: ../parts/inner.rst\n")
    project.write("parts/inner.rst", ">>> n = 1\n")
    start(project)
    project.write("parts/inner.rst", ">>> n = 2\n")
    check(project, "--changed")
    assert places(project) == ["later.rst:4 example-output"]


def test_a_deleted_module_is_seen_by_changed_and_by_a_hook_that_is_given_no_file(project):
    project.page("")
    project.write("k/__init__.py", "")
    project.write("k/old.py", "def f(): ...")
    project.write("README.md", block("from k.old import f"))
    start(project)
    project.env["PRE_COMMIT"] = "1"
    assert "nothing to check" in check(project, "--force-exclude").stderr
    git(project, "rm", "-q", "k/old.py")
    assert check(project, "--force-exclude").returncode == 1
    assert check(project, "README.md", "--changed").returncode == 1


def test_a_branch_is_compared_with_its_merge_base(project):
    project.write("a.md", f"```pycon\n{WRONG}\n```\n")
    start(project)
    git(project, "branch", "topic")
    git(project, "branch", "-M", "main")
    project.write("a.md", "Corrected.")
    git(project, "commit", "-qam", "Correct")
    git(project, "checkout", "-q", "topic")
    assert check(project, "--changed", "main").returncode == 0
    assert check(project, "--changed", "main...").returncode == 0
    assert check(project, "--changed", "main..topic").returncode == 1


@pytest.mark.parametrize("front_end", ["sphinx", "mkdocs"])
def test_a_page_alone_borrows_names_from_pages_that_are_not_run(project, front_end):
    if front_end == "sphinx":
        project.myst()
    else:
        (project.root / "docs/conf.py").unlink(missing_ok=True)
        project.write("mkdocs.yml", "site_name: Test")
    project.library(LIBRARY)
    project.env["PYTHONPATH"] = os.pathsep.join(
        [str(project.root / "lib"), *filter(None, [project.env.get("PYTHONPATH")])]
    )
    project.page(block("import lib\nlib.App()"), "index.md")
    project.page(block("rows.frist()"), "uses.md")
    for number in "12":
        project.page(block("rows = shop.query()"), f"rows{number}.md")
        code = block("import lib\nshop = lib.App()")
        project.page(f"{code}\n```pycon\n{WRONG}\n```", f"shop{number}.md")
    for _ in ("cold", "warm"):
        check(project, "docs/uses.md")
        assert [f["ref"] for f in report(project)["findings"]] == ["lib.Query.frist"]
        assert not report(project)["examples"]
    check(project, "docs/index.md")
    assert len(report(project)["pages"]) == 1
