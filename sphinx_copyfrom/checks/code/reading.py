"""Find the Python blocks of a page that no runner takes, and what each uses."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from ...core import limits
from ...engine.skips import Skip
from ...readers.pieces import has_prompts
from ...sphinx import records
from ...sphinx.read import blocks
from ...sphinx.read.blocks import Block
from ...sphinx.read.history import why_history
from . import source, syntax
from .model import CodeRequest, Use
from .names import Names, follow

_PROGRAMS = {"python", "python3", "py", "py3"}
_TOO_LONG = f"it is longer than the limit of {limits.DOCSTRING_CHARACTERS:,} characters"


def request_blocks(app: Sphinx, doctree: nodes.document) -> None:
    has_runner = "sphinx.ext.doctest" in app.extensions
    page, of_docstrings = Names(), dict[object, Names]()
    if has_runner:
        follow(source.read(app.config.doctest_global_setup), page)
    for block in blocks.of_page(app.env, doctree):
        is_run = "testnodetype" in block.node or blocks.is_bare(block.node)
        is_run = is_run or (not has_runner and has_prompts(block.text))
        if block.is_of_a_conversion or not (is_run or block.may_be_python):
            continue
        names = page
        if block.docstring:
            # What one docstring binds means nothing in the next.
            if block.docstring not in of_docstrings:
                of_docstrings[block.docstring] = page.copy()
            names = of_docstrings[block.docstring]
        if len(block.text) > limits.DOCSTRING_CHARACTERS:
            request = CodeRequest(block.place, (), _TOO_LONG)
        else:
            request = _request(block, names)
        is_known = block.is_python or any(use.imported for use in request.uses)
        if not is_run and (is_known or any(use.call for use in request.uses)):
            records.ask(app.env, request, block.node)
            if reason := why_history(app.env, block.node):
                records.ask(app.env, Skip(block.place, reason))


def _request(block: Block, names: Names) -> CodeRequest:
    code = source.read(block.text)
    if (path := block.node.get("source", "")).endswith(".py"):
        # An excerpt's names mean what they mean in the lines that come before it in its file.
        with contextlib.suppress(OSError, UnicodeError):
            lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
            follow(source.read("\n".join(lines[: block.place.line - 1])), names)
    uses = follow(code, names)
    release = next(filter(None, map(source.release_in_title, _titles(block.node))), "")
    if code.error:
        # An excerpt of a file may begin and end anywhere.
        is_whole = block.node.get("language") in _PROGRAMS and not (path or release)
        fault = syntax.fault_of(code) if is_whole else None
        at = fault and (block.place_at(fault[0] - 1), fault[1])
        return CodeRequest(block.place, (), "it is not Python", syntax=at)
    uses = [replace(_in_file(use, block), release=use.release or release) for use in uses]
    return CodeRequest(block.place, tuple(uses), "", block.is_exact)


def _titles(node: nodes.Element) -> Iterator[str]:
    """Of the sections round it, from the innermost out, as written and not as translated."""
    while node := node.parent:
        if isinstance(node, nodes.section) and isinstance(node[0], nodes.title):
            yield node[0].rawsource


def _in_file(use: Use, block: Block) -> Use:
    words = tuple(replace(word, line=block.place_at(word.line - 1).line) for word in use.words)
    return replace(use, line=block.place_at(use.line - 1).line, words=words)
