"""Tell when code fails only because a package is not installed."""

from __future__ import annotations

import re

from ..dependencies.installs import distribution_of
from ..protocol.run import Absent


def absent(error: BaseException, library: str) -> Absent | None:
    """Libraries often raise an ``ImportError`` of their own from the one that names the package."""
    cause: BaseException | None = error
    for _ in range(10):
        if isinstance(cause, ModuleNotFoundError) and cause.name and "." not in cause.name:
            return Absent(cause.name, _extra_with(cause.name, library))
        if not isinstance(cause, ImportError):
            break
        cause = cause.__cause__ or cause.__context__
    return None


def _extra_with(package: str, library: str) -> str:
    if library == "builtins" or not (owner := distribution_of(library)):
        return ""
    for requirement in owner.requires or ():
        found = re.match(r"""([\w.-]+).*\bextra *== *['"](.+?)['"]""", requirement)
        if found and _plain(found[1]) == _plain(package):
            return f"{owner.metadata['Name']}[{found[2]}]"
    return ""


def _plain(name: str) -> str:
    """PyYAML gives ``yaml``, and python-dateutil ``dateutil``."""
    return re.sub(r"^py(?:thon)?|[-_.]", "", name.lower())
