"""The examples that a site without sphinx.ext.doctest shows."""

import importlib.util
import os

import pytest

from ...support.project import function
from .test_shown_doctest import marked, of_page, places

EXTENSIONS = ("sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.autosummary")

LIBRARY = '''
    from ._base import Base
    UNIT = "m"

    def double(x):
        """Twice ``x``.

        Parameters
        ----------
        x : int
            A number.

        Examples
        --------
        >>> y = double(2)

        It sees the names of its module, and of its earlier blocks.

        >>> y, UNIT
        (4, 'm')
        >>> y  # fails
        5
        """
        return 2 * x

    def alone():
        """It sees no other docstring's names.

        >>> y  # fails
        4
        """

    def only_listed():
        """A table shows only this sentence.

        >>> never_run()
        """

    def fetch_data():
        """
        >>> never_run()
        """

    def old():
        """
        >>> never_run()
        """

    class Child(Base):
        def method(self):
            return 1
'''

BASE = '''
    class Base:
        def method(self):
            """Inherited.

            >>> 1  # fails
            2
            """
'''

API = """
    .. autosummary::

       lib.double
       lib.only_listed

    .. autofunction:: lib.double
    .. autofunction:: lib.alone
    .. autofunction:: lib.fetch_data

    .. copyfrom-skip:: shows the old API

    .. autofunction:: lib.old
    .. automethod:: lib.Child.method
"""

REST = """
    ..
       >>> hidden = 1

    >>> 0.1 + 0.2
    0.3

    Without a blank line:
    >>> print("a\\n  b", hidden)
    a
      b 1

    ::

       >>> undefined  # fails

    .. code-block:: python

       def f():
           '''
           >>> never_run()
           '''

    .. literalinclude:: session.txt

    .. copyfrom-skip:: shows Python 2
       :rest:

    >>> 1 / 2
    0
"""


@pytest.mark.parametrize("rewriter", ["sphinx.ext.napoleon", "numpydoc"])
def test_every_prompt_runs_and_each_finding_is_at_its_real_line(project, rewriter):
    if not importlib.util.find_spec(rewriter):
        pytest.skip(f"{rewriter} is not installed")
    project.myst((*EXTENSIONS, rewriter), check_examples=True, skip=["news", "lib.fetch_*"])
    project.library(LIBRARY)
    project.write("lib/lib/_base.py", BASE)
    project.write("docs/session.txt", ">>> hidden\n1\n>>> hidden  # fails\n2\n")
    project.page(REST)
    project.page(API, "api.rst")
    project.page(">>> never_run()", "news.rst")
    project.page(
        "```\n>>> x = 1\n```\n\n>>> x\n1\n\n```pycon\n>>> hidden  # fails\n1\n```", "other.md"
    )
    build = project.build("-j2", builder="copyfrom")

    assert places(build) == sorted([*marked(project), ("session.txt", "3")])
    assert of_page(build, "index") == ["passed"] * 3 + ["failed", "failed", "skipped"]
    assert of_page(build, "api") == ["passed", "failed", "failed", "skipped", "skipped", "failed"]
    assert of_page(build, "other") == ["passed", "passed", "failed"]
    assert of_page(build, "news", "reason") == ["copyfrom_skip has 'news'"]
    assert set(of_page(build, "api", "origin")) == {"docstring"}

    # Autodoc does not track this file, and the file's time does not show the edit.
    project.edit("lib/lib/_base.py", "class Base", "\n\nclass Base")
    os.utime(project.root / "lib/lib/_base.py", (0, 0))
    assert places(project.build(builder="copyfrom")) == sorted(
        [*marked(project), ("session.txt", "3")]
    )


