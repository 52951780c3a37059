"""Compare what one statement did with the output that is shown under it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..worker.protocol.run import Step
from .compare.output import agrees
from .compare.tracebacks import same_exception, with_expected_path
from .compare.warnings import WARNING, without_warnings
from .lines import is_comment
from .planning import Rules
from .statements import Statement

NOT_COMPARED = "some output is not compared"


@dataclass(frozen=True)
class WrongOutput:
    """The expected and the actual output of a statement, which do not agree."""

    statement: Statement
    want: str
    got: str
    #: Whether the statement raised, and so the texts are about an exception.
    raised: bool = False

    @property
    def may_be_frozen(self) -> bool:
        """Whether only the numbers of a ``#>`` output differ, as a test's frozen clock has them."""
        want, got = (re.sub(r"[\d\s]+", "", text) for text in (self.want, self.got))
        return bool(self.statement.output_prefix) and want == got


class Matcher:
    """Compares one statement's output.

    ``steps`` are the steps since the last expected output, ending with this statement's.
    """

    def __init__(self, statement: Statement, steps: Sequence[Step], rules: Rules) -> None:
        self._statement = statement
        self._steps = steps
        self._step = steps[-1]
        self._rules = rules

    def agrees(self, want: str, got: str) -> bool:
        """Return whether the texts agree under the statement's flags and the session's rules."""
        rules = self._rules
        # Under doctest, what an example defines belongs to the docstring's module.
        spellings = {got, got.replace("__main__", rules.module or "__main__")}
        # The worker runs in UTF-8 mode, where an open file shows its encoding in lower case.
        spellings.add(got.replace("encoding='utf-8'>", "encoding='UTF-8'>"))
        flags, exact = self._statement.flags.on, not rules.is_lenient
        return any(agrees(want, text, rules.tolerance, flags, exact) for text in spellings)

    def as_doctest_spells(self, got: str) -> str:
        """Return the output with the docstring's module in place of ``__main__``.

        A fix must also pass under doctest, unless the page is written as at a prompt.
        """
        is_as_at_a_prompt = "__main__" in self._statement.want or not self._rules.module
        return got if is_as_at_a_prompt else got.replace("__main__.", f"{self._rules.module}.")

    def shows(self, want: str) -> bool:
        """Return whether ``want`` agrees with any reading of what the steps printed."""
        return any(self.agrees(want, got) for got in self._readings())

    def shows_all_but_comments(self) -> bool:
        """Return whether the output agrees without the comment lines that surround it.

        Pages put comments with no prompt around an output, where they read as output.
        """
        lines = self._statement.want.splitlines(keepends=True)
        kept = [number for number, line in enumerate(lines) if not is_comment(line)]
        output = lines[kept[0] : kept[-1] + 1] if kept else []
        if not self._rules.is_lenient or output == lines or self._statement.bad_flag:
            return False
        return self.shows("".join(output))

    def shows_all_but_warnings(self) -> bool:
        """Return whether the output agrees without the warnings that the page shows in it."""
        return self._rules.is_lenient and any(
            map(self.shows, without_warnings(self._statement.want))
        )

    def gave_the_warnings(self) -> bool:
        """Return whether the statement gave each warning that the page shows."""
        given = [*self._step.warnings, self._step.deprecation.partition("\n")[0]]
        shown = WARNING.findall(self._statement.want)
        return all(any(self.agrees(f"{want}\n", f"{got}\n") for got in given) for want in shown)

    def mismatch(self, unchecked: list[str]) -> WrongOutput | None:
        """Return the wrong output, if any, and add to ``unchecked`` what was not compared."""
        statement, step, rules = self._statement, self._step, self._rules
        may_show_more = statement.more and not step.error and rules.is_lenient
        if may_show_more and self.shows(statement.want + statement.more):
            return None
        if statement.more:
            unchecked.append("text after a blank line is not compared")
        mismatch = self._difference() if statement.want or rules.exact else None
        if not mismatch or step.error:
            return mismatch
        if (statement.is_apart or statement.may_be_silent) and not step.output:
            # Doctest takes the text for prose, as it may be. Or nothing has called the function.
            unchecked.append(NOT_COMPARED)
        elif statement.is_quoted:
            # The project's tests may rewrite what they put there, as with a formatter.
            unchecked.append("a string under a print is not what was printed")
        elif self.shows_all_but_comments():
            unchecked.append("comments beside an output are not compared")
        elif not self.shows_all_but_warnings():
            return mismatch
        elif not self.gave_the_warnings():
            # Python gives a warning only once, and some only when it collects garbage.
            unchecked.append("a warning that is shown was not given here")
        return None

    def _difference(self) -> WrongOutput | None:
        """Return how the output or exception differs from the expected one, or None."""
        statement, step = self._statement, self._step
        if step.accepted:
            return None
        if step.error:
            return self._exception_mismatch(step.error.text)
        wants = [statement.want, *filter(None, [statement.verbatim])]
        if step.accepted is None and any(map(self.shows, wants)):
            return None
        return WrongOutput(statement, statement.want, self._nearest(statement.want))

    def _exception_mismatch(self, raised: str) -> WrongOutput | None:
        statement, rules = self._statement, self._rules
        before, expected = statement.traceback or ("", "")
        ignore_detail = "IGNORE_EXCEPTION_DETAIL" in statement.flags.on
        if self._step.accepted is False or not same_exception(
            expected, raised, self.agrees, ignore_detail, rules.exact
        ):
            if rules.is_lenient:
                raised = with_expected_path(expected, raised)
            return WrongOutput(statement, expected, raised, raised=True)
        if before and not self.shows(before):
            return WrongOutput(statement, before, self._nearest(before))
        return None

    def _readings(self) -> list[str]:
        """Return the texts that the expected output may stand for, with doctest's first."""
        *earlier, last = self._steps
        if not self._rules.is_lenient:
            return [last.output]
        printed = "".join(step.printed for step in earlier)
        readings = [last.logged, last.printed, last.displayed, last.pretty]
        readings += ["".join(step.output for step in self._steps)]
        readings += ["".join(step.logged or step.output for step in self._steps)]
        readings += [printed + last.output, printed + last.printed]
        return list(dict.fromkeys([last.output, *filter(None, readings)]))

    def _nearest(self, want: str) -> str:
        """Return the reading that shares the most lines with ``want``, preferring doctest's."""
        lines = _lines(want)
        first, *others = self._readings()
        readings = [first or self._step.logged, *others]
        return max(readings, key=lambda got: (lines & _lines(got)).total())


def _lines(text: str) -> Counter[str]:
    return Counter("".join(line.split()) for line in text.splitlines() if line.strip())
