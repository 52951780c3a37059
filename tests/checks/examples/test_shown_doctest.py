"""A site that lists sphinx.ext.doctest gets the verdicts of -b doctest."""

import re

import pytest
import sphinx

from ...support import planting
from ...support.project import function

pytestmark = pytest.mark.oldest

EXTENSIONS = ("sphinx_copyfrom", "sphinx.ext.doctest", "sphinx.ext.autodoc")

LIBRARY = '''
    digits = 2

    def show(x):
        """Blocks of docstrings are in the page's groups.

        >>> lib.show(1 / 3)
        0.33

        .. testcode::

           print(lib.show(0.5))  # fails

        .. testoutput::

           0.4
        """
        return round(x, digits)
'''

#: Each statement that must be the first of its block to fail says so.
PAGES = {
    "rules.rst": """
        >>> 1 == 2  # fails

        >>> True  # fails
        1

        >>> 0.1 + 0.2  # fails
        0.3

        >>> print("a b c")
        a ... c

        >>> int("x")
        Traceback (most recent call last):
        ValueError: other words

        >>> int("1")  # fails
        Traceback (most recent call last):
        ValueError: other words

        >>> class Plain: pass
        >>> Plain
        <class 'Plain'>

        >>> print("x")  # doctest: +OF_THE_SITE
        x

        >>> import helper; open("data/table.csv").read()
        'a,b'

        .. code-block:: pycon

           >>> never_run()

        .. doctest::
           :options: +NORMALIZE_WHITESPACE, -ELLIPSIS
           :hide:

           >>> print("a   b")
           a b
           >>> print("abc")  # doctest: +ELLIPSIS
           a...
           >>> print("abc")  # fails
           a...

        .. doctest::

           >>> print("a\\n\\nb")  # doctest: +REPORT_ONLY_FIRST_FAILURE
           a
           <BLANKLINE>
           b
           >>> never_run()  # doctest: +SKIP

        .. doctest::
           :pyversion: < 3

           >>> never_run()

        .. doctest::
           :options: +FAIL_FAST

           >>> 1  # fails
           2
           >>> "is not judged"
           0
    """,
    "groups.rst": """
        .. doctest:: one, two

           >>> side
           9
           >>> mine = 1

        .. testsetup:: *

           side = 9

        .. testcode:: one

           own = 2
           print(own, "\\n")
           print(mine)

        .. testoutput:: one
           :skipif: not has_gpu

           with a GPU

        .. testoutput:: one
           :skipif: has_gpu
           :options: +NORMALIZE_WHITESPACE

           2

           1

        .. testcode:: two

           print(own)  # fails

        .. testcode:: two

           1 / 0

        .. testoutput:: two

           Traceback (most recent call last):
           ZeroDivisionError: any

        .. testcode:: two

           print("unshown")  # fails

        .. doctest:: three
           :skipif: not has_gpu

           >>> never_run()

        .. testcleanup:: one

           del nothing  # fails
    """,
    "markdown.md": """
        ```{testsetup}
        x = 1
        ```

        ```{doctest}
        :options: +SKIP

        >>> never_run()
        ```

        ```{doctest}
        >>> x
        1
        >>> x + 1  # fails
        3
        >>> x + 2
        4
        ```
    """,
    "api.rst": """
        >>> import lib

        .. autofunction:: lib.show
    """,
}

CONF = """
import doctest
doctest.register_optionflag("OF_THE_SITE")
doctest_global_setup = "has_gpu = False"
doctest_path = [os.path.abspath("../more")]
"""


def places(build):
    return sorted(re.findall(r"([\w.]+):(\d+): WARNING", build.stderr))


def marked(project, mark="# fails"):
    return sorted(
        (path.name, str(number))
        for folder in ("docs", "lib")
        for path in (project.root / folder).rglob("*")
        if path.suffix in (".py", ".rst", ".md")
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if mark in line
    )


def of_page(build, page, key="status"):
    return [entry[key] for entry in build.report["examples"] if entry["page"] == page]


def test_it_fails_what_the_doctest_builder_fails(project):
    project.myst(EXTENSIONS, CONF, check_examples=True).library(LIBRARY)
    project.write("more/helper.py", "")
    project.write("data/table.csv", "a,b")
    project.page("")
    for name, text in PAGES.items():
        project.page(text, name)
    build = project.build("-j2", builder="copyfrom")

    assert planting.disagreements(planting.under_sphinx(project)[0], build) == ([], [])
    assert places(build) == marked(project)
    assert of_page(build, "groups") == ["passed", "passed", "failed", "passed", "failed", "skipped"]
    assert of_page(build, "rules")[-3:] == ["partial", "skipped", "failed"]
    assert of_page(build, "api", "origin") == ["page", "docstring", "docstring"]
    assert re.search(r"(?s)x \+ 1.*also.*x \+ 2", build.stderr)
    assert "'own' is defined in the group 'one'" in build.stderr
    assert "1 block with prompts was not run" in build.stdout

    project.write("data/table.csv", "a,c")
    project.accept()
    project.edit("docs/markdown.md", ">>> x\n", ">>> y = 2\n>>> x\n")
    again = project.build("-D", "copyfrom_baseline=baseline.txt", builder="copyfrom")
    assert "import helper" in again.stderr


