"""Libraries that cannot be imported, are the wrong ones, or live elsewhere."""

import os
import shutil
import subprocess
import sys

import pytest

from ..support.project import function

EXAMPLE = function("f", ">>> 1\n1")


def two_pages(project):
    """Write two pages that both use the library."""
    project.page("COPY-FROM: lib.f\n\n.. api-mapping:: lib.f lib.f")
    project.page("COPY-FROM: lib.g", "other.rst")


@pytest.mark.parametrize(
    ("source", "expected_texts"),
    [
        ("\nraise OSError('no driver')", ["OSError: no driver", "__init__.py:1", sys.executable]),
        ("def (", ["SyntaxError", "__init__.py:1"]),
        ("import sys; sys.exit(3)", ["SystemExit: 3"]),
        ("import os; os.write(2, b'bad CPU'); os.abort()", ["SIGABRT", "bad CPU"]),
        ("import threading; threading.Event().wait()", ["hung for 1 s", "copyfrom_timeout"]),
        (None, ["No module named 'lib'", "sys.path"]),
    ],
    ids=["raises", "syntax", "exits", "crashes", "hangs", "absent"],
)
def test_a_library_that_cannot_be_imported_is_one_finding(project, source, expected_texts):
    if source:
        project.library(source)
    impatient = "from sphinx_copyfrom.core import limits; limits.IMPORT_SECONDS = 0"
    two_pages(
        project.conf(extra=impatient if "copyfrom_timeout" in expected_texts else "", timeout=1)
    )
    build = project.build()
    assert (build.status, build.warnings) == (1, ["import"])
    assert all(text in build.finding["message"] for text in expected_texts)
    assert build.statuses() + build.statuses("mappings") == ["skipped", "skipped", "unverified"]
    assert (build.out / "other.html").exists()


@pytest.mark.parametrize("source", ["import not_installed", "import os; os.abort()"])
def test_a_broken_submodule_is_one_finding_and_the_rest_is_checked(project, source):
    project.library(EXAMPLE)
    project.write("lib/lib/bad.py", source)
    project.page("COPY-FROM: lib.bad.a\n\nCOPY-FROM: lib.bad.b\n\nCOPY-FROM: lib.f")
    build = project.build()
    assert (build.finding["kind"], build.finding["ref"]) == ("import", "lib.bad")
    assert build.statuses() == ["skipped", "skipped", "passed"]


@pytest.mark.parametrize("source", ["", "import not_installed", "import os; os.abort()"])
def test_names_asked_for_during_reading_give_the_same_results(project, source):
    project.library("".join(function(f"f{n}", f">>> {n}\n{n}") for n in range(150)))
    project.write("lib/lib/sub.py", f"{source}\n{EXAMPLE}")
    names = ["sub.f", "gone", *(f"f{n}" for n in range(150))]
    project.page("\n\n".join(f"COPY-FROM: lib.{name}" for name in names))
    build = project.build("-Dcopyfrom_run=0")
    assert build.warnings == (["import", "missing-object"] if source else ["missing-object"])
    assert build.code()[-150:] == [f">>> {n}\n{n}" for n in range(150)]
    assert project.build("-Dcopyfrom_run=0").stderr == build.stderr
    project.assert_nothing_is_left()


def test_one_pages_submodule_does_not_help_anothers_example(project):
    project.library(function("f", ">>> lib.sub.g"))
    project.write("lib/lib/sub.py", function("g", ">>> lib.sub.g"))
    project.conf(jobs=1).page("COPY-FROM: lib.sub.g\n\nCOPY-FROM: lib.f")
    assert project.build().statuses() == ["passed", "failed"]


def test_a_broken_setup_is_one_finding(project):
    project.conf(libraries={"lib": {"setup": "import nope"}}).examples(f=">>> 1", g=">>> 2")
    build = project.build()
    assert "['setup']" in build.finding["message"]
    assert build.statuses() == ["skipped", "skipped"]


