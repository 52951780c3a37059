"""``fix`` on hand-written signatures and parameter lists."""

import textwrap

import pytest

from measurements.signature_fixes import measure

from ..support.paddle_site import SITE
from ..support.project import Project

LIBRARY = '''
def total(x, axis=None, keep=False, *, out=None):
    """Add up.

    Args:
        x (Array): The input.
        axis (int, optional): Where.
        keep (bool, optional): Whether to keep *axis*, as in :func:`~lib.mean`
            or `the guide <https://example.org>`_, for *args and name_.
    Keyword Args:
        out (Array, optional): One of:

            - an array
            - ``None``
    """
class Pool:
    def __init__(self, size, name="pool"):
        """
        Parameters
        ----------
        size : int
            How many.
        name : str
            What it is called.
        """
    def drain(self, timeout, *, force=False): ...
def bare(a, b=2): ...
LIMIT = 1
def split(first_weight=None, first_bias=None, last_weight=None):
    """
    :param first_weight: A.
    :param first_bias: B.
    :param last_weight: C.
    """
'''

#: Each page as a diff: lines that stay, that go (-) and that come (+).
PAGES = {
    "fields.rst": r"""
        -.. py:function:: lib.total(input, dim=None, old=3)
        +.. py:function:: lib.total(x, axis=None, keep=False, *, out=None)

        -   :param input: What to add.
        -   :type input: Array
        -   :param dim: Along which of ``input``.
        -   :param old: It has
        -      two lines.
        -   :type old: int
        +   :param x: What to add.
        +   :type x: Array
        +   :param axis: Along which of ``x``.
        +   :param keep: Whether to keep *axis*, as in ``mean`` or `the guide
        +      <https://example.org>`__, for \*args and name\_.
        +   :type keep: bool, optional
        +   :param out: One of:
        +
        +      - an array
        +      - ``None``
        +   :type out: Array, optional
            :returns: The sum.
    """,
    "bullets.rst": """
        -.. py:class:: lib.Pool(count, name='pool')
        +.. py:class:: lib.Pool(size, name='pool')

         参数
         ::::

        -    - **count** （int）：数量。
        +    - **size** （int）：数量。
             - **name** （str）：名称。

         返回
         ::::
    """,
    "markdown.md": """
        -```{py:class} lib.Pool(name="old")
        +```{py:class} lib.Pool(size, name="pool")
         :no-index:
         ```

         # Parameters

        +* `size` (int) -- How many.
        -* `name` (str) -- Its name. Defaults to `"old"`.
        +* `name` (str) -- Its name. Defaults to `"pool"`.
    """,
    "continued.rst": r"""
         .. py:function:: lib.total(x: Array, \
        -                           axis: int = 0, \
        +                           axis: int = None, \
                                    **kwargs) -> Array
            :no-index:
    """,
    "case.rst": """
         .. py:currentmodule:: lib

        -.. py:function:: Bare(a, b=1)
        +.. py:function:: bare(a, b=2)
    """,
    "autodoc.rst": """
        -.. autofunction:: lib.bare(a, b=1)
        +.. autofunction:: lib.bare(a, b=2)
            :no-index:

        -.. py:data:: lib.limit
        +.. py:data:: lib.LIMIT
    """,
    "titles.rst": r"""
         .. py:class:: lib.Pool(size, name='pool')
            :no-index:

         Methods
         -------

        -drain(wait)
        -~~~~~~~~~~~
        +drain(timeout, \*, force=False)
        +~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~

         drain()
         ~~~~~~~
    """,
    "stated.rst": """
         .. py:function:: lib.bare(a, b=2)
            :no-index:

            :param a: 甲。
        -   :param b: 乙。默认值为 3。
        +   :param b: 乙。默认值为 2。
    """,
    "undescribed.rst": """
        -.. py:function:: lib.bare(a)
        +.. py:function:: lib.bare(a, b=2)
            :no-index:

            :param a: The first.
    """,
    "two_readings.rst": """
        -.. py:function:: lib.split(old=None)
        +.. py:function:: lib.split(first_weight=None, first_bias=None, last_weight=None)

        -   :param old: It may be any of them.
        +   :param first_weight: A.
        +   :param first_bias: B.
        +   :param last_weight: C.
    """,
    "misspelt.rst": " .. py:function:: lib.bar(a, b=2)",
}
INCLUDED = (
    "\ufeff.. py:class:: lib.Pool(size{})\r\n   :no-index:\r\n\r\n   :param int size: N.\r\n{}"
)


