"""Compare the library's source with an earlier state, to find the runs that no edit affects."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ...worker.protocol.jobs import Ended
from ...worker.protocol.trace import Outline, Stage

#: Where an exception was raised, as it stands in a job's events.
_FRAME = re.compile(r'"frame":"[^"\\]*+(?:\\.[^"\\]*+)*+"')


@dataclass(frozen=True)
class FileEdit:
    """An edit that left the module-level code alone, including its constants and ``def`` lines."""

    #: The old and the new first line of each function whose code is unchanged.
    functions: dict[int, int]
    #: The old and the new line of each unchanged statement, in order.
    statements: list[tuple[int, int]]
    #: The positions of the docstrings that differ, and the first words of their old texts.
    docstrings: list[str]
    openings: list[str]

    @classmethod
    def between(cls, before: Outline | None, after: Outline | None) -> FileEdit | None:
        """Return the edit between two outlines, or None if the whole file counts as changed."""
        if not before or not after or before.code[""] != after.code[""]:
            return None
        same = [part for part, code in before.code.items() if after.code.get(part) == code]
        lines = (zip(before.lines[part], after.lines[part], strict=True) for part in same)
        old_docstrings = {
            part: old for part, old in before.docstrings.items() if part in after.docstrings
        }
        reworded = [part for part, old in old_docstrings.items() if old != after.docstrings[part]]
        return cls(
            {before.lines[part][0]: after.lines[part][0] for part in same},
            sorted(pair for pairs in lines for pair in pairs),
            reworded,
            [old_docstrings[part][1] for part in reworded if old_docstrings[part][1]],
        )

    def new_line(self, line: int) -> int:
        """Return the new number of an old line."""
        old_start, new_start = self.statements[bisect_right(self.statements, (line + 1, -1)) - 1]
        return new_start + line - old_start


class Revision:
    """The edits to the library's source since an earlier state. It is false if there are none."""

    def __init__(
        self,
        edits: Mapping[str, FileEdit | None],
        unread: Callable[[dict[str, list[str]]], set[str]],
    ) -> None:
        """Take the edit of each file that differs, or None where the whole file counts as changed.

        ``unread`` is given docstrings by file, and returns the files in which importing the library
        reads none of those docstrings.
        """
        self._edits = edits
        self._find_unread = unread

    def __bool__(self) -> bool:
        return bool(self._edits)

    @property
    def files(self) -> list[str]:
        """The files that have changed."""
        return sorted(self._edits)

    @cached_property
    def _unread(self) -> set[str]:
        reworded = {file: edit.docstrings for file, edit in self._edits.items() if edit}
        return self._find_unread({file: parts for file, parts in reworded.items() if parts})

    def leaves_unaffected(self, stages: Sequence[Stage], ended: Ended) -> bool:
        """Return whether the run would give the same outcome after the edits."""
        if not stages or any(file in self._edits for stage in stages for file in stage.opened):
            return False
        return all(
            self._unaffected_by_file(file, stages, ended)
            for file in self._edits
            if any(file in stage.ran for stage in stages)
        )

    def _unaffected_by_file(self, file: str, stages: Sequence[Stage], ended: Ended) -> bool:
        edit = self._edits[file]
        if not edit or any(stage.reads_lines for stage in stages):
            return False
        if any(line not in edit.functions for stage in stages for line in stage.ran.get(file, ())):
            return False
        # The output may have a line number of the file: in a warning, a traceback or a listed
        # namespace.
        output = _FRAME.sub("", ended.events)
        if re.search(re.escape(_json_escaped(file.rpartition("/")[2])) + r"\D{1,12}\d", output):
            return False
        if not edit.docstrings:
            return True
        if any(stage.reads_docstrings or file in stage.collected for stage in stages):
            return False
        if any(_json_escaped(opening) in output for opening in edit.openings):
            return False
        ran_at_import = any(stage.module and file in stage.ran for stage in stages)
        return not ran_at_import or file in self._unread

    def renumbered_stage(self, stage: Stage) -> Stage:
        """Return a stage of an unaffected run, with the new line numbers of its functions."""
        moved = {
            file: [edit.functions[line] for line in stage.ran[file]]
            for file, edit in self._edits.items()
            if edit and file in stage.ran
        }
        return replace(stage, ran={**stage.ran, **moved})

    def renumbered_end(self, ended: Ended) -> Ended:
        """Return the end of an unaffected run, with new line numbers in its frames and its log.

        A message may quote these lines, but no verdict depends on them.
        """
        events = _FRAME.sub(lambda frame: self._renumber(frame[0]), ended.events)
        return replace(ended, events=events, log=self._renumber(ended.log))

    def _renumber(self, text: str) -> str:
        for file, edit in self._edits.items():
            if edit and file.rpartition("/")[2] in text:
                path = r"[/\\]+".join(map(re.escape, file.split("/")))
                pieces = re.split(rf'([/\\]{path}(?::|", line ))(\d+)', text)
                pieces[2::3] = [str(edit.new_line(int(line))) for line in pieces[2::3]]
                text = "".join(pieces)
        return text


def _json_escaped(text: str) -> str:
    """Return the text as it stands inside a JSON string."""
    return json.dumps(text)[1:-1]