def test_bad_input_is_one_finding_at_its_line_on_every_build(project):
    project.myst(EXTENSIONS, check_examples=True)
    project.page("""
        .. doctest::
           :options: +NORMALISE_WHITESPACE  # fails

           >>> print("a  b")
           a b

        .. doctest::
           :skip-if: True  # fails

           >>> never_run()

        .. doctest::
           :pyversion: three  # fails

           >>> 1
           1

        .. doctest::
           :skipif: undefined  # fails

           >>> never_run()

        >>> 1
        1
        >>> 2  # fails # doctest: +NO_SUCH_FLAG
        2
    """)
    project.page("```{doctest}\n---\nhidden: '# fails'\n---\n>>> 1\n```", "markdown.md")
    project.page(
        """
        .. testsetup:: *

           ready = True
           import no_such_module  # fails

        .. doctest:: one

           >>> 1
           1

        .. doctest:: two

           >>> 1
           2
    """,
        "setup.rst",
    )
    project.page(
        """
        >>> 1
        1

        >>> import os; os._exit(3)  # fails

        >>> 1
        1

        .. doctest:: other

           >>> 1
           1
    """,
        "crash.rst",
    )
    for _ in range(2):
        build = project.build(builder="copyfrom")
        assert places(build) == marked(project)
        assert len(build.warnings) == len(marked(project))
        assert of_page(build, "setup") == ["skipped", "skipped"]
        assert of_page(build, "crash") == ["passed", "failed", "skipped", "passed"]
        assert "Did you mean 'NORMALIZE_WHITESPACE'?" in build.stderr


def test_a_change_of_settings_counts_and_a_failing_global_setup_is_one_finding(project):
    project.conf(EXTENSIONS, "doctest_global_setup = '''\nx = 1\ny = 2\n'''", check_examples=True)
    project.page(">>> x\n1")
    project.page(".. doctest::\n   :skipif: False\n\n   >>> y\n   2", "other.rst")
    assert project.build(builder="copyfrom").passes().statuses() == ["passed"] * 2

    project.edit("docs/conf.py", "y = 2", "y = 1 / 0  # fails")
    build = project.build(builder="copyfrom")
    assert places(build) == marked(project)
    assert build.statuses() == ["skipped"] * 2


def test_a_checker_that_conf_py_puts_in_doctest_decides(project):
    conf = """
import doctest
ANY = doctest.register_optionflag("ANY")
class Checker(doctest.OutputChecker):
    def check_output(self, want, got, flags):
        return bool(flags & ANY) or super().check_output(want, got, flags)
doctest.OutputChecker = Checker
"""
    project.conf(EXTENSIONS, conf, check_examples=True)
    project.page(">>> 1  # doctest: +ANY\n2\n\n>>> 1\n2")
    assert project.build(builder="copyfrom").statuses() == ["passed", "failed"]


@pytest.mark.newest
@pytest.mark.skipif(sphinx.version_info < (9,), reason="the setting is new in Sphinx 9")
def test_fail_fast_leaves_the_rest_skipped(project):
    project.conf(EXTENSIONS, "doctest_fail_fast = True", check_examples=True)
    project.page(">>> 1\n1\n\n>>> 1\n2\n\n>>> 1\n3")
    project.page(">>> 1\n1", "later.rst")
    build = project.build(builder="copyfrom")
    assert build.statuses() == ["passed", "failed", "skipped", "skipped"] and build.finding


def test_fix_corrects_blocks_testoutput_and_docstrings_but_not_what_varies(project):
    project.myst(EXTENSIONS, check_examples=True).library(LIBRARY)
    project.page(PAGES["api.rst"])
    project.page("```{doctest}\n>>> 1 + 1\n3\n>>> 1 + 2\n4\n```", "markdown.md")
    project.page(">>> print('a\\n\\nb')\n\n>>> import os; os.urandom(8)\nb''", "other.rst")
    project.cli("fix", "docs", "--write")

    assert [source for _, source in planting.under_sphinx(project)[0]] == [
        "import os; os.urandom(8)\n"
    ]
    assert "       0.5\n" in (project.root / "lib/lib/__init__.py").read_text()
    assert "a\n<BLANKLINE>\nb\n" in (project.root / "docs/other.rst").read_text()


def test_docstrings_that_are_written_for_pytest_get_that_advice(project):
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc"]
    project.conf([*extensions, "sphinx.ext.doctest"], check_examples=True)
    project.library('def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n')
    project.page(".. autofunction:: lib.one")
    assert "take sphinx.ext.doctest out of" in project.build(builder="copyfrom").stdout
    project.conf(extensions, check_examples=True)
    assert project.build(builder="copyfrom").passes().statuses() == ["passed"]


def test_a_docstring_has_its_own_module_and_no_other_that_autodoc_imported(project):
    project.conf(EXTENSIONS, "doctest_global_setup = 'import lib'", check_examples=True)
    project.library("")
    project.write("lib/lib/sub.py", function("one", ">>> lib.sub.one()\n1", "return 1"))
    project.page(".. autofunction:: lib.sub.one")
    project.page(">>> lib.sub.one()\n1", "other.rst")
    build = project.build(builder="copyfrom")
    assert build.statuses() == ["passed", "failed"]
    assert "Add `import lib.sub`" in build.finding["message"]
