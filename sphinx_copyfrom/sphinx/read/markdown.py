"""Give a MyST page the blocks that it has outside a site, so that it gets the same verdicts.

MyST keeps only the first word after a fence's marks, and takes ``<pre>`` for raw HTML.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from sphinx.environment import BuildEnvironment

from ...model.document import CodeBlock, Document
from ..records import while_reading
from . import sources

if TYPE_CHECKING:
    from ...readers.markdown.reader import MarkdownReader


def is_markdown(env: BuildEnvironment) -> bool:
    return sources.page_path(env).lower().endswith((".md", ".markdown"))


def reader_of(env: BuildEnvironment) -> MarkdownReader:
    """Return the Markdown reader that has read the file of the page being read."""
    from ...readers.markdown.reader import Dialect, MarkdownReader  # A reST site never needs it.

    def read() -> MarkdownReader:
        path = sources.page_path(env)
        return MarkdownReader(env.docname, path, "\n".join(sources.lines_of(env, path)), Dialect())

    return while_reading(env, "markdown", read)


def with_markdown(env: BuildEnvironment, document: Document) -> Document:
    """Return the document of a Markdown page, with what the Markdown reader finds in its file."""
    reader = reader_of(env)
    standalone = {block.place: block for block in reader.blocks}
    added = [block for block in reader.unknown_to_myst if not _is_dropped(block, document)]
    taken = {line for block in added for line in block.lines}
    # In the doctree, a fence in an admonition of MkDocs is a part of a longer, indented block.
    kept = (
        _completed(block, standalone.get(block.place))
        for block in document.blocks
        if block.place.path != document.path or taken.isdisjoint(block.lines)
    )
    waiting, blocks = added[::-1], []
    for block in kept:
        while waiting and block.place.path == document.path and waiting[-1].place < block.place:
            blocks.append(waiting.pop())
        blocks.append(block)
    broken = (*document.broken_blocks, *reader.broken_blocks)
    return replace(document, blocks=(*blocks, *reversed(waiting)), broken_blocks=broken)


def _is_dropped(block: CodeBlock, document: Document) -> bool:
    """Return whether a block is in a directive that MyST has dropped, which has its own finding."""
    places = (finding.place for finding in document.broken_blocks)
    return any(p.path == block.place.path and p.line <= block.place.line <= p.last for p in places)


def _completed(block: CodeBlock, standalone: CodeBlock | None) -> CodeBlock:
    """Return a block of the doctree with what only its fence's line says."""
    if standalone is None or block.cell or block.doctest:
        return block
    context = replace(block.context, skip=block.context.skip or standalone.context.skip)
    # Without a label, a fence has the site's default language, and indented code has "none".
    if standalone.label or block.language == "none":
        block = replace(block, language=standalone.language, label=standalone.label)
    return replace(block, no_run=standalone.no_run, context=context)
