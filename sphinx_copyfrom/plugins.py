"""Find the plug-ins that add checks, through their entry points."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from .checks import built_in
from .engine.check import Check
from .engine.registry import Registry
from .model.kinds import Kind
from .model.settings import SettingError

#: A plug-in of the first group is always in use. One of the second is named after a Sphinx
#: extension, and is in use only where ``conf.py`` lists that extension.
GROUP, SITE_GROUP = "sphinx_copyfrom.plugins", "sphinx_copyfrom.site_plugins"


@dataclass(frozen=True)
class Plugin:
    """What an entry point names."""

    checks: Sequence[Check[Any, Any]] = ()
    #: "module:function" of a function that is given the Sphinx application, in Sphinx builds only.
    sphinx_setup: str = ""
    #: Returns the values of ``conf.py`` with defaults for the settings that it leaves out.
    defaults: Callable[[Mapping[str, Any]], dict[str, Any]] = dict
    #: By the name of a subcommand, "module:function" of what carries it out.
    commands: Mapping[str, str] = field(default_factory=dict)


class PluginError(SettingError):
    """A plug-in cannot be loaded. The message names it."""


def installed_plugins(extensions: Iterable[str] = ()) -> list[Plugin]:
    """Return the plug-ins of a site that lists these extensions. Raises ``PluginError``."""
    listed = set(extensions)
    chosen = (
        [point for point in _entry_points(SITE_GROUP) if point.name in listed] if listed else []
    )
    return [_load(point) for point in (*_entry_points(GROUP), *chosen)]


def all_checks(plugins: Iterable[Plugin] | None = None) -> Registry:
    """Return the built-in checks with those of the plug-ins, by default of the installed ones."""
    plugins = installed_plugins() if plugins is None else plugins
    return Registry([*built_in(), *(check for plugin in plugins for check in plugin.checks)])


def all_kinds() -> list[Kind]:
    """Return the kinds of every installed plug-in, also of those that only some sites use."""
    return all_checks(installed_plugins(point.name for point in _entry_points(SITE_GROUP))).kinds


@functools.cache
def _entry_points(group: str) -> list[EntryPoint]:
    return sorted(entry_points(group=group), key=lambda point: point.name)


def _load(point: EntryPoint) -> Plugin:
    named = f"The plug-in {point.name} ({point.value})"
    try:
        plugin = point.load()
    except Exception as error:
        raise PluginError(
            f"{named} cannot be loaded: {type(error).__name__}: {error}. Upgrade or uninstall it."
        ) from error
    if not isinstance(plugin, Plugin):
        raise PluginError(f"{named} is no sphinx_copyfrom.api.Plugin. Upgrade or uninstall it.")
    return plugin
