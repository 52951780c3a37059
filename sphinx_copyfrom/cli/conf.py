"""Read a ``conf.py`` for the commands that build nothing, without letting it change the project."""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..core.trees import project_of
from ..model.settings import Settings, read_settings
from ..sites.site import UsageError

if TYPE_CHECKING:
    from ..sites.site import Site

_SPHINX_SETTINGS = (
    "extensions",
    "source_suffix",
    "source_encoding",
    "exclude_patterns",
    "language",
)


@dataclass(frozen=True)
class Conf:
    """The values of a ``conf.py`` that the commands need."""

    #: The ``copyfrom_*`` settings. They name no cache folder, since these commands keep no cache.
    settings: Settings = field(default_factory=Settings)
    #: Sphinx's settings that tell which files are pages, and how they are read.
    values: dict[str, Any] = field(default_factory=dict)

    def plugin_command(self, name: str) -> Callable[..., Any] | None:
        """Return the function of a plug-in's command. The site's own plug-ins come first."""
        from ..plugins import installed_plugins

        for plugin in reversed(installed_plugins(self.values.get("extensions", ()))):
            if name in plugin.commands:
                return cast("Callable[..., Any]", pkgutil.resolve_name(plugin.commands[name]))
        return None


def read_conf(confdir: Path | None) -> Conf:
    """Return the settings, and adopt the ``sys.path`` and the variables that ``conf.py`` sets."""
    if confdir is None:
        # As under `python`, a package in the working directory can be imported.
        sys.path.append(os.getcwd())
        return Conf()
    from ..sites.site import Site
    from ..sphinx.runner.process import in_own_process

    confdir = confdir.resolve()
    if not (file := confdir / "conf.py").is_file():
        raise UsageError(f"{file} does not exist. -c takes the folder that holds conf.py.")
    site = Site(project_of(confdir), confdir, confdir, is_quiet=True)
    conf, sys.path[:], variables = in_own_process(_evaluated, site)
    os.environ.update(variables)
    return conf


def _evaluated(site: Site, progress: object) -> tuple[Conf, list[str], dict[str, str]]:
    """Run ``conf.py``. Return its values, ``sys.path`` and the changed environment variables."""
    from ..sphinx.runner import conf_copy

    before = dict(os.environ)
    values = conf_copy.evaluate(site)
    settings = replace(read_settings(values, site.confdir), cache_dir="")
    conf = Conf(settings, {name: values[name] for name in _SPHINX_SETTINGS if name in values})
    return conf, sys.path, dict(os.environ.items() - before.items())
