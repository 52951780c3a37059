"""Sphinx as the commands run it: every check on, and other extensions kept from acting."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterable
from typing import Any

from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.config import Config
from sphinx.domains.python import ObjectEntry
from sphinx.project import Project
from sphinx.util.logging import VERBOSITY_MAP

from ...core import mirror
from ...core.settings import EVERY_LIBRARY
from ...pages.cells import COMMAND_TAG
from . import conf_copy, notebooks
from .guard import Guard, is_foreign
from .model import Site

#: Sphinx's own extensions that write pages into the source folder.
_GENERATORS = ("sphinx.ext.autosummary", "sphinx.ext.apidoc")


class Application(Sphinx):
    """``defaults`` hold where neither ``conf.py`` nor ``-D`` gives a value."""

    has_conf = True

    def __init__(self, site: Site, defaults: dict[str, Any]) -> None:
        self.site, self.guard = site, Guard(site.root, site.home)
        self._defaults = {"copyfrom_check_all": True, **defaults}
        folders = {
            "copyfrom_cache_dir": str(site.home / "cache"),
            "copyfrom_report_dir": str(site.work / "report"),
        }
        super().__init__(
            site.srcdir if self.has_conf else site.root,
            conf_copy.folder_of(site) if self.has_conf else None,
            site.work / "out",
            site.work / ("doctrees" if self.has_conf else "files"),
            "copyfrom",
            {**folders, **site.overrides},
            status=sys.stdout,
            warning=sys.stderr,
            # Files that are judged with a site's pages are all read, and their records handed over.
            freshenv=not self.has_conf and site.parts != (),
            tags=[COMMAND_TAG],
            verbosity=1,
        )

    def connect(self, event: str, callback: Callable[..., Any], priority: int = 500) -> int:
        return super().connect(event, self.guard.listener(event, callback), priority)

    def add_directive(self, name: str, cls: Any, override: bool = False) -> None:
        super().add_directive(name, self.guard.directive(name, cls), override)

    def add_transform(self, transform: Any) -> None:
        super().add_transform(self.guard.transform(transform))

    def preload_builder(self, name: str) -> None:
        """Sphinx calls this once the site's extensions are loaded, and before it reads settings."""
        config = self.config
        # Else it makes a record of every event, only to drop it.
        logging.getLogger("sphinx").setLevel(VERBOSITY_MAP[self.verbosity])
        if self.has_conf and self.site.conf_acts:
            self.confdir = type(self.confdir)(self.site.confdir)
            conf_copy.leave(self.site)
        for key, value in self._defaults.items():
            config._raw_config.setdefault(key, value)
        self.setup_extension("sphinx_copyfrom")
        # After an extension of ours has given its defaults, and before they are validated.
        self.connect("config-inited", self._adjust, priority=650)
        self.connect("config-inited", notebooks.take_over, priority=900)
        may_write = any(name in _GENERATORS or is_foreign(name) for name in config.extensions)
        if self.has_conf and (may_write or config.setup or self.site.conf_acts):
            self.srcdir = type(self.srcdir)(mirror.update(self.site.srcdir, self.site.home))
        super().preload_builder(name)

    def _adjust(self, app: Sphinx, config: Config) -> None:
        config.gettext_auto_build = False
        if "intersphinx_mapping" in config:  # No link is resolved, so nothing need be fetched.
            config.intersphinx_mapping = {}
        libraries = config.copyfrom_libraries
        if self.site.python and isinstance(libraries, dict):
            config.copyfrom_libraries = {
                name: {**keys, "python": self.site.python} if isinstance(keys, dict) else keys
                for name, keys in {EVERY_LIBRARY: {}, **libraries}.items()
            }

    def create_builder(self, name: str) -> Builder:
        """Sphinx calls this once it has an environment, and before it looks for pages."""
        self.project = self.env.project = self.find_pages()
        self.env.domains.python_domain.clear_doc("")  # The libraries that the last run noted.
        builder = super().create_builder(name)
        if not self.fresh_env_used:  # Else autosummary would know only the last build's pages.
            self.env.find_files(self.config, builder)
        return builder

    def note_libraries(self, names: Iterable[str]) -> None:
        """Have names looked up in these, as in the libraries that the pages describe."""
        objects = self.env.domains.python_domain.objects
        objects.update(
            dict.fromkeys({*names} - objects.keys(), ObjectEntry("", "", "module", False))
        )

    def find_pages(self) -> Project:
        return self.project
