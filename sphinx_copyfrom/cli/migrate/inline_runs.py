"""Run inline code that no docstring has yet, for ``migrate``."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from pathlib import Path

from ...core.text import printable
from ...examples.runner import run_sessions
from ...examples.session import Example, Session, SourceMap
from ...examples.sources.selection import Examples, Selection
from ...library.description import Description
from ...library.libraries import Libraries
from ...model.findings import Status
from ...readers.pieces import Piece


def try_out(blocks: list[tuple[Path, Piece, Description]], libraries: Libraries) -> Iterator[str]:
    """Run each block, print what to do with it, and yield the label that it is counted under."""
    sessions = [
        Session(
            libraries.of(owner.name),
            (Example(SourceMap("page", owner.name, str(path)), Selection((piece,))),),
            owner.module,
            owner.preload,
        )
        for path, piece, owner in blocks
    ]
    for (path, piece, owner), [verdict] in zip(
        blocks, run_sessions(sessions, libraries), strict=True
    ):
        at = f"{path}:{piece.start + 1}"
        if problem := verdict.problem or verdict.library_fault:
            message = textwrap.indent(problem.message, "  ")
            print(printable(f"{at}: broken [{problem.kind}]\n{message}\n"))
            yield "broken"
            continue
        ran = "it runs" if verdict.status is not Status.SKIPPED else f"not run ({verdict.reason})"
        print(f"{at}: {ran}. Add this to the docstring of {owner.name} ({owner.where}):\n")
        print(printable(textwrap.indent(_docstring_block(piece, owner), "    ")) + "\n")
        yield "not run" if verdict.status is Status.SKIPPED else "to add to a docstring"


def _docstring_block(piece: Piece, owner: Description) -> str:
    """Return a block as text for a docstring, in the style that the docstring already has."""
    examples = Examples(owner.text)
    if examples.share_names and piece.has_prompts:
        return piece.code
    name = f"    :name: example-{len(examples.numbered) + 1}\n" if examples.numbered else ""
    return f".. code-block:: python\n{name}\n{textwrap.indent(piece.code, '    ')}"
