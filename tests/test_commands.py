"""show, map and migrate."""

import pytest

from .project import function


def test_show(project):
    project.awkward()
    shown = project.cli("show", "awkward.two_modes:2", "-c", "docs")
    assert (shown.returncode, shown.stdout.split("\n\n")[0]) == (0, ">>> \"graph\"\n'graph'")
    assert "awkward.two_modes:eager-mode" in shown.stdout
    missing = project.cli("-c", "docs", "show", "awkward.two_modes:graph_mode")
    assert missing.returncode == 1 and "Did you mean 'graph-mode'?" in missing.stdout
    assert project.cli("show", "awkward.fetch", "-c", "docs").returncode == 0
    ran = project.cli("show", "awkward.fetch", "--run", "-c", "docs")
    assert ran.returncode == 1 and "running.py:32" in ran.stdout
    assert "Result: passed" in project.cli("show", "statistics.mean", "--run").stdout


@pytest.mark.parametrize(
    "arguments",
    [(), ("show", "not a name"), ("show", "a.b", "-c", "nowhere"), ("accept", "docs/conf.py", "b")],
)
def test_wrong_usage(project, arguments):
    done = project.cli(*arguments)
    assert done.returncode == 2 and done.stderr and "Traceback" not in done.stderr


def test_map_drafts_a_mapping_that_builds(project):
    project.library(
        "def old(input, dim=None, keepdim=0, out=None): ...\ndef new(x, axis=None, keepdims=0): ..."
    )
    draft = project.cli("map", "lib.old", "lib.new", "-c", "docs").stdout
    for row in ("input -> x", "dim -> axis", "keepdim -> keepdims", "out -> none", "source-extra"):
        assert row in draft
    project.page(draft)
    assert project.build().passes().statuses("mappings") == ["verified"]
    assert project.cli("map", "lib.old", "lib.gone", "-c", "docs").returncode == 1


LIBRARY = (
    function(
        "f",
        ".. code:: python\n  :name: one\n\n  >>> 1  # type: ignore\n  1\n\n.. code:: py\n\n  x = 2",
    )
    + "class K:\n    def m(self):\n        '''>>> 3\n        3'''\n"
)
BEFORE = """\
标题
====

.. py:function:: lib.f()

\t.. code-block:: python

\t    >>> 1
\t    1

.. code-block:: python
   :caption: Second

   x = 2

A quotation::

   .. code-block:: python

      x = 2

.. py:class:: lib.K

m()
---

>>> 3
3"""
AFTER = """\
标题
====

.. py:function:: lib.f()

\tCOPY-FROM: lib.f:one

.. copy-from:: lib.f:2
   :caption: Second

A quotation::

   .. code-block:: python

      x = 2

.. py:class:: lib.K

m()
---

COPY-FROM: lib.K.m"""


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r\n")]
)
def test_migrate_touches_only_the_blocks_that_it_replaces(project, encoding, ending):
    project.conf(extra="source_encoding = 'gbk'" if encoding == "gbk" else "").library(LIBRARY)
    before, after = (text.replace("\n", ending).encode(encoding) for text in (BEFORE, AFTER))
    page = project.write("docs/index.rst", before)

    dry = project.cli("migrate", "docs")
    assert (dry.returncode, page.read_bytes()) == (0, before)
    assert "+\tCOPY-FROM: lib.f:one" in dry.stdout
    assert "3 replaced" in project.cli("migrate", "docs", "--write").stdout
    assert page.read_bytes() == after
    assert "0 replaced" in project.cli("migrate", "docs", "--write").stdout
    assert page.read_bytes() == after
    assert project.build().statuses() == ["passed"] * 3


def test_migrate_in_markdown(project):
    project.myst().library(LIBRARY)
    head = "# T\n\n```{py:function} lib.f()\n```\n\n"
    page = project.write("docs/index.md", head + "```python\nx = 2\n```\nRest.\n")
    project.cli("migrate", "docs", "--write")
    assert page.read_text() == head + "COPY-FROM: lib.f:2\n\nRest.\n"


def test_migrate_runs_other_code_and_says_what_to_do_with_it(project):
    project.library(LIBRARY)
    page = project.page(
        ">>> 0\n\n.. py:function:: lib.f()\n\n>>> 5\n5\n\n.. code:: python\n\n   f(9)"
    )
    before = page.read_bytes()
    done = project.cli("migrate", "docs", "--write")
    assert (done.returncode, page.read_bytes()) == (1, before)
    assert "index.rst:4: not run" in done.stdout
    assert "index.rst:8: it runs. Add this to the docstring of lib.f" in done.stdout
    assert ":name: example-3\n\n        >>> 5\n        5" in done.stdout
    assert "index.rst:13" in done.stdout and "TypeError" in done.stdout


def test_migrate_leaves_a_page_that_it_cannot_read(project):
    page = project.write("docs/index.rst", BEFORE.encode("gbk"))
    done = project.cli("migrate", "docs", "--write")
    assert (done.returncode, page.read_bytes()) == (1, BEFORE.encode("gbk"))
    assert "source_encoding" in done.stdout
