"""The public interface: check documents from a program, or add a check as a plug-in.

Only the names in this module are kept from release to release. The manual's page on plug-ins shows
them at work.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from . import checking
from .engine.check import Check, Context, Entry, SiteFacts
from .engine.skips import Skip
from .library.description import Description, Detail
from .library.environment import Environment, Progress
from .library.libraries import Libraries
from .model.document import (
    CodeBlock,
    Directive,
    Docstring,
    Document,
    DocumentContext,
    Markup,
    Mention,
    Part,
    WrittenSignature,
)
from .model.findings import Finding, Place, Problem, Status
from .model.kinds import Kind
from .model.settings import PREFIX, SettingError, Settings, read_settings
from .plugins import Plugin, all_checks, installed_plugins
from .readers.markdown.reader import read_markdown
from .report.data import Report

__all__ = [
    "Check",
    "CodeBlock",
    "Context",
    "Description",
    "Detail",
    "Directive",
    "Docstring",
    "Document",
    "DocumentContext",
    "Entry",
    "Environment",
    "Finding",
    "Kind",
    "Markup",
    "Mention",
    "Part",
    "Place",
    "Plugin",
    "Problem",
    "Progress",
    "Report",
    "SettingError",
    "Settings",
    "Skip",
    "Status",
    "WrittenSignature",
    "check",
    "read_markdown",
]


def check(
    documents: Iterable[Document],
    settings: Mapping[str, Any] | None = None,
    environment: Environment | None = None,
    progress: Progress | None = None,
    plugins: Iterable[Plugin] = (),
) -> Report:
    """Check documents with every check, and return the finished report.

    ``settings`` have the names that they have under ``[tool.copyfrom]``, and their paths start from
    the working directory. ``plugins`` are used besides the installed ones. Raises ``SettingError``.
    """
    values = {
        PREFIX + name: value for name, value in {"check_all": True, **(settings or {})}.items()
    }
    checks = all_checks([*installed_plugins(), *plugins])
    with Libraries(read_settings(values, Path.cwd()), environment, progress) as libraries:
        return checking.check(documents, libraries, checks, SiteFacts(srcdir=str(Path.cwd())))
