"""Hold what one statement did against the output that stands under it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..worker.protocol.run import Step
from .compare.output import agrees
from .compare.tracebacks import in_the_page_s_spelling, same_exception
from .lines import is_comment
from .planning import Rules
from .statements import Statement


@dataclass(frozen=True)
class WrongOutput:
    statement: Statement
    want: str
    got: str
    #: Whether the statement raised, and so the texts are about an exception.
    raised: bool = False


class Matcher:
    """``steps`` are those since the last expected output, ending with the statement's own."""

    def __init__(self, statement: Statement, steps: Sequence[Step], rules: Rules) -> None:
        self._statement = statement
        self._steps = steps
        self._step = steps[-1]
        self._rules = rules

    def agrees(self, want: str, got: str) -> bool:
        rules = self._rules
        # Under doctest, what an example defines belongs to the docstring's module.
        spellings = {got, got.replace("__main__", rules.module or "__main__")}
        # We run Python in its UTF-8 mode, where an open file spells that otherwise.
        spellings.add(got.replace("encoding='utf-8'>", "encoding='UTF-8'>"))
        flags, exact = self._statement.flags.on, rules.exact or rules.has_checker
        return any(agrees(want, text, rules.tolerance, flags, exact) for text in spellings)

    def as_doctest_spells(self, got: str) -> str:
        """A fix must also pass under doctest, unless the page is written as at a prompt."""
        is_as_at_a_prompt = "__main__" in self._statement.want or not self._rules.module
        return got if is_as_at_a_prompt else got.replace("__main__.", f"{self._rules.module}.")

    def shows(self, want: str) -> bool:
        return any(self.agrees(want, got) for got in self._readings())

    def shows_all_but_comments(self) -> bool:
        """Pages put comments with no prompt round an output, where they read as output."""
        lines = self._statement.want.splitlines(keepends=True)
        own = [number for number, line in enumerate(lines) if not is_comment(line)] or [0, -1]
        output = lines[own[0] : own[-1] + 1]
        is_free = not self._rules.exact and not self._rules.has_checker
        if not is_free or output == lines or self._statement.bad_flag:
            return False
        return self.shows("".join(output))

    def mismatch(self) -> WrongOutput | None:
        statement, step = self._statement, self._step
        if step.accepted:
            return None
        if step.error:
            return self._of_the_exception(step.error.text)
        wants = [statement.want, *filter(None, [statement.verbatim])]
        if step.accepted is None and any(map(self.shows, wants)):
            return None
        return WrongOutput(statement, statement.want, self._nearest(statement.want))

    def _of_the_exception(self, raised: str) -> WrongOutput | None:
        statement, rules = self._statement, self._rules
        before, expected = statement.traceback or ("", "")
        ignore_detail = "IGNORE_EXCEPTION_DETAIL" in statement.flags.on
        if self._step.accepted is False or not same_exception(
            expected, raised, self.agrees, ignore_detail, rules.exact
        ):
            if not (rules.exact or rules.has_checker):
                raised = in_the_page_s_spelling(expected, raised)
            return WrongOutput(statement, expected, raised, raised=True)
        if before and not self.shows(before):
            return WrongOutput(statement, before, self._nearest(before))
        return None

    def _readings(self) -> list[str]:
        """What an expected output may be of. Doctest's own reading is the first."""
        *earlier, last = self._steps
        if self._rules.exact or self._rules.has_checker:
            return [last.output]
        printed = "".join(step.printed for step in earlier)
        readings = [last.logged, last.printed, last.displayed, last.pretty]
        readings += ["".join(step.output for step in self._steps)]
        readings += ["".join(step.logged or step.output for step in self._steps)]
        readings += [printed + last.output, printed + last.printed]
        return list(dict.fromkeys([last.output, *filter(None, readings)]))

    def _nearest(self, want: str) -> str:
        """The reading that the page meant: doctest's, unless another shares more lines with it."""
        lines = _lines(want)
        first, *others = self._readings()
        readings = [first or self._step.logged, *others]
        return max(readings, key=lambda got: (lines & _lines(got)).total())


def _lines(text: str) -> Counter[str]:
    return Counter("".join(line.split()) for line in text.splitlines() if line.strip())
