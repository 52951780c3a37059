"""Run a ``conf.py`` that writes in the project, or starts a program, from a copy.

Any other ``conf.py`` runs in place, since in the copy ``__file__`` tells less of the project.
"""

from __future__ import annotations

import contextlib
import os
import pkgutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx.config import eval_config_file
from sphinx.errors import ConfigError
from sphinx.util.tags import Tags

from ...core import mirror
from ...model.settings import SettingError, read_settings
from ...plugins import installed_plugins
from ...sites.project import located
from ...sites.site import Site, UsageError
from ...worker.paths import is_within
from .failures import cause_of


def copy_of_source(site: Site) -> Path:
    """Bring the copy up to date, and return the source folder in it."""
    mirror.update(site.copied or site.srcdir, site.mirrors)
    return mirror.mirrored_path(site.srcdir, site.mirrors)


@contextlib.contextmanager
def running(site: Site) -> Iterator[Path]:
    """Give the folder in which to run ``conf.py``. A process can build only one site after this.

    Modules beside it can be imported meanwhile, as under ``python -m sphinx`` in that folder.
    """
    folder = site.confdir
    if site.copied:
        copy = copy_of_source(site)
        folder = mirror.mirrored_path(site.confdir, site.mirrors)

        def from_the_project(entry: str) -> Any:
            """Import the library from the project, even if ``conf.py`` adds its copy."""
            is_of_the_site = is_within(os.path.realpath(entry), [str(copy), str(folder)])
            if is_of_the_site or mirror.original(entry) == entry:
                raise ImportError
            return pkgutil.get_importer(mirror.original(entry))

        sys.path_hooks.insert(0, from_the_project)
    sys.path.append(last := str(folder) + os.sep)
    try:
        yield folder
    finally:
        # Examples get the project's own folders on their path.
        entries = (str(entry) for entry in sys.path if entry != last)
        sys.path[:] = map(mirror.original, entries)


def evaluate(site: Site) -> dict[str, Any]:
    """Run ``conf.py``, validate our settings, and return all the names that it sets."""
    with running(site) as folder:
        file = folder.absolute() / "conf.py"
        named = mirror.original(str(file))
        try:
            values = eval_config_file(file, Tags())
            # Not a Sphinx application: other extensions would write files and fetch inventories.
            for plugin in installed_plugins(values.get("extensions", ())):
                values = plugin.defaults(values)
            read_settings(values, file.parent)
            return values
        except ConfigError as error:
            raise UsageError(f"{named}: {cause_of(error)}".replace("\n", "\n  ")) from None
        except SettingError as error:
            raise UsageError(located(error, Path(named))) from None
