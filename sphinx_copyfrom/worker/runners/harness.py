"""Set up and tear down under a test runner, and pair statements with the runner's examples."""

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
from . import compat

NOT_COLLECTED = "the project's runner does not run it"
_SKIP = re.compile(r"(?:\w+\.)*(?:Skipped|SkipTest)\b:? *(.*)")
#: Comment lines, and the wrapper that doctestplus adds to a statement with a flag about warnings.
_NO_CODE = re.compile(r"^(?:\s*#.*|with _doctestplus_\w+\(\):)$", re.MULTILINE)


class Harness:
    """Runs statements without a test runner. A subclass adds one runner's set-up and rules.

    If ``skip`` gives a reason, every statement is skipped.
    """

    def __init__(self, task: Run, names: dict[str, Any], skip: str = "") -> None:
        self.task = task
        self.names = names
        self.skip = skip
        #: Calls a teardown, which has to be free to remove what the set-up has made.
        self.unrestricted: Callable[[Callable[[], None]], None] = lambda function: function()

    def around(self, statements: Callable[[Harness], None]) -> None:
        """Call ``statements`` with this harness, between the runner's set-up and teardown."""
        statements(self)

    def before(self, index: int) -> None:
        """Run the code that only the runner sees before this statement, or after the last one."""

    def run(self, index: int, attempt: Callable[[], Step]) -> Step:
        """Run the statement at ``index`` by calling ``attempt``, or skip it."""
        if self.skip or self.task.statements[index].only_if_collected:
            return Step(skipped=self.skip or NOT_COLLECTED)
        return attempt()

    def accepts(self, index: int, step: Step) -> bool:
        """Return whether the runner would accept the statement's outcome."""
        return False


class Pairing:
    """Pairs the task's statements with the test runner's examples, by comparing their code."""

    def __init__(self, task: Run, sources: Sequence[str]) -> None:
        assert task.pytest
        statement_keys = [code_key(code.source) for code in task.statements]
        example_keys = [code_key(source) for source in sources]
        matcher = SequenceMatcher(None, statement_keys, example_keys, autojunk=False)
        blocks = matcher.get_matching_blocks()
        #: For the index of each paired statement, the index of the runner's example.
        self.example_of = {a + n: b + n for a, b, size in blocks for n in range(size)}
        left_out = set(map(code_key, task.pytest.left_out))
        # Whether the build knows each example. It may read as one statement what the runner reads
        # as two.
        self._is_known = [
            key in left_out or any(key in statement for statement in statement_keys[start:end])
            for _, start, end, first, last in matcher.get_opcodes()
            for key in example_keys[first:last]
        ]
        self._count, self._next = len(statement_keys), 0

    def before(self, index: int) -> list[tuple[int, bool]]:
        """Return the unpaired examples that come before a statement.

        Each is an index, with whether the example is hidden: whether only the runner sees it.
        """
        end = len(self._is_known) if index == self._count else self.example_of.get(index)
        if end is None:
            return []
        due, self._next = range(self._next, end), end + 1
        return [(number, not self._is_known[number]) for number in due]


def code_key(source: str) -> str:
    """Return the source without comment lines and whitespace, for comparing statements."""
    return "".join(_NO_CODE.sub("", source).split())


def tear_down(item: Any, next_item: Any = None) -> None:
    """Run the teardown phase of a pytest item.

    An error in a fixture's teardown is ignored: it is no fault of the page.
    """
    with contextlib.suppress(Exception):
        run_phase(item, "teardown", nextitem=next_item)


def run_phase(item: Any, when: str, **more: Any) -> None:
    """Run the "setup", "call" or "teardown" phase of a pytest item, and raise any error in it."""
    hook = getattr(item.ihook, f"pytest_runtest_{when}")
    call = sys.modules["pytest"].CallInfo.from_call(lambda: hook(item=item, **more), when)
    item.ihook.pytest_runtest_makereport(item=item, call=call)  # Fixtures may read the report.
    if call.excinfo:
        raise call.excinfo.value


def why_skipped(error: Raised | None) -> str:
    """Return the reason if the error is pytest's or unittest's exception for a skip, or else ""."""
    found = _SKIP.match(error.text) if error else None
    return f"the project's runner skips it: {found[1]}".removesuffix(": ") if found else ""


def is_accepted(runner: Any, example: Any, step: Step, module: str) -> bool:
    """Return whether the checker and flags of a ``doctest.DocTestRunner`` accept a step."""
    flags = runner.optionflags
    for flag, on in example.options.items():
        flags = flags | flag if on else flags & ~flag
    wanted = example.want, example.exc_msg
    checker = compat.checker_of(runner)
    return bool(example.want) and checkers.accepts(checker, *wanted, flags, step, module)
