"""More kinds of example, and one finding for one cause. Each test has many pages in one build."""

import re

from ...support.project import ROOT, function
from .test_shown_doctest import marked, of_page, places

PAGES = {
    "lost.rst": """
        >>> rows = []
        >>> rows.extend(range(3), 1)  # fails
        >>> [][0]

        >>> len(rows)
        3

        >>> total = len(rows)

        >>> total
        3

        >>> rows = [1]
        >>> rows  # fails
        [2]
    """,
    "undefined.rst": """
        >>> nowhere  # fails

        >>> nowhere.size
        1

        >>> from os import gone, sep  # fails

        >>> sep
        '/'
    """,
    "optional.rst": ">>> import lib\n>>> lib.plot()\n1",
    "ipython.rst": """
        .. code-block:: ipython

           In [1]: type(1)
           Out[1]: int

           # A comment.
           In [2]: for n in range(2):
              ...:     print(n)
              ...:
           0
           1

           In [3]: %timeit -n1 -r1 n
           1 ns per loop

           In [4]: 1 / 0
           ---------------------------------------------------------------------------
           ZeroDivisionError                         Traceback (most recent call last)
           ZeroDivisionError: in other words

        .. code-block:: ipython

           In [5]: [n] * 2  # fails
           Out[5]:
           [1, 2]

        .. code-block:: ipython

           In [6]: !touch made
    """,
    "context.rst": """
        ::

           import os; os._exit(1)

        ::

           base = 40

        .. code-block:: python

           total = base + 2
           broken = 1 / 0

        >>> total
        42

        >>> broken
        1
    """,
    "code.rst": """
        .. code-block:: python

           for n in range(2):
               print(n)
               #> 0
               #> 1
           print("unshown")

        .. code-block:: python

           n = n + 1
           print(n)  # fails
           #> 3
    """,
    "CHANGES.rst": ">>> gone()\n1",
}


def test_each_cause_is_one_finding_at_its_line(project):
    project.conf(check_examples=True, run_code=["code"])
    project.library("def plot():\n    import plotting\n")
    project.write(
        "lib/lib-1.dist-info/METADATA",
        "Name: lib\nVersion: 1\nRequires-Dist: Plotting>=2; extra == 'plot'\n",
    )
    project.page("")
    for name, text in PAGES.items():
        project.page(text, name)
    build = project.build(builder="copyfrom")
    assert places(build) == marked(project)
    assert of_page(build, "lost") == ["failed", "skipped", "passed", "skipped", "failed"]
    assert of_page(build, "undefined") == ["failed", "skipped", "failed", "skipped"]
    assert of_page(build, "optional", "reason") == ["plotting is not installed"]
    assert of_page(build, "ipython") == ["partial", "failed", "skipped"]
    assert of_page(build, "context") == ["passed", "skipped"]
    assert of_page(build, "code") == ["passed", "failed"]
    assert of_page(build, "CHANGES") == ["skipped"]
    assert "install lib[plot]" in build.stdout
    # An exception hides no later fault from the baseline, and output after it is not fixed.
    first, last = (each for each in build.findings if each["page"] == "lost")
    assert [each["detail"] for each in first["further"]] == ["[][0]"] and not last["fix"]


def test_the_advice_is_one_block_that_cures_what_it_is_about(project):
    project.conf(check_examples=True, libraries={"lib": {"setup": "ready = 1"}}).library("")
    project.page("")
    for number in range(3):
        project.page(">>> import lib\n>>> json.dumps(ready)\n'1'", f"json{number}.rst")
    build = project.build(builder="copyfrom")
    [block] = re.findall(r"end of conf.py:\n((?:  .*\n)+)", build.stdout)
    with open(project.root / "docs/conf.py", "a") as conf:
        conf.write("\n" + re.sub(r"(?m)^  ", "", block))
    assert set(project.build(builder="copyfrom").passes().statuses()) == {"passed"}


