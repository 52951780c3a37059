"""Tell a statement that fails by its own fault from one that fails because an earlier one did."""

from __future__ import annotations

import ast
import contextlib
import re

from ..core.pysource import parse
from ..worker.identifiers import dotted_name, identifiers
from ..worker.protocol.run import Step

UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_MAGIC = re.compile(r"^[%!]\w.*", re.MULTILINE)
_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
#: Stands for all names, after code whose definitions cannot be known.
EVERY_NAME = "*"


def defined_by(code: str) -> dict[str, str]:
    """Map each name that the code defines to what it imports, or to "" if it is not an import."""
    names: dict[str, str] = {}
    with contextlib.suppress(SyntaxError):
        for node in parse(_MAGIC.sub("", code)).body:
            names |= {node.name: ""} if isinstance(node, _DEFINITIONS) else identifiers(node).bound
    return names


def undefined_in(step: Step) -> str:
    """Return the name in the step's ``NameError``, or "" if it raised none."""
    found = UNDEFINED.match(step.error.text) if step.error else None
    return found[1] if found else ""


class Consequences:
    """Tracks the names that failures leave undefined. Give it a session's statements in order."""

    def __init__(self) -> None:
        #: Maps each name that is missing, or lacks the value that the page gives it, to the reason.
        self._lost: dict[str, str] = {}
        self._passed: list[str] = []
        self._has_failed = False

    def cause_of(self, code: str, step: Step) -> str:
        """Return the earlier failure that excuses this failing statement, or "" if none does."""
        if self._has_failed and step.error and step.error.text.startswith("FileNotFoundError"):
            return "it may need a file that an earlier statement failed to write"
        if not self._lost:
            return ""
        names = identifiers(code).read
        if undefined := undefined_in(step):
            names = [undefined, EVERY_NAME]
        return next((self._lost[name] for name in names if name in self._lost), "")

    def lose(self, why: str, *names: str) -> None:
        """Record that the names are unusable from now on, and why."""
        self._lost |= dict.fromkeys(names, why)

    def failed(self, code: str, step: Step, why: str = "", is_for_effect: bool = False) -> None:
        """Record that a statement failed, so that the names it defines are unusable.

        ``is_for_effect`` says that the statement shows no output. A call is then taken to change
        its object or its arguments, which become unusable too.
        """
        why = why or "it needs what an earlier statement failed to make"
        self.lose(why, *defined_by(code))
        self._has_failed = True
        if undefined := undefined_in(step):
            self._lost.setdefault(undefined, f"it needs '{undefined}', which nothing defines")
        if is_for_effect and (changed := _changed_by(code)):
            made = identifiers(*self._passed).bound
            self.lose(why, *(name for name in changed if made.get(name) == ""))

    def passed(self, code: str) -> None:
        """Record that a statement passed, which restores its names unless it read a lost one."""
        self._passed.append(code)
        if why := self.cause_of(code, Step()):
            self.lose(why, *defined_by(code))
        elif self._lost:
            for name in defined_by(code):
                self._lost.pop(name, None)


def _changed_by(code: str) -> list[str]:
    """Return the names whose objects a statement may change.

    That is ``rows`` in ``rows.clear()``, ``shuffle(rows)``, ``rows[0] = 1`` and ``rows.n = 1``.
    """
    targets: list[ast.expr] = []
    with contextlib.suppress(SyntaxError):
        match parse(code).body:
            case [ast.Expr(ast.Call(called, arguments, keywords))]:
                targets = [*arguments, *(keyword.value for keyword in keywords)]
                targets += [called.value] if isinstance(called, ast.Attribute) else []
            case [ast.Assign([ast.Attribute(target) | ast.Subscript(target)])]:
                targets = [target]
    return [dotted_name(node).partition(".")[0] for node in targets]
