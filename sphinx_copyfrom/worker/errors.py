"""Exceptions as data."""

from __future__ import annotations

import itertools
import os
import traceback

from .protocol.jobs import Raised

_OURS = os.path.dirname(__file__)
_MOST_CHARACTERS = 100_000


def summary(error: BaseException) -> Raised:
    """The exception as doctest words it, and the last frame that is not ours."""
    lines = traceback.format_exception_only(type(error), error)
    if isinstance(error, SyntaxError):
        # Doctest leaves out the quoted source and the caret.
        lines = list(itertools.dropwhile(lambda line: line.startswith(" "), lines))
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((_OURS, "<frozen "))
    ]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1, "<module>"))
    return Raised(
        "".join(lines)[:_MOST_CHARACTERS],
        "{}:{}, in {}".format(*frames[-1]) if frames else "",
        isinstance(error, SystemExit),
    )