def test_code_runs_once_and_a_rebuild_imports_nothing(project):
    log = project.root / "log"
    note = f"def note(word):\n    with open({str(log)!r}, 'a') as file: file.write(word + ' ')\n"
    project.conf(EXTENSIONS, check_examples=True, writable=["../log"])
    project.library(note + "note('import')\n" + function("f", ">>> note('top')\n\n>>> 1\n1"))
    project.write("lib/lib/sub.py", note + function("g", ">>> note('sub')"))
    project.page(
        ".. autofunction:: lib.f\n.. autofunction:: lib.sub.g\n\n>>> import lib\n>>> lib.note('page')"
    )
    project.page(
        ".. autofunction:: lib.f\n   :no-index:\n\nCOPY-FROM: lib.f\n\nCOPY-FROM: lib.sub.g",
        "other.rst",
    )
    build = project.build().passes()
    assert set(build.statuses()) == {"passed"}
    assert sorted(word for word in log.read_text().split() if word != "import") == [
        "page",
        "sub",
        "top",
    ]

    log.unlink()
    assert {entry["cached"] for entry in project.build().passes().report["examples"]} == {True}
    assert not log.exists()


def test_a_wrong_docstring_that_a_marker_and_autodoc_both_show_is_fixed_once(project):
    project.conf(EXTENSIONS, check_examples=True)
    file = project.library(function("f", ">>> 1\n1\n\nThen:\n\n>>> 6 * 7\n41"))
    right = file.read_text().replace("41", "42")
    project.page(".. autofunction:: lib.f")
    project.page("COPY-FROM: lib.f", "other.rst")
    build = project.build(builder="copyfrom")
    assert of_page(build, "index") == ["passed", "failed"]
    assert of_page(build, "other") == ["failed"]
    done = project.cli("fix", "docs", "--write")
    assert (done.returncode, file.read_text()) == (0, right), done.stdout
    project.build(builder="copyfrom").passes()


def test_a_baseline_outlasts_insertions_and_the_setting_being_off(project):
    project.conf(EXTENSIONS, check_examples=True, baseline="baseline.txt")
    project.library(function("f", ">>> 1\n2"))
    project.page(">>> 6 * 7\n41\n\n.. autofunction:: lib.f")
    assert len(project.build(builder="copyfrom").findings) == 2
    project.accept()
    project.edit("docs/index.rst", ">>> 6", "Text.\n\n>>> 1\n1\n\n>>> x = 1\n>>> 6")
    project.edit("lib/lib/__init__.py", ">>> 1", ">>> 0\n    0\n\n    >>> 1")
    project.build(builder="copyfrom").passes()

    off = project.build("-D", "copyfrom_check_examples=0", builder="copyfrom").passes()
    assert "4 examples are shown and not checked: set copyfrom_check_examples" in off.stdout

    project.edit("docs/index.rst", "41", "42")
    assert project.build(builder="copyfrom").warnings == ["baseline"]


def test_a_page_takes_the_settings_of_the_first_listed_library_that_it_imports(project):
    libraries = {
        "*": {"setup": "whose = 'all'"},
        "lib": {"setup": "whose = 'lib'"},
        "broken": {"setup": "1 / 0"},
        "absent": {"optional": True},
    }
    project.conf(check_examples=True, libraries=libraries).library("")
    project.library("", "broken")
    project.page(">>> whose\n'all'")
    project.page(">>> whose\n'lib'\n\n>>> import json, lib\n>>> import broken", "listed.rst")
    project.page(">>> import absent", "optional.rst")
    for name in ("one.rst", "two.rst"):
        project.page(">>> import broken\n\n>>> 1\n1", name)
    build = project.build(builder="copyfrom")
    assert build.warnings == ["import"]
    assert build.statuses() == ["passed"] * 3 + ["skipped"] * 5


def test_the_pages_are_shown_as_they_were(project):
    project.conf((*EXTENSIONS, "sphinx.ext.doctest")).library(function("f", ">>> 1\n1"))
    project.page(
        ".. doctest::\n   :pyversion: > 3\n\n   >>> 1  # doctest: +SKIP\n\n.. autofunction:: lib.f"
    )
    before = str(project.build().passes().html())
    assert str(project.build("-D", "copyfrom_check_examples=1").passes().html()) == before
