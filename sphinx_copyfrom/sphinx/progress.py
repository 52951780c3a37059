"""Show progress through Sphinx's log: each item on a terminal, and a few lines in a file."""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Iterable, Iterator

from sphinx.util import logging

from ..library.environment import Progress
from ..report import terminal

logger = logging.getLogger("sphinx_copyfrom")
_LOG_LINES = 4
#: Some services end a job that has been silent for a few minutes.
_MOST_SILENT_SECONDS = 60


class LoggedProgress(Progress):
    """Reports the progress of the checks through Sphinx's logger."""

    def note(self, what: str) -> None:
        logger.verbose("%s", f"{what}... ")

    def track(self, names: Iterable[str], what: str, count: int) -> Iterator[str]:
        return (_on_terminal if sys.stdout.isatty() else _in_log)(names, what, count)

    def notice(self, text: str) -> None:
        logger.info("%s", terminal.notice(text))


def _on_terminal(names: Iterable[str], what: str, count: int) -> Iterator[str]:
    logger.info("%s", f"{what}... [0/{count}]", nonl=True)
    try:
        for done, name in enumerate(names, 1):
            logger.info(
                "%s", terminal.overwriting_line(f"{what}... [{done}/{count}] {name}"), nonl=True
            )
            yield name
    finally:
        logger.info("")


def _in_log(names: Iterable[str], what: str, count: int) -> Iterator[str]:
    logger.info("%s", f"{what}... [0/{count}]")
    step = max(25, math.ceil(count / _LOG_LINES))
    logged_at = time.monotonic()
    for done, name in enumerate(names, 1):
        line = terminal.in_log(f"{what}... [{done}/{count}] {name}")
        if done % step == 0 or done == count or time.monotonic() - logged_at > _MOST_SILENT_SECONDS:
            logger.info("%s", line)
            logged_at = time.monotonic()
        else:
            logger.verbose("%s", line)
        yield name
