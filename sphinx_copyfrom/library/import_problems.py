"""Word the problem of a library, or of one of its modules, that cannot be imported."""

from __future__ import annotations

import linecache
import re

from ..core.names import without_label
from ..model.findings import Problem, cause_in, quote
from ..model.kinds import IMPORT
from ..worker.protocol.jobs import Ending, Raised
from .outcome import Outcome


def bad_interpreter(library: str, python: str, why: str) -> Problem:
    """Return the problem of a library whose interpreter does not work."""
    return Problem(
        IMPORT,
        f"{library} cannot be imported with {python}: {why}.\n"
        "Name a Python 3.10 or later, with --python or in "
        f"copyfrom_libraries['{library}']['python'].",
        cause=why,
    )


def no_interpreter(key: str) -> Problem:
    """Return the problem of a labelled library whose settings do not say where that release is."""
    return Problem(
        IMPORT,
        f"{key} names another release of {without_label(key)}, but has no interpreter.\n"
        "Install that release in an environment of its own, and set "
        f"copyfrom_libraries['{key}']['python'] to that environment's Python. "
        "Or set 'path' to a folder that holds the release.",
        cause="the release has no interpreter",
    )


def not_installed(library: str, python: str) -> Problem:
    """Return the problem of a library that its interpreter cannot find."""
    error = f"ModuleNotFoundError: No module named '{without_label(library)}'"
    return Problem(
        IMPORT,
        f"{library} cannot be imported with {python}:\n{quote(error)}\n"
        "Check the spelling. Install it, add its folder to sys.path in conf.py, or set "
        f"'python' or 'optional' in copyfrom_libraries['{library}'].",
        cause=error,
    )


def cannot_import(module: str, python: str, error: Raised, outcome: Outcome) -> Problem:
    """Return the problem of a module whose import has failed."""
    lines = [f"{module} cannot be imported with {python}:", quote(error.text)]
    if error.frame:
        lines.append(f"Raised at {error.frame}")
    lines.append(f"Fix the install until `import {module}` works in that interpreter.")
    message, log = (outcome.without_scratch(text) for text in ("\n".join(lines), outcome.log))
    return Problem(
        IMPORT, message, log=log.strip(), cause=cause_in(outcome.without_scratch(error.text))
    )


def quotes_only_its_source(error: Raised) -> bool:
    """Return whether the error only reports a missing module that the failing line names.

    Such an error cannot hold a secret.
    """
    absent = re.fullmatch(r"ModuleNotFoundError: No module named '([\w.]+)'\s*", error.text)
    frame = re.fullmatch(r"(.+):(\d+), in .+", error.frame)
    return bool(absent and frame and absent[1] in linecache.getline(frame[1], int(frame[2])))


def hung(seconds: float) -> Raised:
    """Return the error to report for an import that timed out."""
    return Raised(f"It hung for {seconds:g} s. If it is only slow, raise copyfrom_timeout.")


def sudden_end(outcome: Outcome, seconds: float) -> Raised:
    """Return the error to report for an import that ended without an exception."""
    if outcome.ending is Ending.TIMEOUT:
        return hung(seconds)
    if outcome.ending in (Ending.MEMORY, Ending.OUTPUT):
        return Raised(f"It went past the {outcome.ending.value} limit.")
    return Raised(f"It {outcome.cause}.")
