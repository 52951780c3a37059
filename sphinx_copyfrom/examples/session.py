"""The data model of examples: sessions, the location of each example's text, and results."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ..library.description import Description
from ..library.library import Library
from ..library.staleness import in_checkout
from ..model.findings import Place, Problem, Status
from ..model.guesses import Excuse
from ..worker.protocol.run import Absent
from .dialects.default import Dialect
from .flags import Flags
from .sources.selection import Selection
from .statements import Statement, parse

#: The reason of an example that ran, if at all, only for the sake of others.
NOT_JUDGED = "it is not judged"


@dataclass(frozen=True)
class SourceMap:
    """Maps the lines of a block's text to the page or docstring that holds them."""

    noun: str
    #: The dotted name of a docstring's object.
    name: str = ""
    #: The file, as messages show it.
    file: str = ""
    #: ``(line of the text from 0, line of the file)`` wherever the distance changes.
    shifts: tuple[tuple[int, int], ...] = ((0, 1),)
    #: The file that a fix would edit, if there is one.
    path: str = ""
    #: The docstring at run time, which differs from the source if it is formatted at import.
    text: str = ""

    @classmethod
    def of(cls, found: Description, library: Library, name: str = "") -> SourceMap:
        """Return the map for the docstring of a described object."""
        file = found.file if found.shifts else found.where
        path = editable_path(library, found.file) if found.shifts else ""
        return cls("docstring", name or found.name, file, found.shifts, path, found.text)

    @property
    def subject(self) -> str:
        return f"The example of {self.name}" if self.name else "The example"

    def line_of(self, line: int) -> int:
        """Return the file's line for a line of the text, or 0 if no file has the docstring."""
        if not self.shifts:
            return 0
        start, file_line = max((s for s in self.shifts if s[0] <= line), default=self.shifts[0])
        return file_line + line - start

    def locate(self, line: int) -> str:
        """Return the location of a line of the text, as a message gives it."""
        if self.shifts:
            return f"{self.file}:{self.line_of(line)}"
        inside = f" ({self.file})" if self.file else ""
        return f"line {line + 1} of the {self.noun} of {self.name.partition(':')[0]}{inside}"


def editable_path(library: Library, file: str) -> str:
    """Return the library's file that a fix would edit, in its checkout if it has one, or ""."""
    if original := in_checkout(library, file):
        return str(original)
    if library.settings.source or not library.place or not file.endswith(".py"):
        return ""
    path = Path(library.place).parent.joinpath(file).resolve()
    return str(path) if path.is_file() else ""


class Role(Enum):
    """Why an example is in its session, which decides whether it is judged."""

    TEST = auto()
    #: Set-up code. If it fails, nothing after it is judged.
    SETUP = auto()
    #: Code that later examples need. It is judged only if the project's test runner collects it.
    CONTEXT = auto()
    #: Code that is run and judged only if the project's test runner collects it.
    IF_COLLECTED = auto()
    #: An expression whose value is asked for.
    QUESTION = auto()


@dataclass(frozen=True)
class Example:
    """A block that gets one verdict. Other notations have subclasses that parse them."""

    origin: SourceMap
    selection: Selection
    #: The place and reference under which a baseline would list each failure of this example.
    baseline_keys: tuple[tuple[Place, str], ...] = ()
    role: Role = Role.TEST
    #: Why the whole example is skipped.
    skip: str = ""
    #: What a message calls the example, if not "The example".
    title: str = ""
    #: Whether the example is about other releases, and so may use what is deprecated.
    is_history: bool = False
    #: Whether no test runner vouches for the example, so that it may be a mere illustration.
    may_illustrate: bool = False
    #: Why the example is taken for the record of a session that cannot be repeated, if it is.
    transcript: Excuse | None = None
    #: The modules without which the example is skipped.
    requires: tuple[str, ...] = ()

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        """Split the example into statements. Raise ``MalformedError`` for an unreadable line."""
        return parse(self.selection, start, exact)

    def detail_at(self, line: int) -> str:
        """Return the baseline's detail for a line that cannot be read."""
        return "flag"

    @property
    def output_origin(self) -> SourceMap:
        """The location of the expected output."""
        return self.origin


@dataclass(frozen=True)
class Session:
    """Examples that share their names, and so run in one process."""

    library: Library
    blocks: tuple[Example, ...]
    #: The module whose names the blocks see, if the library's ``namespace`` allows it.
    module: str = ""
    preload: tuple[str, ...] = ()
    #: Overrides the library's ``compare`` setting.
    compare: str = ""
    #: None selects the dialect of the project's test runner, or else the default one.
    dialect: Dialect | None = None
    #: The page's file, if the blocks are written in a page and not in a docstring.
    page: str = ""

    @classmethod
    def of(cls, found: Description, selection: Selection, library: Library) -> Session:
        """Return the session for one example of a docstring."""
        block = Example(SourceMap.of(found, library), selection)
        return cls(library, (block,), found.module, found.preload)


@dataclass(frozen=True)
class Correction:
    """Expected output as it should be. Lines are without the margin of their prompt."""

    #: Where the first expected line is or would go, as its ``SourceMap`` counts.
    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]
    #: The line of code that the output follows, with its prompt. A ``testoutput`` has none.
    after: str = ""

    @property
    def text(self) -> str:
        return "".join(line + "\n" for line in self.new)


@dataclass(frozen=True)
class Result:
    """The verdict on one example, with all that is needed to report it."""

    status: Status
    reason: str = ""
    problem: Problem | None = None
    #: The line of the first statement at fault, as the block's ``SourceMap`` counts.
    line: int = 0
    seconds: float = 0.0
    cached: bool = False
    #: Why no cached result was used, as words that can follow "since".
    ran_because: str = ""
    #: Each requirement that the status depends on, and whether it was met.
    requirements: tuple[tuple[str, bool], ...] = ()
    #: What the example reads and nothing defines, such as ``np.array``, if it failed for that.
    undefined: tuple[str, ...] = ()
    #: The corrections that together fix ``problem``. A second run has given the same output.
    corrections: tuple[Correction, ...] = ()
    #: A fault of the library's ``setup``, ``checker`` or ``flags``, for which nothing was judged.
    library_fault: Problem | None = None
    #: What the project's test runner raised in its set-up, if the example ran without the set-up.
    runner_error: str = ""
    #: False if some statements were never judged, and so may have faults.
    is_complete: bool = True
    #: The missing package for which the example was skipped, at ``line``.
    absent: Absent | None = None
    #: The problem at ``line``, if the example was skipped because a connection or write was
    #: refused.
    refused: Problem | None = None
    #: The numbers of the steps that the result reports on, which have to be confirmed.
    reported_steps: tuple[int, ...] = ()
    #: The setting of ``conf.py`` that could define ``undefined``, if not a library's ``setup``.
    setup_setting: str = ""
    #: The value of a question, as a prompt would display it.
    answer: str = ""
    #: The names of the guesses for which the example was skipped.
    excused_by: tuple[str, ...] = ()
    #: The packages that the run depended on.
    imports: tuple[str, ...] = ()
