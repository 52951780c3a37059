"""Read what a project's ``pyproject.toml`` declares about its distribution."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import mirror
from .trees import is_project_root


@dataclass(frozen=True)
class Metadata:
    """The declarations that pages repeat. What is not declared is empty."""

    name: str = ""
    requires_python: str = ""
    #: The ``module:function`` of each command, or None if only the installed metadata can tell.
    scripts: Mapping[str, str] | None = None


def metadata_above(folder: Path) -> Metadata:
    """Return the metadata of the nearest project that holds a folder."""
    folder = Path(mirror.original(str(folder)))
    for each in filter(is_project_root, (folder, *folder.parents)):
        try:
            declared = tomllib.loads((each / "pyproject.toml").read_text("utf-8-sig"))
        except (OSError, ValueError):
            break
        if project := _table(declared, "project") or _table(declared, "tool", "poetry"):
            return _read(project, _table(declared, "tool", "poetry", "scripts"))
        if (each / ".git").exists() or (each / "setup.py").exists():
            break
    return Metadata()


def _read(project: dict[str, Any], poetry_scripts: dict[str, Any]) -> Metadata:
    listed = poetry_scripts | _table(project, "gui-scripts") | _table(project, "scripts")
    scripts = {name: target for name, target in listed.items() if isinstance(target, str)}
    is_dynamic = "scripts" in str(project.get("dynamic"))
    return Metadata(
        str(project.get("name", "")),
        str(project.get("requires-python", "")),
        None if is_dynamic and not scripts else scripts,
    )


def nested(value: Any, *keys: str) -> Any:
    """Return what nested dicts, as from TOML or YAML, have under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _table(value: Any, *keys: str) -> dict[str, Any]:
    found = nested(value, *keys)
    return found if isinstance(found, dict) else {}
