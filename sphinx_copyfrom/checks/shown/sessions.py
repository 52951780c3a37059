"""Make sessions of a page's blocks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...core.edits import TextFiles
from ...examples.session import Example, Session
from ...library.libraries import Libraries
from . import imports
from .model import BlockSession, Page, Shown


def of_page(
    page: Page, blocks: Sequence[Shown], libraries: Libraries, files: TextFiles
) -> Iterator[BlockSession]:
    """Without ``sphinx.ext.doctest``, the page's own blocks are one, and each docstring's."""
    if page.rules:
        from .groups import Groups

        yield from Groups(page, libraries, files).sessions(blocks)
        return
    sharing: dict[str, list[Shown]] = defaultdict(list)
    for block in blocks:
        sharing[block.docstring].append(block)
    for name, own in sharing.items():
        if all(block.skip for block in own):  # Its library need not even be installed.
            continue
        library = libraries.of(name or imports.library_of(page, libraries.settings))
        examples = tuple(Example(b.origin, b.selection, b.askers, skip=b.skip) for b in own)
        yield BlockSession(Session(library, examples, own[0].module), tuple(own))
