"""What stands round the statements of a run, and how they are paired with a runner's examples."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import Any

from ..protocol.jobs import Raised
from ..protocol.run import Run, Step
from ..run import checkers

NOT_COLLECTED = "the project's runner does not run it"
_SKIP = re.compile(r"(?:\w+\.)*(?:Skipped|SkipTest)\b:? *(.*)")
#: Comment lines, and what doctestplus puts round a statement that has a flag about warnings.
_NO_CODE = re.compile(r"^(?:\s*#.*|with _doctestplus_\w+\(\):)$", re.MULTILINE)


class Harness:
    """Without a runner it only lets each statement run, or skips them all."""

    def __init__(self, task: Run, names: dict[str, Any], skip: str = "") -> None:
        self.task = task
        self.names = names
        self.skip = skip

    def before(self, index: int) -> None:
        """Run what only the runner sees before this statement, or after the last one."""

    def run(self, index: int, attempt: Callable[[], Step]) -> Step:
        if self.skip or self.task.statements[index].is_offered:
            return Step(skipped=self.skip or NOT_COLLECTED)
        return attempt()

    def accepts(self, index: int, step: Step) -> bool:
        """Whether the runner would pass what the statement did."""
        return False

    def close(self) -> None:
        """Tear the runner's fixtures down."""


class Lineup:
    """Our statements against the runner's examples, by their code."""

    def __init__(self, task: Run, sources: Sequence[str]) -> None:
        assert task.pytest
        ours, theirs = (
            [code_key(each.source) for each in task.statements],
            list(map(code_key, sources)),
        )
        matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
        runs = matcher.get_matching_blocks()
        #: By the number of our statement.
        self.theirs = {a + n: b + n for a, b, size in runs for n in range(size)}
        left_out = set(map(code_key, task.pytest.left_out))
        # We may take for one statement what the runner takes for two, in the same place.
        self._is_ours = [
            key in left_out or any(key in each for each in ours[start:end])
            for _, start, end, first, last in matcher.get_opcodes()
            for key in theirs[first:last]
        ]
        self._count, self._next = len(ours), 0

    def before(self, index: int) -> list[tuple[int, bool]]:
        """Each example that has no statement and is now due, and whether it is hidden from us."""
        end = len(self._is_ours) if index == self._count else self.theirs.get(index)
        if end is None:
            return []
        due, self._next = range(self._next, end), end + 1
        return [(number, not self._is_ours[number]) for number in due]


def code_key(source: str) -> str:
    return "".join(_NO_CODE.sub("", source).split())


def set_up(item: Any) -> None:
    _phase(item, "setup")


def tear_down(item: Any, next_item: Any = None) -> None:
    """What a fixture raises at its end is the project's to find, and no fault of a page."""
    with contextlib.suppress(Exception):
        _phase(item, "teardown", nextitem=next_item)


def _phase(item: Any, when: str, **more: Any) -> None:
    hook = getattr(item.ihook, f"pytest_runtest_{when}")
    call = sys.modules["pytest"].CallInfo.from_call(lambda: hook(item=item, **more), when)
    item.ihook.pytest_runtest_makereport(item=item, call=call)  # Fixtures may look for it.
    if call.excinfo:
        raise call.excinfo.value


def why_skipped(error: Raised | None) -> str:
    """If the exception is pytest's or unittest's way to skip."""
    found = _SKIP.match(error.text) if error else None
    return f"the project's runner skips it: {found[1]}".removesuffix(": ") if found else ""


def is_accepted(runner: Any, example: Any, step: Step, module: str) -> bool:
    """By the checker and the flags of a ``doctest.DocTestRunner``."""
    flags = runner.optionflags
    for flag, on in example.options.items():
        flags = flags | flag if on else flags & ~flag
    wanted = example.want, example.exc_msg
    return bool(example.want) and checkers.accepts(runner._checker, *wanted, flags, step, module)
