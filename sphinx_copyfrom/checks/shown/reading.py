"""Record the examples that a page shows."""

from __future__ import annotations

from docutils import nodes
from sphinx.application import Sphinx

from ...pages import blocks, docstrings, records
from .model import Role, Unchecked


def count(app: Sphinx, doctree: nodes.document) -> None:
    """With the setting off. It looks nothing up, since most sites pay for it on every page."""
    env = app.env
    shown = sum(
        node.get("testnodetype", Role.SESSION) in (Role.SESSION, Role.CODE)
        and ("testnodetype" in node or blocks.has_prompts(node.astext()))
        for node in doctree.findall(nodes.FixedTextElement)
    )
    names = [each.name for each in docstrings.of_page(env) if ">>>" in "".join(each.written)]
    if shown or names:
        records.ask(env, Unchecked(records.place_of(env, None, 1), shown, (env.docname, *names)))