def test_an_optional_library_may_be_absent_but_not_broken(project):
    two_pages(project.conf(libraries={"lib": {"optional": True}}))
    assert project.build().passes().statuses() == ["skipped", "skipped"]
    project.library("import not_installed")
    assert project.build().warnings == ["import"]


def test_sphinx_never_imports_the_library(project):
    hook = "def setup(app): app.connect('build-finished', lambda *_: print('lib' in sys.modules))"
    project.conf(extra=hook).library(f"print('noise')\n{EXAMPLE}")
    project.page("COPY-FROM: lib.f")
    assert "\nFalse\n" in project.build().passes().stdout


def test_a_wrong_version_is_named(project):
    project.library(f"__version__ = '1.4.0'\n{EXAMPLE}")
    project.conf(libraries={"lib": {"require": ">=2"}}).page("COPY-FROM: lib.f")
    for build in (project.build(), project.build()):
        assert build.warnings == ["stale-library"]
        assert all(text in build.stderr for text in ("1.4.0", ">=2", str(project.root / "lib")))
    project.conf(libraries={"lib": {"require": "~=1.3"}}).build().passes()


def test_an_install_that_differs_from_the_checkout_is_named(project):
    installed = project.library(EXAMPLE)
    project.write("lib/lib/unused.py", "")
    project.write("checkout/lib/unused.py", "changed = True")
    project.write("checkout/lib/__init__.py", installed.read_bytes().replace(b"\n", b"\r\n"))
    project.conf(libraries={"lib": {"source": "../checkout/lib"}}).page("COPY-FROM: lib.f")
    project.build().passes()

    project.write("checkout/lib/__init__.py", function("f", ".. code:: py\n  :name: new\n\n  1"))
    assert "lib/__init__.py" in project.build().finding["message"]
    project.page("COPY-FROM: lib.f:new")
    messages = {finding["kind"]: finding["message"] for finding in project.build().findings}
    assert set(messages) == {"stale-library", "missing-example"}
    assert "the install is stale" in messages["missing-example"]


def other_environment(project, python):
    """Make a virtual environment for the library "elsewhere", and return its site-packages."""
    subprocess.run([python, "-m", "venv", "--without-pip", project.root / "env"], check=True)
    [site] = (project.root / "env").glob("lib/*/site-packages")
    project.conf(libraries={"elsewhere": {"python": "../env/bin/python"}})
    return site


@pytest.mark.parametrize("version", ["this", "3.10"])
def test_a_library_in_another_environment(project, version):
    python = sys.executable if version == "this" else os.environ.get("OLDEST_PYTHON")
    if not python or not shutil.which(python):
        pytest.skip("set OLDEST_PYTHON to a Python 3.10")
    overloaded = "@overload\ndef g(a): ...\n@overload\ndef g(b): ...\ndef g(*args, **kwargs): ...\n"
    example = function(
        "f", ">>> import importlib.util as u\n>>> print(u.find_spec('sphinx'))\nNone"
    )
    site = other_environment(project, python)
    (site / "elsewhere.py").write_text(f"from typing import overload\n{example}{overloaded}")
    project.page("""
        COPY-FROM: elsewhere.f

        .. api-mapping:: elsewhere.g elsewhere.g

           - a -> b

        .. api-conversion:: elsewhere math

           # elsewhere
           2.0
           # math
           math.sqrt(4)
    """)
    build = project.build().passes()
    assert build.statuses() == ["passed"]
    assert build.statuses("mappings") == build.statuses("conversions") == ["verified"]
    assert build.report["libraries"][0]["python"] == str(project.root / "env/bin/python")


@pytest.mark.parametrize("python", ["../no/python", "conf.py", "/bin/true"])
def test_an_interpreter_that_does_not_work_is_one_finding(project, python):
    two_pages(project.conf(libraries={"lib": {"python": python}}))
    assert "['python']" in project.build().finding["message"]
