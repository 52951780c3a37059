"""Progress: each item by name on a terminal, and a few lines in a log."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Iterable, Iterator

from sphinx.util import logging

from ..core.text import printable
from ..model.findings import shorten
from ..report import github

logger = logging.getLogger("sphinx_copyfrom")

_LOG_LINES = 4
#: Some services end a job that has been silent for a few minutes.
_MOST_SILENT_SECONDS = 60
_CLEAR = "\r\x1b[K"


def show(names: Iterable[str], what: str, count: int) -> Iterator[str]:
    """Yields each name as soon as it comes."""
    return (_on_terminal if sys.stdout.isatty() else _in_log)(names, what, count)


def note(what: str) -> None:
    """For work that is not counted. The commands show the last such line of their log."""
    logger.verbose("%s", f"{what}... ")


def _on_terminal(names: Iterable[str], what: str, count: int) -> Iterator[str]:
    logger.info("%s", f"{what}... [0/{count}]", nonl=True)
    try:
        for done, name in enumerate(names, 1):
            logger.info("%s", over_the_last(f"{what}... [{done}/{count}] {name}"), nonl=True)
            yield name
    finally:
        logger.info("")


def _in_log(names: Iterable[str], what: str, count: int) -> Iterator[str]:
    logger.info("%s", f"{what}... [0/{count}]")
    step, spoke = max(25, -(-count // _LOG_LINES)), time.monotonic()
    for done, name in enumerate(names, 1):
        line = in_log(f"{what}... [{done}/{count}] {name}")
        if done % step == 0 or done == count or time.monotonic() - spoke > _MOST_SILENT_SECONDS:
            logger.info("%s", line)
            spoke = time.monotonic()
        else:
            logger.verbose("%s", line)
        yield name


def over_the_last(line: str) -> str:
    width = shutil.get_terminal_size().columns - 1  # A line that wraps cannot be written over.
    return _CLEAR + shorten(_one_line(line), max(width, 20))


def in_log(line: str) -> str:
    return github.defused(shorten(_one_line(line), 140))


def _one_line(name: str) -> str:
    return " ".join(printable(name).split())
