"""How the library's source differs from an earlier state, and which runs that spares."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..worker.protocol.jobs import Ended
from ..worker.protocol.trace import Outline, Stage

#: Where an exception was raised, as it stands in a job's events.
_FRAME = re.compile(r'"frame":"[^"\\]*+(?:\\.[^"\\]*+)*+"')


@dataclass(frozen=True)
class FileEdit:
    """An edit that left the module's own code alone, and so its constants and ``def`` lines."""

    #: The first line of each function whose code is the same, then and now.
    functions: dict[int, int]
    #: Each statement of that code, then and now, in order.
    statements: list[tuple[int, int]]
    #: The positions of the docstrings that differ, and how each of them used to begin.
    docstrings: list[str]
    openings: list[str]

    @classmethod
    def between(cls, then: Outline | None, now: Outline | None) -> FileEdit | None:
        if not then or not now or then.code[""] != now.code[""]:
            return None
        same = [part for part, code in then.code.items() if now.code.get(part) == code]
        lines = (zip(then.lines[part], now.lines[part], strict=True) for part in same)
        before = {part: old for part, old in then.docstrings.items() if part in now.docstrings}
        reworded = [part for part, old in before.items() if old != now.docstrings[part]]
        return cls(
            {then.lines[part][0]: now.lines[part][0] for part in same},
            sorted(pair for pairs in lines for pair in pairs),
            reworded,
            [before[part][1] for part in reworded if before[part][1]],
        )

    def line_now(self, line: int) -> int:
        then, now = self.statements[bisect_right(self.statements, (line + 1, -1)) - 1]
        return now + line - then


class Revision:
    def __init__(
        self,
        edits: Mapping[str, FileEdit | None],
        unread: Callable[[dict[str, list[str]]], set[str]],
    ) -> None:
        """``edits`` has each file that differs, with None where all of it must count as changed.

        ``unread`` is given docstrings by file, and names the files of which importing reads none.
        """
        self._edits = edits
        self._find_unread = unread

    def __bool__(self) -> bool:
        return bool(self._edits)

    @cached_property
    def _unread(self) -> set[str]:
        reworded = {file: edit.docstrings for file, edit in self._edits.items() if edit}
        return self._find_unread({file: parts for file, parts in reworded.items() if parts})

    def spares(self, stages: Sequence[Stage], ended: Ended) -> bool:
        """Whether the run would go just as it did."""
        if not stages or any(file in self._edits for stage in stages for file in stage.opened):
            return False
        return all(
            self._file_spares(file, stages, ended)
            for file in self._edits
            if any(file in stage.ran for stage in stages)
        )

    def _file_spares(self, file: str, stages: Sequence[Stage], ended: Ended) -> bool:
        edit = self._edits[file]
        if not edit or any(stage.reads_lines for stage in stages):
            return False
        if any(line not in edit.functions for stage in stages for line in stage.ran.get(file, ())):
            return False
        # A warning or a traceback that was printed, or a namespace that was listed.
        told = _FRAME.sub("", ended.events)
        if re.search(re.escape(_as_told(file.rpartition("/")[2])) + r"\D{1,12}\d", told):
            return False
        if not edit.docstrings:
            return True
        if any(stage.reads_docstrings or file in stage.collected for stage in stages):
            return False
        if any(_as_told(opening) in told for opening in edit.openings):
            return False
        return not any(s.module and file in s.ran for s in stages) or file in self._unread

    def stage_now(self, stage: Stage) -> Stage:
        """A stage of a run that is spared, with its functions where they now stand."""
        moved = {
            file: [edit.functions[line] for line in stage.ran[file]]
            for file, edit in self._edits.items()
            if edit and file in stage.ran
        }
        return replace(stage, ran={**stage.ran, **moved})

    def ended_now(self, ended: Ended) -> Ended:
        """The same for the lines that a message may quote, and that no verdict rests on."""
        events = _FRAME.sub(lambda frame: self._renumber(frame[0]), ended.events)
        return replace(ended, events=events, log=self._renumber(ended.log))

    def _renumber(self, text: str) -> str:
        for file, edit in self._edits.items():
            if edit and file.rpartition("/")[2] in text:
                path = r"[/\\]+".join(map(re.escape, file.split("/")))
                pieces = re.split(rf'([/\\]{path}(?::|", line ))(\d+)', text)
                pieces[2::3] = [str(edit.line_now(int(line))) for line in pieces[2::3]]
                text = "".join(pieces)
        return text


def _as_told(text: str) -> str:
    return json.dumps(text)[1:-1]
