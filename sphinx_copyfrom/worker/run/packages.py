"""Detect that code has failed only because a package is not installed."""

from __future__ import annotations

import re

from ..dependencies.installs import distribution_of
from ..protocol.run import Absent


def absent(error: BaseException, library: str) -> Absent | None:
    """Return the missing package that caused an error, or None.

    This follows the chain of causes, because libraries often raise a new ``ImportError`` from the
    one that names the package.
    """
    cause: BaseException | None = error
    for _ in range(10):
        if isinstance(cause, ModuleNotFoundError) and cause.name and "." not in cause.name:
            return Absent(cause.name, _extra_with(cause.name, library))
        if not isinstance(cause, ImportError):
            break
        cause = cause.__cause__ or cause.__context__
    return None


def _extra_with(package: str, library: str) -> str:
    """Return the library's extra that requires a package, as ``name[extra]``, or ""."""
    if library == "builtins" or not (distribution := distribution_of(library)):
        return ""
    for requirement in distribution.requires or ():
        found = re.match(r"""([\w.-]+).*\bextra *== *['"](.+?)['"]""", requirement)
        if found and _normalize(found[1]) == _normalize(package):
            return f"{distribution.metadata['Name']}[{found[2]}]"
    return ""


def _normalize(name: str) -> str:
    """Normalize a name, so that PyYAML matches ``yaml`` and python-dateutil ``dateutil``."""
    return re.sub(r"^py(?:thon)?|[-_.]", "", name.lower())
