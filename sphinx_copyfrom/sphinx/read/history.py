"""Whether a part of the page being read speaks of other releases."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import PurePath

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...core.history import PATTERNS, pattern_for
from . import docstrings


def why_history(env: BuildEnvironment, node: nodes.Element) -> str:
    """The reason not to hold it against the installed release, or nothing."""
    source = ""
    for each in ancestry(node):
        if isinstance(each, addnodes.versionmodified) and "added" not in each["type"]:
            return f"it is inside '{each['type']}', which speaks of other releases"
        source = source or each.source or ""
    # A page may include the changelog beside other text.
    included = "" if docstrings.is_source(source) else PurePath(source).stem
    patterns = tuple(env.config.copyfrom_history)
    if _of_page(env.docname, "", patterns) and _documents_an_object(env):
        patterns = tuple(each for each in patterns if each not in PATTERNS)
    return _of_page(env.docname, included, patterns)


def _documents_an_object(env: BuildEnvironment) -> bool:
    """Return whether the page has an index entry. A changelog may name the package itself."""
    if "copyfrom_documents" not in env.current_document:
        objects = env.domains.python_domain.objects.items()
        env.current_document["copyfrom_documents"] = any(
            entry.docname == env.docname and "." in name for name, entry in objects
        )
    return bool(env.current_document["copyfrom_documents"])


def ancestry(node: nodes.Element) -> Iterator[nodes.Element]:
    while node is not None:
        yield node
        node = node.parent


@functools.lru_cache(maxsize=8)
def _of_page(page: str, file: str, patterns: tuple[str, ...]) -> str:
    pattern = pattern_for(page, patterns) or (file and pattern_for(file, patterns))
    return pattern and f"it speaks of other releases: copyfrom_history has '{pattern}'"
