"""Print the command's own messages. They go to stderr, so that stdout has only results."""

from __future__ import annotations

import sys

from ..core.text import printable


def say(text: str) -> None:
    from ..report.github import escape_commands  # Most runs have nothing to say.

    print(escape_commands(printable(text)), file=sys.stderr, flush=True)


def print_error(error: Exception) -> None:
    """Say why the command cannot go on, or cannot check one of its sites."""
    say(f"sphinx-copyfrom: {error}")
