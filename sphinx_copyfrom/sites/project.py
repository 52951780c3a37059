"""Read the settings for a project's files outside any Sphinx site."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ..core.folders import short_path
from ..model.setting_lines import line_of_setting
from ..model.settings import EVERY_LIBRARY, PREFIX, SettingError, Settings, read_settings
from .site import Site, UsageError


def tool_settings(root: Path) -> dict[str, Any]:
    """Return the table ``[tool.copyfrom]``, under the names that ``conf.py`` would use."""
    file = root / "pyproject.toml"
    try:
        tools = tomllib.loads(file.read_text("utf-8-sig")).get("tool", {}) if file.is_file() else {}
        table = tools.get("copyfrom", {})
        if not isinstance(table, dict):
            raise UsageError(f"{short_path(str(file))}: tool.copyfrom must be a table.")
        values = {PREFIX + name.replace("-", "_"): value for name, value in table.items()}
        return _with_absolute_paths(values, root)
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise UsageError(f"{short_path(str(file))}: {error}") from None
    except SettingError as error:
        message = str(error).replace(PREFIX, "")
        message = message.replace("True or False (1 or 0 with -D)", "a boolean")
        where = _place_of(file, "copyfrom", *_keys_in(message))
        raise UsageError(f"{where}: [tool.copyfrom] {message}") from None


def _with_absolute_paths(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Validate the values and make their paths absolute, for a ``conf.py`` that lies elsewhere."""
    settings = read_settings(values, folder)
    for name in ("baseline", "compare_to"):
        if PREFIX + name in values:
            values[PREFIX + name] = getattr(settings, name)
    for name, keys in values.get(f"{PREFIX}libraries", {}).items():
        keys |= {
            key: getattr(settings.library(name), key)
            for key in {"python", "path", "source"} & {*keys}
        }
    return values


def located(error: SettingError, conf: Path, overrides: Collection[str] = ()) -> str:
    """Return a wrong setting's message, after the line of ``conf.py`` or the ``-D`` at fault."""
    message = str(error)
    if not message.startswith(PREFIX):
        return message
    if _keys_in(message)[0] in overrides:
        return f"-D {message}"
    return f"{_place_of(conf, *_keys_in(message))}: {message}"


def _keys_in(message: str) -> list[str]:
    """Return the name of the setting that a message starts with, and the keys that follow it."""
    return re.findall(r"[^\[\]']+", re.split(r"[ :]", message)[0])


def _place_of(file: Path, *keys: str) -> str:
    """Return a file's name, with the line that has the last key that can be found in turn."""
    try:
        lines = file.read_text("utf-8-sig", "replace").split("\n")
    except OSError:
        lines = []
    number = line_of_setting(lines, *keys)
    return short_path(str(file)) + (f":{number}" if number else "")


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
    """Return ``copyfrom_libraries`` with one interpreter for all.

    Another release, whose key has a label, keeps its own. A wrong value stays as it is.
    """
    if not isinstance(libraries, dict):
        return libraries
    return {
        name: {**keys, "python": python}
        if isinstance(keys, dict) and "@" not in str(name)
        else keys
        for name, keys in {EVERY_LIBRARY: {}, **libraries}.items()
    }


def conf_folder_of(root: Path) -> Path | None:
    """Return the folder of the ``conf.py`` whose settings apply to the project's other files."""
    confs = (file for pattern in ("doc*/conf.py", "doc*/*/conf.py") for file in root.glob(pattern))
    relevant_setting = re.compile(rb"copyfrom_[a-z_]+ *[=:]|sphinx_copyfrom\.|doctest_global_setup")
    found = (file.parent for file in sorted(confs) if relevant_setting.search(file.read_bytes()))
    return None if tool_settings(root) else next(found, None)
