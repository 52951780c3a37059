"""Read a group's outcome: which statements of each part ran, and which of them failed."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field

from ...core.kinds import SYNTAX, Kind
from ...core.settings import Settings
from ...examples import failures
from ...examples.kinds import EXAMPLE_ERROR, EXAMPLE_OUTPUT
from ...library.outcome import Outcome
from ...worker.protocol.doctests import Began, PartEnded, Tried, Unreadable
from ...worker.protocol.jobs import NetworkRefused, Raised
from .group_runs import GroupRun


@dataclass(frozen=True)
class Miss:
    """One statement that failed."""

    #: Counted from 0 in its part.
    line: int
    source: str
    kind: Kind
    happened: str
    advice: str = ""
    error: str = ""
    #: The expected and the actual text, and the flags under which they differ.
    texts: tuple[str, str] | None = None
    flags: tuple[str, ...] = ()
    #: Whether new expected output is all that it needs.
    is_fixable: bool = False


@dataclass
class PartRun:
    tried: int = 0
    #: None unless it ran to its end.
    statements: int | None = None
    misses: list[Miss] = field(default_factory=list)


def agrees(want: str, got: str, flags: tuple[str, ...]) -> bool:
    """By the checker of Sphinx's own process, which ``conf.py`` may have replaced."""
    doctest = sys.modules["doctest"]
    bits = sum(doctest.OPTIONFLAGS_BY_NAME.get(name, 0) for name in flags)
    return bool(doctest.OutputChecker().check_output(want, got, bits))


def read(run: GroupRun, outcome: Outcome, settings: Settings) -> list[PartRun]:
    parts = [PartRun() for _ in run.members]
    doctest = sys.modules["doctest"]
    is_replaced = doctest.OutputChecker.check_output.__code__.co_filename != doctest.__file__
    current: Began | None = None
    host = ""
    for event in outcome.events:
        if isinstance(event, Began):
            current, host = event, ""
        elif isinstance(event, NetworkRefused):
            host = event.host
        elif isinstance(event, Unreadable):
            parts[event.part] = PartRun(0, 0, [_unreadable(run, event)])
        elif isinstance(event, PartEnded):
            parts[event.part].statements = event.statements
        elif isinstance(event, Tried) and current:
            passes = event.agrees
            if is_replaced and not run.task.checker:
                passes = any(agrees(*texts, event.flags) for texts in event.compared)
            parts[current.part].tried += 1
            if not passes and (event.error or run.library.settings.compare != "none"):
                parts[current.part].misses.append(_miss(current, event, host))
            current = None
    if not outcome.finished:
        unended = (n for n, part in enumerate(parts) if part.statements is None)
        current = current or Began(next(unended, len(parts) - 1), 0, "")
        stop = (
            failures.offline(host)
            if host
            else failures.stopped(outcome, settings, settings.timeout)
        )
        # Sphinx's doctest knows no +TIMEOUT.
        advice = re.sub(r"add `[^`]*TIMEOUT[^`]*` or ", "", stop[2]).replace(_REASON, "")
        parts[current.part].misses.append(Miss(current.line, current.source, *stop[:2], advice))
    return parts


_REASON = "('needs the network')"


def _unreadable(run: GroupRun, event: Unreadable) -> Miss:
    lines = run.members[event.part].part.text.split("\n")
    source = lines[min(event.line, len(lines) - 1)].strip().removeprefix(">>>").strip()
    advice = f"The line {event.message}\nFix it: none of the block is run."
    return Miss(event.line, source, SYNTAX, "cannot be read by doctest", advice)


def _miss(began: Began, tried: Tried, host: str) -> Miss:
    at = began.line, began.source
    if host:
        kind, happened, advice = failures.offline(host)
        return Miss(*at, kind, happened, advice.replace(_REASON, ""))
    if tried.error:
        return _raised(began, tried.error, tried.error_line)
    texts = tried.compared[0]
    if tried.raised:
        happened = "raised another exception than is shown"
        return Miss(*at, EXAMPLE_ERROR, happened, _FIX, texts=texts, flags=tried.flags)
    happened = "gave other output than is shown"
    if tried.expects_error:
        happened = "did not raise the exception that is shown"
    advice = "Update the expected output. Where it varies, write ... under +ELLIPSIS."
    return Miss(
        *at, EXAMPLE_OUTPUT, happened, advice, "", texts, tried.flags, not tried.expects_error
    )


def _raised(began: Began, error: Raised, line: int) -> Miss:
    name, lines = failures.exception_name(error), began.source.split("\n")
    source, first = began.source, began.line
    if began.is_script and 0 <= line < len(lines):
        source, first = lines[line].strip(), line
    if name in ("SyntaxError", "IndentationError") and error.frame.startswith("<doctest "):
        return Miss(first, source, SYNTAX, "is not Python", "Fix it.", error.text)
    return Miss(first, source, EXAMPLE_ERROR, f"raised {name}", _ADVICE.get(name, _FIX), error.text)


_FIX = "Fix the example, or the library if the example is right."
_ADVICE = {
    "NameError": "Define the name in its group, in a testsetup, or in doctest_global_setup.",
    "ModuleNotFoundError": "Install it, or give the directive a :skipif:.",
    "FileNotFoundError": "Examples run in a scratch folder. It has a copy of each file that the "
    "code names in full, from the build's folder or that of conf.py down.",
    "EOFError": "Examples have no standard input. Fix it, or add `# doctest: +SKIP`.",
}
