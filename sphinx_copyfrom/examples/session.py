"""The one model: a session of examples, where the text of each stands, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from ..library.description import Description
from ..library.library import Library
from ..library.staleness import in_checkout
from ..model.findings import Place, Problem, Status
from ..worker.protocol.run import Absent
from .dialects.default import Dialect
from .flags import Flags
from .sources.selection import Selection
from .statements import Statement, parse

#: The reason of an example that ran, if at all, only for the sake of others.
NOT_JUDGED = "it is not judged"


@dataclass(frozen=True)
class SourceMap:
    """The page or docstring whose lines the pieces of a block count."""

    noun: str
    #: The dotted name of a docstring's object.
    name: str = ""
    #: As messages show it.
    file: str = ""
    #: ``(line of the text from 0, line of the file)`` wherever the distance changes.
    shifts: tuple[tuple[int, int], ...] = ((0, 1),)
    #: The file that a fix would edit, if there is one.
    path: str = ""
    #: The docstring as the library has it, which tells one that is filled in at import.
    text: str = ""

    @classmethod
    def of(cls, found: Description, library: Library, name: str = "") -> SourceMap:
        file = found.file if found.shifts else found.where
        path = editable_path(library, found.file) if found.shifts else ""
        return cls("docstring", name or found.name, file, found.shifts, path, found.text)

    @property
    def subject(self) -> str:
        return f"The example of {self.name}" if self.name else "The example"

    def line_of(self, line: int) -> int:
        """The file's line, or 0 if the docstring was not found in any file."""
        if not self.shifts:
            return 0
        start, file_line = max((s for s in self.shifts if s[0] <= line), default=self.shifts[0])
        return file_line + line - start

    def locate(self, line: int) -> str:
        if self.shifts:
            return f"{self.file}:{self.line_of(line)}"
        inside = f" ({self.file})" if self.file else ""
        return f"line {line + 1} of the {self.noun} of {self.name.partition(':')[0]}{inside}"


def editable_path(library: Library, file: str) -> str:
    """The file of the library that a fix would edit, in its checkout if it has one."""
    if original := in_checkout(library, file):
        return str(original)
    if library.settings.source or not library.place or not file.endswith(".py"):
        return ""
    path = Path(library.place).parent.joinpath(file).resolve()
    return str(path) if path.is_file() else ""


class Role(Enum):
    TEST = auto()
    #: If it fails, nothing after it is judged.
    SETUP = auto()
    #: It runs for the sake of what follows, and is judged only if the project's runner runs it.
    CONTEXT = auto()
    #: It runs, and is judged, only if the project's own runner would run it.
    OFFERED = auto()
    #: An expression whose value is asked for.
    QUESTION = auto()


@dataclass(frozen=True)
class Example:
    """What gets one verdict. A source whose text reads in another way has a subclass."""

    origin: SourceMap
    selection: Selection
    #: The place and reference of each finding that a failure would be, as a baseline knows them.
    askers: tuple[tuple[Place, str], ...] = ()
    role: Role = Role.TEST
    #: Why none of it is to run.
    skip: str = ""
    #: What a message calls it, if not "The example".
    title: str = ""
    #: Whether it speaks of other releases, and so may use what is deprecated.
    is_history: bool = False

    def statements(self, start: Flags, exact: bool) -> list[Statement]:
        """Raises ``MalformedError`` at the line that cannot be read."""
        return parse(self.selection, start, exact)

    def detail_at(self, line: int) -> str:
        """What a baseline calls a line that cannot be read."""
        return "flag"

    @property
    def output_origin(self) -> SourceMap:
        """Where its expected output is written."""
        return self.origin


@dataclass(frozen=True)
class Session:
    """Examples that share their names, and so run in one process."""

    library: Library
    blocks: tuple[Example, ...]
    #: The module whose names the blocks see, if the library's ``namespace`` allows it.
    module: str = ""
    preload: tuple[str, ...] = ()
    #: In the place of the library's ``compare``.
    compare: str = ""
    #: None for that of the project's own runner, or else ours.
    dialect: Dialect | None = None
    #: The file of the page whose own blocks it holds.
    page: str = ""

    @classmethod
    def of(cls, found: Description, selection: Selection, library: Library) -> Session:
        """One example of a docstring."""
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
    status: Status
    reason: str = ""
    problem: Problem | None = None
    #: The line of the first statement at fault, as the block's ``SourceMap`` counts.
    line: int = 0
    seconds: float = 0.0
    cached: bool = False
    #: Each requirement that the status rests on, and whether it was met.
    requirements: tuple[tuple[str, bool], ...] = ()
    #: What the example reads and nothing defines, such as ``np.array``, if it failed for that.
    undefined: tuple[str, ...] = ()
    #: Together they fix ``problem``. A run elsewhere has given the same.
    corrections: tuple[Correction, ...] = ()
    #: A fault of the library's ``setup``, ``checker`` or ``flags``, for which nothing was judged.
    library_fault: Problem | None = None
    #: What the project's runner raised in its set-up, if the example did without that.
    runner_error: str = ""
    #: If not, some of its statements were never judged, and may have faults.
    is_complete: bool = True
    #: The package for want of which it was skipped, at ``line``.
    absent: Absent | None = None
    #: What it would have failed with at ``line``, if it was skipped because of a refusal.
    refused: Problem | None = None
    #: The numbers of the steps whose outcome it reports, so that they have to be confirmed.
    reported_steps: tuple[int, ...] = ()
    #: The setting of ``conf.py`` that could define ``undefined``, if not a library's ``setup``.
    setup_setting: str = ""
    #: The value of a question, as a prompt would display it.
    answer: str = ""
    #: The names of the guesses for which it was skipped.
    excused_by: tuple[str, ...] = ()
    #: The packages that the run depended on.
    imports: tuple[str, ...] = ()
