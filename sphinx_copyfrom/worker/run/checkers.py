"""Use the library's ``doctest.OutputChecker``, and the flags that the library registers."""

from __future__ import annotations

import pkgutil
import sys
from typing import Any

from ..protocol.run import Step


def load(name: str) -> Any:
    """Import the checker named ``module:name``, and instantiate it if it is a class."""
    found, path = pkgutil.resolve_name(name), name.partition(":")[2]
    checker = found() if isinstance(found, type) else found
    if not callable(getattr(checker, "check_output", None)):
        raise TypeError(f"{path} has no check_output method, so it is no doctest.OutputChecker")
    return checker


def unregistered(flags: tuple[str, ...]) -> str:
    """Return the first of these flags that is not registered with doctest, or ""."""
    known = getattr(sys.modules.get("doctest"), "OPTIONFLAGS_BY_NAME", ()) if flags else ()
    return next((flag for flag in flags if flag not in known), "")


def bits(flags: tuple[str, ...]) -> int:
    """Return doctest's bit mask for these flags."""
    import doctest  # Slow to import, and most libraries have no checker.

    return sum(map(doctest.register_optionflag, flags))


def accepts(
    checker: Any, want: str, want_error: str | None, flags: int, step: Step, module: str
) -> bool:
    """Return whether the checker accepts a step, when called as doctest's runner would call it."""

    def matches(want: str, got: str) -> bool:
        # Under doctest, what an example defines belongs to the module whose names it sees.
        prefix = f"{module}." if module else ""
        spellings = dict.fromkeys([got, got.replace("__main__.", prefix)])
        return any(checker.check_output(want, text, flags) for text in spellings)

    if step.error is None:
        outputs = [step.output, *filter(None, [step.logged])]
        terminated = (text if not text or text.endswith("\n") else text + "\n" for text in outputs)
        return any(matches(want, text) for text in terminated)
    if not want_error:
        return False
    texts = want_error, step.error.text
    names = (text.partition("\n")[0].partition(":")[0].rpartition(".")[2] for text in texts)
    return matches(*texts) or bool(flags & bits(("IGNORE_EXCEPTION_DETAIL",)) and matches(*names))
