"""Turn an exception into data that can be sent to the build."""

from __future__ import annotations

import itertools
import traceback

from .paths import WORKER_FOLDER
from .protocol.jobs import Raised

_MAX_CHARACTERS = 100_000


def summary(error: BaseException) -> Raised:
    """Return the exception's text as doctest words it, and the last frame outside the worker."""
    lines = traceback.format_exception_only(type(error), error)
    if isinstance(error, SyntaxError):
        # Doctest leaves out the quoted source and the caret.
        lines = list(itertools.dropwhile(lambda line: line.startswith(" "), lines))
    frames = [
        (frame.f_code.co_filename, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith((WORKER_FOLDER, "<frozen "))
    ]
    if isinstance(error, SyntaxError) and error.filename:
        frames.append((error.filename, error.lineno or 1, "<module>"))
    return Raised(
        "".join(lines)[:_MAX_CHARACTERS],
        "{}:{}, in {}".format(*frames[-1]) if frames else "",
        isinstance(error, SystemExit),
        tuple(base.__name__ for base in type(error).__mro__),
    )
