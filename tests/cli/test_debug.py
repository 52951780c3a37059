"""``debug`` and ``check --verbose`` tell why an example fails, and why it ran."""

import subprocess
import sys

import pytest

PAGE = """
>>> import os
>>> rows = [1, 2]
>>> len(rows)
3

Then:

>>> def last(items, by):
...     return items[len(items) + by]
>>> last(rows, 7)
2

And:

>>> os.environ["MODE"]
'doc'
"""


def debug(project, place, typed=""):
    command = [sys.executable, "-m", "sphinx_copyfrom", "debug", place]
    options = {"cwd": project.root, "env": project.env, "timeout": 120}
    return subprocess.run(command, input=typed, capture_output=True, text=True, **options)


@pytest.fixture
def site(project):
    project.write("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.rst\n")
    project.write("conftest.py", "import os\nos.environ['MODE'] = 'doc'\n")
    project.page(PAGE)
    return project


def test_pdb_opens_in_the_frame_that_raised(site):
    done = debug(site, "docs/index.rst:13:1", "p by * 6\nq\n")
    assert "IndexError" in done.stdout
    assert "(Pdb) 42" in done.stdout
    assert done.returncode == 1
    site.assert_nothing_is_left()


def test_pdb_opens_after_a_wrong_output_with_the_set_up_of_the_check(site):
    done = debug(site, "docs/index.rst:7", "p rows, os.environ['MODE']\nq\n")
    assert ">>> len(rows)\n2\n" in done.stdout
    assert "([1, 2], 'doc')" in done.stdout
    assert ">>> def last" not in done.stdout


def test_an_example_that_passes_opens_no_debugger(site):
    done = debug(site, "docs/index.rst:18")
    assert (done.returncode, "(Pdb)" in done.stdout) == (0, False)
    assert "nothing to debug" in done.stderr + done.stdout


def test_a_docstring_is_found_by_the_line_of_its_module(project):
    project.examples(f=">>> 1\n1", g=">>> n = 5\n>>> n / 0")
    done = debug(project, "lib/lib/__init__.py:12", "p n + 1\nq\n")
    assert "(Pdb) 6" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("place", "says"), [("docs/index.rst", "FILE:LINE"), ("docs/index.rst:1", "has no example")]
)
def test_a_place_with_no_example_is_refused(project, place, says):
    project.page("Text.")
    done = debug(project, place)
    assert (done.returncode, says in done.stderr) == (2, True)


def test_verbose_says_why_each_example_ran(project):
    project.examples(f=">>> f()", g=">>> 1\n2", h=">>> 1  # doctest: +SKIP\n1")

    def said():
        return project.cli("check", "--verbose", "lib/lib").stdout

    first = said()
    assert "since the cache has no result" in first
    assert "skipped: +SKIP" in first
    second = said()
    assert "from the cache" in second
    assert "since it failed last time" in second
    project.edit("lib/lib/__init__.py", '>>> f()\n    """\n    pass', '>>> f()\n    """\n    n = 1')
    assert "since lib/__init__.py has changed" in said()
