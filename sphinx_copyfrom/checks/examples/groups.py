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
from . import imports
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, BlockSession, BlockType, ShownBlock, ShownPage

EVERY_GROUP = "*"
_TITLES = {BlockType.SETUP: "The testsetup", BlockType.CLEANUP: "The testcleanup"}

#: A block, and the ``testoutput`` that follows it.
_Member = tuple[ShownBlock, ShownBlock | None]


class Groups:
    def __init__(self, page: ShownPage, libraries: Libraries, files: TextFiles) -> None:
        assert page.doctest
        rules, name = page.doctest, imports.library_of(page, libraries)
        is_apart = imports.is_on_doctest_path(page, name)
        self.library: Library = libraries.of(imports.NO_LIBRARY if is_apart else name)
        self._dialect = SphinxDoctest(rules.flags, rules.path, os.path.dirname(rules.conf))
        self._setup, self._cleanup = (
            [(_of_setting(replace(page.place, path=rules.conf), *each, files), None)]
            * bool(each[1])
            for each in (
                (GLOBAL_SETUP, rules.setup, BlockType.SETUP),
                (GLOBAL_CLEANUP, rules.cleanup, BlockType.CLEANUP),
            )
        )

    def sessions(self, blocks: Iterable[ShownBlock]) -> Iterator[BlockSession]:
        for name, own in _by_group(blocks).items():
            members = _members(own)
            # The fault of its setup is reported, and the rest would only echo it.
            if not any(block.type is BlockType.SETUP and block.is_refused for block, _ in members):
                yield self._session(name, members)

    def question(self, block: ShownBlock) -> BlockSession:
        """The block is an expression, which is evaluated between the global setup and cleanup."""
        asked = Example(
            block.origin, block.selection, block.askers, Role.QUESTION, title="The :skipif:"
        )
        return self._session("default", [(block, None)], asked)

    def _session(
        self, group: str, members: Sequence[_Member], own: Example | None = None
    ) -> BlockSession:
        members = [*self._setup, *members, *self._cleanup]
        blocks = tuple(block for block, _ in members)
        examples = tuple(
            own if own and not b.setting else _example(b, o, group) for b, o in members
        )
        # Under -b doctest, autodoc has imported the modules whose docstrings the group shows.
        modules = {each.module for each in blocks if top_level(each.module) == self.library.name}
        preload = tuple(sorted(modules))
        return BlockSession(
            Session(self.library, examples, "", preload, dialect=self._dialect), blocks
        )


def _by_group(blocks: Iterable[ShownBlock]) -> dict[str, list[ShownBlock]]:
    """Blocks for every group come after each group's own, wherever they stand on the page."""
    groups: dict[str, list[ShownBlock]] = defaultdict(list)
    for block in (each for each in blocks if not each.is_left_out):
        for name in [EVERY_GROUP] if EVERY_GROUP in block.groups else block.groups:
            groups[name].append(block)
    for_all = groups.pop(EVERY_GROUP, [])
    return {name: [*own, *for_all] for name, own in groups.items()}


def _members(blocks: Sequence[ShownBlock]) -> list[_Member]:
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
    skip = block.skip or "its directive is refused" * block.is_refused
    common = block.origin, block.selection, block.askers, role, skip
    title, is_history = block.setting or _TITLES.get(block.type, ""), bool(block.history)
    if block.type is BlockType.SESSION:
        return DoctestBlock(*common, title, is_history, group=group, options=block.options)
    script = DoctestScript(*common, title, is_history, group=group)
    if output is None:
        return script
    return replace(script, output=output.text, output_at=output.origin, options=output.options)


def _of_setting(conf: Place, name: str, code: str, kind: BlockType, files: TextFiles) -> ShownBlock:
    """Each line of the code is placed where ``conf.py`` has it, else at the setting's name."""
    file = files.get(conf.path)
    written = list(enumerate(file.lines if file else (), 1))
    start = next((number for number, text in written if text.lstrip().startswith(name)), 1)
    lines = tuple(
        next((n for n, text in written[start - 1 :] if wanted and wanted in text), start)
        for wanted in map(str.strip, code.split("\n"))
    )
    return ShownBlock(replace(conf, line=start), -1, code, lines, False, type=kind, setting=name)
