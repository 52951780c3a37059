"""Give this tool and five others the same small project, with one fault at a time.

A tool has found a fault if it says more about the faulty project than about the right one.
"""

import re
import sys
import tempfile

from tests.support.distributions import installed
from tests.support.project import Project

LIBRARY = '''
def gross(net, rate=0.2):
    """Add tax to a price.

    Parameters
    ----------
    net : float
        The price without tax.
    rate : float, default 0.2
        The share that is added.

    Returns
    -------
    float
        The price with tax.

    Examples
    --------
    >>> gross(100)
    120.0
    """
    return net * (1 + rate)


def rounded(price, digits=2):
    """Round a price."""
    return round(price, digits)
'''
PAGE = """
Prices
======

Call :func:`prices.gross` first.

>>> import prices
>>> prices.gross(10)
12.0

.. code-block:: python

   import prices
   prices.rounded(1.234, digits=1)

.. autofunction:: prices.gross

.. py:function:: prices.rounded(price, digits=2)
"""
CONF = """
import os, sys
sys.path.insert(0, os.path.abspath(".."))
extensions = ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx.ext.doctest"]
doctest_global_setup = "from prices import *"
"""
SYBIL = """
from sybil import Sybil
from sybil.parsers.rest import DocTestParser, PythonCodeBlockParser
import prices
parsers = [DocTestParser(), PythonCodeBlockParser()]
setup = lambda namespace: namespace.update(vars(prices))
pytest_collect_file = Sybil(parsers, patterns=["index.rst", "prices.py"], setup=setup).pytest()
"""
FAULTS = {
    "a wrong output in a docstring": ("prices.py", "120.0", "119.0"),
    "a wrong output in a page": ("docs/index.rst", "12.0", "11.9"),
    "a keyword that has gone, in a plain block": ("docs/index.rst", "digits=1", "places=1"),
    "a docstring's parameter that has gone": ("prices.py", "rate : float", "tax : float"),
    "a docstring's wrong default": ("prices.py", "default 0.2", "default 0.19"),
    "a hand-written signature": ("docs/index.rst", "digits=2", "places=2"),
    "a dead name in a role": ("docs/index.rst", ":func:`prices.gross`", ":func:`prices.total`"),
}
_PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider")
#: The arguments for Python, and the pattern of one message.
TOOLS = {
    "sphinx-copyfrom": (("-m", "sphinx_copyfrom", "check", "docs"), r"\[copyfrom\.[\w-]+\]"),
    "sphinx.ext.doctest": (("-m", "sphinx", "-b", "doctest", "docs", "out"), "Failed example"),
    "pytest": (
        (
            *_PYTEST,
            "--noconftest",
            "--doctest-modules",
            "--doctest-glob=*.rst",
            "prices.py",
            "docs",
        ),
        r"(?m)^FAILED",
    ),
    "Sybil": ((*_PYTEST, "-p", "no:doctest"), r"(?m)^FAILED"),
    "numpydoc": (("-m", "numpydoc", "lint", "prices.py"), r"\b[A-Z]{2}\d\d\b"),
    "pydoclint": (
        (
            *("-c", "from pydoclint.main import main; main()", "prices.py"),
            # Its defaults ask for annotations, and it can compare defaults only with them.
            *("--arg-type-hints-in-signature=False", "--check-return-types=False"),
        ),
        r"\bDOC\d+",
    ),
}


def messages(*edits):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        project.env.update(PYTHONPATH=f"{folder}:{installed('pydoclint')}")
        files = {"prices.py": LIBRARY, "docs/index.rst": PAGE, "docs/conf.py": CONF}
        for name, text in {**files, "conftest.py": SYBIL}.items():
            project.write(name, text)
        for edit in edits:
            project.edit(*edit)
        counts = {}
        for tool, (arguments, message) in TOOLS.items():
            done = project.run([sys.executable, *arguments])
            counts[tool] = len(re.findall(message, done.stdout + done.stderr))
            assert counts[tool] or not done.returncode, done.stdout + done.stderr
        return counts


def main():
    def row(*cells):
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    row("", *TOOLS)
    row(*["---"] * (len(TOOLS) + 1))
    right = messages()
    for fault, edit in FAULTS.items():
        row(fault, *("found" if n > right[tool] else "–" for tool, n in messages(edit).items()))
    row("messages when nothing is wrong", *right.values())


if __name__ == "__main__":
    main()
