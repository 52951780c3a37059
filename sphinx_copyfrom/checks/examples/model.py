"""The records that reading a page makes of its examples."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from ...examples.session import Session, SourceMap
from ...examples.sources.selection import Selection
from ...library.pytest_project import Project
from ...model.document import Cell, DoctestConfig
from ...model.findings import Place, Problem
from ...model.guesses import Excuse
from ...readers.pieces import piece_of

#: A site's own markup, such as ``{stop}``, may end an output where the next prompt begins.
_TAG_BEFORE_A_PROMPT = re.compile(r"^( *)\{\w+\}(?=>>> )", re.MULTILINE)
GLOBAL_SETUP, GLOBAL_CLEANUP = "doctest_global_setup", "doctest_global_cleanup"
PASSED_OVER = "sphinx.ext.doctest does not run it"


class BlockType(StrEnum):
    """The notation of a block."""

    #: The directives of ``sphinx.ext.doctest``. Any block with prompts is a ``doctest``.
    SETUP = "testsetup"
    SESSION = "doctest"
    CODE = "testcode"
    OUTPUT = "testoutput"
    CLEANUP = "testcleanup"
    #: ``In [1]:``, a cell that another extension would run, and Python without prompts.
    IPYTHON = "ipython"
    CELL = "cell"
    PLAIN = "plain"
    #: Without prompts or a language, though it reads as Python.
    UNLABELLED = "unlabelled"
    #: Python without prompts that shows its output in ``#>`` comments.
    SCRIPT = "script"


DIRECTIVES = tuple(BlockType)[:5]


@dataclass(frozen=True, slots=True)
class ShownBlock:
    """One block of code or output that a page shows."""

    place: Place
    #: The block's position in the page, which tells two blocks with the same text apart.
    number: int
    text: str
    #: The line of the file for each line of the text, and whether the text really stands there.
    lines: tuple[int, ...]
    is_exact: bool
    #: The object whose docstring holds the block, and the module that gives the block its names.
    docstring: str = ""
    module: str = ""
    #: The whole docstring, by which a fix recognises one that is formatted at import.
    whole: str = ""
    #: The reason of a ``copyfrom-skip`` that covers the block.
    skip: str = ""
    #: The modules without which the block is skipped.
    requires: tuple[str, ...] = ()
    type: BlockType = BlockType.SESSION
    #: Why the block is not checked against the installed release, unless the project's runner runs
    #: it.
    history: Excuse | None = None
    #: Whether the block has prompts that the site's ``sphinx.ext.doctest`` does not run.
    is_passed_over: bool = False
    #: Why the block may be the record of a session that cannot be repeated.
    transcript: Excuse | None = None
    cell: Cell | None = None
    #: The rest is for ``sphinx.ext.doctest``.
    groups: tuple[str, ...] = ()
    options: tuple[tuple[str, bool], ...] = ()
    skipif: str = ""
    skipif_line: int = 0
    pyversion: str = ""
    #: What is wrong with the directive's options. If Sphinx refuses one, the block is not run.
    fault: Problem | None = None
    fault_line: int = 0
    is_refused: bool = False
    #: Whether the block's ``:skipif:`` holds, so that Sphinx would not even see the block.
    is_left_out: bool = False
    #: The setting of ``conf.py`` that holds the code, if the block is not from a page.
    setting: str = ""

    @property
    def ref(self) -> str:
        """The block's name in a baseline, with no number or line so that it survives edits."""
        return self.setting or self.docstring or self.place.page

    @property
    def key(self) -> tuple[str, int]:
        return self.place.page, self.number

    @property
    def is_example(self) -> bool:
        """Whether the block is meant to be run."""
        kinds = (
            BlockType.SESSION,
            BlockType.CODE,
            BlockType.IPYTHON,
            BlockType.CELL,
            BlockType.SCRIPT,
        )
        return self.type in kinds and not self.is_passed_over

    @property
    def origin(self) -> SourceMap:
        lines, path = self.lines, self.place.path
        shifts = [(n, line) for n, line in enumerate(lines) if n == 0 or line != lines[n - 1] + 1]
        return SourceMap(
            noun="docstring" if self.docstring else "setting" if self.setting else "page",
            name=self.docstring,
            file=path,
            shifts=tuple(shifts),
            path=path if self.is_exact else "",
            text=self.whole,
        )

    @property
    def selection(self) -> Selection:
        return Selection((piece_of(_TAG_BEFORE_A_PROMPT.sub(r"\1", self.text)),))

    @property
    def baseline_keys(self) -> tuple[tuple[Place, str], ...]:
        return ((self.place, self.ref),)


@dataclass(frozen=True)
class BlockSession:
    """A session, and the block that each of its examples was made from, if it is this page's."""

    session: Session
    blocks: tuple[ShownBlock | None, ...]


@dataclass(frozen=True, slots=True)
class ShownPage:
    """What holds for all the blocks of one page."""

    place: Place
    #: None if the site does not list ``sphinx.ext.doctest``.
    doctest: DoctestConfig | None
    #: The top-level packages that its blocks import, in order.
    imports: tuple[str, ...]
    #: One of ``imports`` that may be imported before the page's process is forked, if installed.
    early: str
    #: The project's own runner, as it was when the page was read.
    project: Project | None = None


@dataclass(frozen=True, slots=True)
class Unchecked:
    """The examples that a page shows while ``copyfrom_check_examples`` is off."""

    place: Place
    count: int
    #: The places of all the page's Python blocks.
    places: tuple[Place, ...]
    #: The references that findings on these examples would have.
    refs: tuple[str, ...]
