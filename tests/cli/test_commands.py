"""show, map and migrate."""

import pytest

from ..support.project import function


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


@pytest.mark.parametrize(
    ("name", "block", "why"),
    [
        ("index.rst", ".. doctest::\n\n   >>> 3\n   3", "it stands in 'doctest'"),
        (
            "index.rst",
            ".. note::\n\n   .. parsed-literal::\n\n      >>> 3\n      3",
            "'parsed-literal'",
        ),
        ("index.md", "```{doctest}\n>>> 3\n3\n```", "it stands in 'doctest'"),
        ("index.md", '```pycon hl_lines="1"\n>>> 3\n3\n```', "cannot take 'hl_lines"),
        ("index.md", "{#label}\n```pycon\n>>> 3\n3\n```", "attributes"),
        (
            "index.rst",
            ".. code:: pycon\n   :number-lines:\n\n   >>> 3\n   3",
            "no option :number-lines:",
        ),
    ],
)
def test_migrate_leaves_a_block_that_a_marker_cannot_stand_for(project, name, block, why):
    project.library(LIBRARY)
    owner = ".. py:method:: lib.K.m()" if name.endswith("rst") else "```{py:method} lib.K.m()\n```"
    page = project.page(f"{owner}\n\n{block}", name)
    before = page.read_bytes()
    done = project.cli("migrate", "docs", "--write")
    assert page.read_bytes() == before
    assert why in done.stdout and "1 left alone" in done.stdout


def test_migrate_keeps_titles_and_wrapped_captions(project):
    project.myst().library(LIBRARY)
    markdown = project.page(
        '```{py:function} lib.f()\n```\n\n```python title="Two of them"\nx = 2\n```', "a.md"
    )
    rst = project.page("""
        .. py:method:: lib.K.m()

        .. doctest::

           >>> 7
           7

        .. note::

           .. code-block:: pycon
              :caption: A caption that
                 is wrapped

              >>> 3
              3
        """)
    project.cli("migrate", "docs", "--write")
    assert markdown.read_text().endswith("```{copy-from} lib.f:2\n:caption: Two of them\n```\n")
    assert (
        "   .. copy-from:: lib.K.m\n      :caption: A caption that is wrapped\n" in rst.read_text()
    )
