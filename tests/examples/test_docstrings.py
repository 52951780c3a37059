"""Finding an example in a docstring, and what of it is shown."""

import pytest

from sphinx_copyfrom.examples.lines import display
from sphinx_copyfrom.examples.sources.selection import Examples, NoExampleError, Reference

from ..support.project import function

pytestmark = pytest.mark.by_python


def shown(docstring, selector=""):
    return display(Examples(docstring).select(Reference("f", selector)).shown)


@pytest.mark.parametrize(
    ("docstring", "selector", "code"),
    [
        (">>> 0\n\nExamples\n--------\n>>> 1\n\nProse.\n\n>>> 2", "", ">>> 1\n\n>>> 2"),
        (">>> 0\n\n## Example\n\n```py\na = 1\n```", "", "a = 1"),
        (">>> 0\n\nEXAMPLES：\n  >>> 1", "", ">>> 1"),
        (">>> 0\n\nAs an\nexample:\n\n>>> 1", "", ">>> 0\n\n>>> 1"),
        ("Examples\n~~~~~~~~\n>>> 1", "", ">>> 1"),
        (".. plot::\n   :context:\n\n   >>> 1\n\nThen::\n\n   >>> 2", "2", ">>> 2"),
        ("```\n$ pip install x\n```\n```\n>>> 1\n1\n```", "", ">>> 1\n1"),
        ("```{code-block} python\n:name: a\n\nb = 1\n```", "a", "b = 1"),
        (".. code-block:: python\n   :caption: A long\n      caption\n\n   a = 1", "", "a = 1"),
        ("```{doctest}\n>>> 3\n3\n```", "", ">>> 3\n3"),
        (":::{note}\n>>> 3\n3\n:::", "", ">>> 3\n3"),
        (">>> s = '''a  \n... b'''  ", "", ">>> s = '''a  \n... b'''"),
        (">>> print(x)\n# doctest: +FOO", "", ">>> print(x)\n# doctest: +FOO"),
        (".. code:: text\n\n   >>> 0\n\n..  code::  Python\n\n   a = 1", "", "a = 1"),
        (".. code-block:: bash\n   :name: sh\n\n   ls -l\n\nExamples:\n   >>> 1", "sh", "ls -l"),
        ("Examples:\n\n  Use::\n\n    not python!\n\n  Or::\n\n    f(1)", "", "f(1)"),
        (">>> # doctest: +SKIP\n>>> a = 1  # type: ignore\n>>>\n>>> b  # why  # doctest: +SKIP", "",
         ">>> a = 1\n>>>\n>>> b  # why"),
        (">>> print('# type: x')\n# type: x\n<BLANKLINE>\nend", "", ">>> print('# type: x')\n# type: x\n\nend"),
    ],
)  # fmt: skip
def test_what_is_shown(docstring, selector, code):
    assert shown(docstring, selector) == code


@pytest.mark.parametrize(
    ("docstring", "selector", "says"),
    [
        ("Use::\n\n    f(1)", "", "Add an example"),
        (">>> 1", "2", "It has: 1."),
        (">>> 1\n\nExamples\n--------\nNone yet.", "", "no Python under the Examples heading"),
        ("```py\na\n```\n```py\nb\n```", "1-2", "run alone"),
    ],
)
def test_why_nothing_is_shown(docstring, selector, says):
    with pytest.raises(NoExampleError, match=says):
        shown(docstring, selector)


def test_every_kind_of_object_is_found(project):
    project.library('''
        """>>> 'module'"""
        import functools

        class Base:
            """>>> 'class'"""
            def method(self):
                """>>> 'method'"""
            @functools.cached_property
            def cached(self):
                """>>> 'cached'"""

        class Child(Base):
            def method(self): ...
    ''')
    project.write("lib/lib/lazy/deep.py", function("f", ">>> 'deep'"))
    names = ["lib", "lib.Base", "lib.Child.method", "lib.Child.cached", "lib.lazy.deep.f"]
    project.page(
        "\n\n".join(f"COPY-FROM: {n}" for n in [*names, "builtins.int.bit_length", "lib.Child"])
    )
    build = project.build()
    assert [code[5:-1] for code in build.code()[:5]] == [
        "module",
        "class",
        "method",
        "cached",
        "deep",
    ]
    assert build.statuses() == ["passed"] * 6 + ["missing"]


def test_a_failure_is_located_where_the_docstring_is_really_written(project):
    project.write("lib/lib/docs.py", 'TEXT = """Sum \\\nof all.\n\n>>> "a statement" * None\n"""\n')
    project.library("from .docs import TEXT\ndef f(): ...\nf.__doc__ = TEXT\n")
    project.page("COPY-FROM: lib.f")
    assert "At lib/docs.py:4:" in project.build().finding["message"]


def test_a_failure_is_located_below_text_that_is_filled_in(project):
    source = function("f", "Does.\n%s\nMore.\n\n>>> 1\n1\n>>> 2\n2\n>>> 1 / 0")
    project.library(source + "f.__doc__ %= 'Filled in.\\n    ' * 8\n")
    project.page("COPY-FROM: lib.f")
    assert "At lib/__init__.py:11:" in project.build().finding["message"]


def test_a_docstring_past_the_limit_is_refused(project):
    project.library("def f(): ...\nf.__doc__ = '>>> 1\\n' * 200_000\n")
    project.page("COPY-FROM: lib.f")
    assert "limit of 1,000,000 characters" in project.build().finding["message"]