def test_the_manual_s_recipes_cure_a_site_with_a_harness_of_its_own(project):
    project.conf(check_examples=True).library("", "mylib")
    project.page("")
    project.page(">>> rows = []", "tutorial/engine.rst")
    project.page(">>> rows\n[]\n\nSo:\n\n>>> len(rows)\n0", "tutorial/data.rst")
    project.page(">>> import mylib\n>>> 2\n{execsql}2\n{stop}>>> 3\n3", "markup.rst")
    build = project.build(builder="copyfrom")
    assert of_page(build, "tutorial/data") == ["failed", "skipped"]
    assert [bool(each["fix"]) for each in build.findings] == [False, False]
    assert "defined in the page 'tutorial/engine'" in build.stderr
    manual = (ROOT / "docs/runners.md").read_text(encoding="utf-8")
    section = manual.partition("## A site with a harness")[2].partition("##")[0]
    with open(project.root / "docs/conf.py", "a") as conf:
        conf.write("\n" + "".join(re.findall(r"```python\n(.*?)```", section, re.DOTALL)))
    assert set(project.build(builder="copyfrom").passes().statuses()) == {"passed"}


def test_comments_of_the_same_text_each_have_their_own_line(project):
    comment = ".. hidden\n\n   >>> next(numbers)\n   0\n\nText.\n\n"
    project.conf(check_examples=True).page(">>> numbers = iter(range(3))\n\n" + comment * 3)
    assert [each["line"] for each in project.build(builder="copyfrom").findings] == [15, 22]


def test_dots_within_a_word_hold_beside_markup_that_is_dropped(project):
    project.conf(check_examples=True, libraries={"*": {"normalize": [("{stop}", "")]}})
    project.page(
        "\n\n".join(f">>> print('table_xinfo')\n{{stop}}table_...{end}" for end in ("info", "list"))
    )
    assert project.build(builder="copyfrom").statuses() == ["passed", "failed"]


def test_the_project_s_runner_is_named_only_if_an_example_had_its_set_up(project):
    project.conf(check_examples=True).page(".. code-block:: python\n\n   1")
    project.write("pytest.ini", "[pytest]\naddopts = --doctest-glob=*.rst")
    remark = "pytest gives its examples their set-up"
    assert remark not in project.build(builder="copyfrom").stdout
    project.page(">>> 1\n1")
    assert remark in project.build(builder="copyfrom").stdout
    project.write("conftest.py", "1 / 0")
    assert remark not in project.build(builder="copyfrom").stdout
    project.write("conftest.py", "")
    project.write("pytest.ini", "[pytest]\naddopts = --doctest-modules")
    build = project.build(builder="copyfrom")
    assert build.statuses() == ["passed"] and remark not in build.stdout


def test_a_circle_of_pages_is_refused(project):
    project.conf(check_examples=True, **{"continue": {"a": "b", "b": "a"}}).page("")
    build = project.build(builder="copyfrom")
    assert build.status == 2 and "copyfrom_continue has a circle: " in build.stderr


def test_only_the_example_s_own_use_of_something_deprecated_counts(project):
    project.conf(check_examples=True, check_deprecations=True)
    warns = "__import__('warnings').warn('use new', {})"
    project.library(
        function("old", ">>> old()", warns.format("DeprecationWarning, 2"))
        + function("careless", "", warns.format("FutureWarning"))
        + function("new", "", "old(); careless()")
    )
    project.page("""
        COPY-FROM: lib.old

        >>> import lib, warnings
        >>> lib.old()  # fails

        >>> lib.new()

        >>> lib.old()  # doctest: +IGNORE_WARNINGS

        >>> with warnings.catch_warnings(action="ignore"): lib.old()
    """)
    project.page(">>> import lib\n>>> lib.careless()  # fails", "other.rst")
    build = project.build(builder="copyfrom")
    assert places(build) == marked(project)
    assert build.warnings == ["example-deprecated"] * 2
