"""Every block is found at the real file and line, whatever markup or rewriting is round it."""

import importlib.util
import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.oldest

#: Lists each block with the places of its lines, and the place of each paragraph.
LISTING = """
import json
from docutils import nodes
from sphinx_copyfrom.sphinx.read import blocks, sources

def note(app, doctree):
    found = [[b.place.path, b.lines, b.text, b.is_exact] for b in blocks.blocks_in(app.env, doctree)]
    for node in doctree.findall(nodes.paragraph):
        if node.astext().startswith("Prose"):
            place = sources.place_of(app.env, node.source, node.line)
            found.append([place.path, [place.line], node.astext(), True])
    with open(app.outdir / "blocks.jsonl", "a") as file:
        file.writelines(json.dumps(each) + "\\n" for each in found)

def setup(app):
    app.connect("doctree-read", note)
"""

REST = """
>>> same
1

.. note::

   - An item.

     >>> same
     1

   - >>> bullet

Term
   >>> same
   1

Quoted:

   >>> same
   1

::

   >>> same
   1

.. code-block:: pycon
   :caption: A caption
   :linenos:

   >>> same
   1

No blank line:
>>> prose
2

.. >>> out_of_use

..
   >>> hidden

.. doctest::
   :hide:

   >>> same  # doctest: +SKIP
   <BLANKLINE>

.. include:: part.inc
   :start-line: 2

.. literalinclude:: session.txt
   :lines: 3-

>>> same
1
"""

MYST = """
```pycon
>>> same
1
```

> ```
> >>> same
> 1
> ```

1. ```{code-block} pycon
   :caption: A caption

   >>> same
   1
   ```

>>> unfenced
3

```{eval-rst}
>>> same
1
```

```{include} part.markdown
```
"""

LIBRARY = '''
from ._base import Base, borrowed

#: Prose about a constant.
#:
#: >>> constant
CONSTANT = 1

def twin_one():
    """>>> twin
    1"""

def twin_two():
    """>>> twin
    1"""

def sections(a, b):
    """Summary, \\
joined.

    Parameters
    ----------
    a : int
        First.
    b : int
        Second.

    Examples
    --------
    Prose after the sections.

    >>> print("a\\\\nb")
    a

    >>> same
    1

    And again:

    >>> same
    1

    Notes
    -----
    Prose that numpydoc moves.
    """

class Child(Base):
    """Prose of the class.

    >>> of_class
    """

    def __init__(self):
        """Prose of the constructor.

        >>> of_init
        """

    def method(self):
        pass

    @property
    def size(self):
        """Size.

            >>> of_property
        """
'''

BASE = '''
class Base:
    def method(self):
        """Prose that is inherited.

        >>> inherited
        """

def borrowed(): ...
borrowed.__doc__ = """Prose set later.

>>> borrowed
"""
'''

API = """
.. autosummary::

   lib.sections

.. automodule:: lib
   :members:

.. autofunction:: lib.borrowed
"""


def listed(build):
    assert build.report, build.stderr
    found = [json.loads(line) for line in build.text("blocks.jsonl").splitlines()]
    for path, lines, text, is_exact in found:
        source = Path(path).read_text(encoding="utf-8").replace("\\\\", "\\").split("\n")
        assert is_exact, text
        for number, line in zip(lines, text.split("\n"), strict=True):
            assert line.strip() in source[number - 1], (path, number, line)
    return [(Path(path).name, lines[0]) for path, lines, *_ in found]


def written(project, *files, pattern=r"(?<!\.\. )>>> |Prose"):
    return [
        (Path(file).name, number)
        for file in files
        for number, line in enumerate((project.root / file).read_text().split("\n"), 1)
        if re.search(pattern, line) and "left_out" not in line
    ]


def test_blocks_of_pages_and_included_files(project):
    project.myst(("sphinx_copyfrom", "sphinx.ext.doctest"), LISTING)
    project.page(REST).write_bytes(
        (project.root / "docs/index.rst").read_bytes().replace(b"\n", b"\r\n")
    )
    project.page(MYST, "other.md")
    project.write("docs/part.inc", ">>> left_out\n\nText.\n\n>>> same\n1\n")
    project.write("docs/session.txt", ">>> left_out\n\n>>> same\n1\n")
    project.write("docs/part.markdown", "Text.\n\n```\n>>> same\n1\n```\n")
    files = ("index.rst", "other.md", "part.inc", "session.txt", "part.markdown")
    found = listed(project.build(builder="copyfrom"))
    assert sorted(found) == sorted(written(project, *(f"docs/{file}" for file in files)))


@pytest.mark.parametrize("rewriter", ["sphinx.ext.napoleon", "numpydoc"])
def test_docstrings_after_they_were_rewritten(project, rewriter):
    if not importlib.util.find_spec(rewriter):
        pytest.skip(f"{rewriter} is not installed")
    extensions = ("sphinx_copyfrom", "sphinx.ext.autodoc", "sphinx.ext.autosummary", rewriter)
    project.conf(
        extensions, f"autoclass_content = 'both'\nnumpydoc_show_class_members = False\n{LISTING}"
    )
    project.library(LIBRARY)
    project.write("lib/lib/_base.py", BASE)
    project.page(API)
    found = listed(project.build(builder="copyfrom"))
    assert sorted(found) == sorted(written(project, "lib/lib/__init__.py", "lib/lib/_base.py"))


def test_text_that_a_directive_generates_is_placed_in_its_page(project):
    generator = """
from docutils import nodes
from docutils.statemachine import StringList
from sphinx.util.docutils import SphinxDirective

class Generated(SphinxDirective):
    def run(self):
        node = nodes.container()
        self.state.nested_parse(StringList([">>> 1", "2"], "<generated>"), 0, node)
        return [node]

def setup(app):
    app.add_directive("generated", Generated)
"""
    project.conf(extra=generator, check_examples=True).page("Text.\n\n.. generated::")
    finding = project.build(builder="copyfrom").finding
    assert finding["file"].endswith("index.rst") and not finding.get("fix")
