"""Tell a statement that fails because it only illustrates from one that is wrong.

An excuse is sought only after a failure, so what passes stays passed.
"""

from __future__ import annotations

import ast
import contextlib
import re
from collections.abc import Container

from ..core.pysource import parse
from ..model import guesses
from ..model.guesses import Excuse
from ..worker.identifiers import identifiers
from ..worker.protocol.run import Step
from .consequences import defined_by
from .session import Example, Role
from .statements import Statement

#: Errors that say that a name or a call is wrong, whatever the values of the arguments.
_WRONG_USE = re.compile(
    r"(?:Name|Import|ModuleNotFound|Syntax)Error|AttributeError: (?!'ellipsis')"
    r"|TypeError: .*(?:keyword|positional) argument"
)
#: Python names the module of every exception's class that is not built in.
_NOT_BUILT_IN = re.compile(r"\w+(?:\.\w+)+(?::|$)")


class Excuses:
    """Finds the excuses of a session's statements. Give it each statement that passes, in order."""

    def __init__(self, libraries: Container[str]) -> None:
        self._libraries = libraries
        #: The names whose objects come from a block that ran only for the sake of later ones.
        self._sketched: set[str] = set()

    def passed(self, example: Example, statement: Statement) -> None:
        """Record where the objects that a statement makes come from."""
        is_sketch = example.role is Role.CONTEXT and statement.is_script
        if is_sketch or self._sketched:
            is_derived = is_sketch or self._uses_a_sketch(statement)
            defined = defined_by(statement.code)
            self._sketched.difference_update(defined)
            self._sketched.update(n for n, module in defined.items() if is_derived and not module)

    def of(self, example: Example, statement: Statement, step: Step) -> Excuse | None:
        """Return why a statement's failure is no fault of the page, or None if it is one."""
        if not example.may_illustrate:
            return None
        if example.transcript or not step.error:
            return example.transcript
        if step.awaits_input:
            return Excuse("it waits for the user's input")
        if "'await' outside function" in statement.want:
            return Excuse("it shows a prompt that does not allow `await`, as ours does")
        if step.absent and self._is_the_readers(package := step.absent.package, statement):
            return guesses.READERS_PACKAGE.excuse(f"'{package}' stands for the reader's own code")
        if _WRONG_USE.match(step.error.text):
            return None
        if placeholder := _placeholder_in(statement.code):
            return guesses.PLACEHOLDER_ARGUMENT.excuse(f"{placeholder} is a placeholder")
        if _NOT_BUILT_IN.match(step.error.text) and self._uses_a_sketch(statement):
            reason = "it uses objects from a block without prompts, which may lack their set-up"
            return guesses.SKETCHED_SETUP.excuse(reason)
        return None

    def _is_the_readers(self, package: str, statement: Statement) -> bool:
        is_named = package in re.findall(r"\w+", statement.code) and package not in self._libraries
        return is_named and bool(guesses.READERS_PACKAGE.pattern.fullmatch(package))

    def _uses_a_sketch(self, statement: Statement) -> bool:
        return not self._sketched.isdisjoint(identifiers(statement.code).read)


def _placeholder_in(code: str) -> str:
    """Return the first argument of a call that only stands for a value, or "" if none does."""
    values: list[ast.expr] = []
    with contextlib.suppress(SyntaxError):
        for call in ast.walk(parse(code)):
            if isinstance(call, ast.Call):
                values += [*call.args, *(keyword.value for keyword in call.keywords)]
    for value in values:
        match value:
            case ast.List(items) | ast.Set(items) | ast.Dict(values=items):
                values += items
            case ast.Constant(text) if text is ... or (
                isinstance(text, str) and guesses.PLACEHOLDER_ARGUMENT.pattern.fullmatch(text)
            ):
                return ast.unparse(value)
    return ""
