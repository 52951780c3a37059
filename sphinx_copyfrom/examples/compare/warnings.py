"""Find the warnings in an expected output, which Python writes to ``sys.stderr``."""

from __future__ import annotations

import re

#: A warning as Python prints it, with its file and line.
WARNING = re.compile(r"^[ \t]*\S.*?:\d+: (\w*Warning: .*)\n", re.MULTILINE)
_WITH_SOURCE = re.compile(WARNING.pattern + r"(?:.*\n)?", re.MULTILINE)
_WITH_INDENTED = re.compile(WARNING.pattern + r"(?:[ \t].*\n)*", re.MULTILINE)


def without_warnings(want: str) -> list[str]:
    """Return the readings of an output less its warnings, each of which may quote its source."""
    if not WARNING.search(want):
        return []
    return [pattern.sub("", want) for pattern in (WARNING, _WITH_SOURCE, _WITH_INDENTED)]
