"""What the commands share: a project's settings, and a way to print findings."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.findings import Finding
from ..core.settings import SettingError, Settings, read_settings
from ..core.text import printable


class UsageError(Exception):
    """The command cannot start."""


def load_settings(confdir: Path | None) -> tuple[Settings, dict[str, Any]]:
    """Our settings, and all the names that ``conf.py`` sets. A command keeps no cache."""
    if confdir is None:
        # As `python` would: a package in the working directory can be named.
        sys.path.append(os.getcwd())
        return Settings(), {}
    from sphinx.config import eval_config_file
    from sphinx.errors import ConfigError
    from sphinx.util.tags import Tags

    file = confdir.absolute() / "conf.py"
    if not file.is_file():
        raise UsageError(f"{file} does not exist. -c takes the folder that holds conf.py.")
    try:
        values = eval_config_file(file, Tags())
        # Not a Sphinx application: other extensions would write files and fetch inventories.
        for name in values.get("extensions", ()):
            if name.startswith("sphinx_copyfrom."):
                values = importlib.import_module(f"{name}.defaults").with_defaults(values)
        return replace(read_settings(values, file.parent), cache_dir=""), values
    except (ConfigError, SettingError, ImportError) as error:
        raise UsageError(f"{file}: {error}") from None


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print(printable(f"{finding.message} [copyfrom.{finding.kind}]"))
