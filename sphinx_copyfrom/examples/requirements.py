"""Parse the requirements of ``+REQUIRES(...)`` and ``:requires:``, and test them."""

from __future__ import annotations

import os
import re
import sys

from ..core.names import plain
from ..library.library import Library
from ..model.findings import MalformedError, shorten
from ..model.settings import Settings

_PLATFORMS = ("linux", "darwin", "win32", "posix", "nt")
_REQUIREMENT = re.compile(
    rf"env:\w+(?:[=!]=\S*)?|module:[^\W\d]\w*(?:\.\w+)*|--[\w-]+|{'|'.join(_PLATFORMS)}"
)


def parse_requirements(text: str) -> tuple[str, ...]:
    """Parse the argument of ``+REQUIRES(...)`` or ``:requires:``, or raise ``MalformedError``."""
    items = []
    for written in plain(text).split(","):
        kind, colon, name = "".join(written.split()).strip("'\"").partition(":")
        items.append(kind.lower() + colon + name)
        if not _REQUIREMENT.fullmatch(items[-1]):
            raise MalformedError(
                f"'{shorten(written.strip())}' is not a requirement.\nExpected env:NAME, "
                f"env:NAME==value, module:name, or one of {', '.join(_PLATFORMS)}."
            )
    return tuple(dict.fromkeys(items))


def is_met(requirement: str, settings: Settings, library: Library) -> bool:
    """Return whether the required module, platform or environment variable is there."""
    kind, _, name = requirement.partition(":")
    if kind == "module":
        return library.has_module(name)
    if kind != "env":
        # xdoctest's "--flag" asks for a command-line switch, which a build never has.
        return kind in (sys.platform, os.name)
    if test := re.fullmatch(r"(\w+)([=!])=(.*)", name):
        return (os.environ.get(test[1]) == test[3]) == (test[2] == "=")
    capabilities = {capability.lower() for capability in settings.capabilities}
    return name.lower() in capabilities or bool(os.environ.get(name))
