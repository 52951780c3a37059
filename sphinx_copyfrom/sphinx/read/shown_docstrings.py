"""The docstrings that a page shows whole, for every check that looks at them."""

from __future__ import annotations

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...model.findings import Place
from .. import records
from ..nodes import walk
from . import docstrings
from .docstrings import Docstring


def of_page(env: BuildEnvironment, doctree: nodes.document) -> dict[Docstring, str]:
    """Each once, with any reason to skip it, such as a ``copyfrom-skip`` wherever it is shown.

    One of which autosummary shows only the first sentence is not among them.
    """
    noted = docstrings.of_page(env)
    # By the name of a described object, and by the source of any other node, as a module's are.
    reasons: dict[str, str] = {}
    for node in walk(doctree) if noted else ():
        if isinstance(node, addnodes.desc_signature):
            name = name_of(node)
        elif docstrings.is_source(node.source):
            name = docstrings.label_in(str(node.source))
        else:
            continue
        reasons[name] = reasons.get(name, "unseen") and records.why_skipped(node)
    # The last counts, since autosummary may have asked for the same docstring before.
    distinct = {(each.name, each.written): each for each in noted}.values()
    found = {each: reasons.get(each.name, reasons.get(each.label)) for each in distinct}
    return {each: why or _why_foreign(each) for each, why in found.items() if why is not None}


def _why_foreign(docstring: Docstring) -> str:
    """The site's authors can neither fix such a text nor answer for it."""
    lender = docstring.owner.lender
    return lender and f"it is inherited from {lender}"


def name_of(node: addnodes.desc_signature) -> str:
    return ".".join(filter(None, (node.get("module"), node.get("fullname"))))


def place_of(env: BuildEnvironment, docstring: Docstring, index: int = 0) -> Place:
    """Of a line of ``written``. The page is read again when that file changes."""
    return Place(env.docname, *docstrings.place(env, docstring, docstring.written_lines[index]))
