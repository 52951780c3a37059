"""Turn Sphinx's configuration into ``Settings``."""

from __future__ import annotations

import traceback
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.util import logging

from ..core import folders, mirror
from ..core.text import printable
from ..model.settings import CHECKS, PREFIX, SettingError, Settings, defaults, read_settings
from ..report import render
from ..sites.project import located
from ..sites.site import UsageError
from .state import Reading, extension_of, readings

#: These settings decide what reading records, so a change to one has the pages read again.
READ_WITH_PAGES = tuple(PREFIX + name for name in (*CHECKS, "history"))


def given(config: Config) -> dict[str, object]:
    """Return what ``conf.py`` and ``-D`` set, with the misspelt names that Sphinx would ignore."""
    # Sphinx has no public list of the names that conf.py sets but nobody has registered.
    values = {**config._raw_config, **config.overrides}
    return {name: value for name, value in values.items() if name.startswith(PREFIX)}


def refuse(app: Sphinx, error: SettingError) -> NoReturn:
    """End the build with one line on a wrong setting. A program that runs Sphinx gets an error."""
    conf = Path(mirror.original(str(app.confdir)), "conf.py")
    message = located(error, conf, app.config.overrides)
    if extension_of(app).command:
        raise UsageError(message) from None
    # sphinx-build would answer any exception with a traceback, and ask for a bug report.
    if any(frame.f_code.co_name == "build_main" for frame, _ in traceback.walk_stack(None)):
        logging.getLogger("sphinx_copyfrom").error("%s", printable(message))
        raise SystemExit(2)
    raise ConfigError(message) from None


def current(app: Sphinx) -> Settings:
    """Return the validated settings, with the default cache and report folders filled in."""
    config = app.config
    values = {**given(config), **{name: config[name] for name in defaults()}}
    try:
        settings = read_settings(values, Path(app.confdir), config.overrides)
    except SettingError as error:
        refuse(app, error)
    home = folders.unpublished_folder(app.srcdir, app.confdir, app.outdir, app.doctreedir)
    return replace(
        settings,
        cache_dir=settings.cache_dir or str(home / "copyfrom"),
        report_dir=settings.report_dir or str(home / "copyfrom-report"),
    )


def apply_defaults(app: Sphinx, config: Config) -> None:
    """Set what the plug-ins give as defaults."""
    for plugin in extension_of(app).plugins:
        values = {name: getattr(config, name, value) for name, value in given(config).items()}
        for name, value in plugin.defaults(values).items():
            if value is not values.get(name):
                config[name] = value


def begin_reading(app: Sphinx) -> None:
    """Fix the checks and the settings under which pages will be read."""
    settings, checks = current(app), extension_of(app).checks
    readings[app.env] = Reading(checks, settings, checks.parts_read(settings))


def validate(app: Sphinx, config: Config) -> None:
    """Refuse a wrong setting, or a report folder that holds other files."""
    settings = current(app)
    try:
        if config.copyfrom_report_dir:
            render.check_folder(Path(settings.report_dir), extension_of(app).checks)
    except SettingError as error:
        refuse(app, error)
    for name in READ_WITH_PAGES:  # -D gives strings, and reading needs the parsed values.
        config[name] = getattr(settings, name.removeprefix(PREFIX))