def side(diff, dropped):
    lines = textwrap.dedent(diff).strip("\n").split("\n") if "\n" in diff else [diff]
    return "\n".join(line[1:] for line in lines if not line.startswith(dropped))


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fixes"))
    project.myst(["sphinx_copyfrom", "sphinx.ext.autodoc"], check_signatures=True).library(LIBRARY)
    project.page(".. include:: part.inc")
    project.write("docs/part.inc", INCLUDED.format("", "").encode())
    for name, diff in PAGES.items():
        project.page(side(diff, "+"), name)
    done = project.cli("fix", "docs", "--write")
    assert done.returncode == 1, done.stderr
    return project


@pytest.mark.parametrize("name", PAGES)
def test_page(fixed, name):
    text = (fixed.root / "docs" / name).read_text(encoding="utf-8")
    assert text.split("\n", 3)[3] == side(PAGES[name], "-") + "\n"


def test_an_included_file_keeps_its_mark_and_line_ends(fixed):
    wanted = INCLUDED.format(", name='pool'", "   :param str name: What it is called.\r\n")
    assert (fixed.root / "docs/part.inc").read_bytes() == wanted.encode()


def test_only_what_needs_a_person_is_left(fixed):
    build = fixed.build(builder="dummy")
    assert [each["page"] for each in build.findings] == ["misspelt", "undescribed"]
    assert not any(each.get("fix") for each in build.findings)
    assert "Describe 'b' in the list" in build.findings[1]["message"]
    assert build.stderr.count("WARNING") + build.stderr.count("ERROR") == 2, build.stderr


def test_a_chinese_list_gets_a_chinese_entry_or_no_change(project):
    text = ".. py:class:: lib.Pool(size)\n\n**参数**\n\n- **size** （int）：数量。\n"
    project.conf(check_signatures=True).library(LIBRARY)
    page = project.page(text)
    finding = project.build(builder="copyfrom").finding
    assert not finding["fix"] and "Describe 'name' in the list, in Chinese" in finding["message"]
    project.conf(libraries={"lib": {"descriptions": {"name": "名称，默认值为 {}。"}}})
    assert project.cli("fix", "docs", "--write").returncode == 0
    assert "数量。\n- **name** （str）：名称，默认值为 'pool'。\n" in page.read_text(
        encoding="utf-8"
    )


@pytest.mark.paddle
@pytest.mark.skipif(not SITE.exists(), reason="PaddlePaddle's pages are not here")
@pytest.mark.sweep
def test_most_of_a_sample_of_paddle_s_signatures_are_fixed(project):
    pytest.importorskip("paddle")
    result = measure(project, sorted((SITE / "api").rglob("*.rst"))[::12])
    assert result.after <= result.before
    assert result.new_warnings == result.second_run_changes == []
    # Most of the others need a new entry, for which only the docstring's English is at hand.
    assert (result.fixed, result.count(result.before)) == (21, 35)


def test_a_rebuild_offers_the_same_fix_without_importing_and_follows_a_moved_page(project):
    counter = f"open({str(project.root / 'imports')!r}, 'a').write('x')\n"
    project.conf(check_signatures=True).library(counter + LIBRARY)
    text = ".. py:class:: lib.Pool(size)\n\n   :param size: N."
    project.page(text)
    first, second = (project.build(builder="copyfrom").finding["fix"] for _ in range(2))
    assert first == second
    page = project.page(f"Moved.\n\n{text}")
    assert project.build(builder="copyfrom").finding["fix"] != first
    assert (project.root / "imports").read_text() == "x"
    assert project.cli("fix", "docs", "--write").returncode == 0
    assert page.read_text().endswith("N.\n   :param name: What it is called.\n")
