"""Say in a few lines why a site's ``conf.py`` or its build has failed."""

from __future__ import annotations

import os
import sysconfig
import traceback

import docutils
import sphinx
from sphinx.errors import SphinxError

from ...core import mirror
from ...core.trees import in_packages_folder
from ...model.findings import shorten

_MOST_LINES = 6


def root_cause(error: BaseException) -> BaseException:
    """Return the exception that started a chain of exceptions."""
    inner = error.__cause__ or getattr(error, "orig_exc", None)
    return root_cause(inner) if inner else error


def cause_of(error: BaseException) -> str:
    """Return Sphinx's message without its tracebacks, and the first exception with its place."""
    first, lines = root_cause(error), []
    if isinstance(error, SphinxError):
        lines = str(error).partition("Traceback (most")[0].strip().split("\n")
    if not isinstance(first, SphinxError):
        lines += "".join(traceback.format_exception_only(first)).strip().split("\n")[-3:]
        frames = traceback.extract_tb(first.__traceback__)
        site_frames = [frame for frame in frames if not _is_machinery(frame.filename)]
        lines += [f"Raised at {mirror.original(f.filename)}:{f.lineno}" for f in site_frames[-1:]]
    lines = [shorten(line, 1000) for line in lines if line.strip()][:_MOST_LINES]
    if isinstance(first, ImportError):
        lines.append("Install what the site's own build needs.")
    return "\n".join(lines)


def _is_machinery(path: str) -> bool:
    """Return whether a file belongs to Python, Sphinx, docutils or this runner."""
    is_standard = path.startswith(sysconfig.get_path("stdlib")) and not in_packages_folder(path)
    folders = (*sphinx.__path__, *docutils.__path__, os.path.dirname(__file__))
    if path.startswith(os.path.join(*sphinx.__path__, "ext")):  # It shows which extension failed.
        return False
    return is_standard or path.startswith(("<", *(folder + os.sep for folder in folders)))
