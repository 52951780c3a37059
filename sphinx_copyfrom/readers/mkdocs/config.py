"""Read ``mkdocs.yml`` without MkDocs, and without running its tags or its hooks."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import files
from ...core.pyproject import nested
from ...model.findings import MalformedError

FILE_NAMES = ("mkdocs.yml", "mkdocs.yaml")


class ConfigError(ValueError):
    """A ``mkdocs.yml`` cannot be used. The message has its path and the reason."""


@dataclass(frozen=True)
class MkDocsSite:
    config: Path
    #: The folder of its pages.
    docs_dir: Path
    #: Where its extensions look for included files, and where mkdocstrings looks for packages.
    include_folders: tuple[Path, ...]
    import_folders: tuple[Path, ...]


def config_in(folder: Path) -> Path | None:
    """Return the folder's ``mkdocs.yml``, if it has one."""
    return next(filter(os.path.isfile, (folder / name for name in FILE_NAMES)), None)


def read_site(config: Path) -> MkDocsSite:
    """Return what a ``mkdocs.yml`` says. Raises ``ConfigError``."""
    values, folder = _with_inherited(config, ()), config.parent
    # "!ENV [NAME, default]" ends with its default.
    docs_dir = (folder / (_strings(values.get("docs_dir")) or ["docs"])[-1]).resolve()
    if not docs_dir.is_dir():
        raise ConfigError(
            f"{config}: its folder of pages, {docs_dir}, does not exist. Correct docs_dir."
        )
    extensions = _by_name(values.get("markdown_extensions")).values()
    bases = [base for options in extensions for base in _strings(nested(options, "base_path"))]
    mkdocstrings = _by_name(values.get("plugins")).get("mkdocstrings")
    paths = _strings(nested(mkdocstrings, "handlers", "python", "paths"))

    def resolved(name: str) -> Path:
        """Return a folder. MkDocs' "!relative" tag names two folders by variables."""
        return (
            folder / name.replace("$config_dir", ".").replace("$docs_dir", str(docs_dir))
        ).resolve()

    include_folders = (*map(resolved, bases), folder, docs_dir)
    return MkDocsSite(config, docs_dir, include_folders, tuple(map(resolved, paths)))


def load_yaml(text: str) -> Any:
    """Return YAML as strings, lists and dicts, whatever its tags say. Raises ``MalformedError``."""
    import yaml  # Only a site that has any needs it.

    try:
        return yaml.load(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise MalformedError(f"{error.context or ''} {error.problem}".strip(), line) from None
    except (yaml.YAMLError, RecursionError) as error:
        reason = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise MalformedError(" ".join(reason.split())) from None


def _with_inherited(config: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    try:
        loaded = load_yaml(config.read_text("utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{config} cannot be read, since {files.reason(error)}.") from None
    except UnicodeError:
        raise ConfigError(f"{config} cannot be read, since it is not UTF-8. Convert it.") from None
    except MalformedError as error:
        raise ConfigError(
            f"{config}:{error.line + 1}: this is not YAML: {error}. Correct it."
        ) from None
    values: dict[str, Any] = loaded or {}
    if not isinstance(values, dict):
        raise ConfigError(f"{config}: expected settings, as in 'site_name: My library'.")
    for name in _strings(values.get("INHERIT")):
        parent = (config.parent / name).resolve()
        if parent in children:
            raise ConfigError(f"{config}: INHERIT leads in a circle. Remove it from one file.")
        inherited = _with_inherited(parent, (*children, parent))
        for key in ("markdown_extensions", "plugins"):
            values[key] = _by_name(inherited.get(key)) | _by_name(values.get(key))
        values = inherited | values
    return values


def _by_name(listed: object) -> dict[str, Any]:
    """Return the options of extensions or plug-ins, which may be given as a list or a dict."""
    items = listed if isinstance(listed, list) else [listed]
    return {
        name: options for item in items if isinstance(item, dict) for name, options in item.items()
    }


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item and "\0" not in item]
