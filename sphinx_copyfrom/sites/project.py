"""Read the settings for a project's files outside any Sphinx site."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..model.settings import EVERY_LIBRARY, PREFIX, SettingError, Settings, read_settings
from .site import Site, UsageError


def tool_settings(root: Path) -> dict[str, Any]:
    """Return the table ``[tool.copyfrom]``, under the names that ``conf.py`` would use."""
    file = root / "pyproject.toml"
    try:
        tools = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}) if file.is_file() else {}
        table = tools.get("copyfrom", {})
        if not isinstance(table, dict):
            raise UsageError(f"{file}: tool.copyfrom must be a table.")
        values = {PREFIX + name.replace("-", "_"): value for name, value in table.items()}
        return _with_absolute_paths(values, root)
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise UsageError(f"{file}: {error}") from None
    except SettingError as error:
        message = str(error).replace(PREFIX, "")
        message = message.replace("True or False (1 or 0 with -D)", "a boolean")
        raise UsageError(f"{file}: [tool.copyfrom] {message}") from None


def _with_absolute_paths(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Validate the values and make their paths absolute, for a ``conf.py`` that lies elsewhere."""
    settings = read_settings(values, folder)
    for name in ("baseline", "compare_to"):
        if PREFIX + name in values:
            values[PREFIX + name] = getattr(settings, name)
    for name, keys in values.get(f"{PREFIX}libraries", {}).items():
        keys |= {
            key: getattr(settings.library(name), key) for key in {"python", "source"} & {*keys}
        }
    return values


def settings_for_files(
    site: Site, conf: Mapping[str, Any] | None = None
) -> tuple[Settings, list[str]]:
    """Return the settings and ``suppress_warnings``. ``conf`` has what a ``conf.py`` has set."""
    values = {f"{PREFIX}check_all": True, **tool_settings(site.root)}
    values |= {name: value for name, value in (conf or {}).items() if name.startswith(PREFIX)}
    if setup := (conf or {}).get("doctest_global_setup"):
        libraries = values.setdefault(f"{PREFIX}libraries", {})
        libraries.setdefault(EVERY_LIBRARY, {}).setdefault("setup", setup)
    values |= {**site.output_settings, **site.overrides}
    if site.python:
        values[f"{PREFIX}libraries"] = with_python(
            values.get(f"{PREFIX}libraries", {}), site.python
        )
    suppressed = site.overrides.get("suppress_warnings", (conf or {}).get("suppress_warnings", ()))
    settings = read_settings(values, site.root if conf is None else site.confdir, site.overrides)
    if isinstance(suppressed, str):
        return settings, suppressed.split(",")
    return settings, list(suppressed or ())


def with_python(libraries: object, python: str) -> object:
    """Return ``copyfrom_libraries`` with one interpreter for all. A wrong value stays as it is."""
    if not isinstance(libraries, dict):
        return libraries
    return {
        name: {**keys, "python": python} if isinstance(keys, dict) else keys
        for name, keys in {EVERY_LIBRARY: {}, **libraries}.items()
    }


def conf_folder_of(root: Path) -> Path | None:
    """Return the folder of the ``conf.py`` whose settings apply to the project's other files."""
    confs = (file for pattern in ("doc*/conf.py", "doc*/*/conf.py") for file in root.glob(pattern))
    relevant_setting = re.compile(rb"copyfrom_[a-z_]+ *[=:]|sphinx_copyfrom\.|doctest_global_setup")
    found = (file.parent for file in sorted(confs) if relevant_setting.search(file.read_bytes()))
    return None if tool_settings(root) else next(found, None)
