"""Gather a page's blocks into sessions, by the rules of Sphinx's doctest builder."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ...core.names import top_level
from ...examples.dialects.sphinx_doctest import DoctestBlock, DoctestScript, SphinxDoctest
from ...examples.session import Example, Role, Session
from ...library.libraries import Libraries
from ...library.library import Library
from ...model.edits import TextFiles
from ...model.findings import Place
from ...model.setting_lines import line_of_setting
from . import imports
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, BlockSession, BlockType, ShownBlock, ShownPage

EVERY_GROUP = "*"
_TITLES = {BlockType.SETUP: "The testsetup", BlockType.CLEANUP: "The testcleanup"}

#: A block, and the ``testoutput`` that follows it.
_Member = tuple[ShownBlock, ShownBlock | None]


class Groups:
    """Makes the sessions of one page's ``sphinx.ext.doctest`` groups."""

    def __init__(self, page: ShownPage, libraries: Libraries, files: TextFiles) -> None:
        assert page.doctest
        rules, name = page.doctest, imports.library_of(page, libraries)
        is_apart = imports.is_on_doctest_path(page, name)
        self.library: Library = libraries.of(imports.NO_LIBRARY if is_apart else name)
        self._dialect = SphinxDoctest(rules.flags, rules.path, os.path.dirname(rules.conf))
        conf = replace(page.place, path=rules.conf)
        self._setup: list[_Member] = []
        self._cleanup: list[_Member] = []
        if rules.setup:
            setup = _of_setting(conf, GLOBAL_SETUP, rules.setup, BlockType.SETUP, files)
            self._setup.append((setup, None))
        if rules.cleanup:
            cleanup = _of_setting(conf, GLOBAL_CLEANUP, rules.cleanup, BlockType.CLEANUP, files)
            self._cleanup.append((cleanup, None))

    def sessions(self, blocks: Iterable[ShownBlock]) -> Iterator[BlockSession]:
        """Yield a session for each group of the blocks."""
        for name, in_group in _by_group(blocks).items():
            members = _members(in_group)
            # A refused setup is reported, and the rest of its group would only repeat the fault.
            if not any(block.type is BlockType.SETUP and block.is_refused for block, _ in members):
                yield self._session(name, members)

    def question(self, block: ShownBlock) -> BlockSession:
        """Return a session that evaluates an expression between the global setup and cleanup."""
        asked = Example(
            block.origin, block.selection, block.baseline_keys, Role.QUESTION, title="The :skipif:"
        )
        return self._session("default", [(block, None)], asked)

    def _session(
        self, group: str, members: Sequence[_Member], question: Example | None = None
    ) -> BlockSession:
        members = [*self._setup, *members, *self._cleanup]
        blocks = tuple(block for block, _ in members)
        examples = tuple(
            question if question and not block.setting else _example(block, output, group)
            for block, output in members
        )
        # Under -b doctest, autodoc has imported the modules whose docstrings the group shows.
        modules = {block.module for block in blocks if top_level(block.module) == self.library.name}
        preload = tuple(sorted(modules))
        return BlockSession(
            Session(self.library, examples, "", preload, dialect=self._dialect), blocks
        )


def _by_group(blocks: Iterable[ShownBlock]) -> dict[str, list[ShownBlock]]:
    """Return the blocks of each group. Blocks for every group come last, wherever they stand."""
    groups: dict[str, list[ShownBlock]] = defaultdict(list)
    for block in (candidate for candidate in blocks if not candidate.is_left_out):
        for name in [EVERY_GROUP] if EVERY_GROUP in block.groups else block.groups:
            groups[name].append(block)
    for_all = groups.pop(EVERY_GROUP, [])
    return {name: [*in_group, *for_all] for name, in_group in groups.items()}


def _members(blocks: Sequence[ShownBlock]) -> list[_Member]:
    """Return a group's blocks in running order, pairing ``testcode`` with ``testoutput``."""
    tests: list[_Member] = []
    for block in blocks:
        if block.type in (BlockType.SESSION, BlockType.CODE):
            tests.append((block, None))
        elif block.type is BlockType.OUTPUT and tests and tests[-1][0].type is BlockType.CODE:
            tests[-1] = tests[-1][0], block
    setups, cleanups = ([(b, None) for b in blocks if b.type is kind] for kind in _TITLES)
    return [*setups, *tests, *cleanups]


def _example(block: ShownBlock, output: ShownBlock | None, group: str) -> Example:
    role = Role.SETUP if block.type is BlockType.SETUP else Role.TEST
    if output and (output.skip or output.is_refused):
        role = Role.CONTEXT
    skip = block.skip or ("its directive is refused" if block.is_refused else "")
    common = block.origin, block.selection, block.baseline_keys, role, skip
    title, is_history = block.setting or _TITLES.get(block.type, ""), bool(block.history)
    if block.type is BlockType.SESSION:
        return DoctestBlock(*common, title, is_history, group=group, options=block.options)
    script = DoctestScript(*common, title, is_history, group=group)
    if output is None:
        return script
    return replace(script, output=output.text, output_at=output.origin, options=output.options)


def _of_setting(conf: Place, name: str, code: str, kind: BlockType, files: TextFiles) -> ShownBlock:
    """Return a block for the code in a setting of ``conf.py``.

    Each line of the code is placed where ``conf.py`` has it, or else at the setting's name.
    """
    file = files.get(conf.path)
    written = list(enumerate(file.lines if file else (), 1))
    start = line_of_setting(file.lines if file else (), name) or 1
    lines = tuple(
        next((n for n, text in written[start - 1 :] if wanted and wanted in text), start)
        for wanted in map(str.strip, code.split("\n"))
    )
    return ShownBlock(replace(conf, line=start), -1, code, lines, False, type=kind, setting=name)
