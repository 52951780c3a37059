"""From Sphinx's configuration to ``Settings``."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError

from ..config import PREFIX, SettingError, Settings, defaults, read_settings


def given(config: Config) -> dict[str, object]:
    """What ``conf.py`` and ``-D`` set, misspelt names included, which Sphinx would ignore."""
    values = {**config._raw_config, **config.overrides}
    return {name: value for name, value in values.items() if name.startswith(PREFIX)}


def current(app: Sphinx) -> Settings:
    config = app.config
    values = {**given(config), **{name: config[name] for name in defaults()}}
    try:
        settings = read_settings(values, Path(app.confdir), config.overrides)
    except SettingError as error:
        raise ConfigError(str(error)) from None
    return replace(
        settings,
        cache_dir=settings.cache_dir or str(app.doctreedir / "copyfrom"),
        report_dir=settings.report_dir or str(app.doctreedir / "copyfrom-report"),
    )


def validate(app: Sphinx, config: Config) -> None:
    # From -D it is a string, and reading needs it before a build begins.
    config.copyfrom_check_signatures = current(app).check_signatures
