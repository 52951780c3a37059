"""Sphinx as the commands run it: every check on, and other extensions kept from acting."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.config import Config
from sphinx.project import Project
from sphinx.util.logging import VERBOSITY_MAP

from ...sites.project import with_python
from ...sites.site import Site
from ..read.failures import AutodocWarnings
from ..state import Command, extension_of
from . import conf_copy, notebooks
from .encodings import Decoding
from .guard import ExtensionGuard, is_foreign

#: Sphinx's own extensions that write pages into the source folder.
_GENERATORS = ("sphinx.ext.autosummary", "sphinx.ext.apidoc")


class Application(Sphinx):
    """Builds a site for a command. ``conf.py`` and ``-D`` win over ``defaults``."""

    def __init__(self, site: Site, defaults: dict[str, Any], command: Command) -> None:
        self.site, self.guard = site, ExtensionGuard()
        self._defaults = {"copyfrom_check_all": True, **defaults}
        extension_of(self).command = command
        with conf_copy.running(site) as confdir:
            super().__init__(
                site.srcdir,
                confdir,
                site.work / "out",
                site.work / "doctrees",
                "copyfrom",
                {**site.output_settings, **site.overrides},
                status=sys.stdout,
                warning=sys.stderr,
                verbosity=1,
            )

    def connect(self, event: str, callback: Callable[..., Any], priority: int = 500) -> int:
        return super().connect(event, self.guard.listener(event, callback), priority)

    def add_directive(self, name: str, cls: Any, override: bool = False) -> None:
        super().add_directive(name, self.guard.directive(name, cls), override)

    def add_role(self, name: str, role: Any, override: bool = False) -> None:
        super().add_role(name, self.guard.role(name, role), override)

    def add_domain(self, domain: Any, override: bool = False) -> None:
        if is_foreign(domain.__module__):
            domain.directives = {
                name: self.guard.directive(f"{domain.name}:{name}", cls)
                for name, cls in domain.directives.items()
            }
            domain.roles = {
                name: self.guard.role(f"{domain.name}:{name}", role)
                for name, role in domain.roles.items()
            }
        super().add_domain(domain, override)

    def add_directive_to_domain(
        self, domain: str, name: str, cls: Any, override: bool = False
    ) -> None:
        guarded = self.guard.directive(f"{domain}:{name}", cls)
        super().add_directive_to_domain(domain, name, guarded, override)

    def add_role_to_domain(self, domain: str, name: str, role: Any, override: bool = False) -> None:
        super().add_role_to_domain(
            domain, name, self.guard.role(f"{domain}:{name}", role), override
        )

    def add_transform(self, transform: Any) -> None:
        super().add_transform(self.guard.transform(transform))

    def preload_builder(self, name: str) -> None:
        """Add this extension, and move to a copy of the source if something may write in it.

        Sphinx calls this once the site's extensions are loaded, and before it reads the settings.
        """
        config = self.config
        # Otherwise the logger makes a record of every event, only to drop it.
        logging.getLogger("sphinx").setLevel(VERBOSITY_MAP[self.verbosity])
        self.confdir = type(self.confdir)(self.site.confdir)
        for key, value in self._defaults.items():
            config._raw_config.setdefault(key, value)
        self.setup_extension("sphinx_copyfrom")
        # Run after the plug-ins have given their defaults, and before those are validated.
        self.connect("config-inited", self._adjust, priority=650)
        logging.getLogger("sphinx.sphinx.ext").handlers = [AutodocWarnings(self)]
        Decoding(self)
        self.connect("config-inited", notebooks.take_over, priority=900)
        may_write = any(name in _GENERATORS or is_foreign(name) for name in config.extensions)
        if may_write or config.setup or self.site.copied:
            self.srcdir = type(self.srcdir)(conf_copy.copy_of_source(self.site))
        super().preload_builder(name)

    def _adjust(self, app: Sphinx, config: Config) -> None:
        """Turn off what writes or fetches files, and apply ``--python``."""
        config.gettext_auto_build = False
        if "intersphinx_mapping" in config and isinstance(config.intersphinx_mapping, dict):
            mapping = config.intersphinx_mapping
            config.intersphinx_mapping = dict(_local_inventories(mapping))
            self.guard.lacks_inventories = config.intersphinx_mapping != mapping
        if self.site.python:
            config.copyfrom_libraries = with_python(config.copyfrom_libraries, self.site.python)

    def create_builder(self, name: str) -> Builder:
        """Choose the pages to read, and create the builder.

        Sphinx calls this once it has an environment, and before it looks for pages.
        """
        self.project = self.env.project = self.find_pages()
        builder = super().create_builder(name)
        if not self.fresh_env_used:  # Else autosummary would know only the last build's pages.
            self.env.find_files(self.config, builder)
        return builder

    def find_pages(self) -> Project:
        """Return the project that lists the pages to read."""
        return self.project


def _local_inventories(mapping: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield intersphinx's entries that name a file. No link is resolved, so nothing is fetched."""
    for name, entry in mapping.items():
        url, named = entry if isinstance(entry, tuple | list) and len(entry) == 2 else ("", None)
        places = named if isinstance(named, tuple | list) else [named]
        if local := tuple(
            place for place in places if isinstance(place, str) and "://" not in place
        ):
            yield name, (url, local if places is named else named)
