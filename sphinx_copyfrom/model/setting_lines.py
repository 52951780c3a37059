"""Find the line at which ``conf.py`` or ``pyproject.toml`` gives a setting."""

from __future__ import annotations

import re
from collections.abc import Sequence


def line_of_setting(lines: Sequence[str], *keys: str) -> int:
    """Return the line, from 1, of the last of these nested keys that is found. With none, 0.

    Each key is looked for from the line of the key before it. The last may be an item of a list.
    """
    number = 0
    for key in keys:
        word = re.escape(key).replace("_", "[-_]")
        # It stands in quotes, or is bare and has a value, a type or further keys after it.
        has_key = re.compile(
            rf"""[^#]*(?:(["']){word}\1|(?<![\w-]){word} *(?:[:=.[\]]|\+=))"""
        ).match
        later = range(max(number, 1), len(lines) + 1)
        number = next((n for n in later if has_key(lines[n - 1])), number)
    return number
