"""Make sessions of a page's blocks."""

from __future__ import annotations

import builtins
import os
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ...core import mirror
from ...core.pysource import parses
from ...examples.consequences import defined_by
from ...examples.dialects.default import Dialect
from ...examples.dialects.notebook import Notebook
from ...examples.lines import code_in
from ...examples.planning import dialect_of
from ...examples.session import Example, Role, Session, SourceMap
from ...examples.sources.ipython import CodeCell, IPythonSession, setup_of
from ...examples.sources.scripts import Script, WholeScript
from ...examples.sources.selection import Selection
from ...library.libraries import Libraries
from ...model.document import Cell
from ...model.edits import TextFiles
from ...readers.pieces import piece_of
from ...worker.identifiers import identifiers
from . import imports
from .model import BlockSession, BlockType, ShownBlock, ShownPage

_WITHOUT_PROMPTS = BlockType.PLAIN, BlockType.UNLABELLED
#: The blocks that run before a prompt only if it needs their names.
_DEFINERS = (*_WITHOUT_PROMPTS, BlockType.CELL)


def of_page(
    page: ShownPage, blocks: Sequence[ShownBlock], libraries: Libraries, files: TextFiles
) -> Iterator[BlockSession]:
    """Yield a session for each doctest group, each docstring, the cells, and the other blocks."""
    if grouped := [block for block in blocks if block.groups]:
        from .groups import Groups

        yield from Groups(page, libraries, files).sessions(grouped)
    path = mirror.original(page.place.path)
    sharing: dict[tuple[str, str | None], list[ShownBlock]] = defaultdict(list)
    for block in blocks:
        if not block.groups:
            # Cells all run in their kernel, even those that docstrings bring.
            key = ("", block.cell.kernel) if block.cell else (block.docstring, None)
            sharing[key].append(block)
    for (name, _), members in sharing.items():
        library, cell = name or imports.library_of(page, libraries), members[0].cell
        if not (cell or name):  # The page's prompts may go on with what its cells have made.
            members = [b for b in blocks if not b.groups and (b.cell or not b.docstring)]
        examples = _of_cells(members) if cell else _of_blocks(page, members, libraries, library)
        if any(e.role is not Role.CONTEXT and not e.skip for e in examples.values()):
            session = Session(
                libraries.of(library), tuple(examples.values()), members[0].module if name else ""
            )
            if cell:
                texts = [block.text for block in members]
                dialect = _dialect_of_cells(cell, texts, path, libraries.settings.confdir)
                session = replace(session, dialect=dialect)
                preambles = [_preamble(line, cell) for line in setup_of(cell, texts)]
            else:
                session = replace(session, page="" if name else path)
                setup = page.doctest.setup if page.doctest else ""
                preambles = [_preamble(setup)] if setup else []
            yield after(BlockSession(session, tuple(examples)), *preambles)


def _dialect_of_cells(cell: Cell, texts: Sequence[str], page: str, confdir: str) -> Notebook:
    """Return the rules for a page's cells.

    A notebook runs in its own folder. A directive runs wherever Sphinx was started.
    """
    folder = os.path.dirname(page)
    others = () if cell.kernel.startswith("code-cell") else (confdir, os.path.dirname(confdir))
    path = (folder,) if imports.any_from(folder, texts) else ()
    return Notebook((folder, *filter(None, others)), path, in_kernel=bool(cell.kernel))


def _preamble(code: str, cell: Cell | None = None) -> Example:
    """Return an example for code that a setting runs before a page's blocks, or before a cell."""
    origin, selection = SourceMap("setting"), Selection((piece_of(code),))
    if cell and not parses(code):  # It has a magic.
        return CodeCell(origin, selection, cell=cell)
    return Example(origin, selection)


def with_own_packages(
    ready: BlockSession, documented: Container[str], libraries: Libraries
) -> BlockSession:
    """Return a page's session after an import of each documented package that it takes for granted.

    A project's own runner would not make that import, so its sessions stay as they are.
    """
    session = ready.session
    is_ours = not session.module and type(dialect_of(session, libraries.settings)) is Dialect
    known, lacking = set(defined_by(session.library.settings.setup)), []
    for example in session.blocks if is_ours else ():
        names = identifiers(code_in(example.selection.shown[0]))
        used = (name for name in names.free if name in documented and names.attributes_of(name))
        lacking += [name for name in used if name not in known]
        known.update(lacking, () if example.skip else names.bound)
    for name in lacking:
        library = libraries.of(name)
        if library.settings.namespace == "module" and library.has_module(name):
            ready = after(ready, _preamble(f"import {name}"))
            if ready.session.library.name == imports.NO_LIBRARY:
                ready = replace(ready, session=replace(ready.session, library=library))
    return ready


