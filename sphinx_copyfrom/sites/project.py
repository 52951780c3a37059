"""What the commands share: a project's settings, and a way to print findings."""

from __future__ import annotations

import importlib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..core import mirror
from ..core.text import printable
from ..model.findings import Finding
from ..model.settings import PREFIX, SettingError, read_settings


class UsageError(Exception):
    """The command cannot start."""


def conf_values(confdir: Path) -> dict[str, Any]:
    """Run ``conf.py``, check our settings, and return all the names that it sets."""
    from sphinx.config import eval_config_file
    from sphinx.errors import ConfigError
    from sphinx.util.tags import Tags

    from ..sphinx.runner.failures import cause_of

    file = confdir.absolute() / "conf.py"
    named = mirror.original(str(file))
    try:
        values = eval_config_file(file, Tags())
        # Not a Sphinx application: other extensions would write files and fetch inventories.
        for name in values.get("extensions", ()):
            if name.startswith("sphinx_copyfrom."):
                values = importlib.import_module(f"{name}.defaults").with_defaults(values)
        read_settings(values, file.parent)
        return values
    except ConfigError as error:
        raise UsageError(f"{named}: {cause_of(error)}".replace("\n", "\n  ")) from None
    except (SettingError, ImportError) as error:
        raise UsageError(f"{named}: {error}") from None


def tool_settings(root: Path) -> dict[str, Any]:
    """The table ``[tool.copyfrom]``, under the names that ``conf.py`` would use."""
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
        said = str(error).replace(PREFIX, "").replace("True or False (1 or 0 with -D)", "a boolean")
        raise UsageError(f"{file}: [tool.copyfrom] {said}") from None


def _with_absolute_paths(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Validated, and with the same meaning in a build whose ``conf.py`` lies elsewhere."""
    settings = read_settings(values, folder)
    for name in ("baseline", "compare_to"):
        if PREFIX + name in values:
            values[PREFIX + name] = getattr(settings, name)
    for name, keys in values.get(f"{PREFIX}libraries", {}).items():
        keys |= {
            key: getattr(settings.library(name), key) for key in {"python", "source"} & {*keys}
        }
    return values


def conf_folder_of(root: Path) -> Path | None:
    """The site of a project, if its settings are those for the project's other files too."""
    confs = (file for pattern in ("doc*/conf.py", "doc*/*/conf.py") for file in root.glob(pattern))
    telling = re.compile(rb"copyfrom_[a-z_]+ *[=:]|sphinx_copyfrom\.|doctest_global_setup")
    found = (file.parent for file in sorted(confs) if telling.search(file.read_bytes()))
    return None if tool_settings(root) else next(found, None)


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        print(printable(f"{finding.message} [copyfrom.{finding.kind}]"))