def after(ready: BlockSession, *earlier: Example) -> BlockSession:
    """Return the session with ``earlier`` examples in front, which run but are not judged."""
    unjudged = (
        e if e.role is Role.IF_COLLECTED else replace(e, role=Role.CONTEXT) for e in earlier
    )
    session = replace(ready.session, blocks=(*unjudged, *ready.session.blocks))
    return BlockSession(session, (*[None] * len(earlier), *ready.blocks))


def _of_cells(blocks: Sequence[ShownBlock]) -> dict[ShownBlock, Example]:
    return {
        block: CodeCell(
            block.origin,
            block.selection,
            block.baseline_keys,
            skip=block.skip,
            is_history=bool(block.history),
            cell=block.cell,
        )
        for block in blocks
        if block.cell
    }


def _of_blocks(
    page: ShownPage, blocks: Sequence[ShownBlock], libraries: Libraries, library: str
) -> dict[ShownBlock, Example]:
    """Return the example for each block that may run, with the role that it has in the session."""
    settings, project = libraries.settings, page.project
    module = next(block.module for block in blocks if not block.cell)
    has_runner = bool(project and (project.runs(module) if module else project.runs_pages))
    has_sybil = bool(project and project.name == "Sybil" and not module)
    runs_code = not module and any(fnmatchcase(page.place.page, p) for p in settings.run_code)
    needed = set() if module else _needed(blocks, settings.library(library).setup)
    examples: dict[ShownBlock, Example] = {}
    for block in blocks:
        if block.cell:
            if block in needed:
                examples[block] = replace(_of_cells([block])[block], role=Role.CONTEXT)
            continue
        kind: type[Example] = IPythonSession if block.type is BlockType.IPYTHON else Example
        role = Role.TEST
        if block.type is BlockType.SCRIPT or (block.type is BlockType.PLAIN and runs_code):
            kind = Script
        elif block.type in _WITHOUT_PROMPTS:
            kind = WholeScript if has_sybil else Example
            role = Role.CONTEXT if block in needed else Role.IF_COLLECTED
        if block.history or block.is_passed_over:
            role = Role.IF_COLLECTED
        if role is not Role.IF_COLLECTED or (
            has_sybil if block.type in _WITHOUT_PROMPTS else has_runner
        ):
            common = block.origin, block.selection, block.baseline_keys, role, block.skip
            examples[block] = kind(
                *common,
                is_history=bool(block.history),
                may_illustrate=not has_runner,
                transcript=block.transcript,
                requires=block.requires,
            )
    return examples


def code_of(block: ShownBlock) -> str:
    """Return a block's code, without prompts and output."""
    return code_in(block.selection.shown[0])


def _needed(blocks: Sequence[ShownBlock], setup: str) -> set[ShownBlock]:
    """Return the blocks without prompts that define a name which a later example needs."""
    if not any(block.type in _DEFINERS for block in blocks):
        return set()
    known = {*vars(builtins), *defined_by(setup)}
    definers: dict[str, tuple[ShownBlock, ...]] = {}
    needed: set[ShownBlock] = set()
    redefined: set[str] = set()
    for block in (candidate for candidate in blocks if not candidate.skip):
        code = code_of(block)
        # Prompts go on with their own names, and a script with those that the page made last.
        settled = known - redefined if block.type is BlockType.SCRIPT else known
        wanted = (name for name in identifiers(code).free if name not in settled)
        needs = dict.fromkeys(definer for name in wanted for definer in definers.get(name, ()))
        if block.type in _DEFINERS:
            definers |= dict.fromkeys(defined_by(code), (*needs, block))
            redefined.update(defined_by(code))
        else:
            needed.update(needs)
            known.update(defined_by(code))
            redefined.difference_update(defined_by(code))
    return needed
