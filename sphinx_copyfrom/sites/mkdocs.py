"""Find the MkDocs sites to which the named paths belong."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from ..readers.files import MARKDOWN_SUFFIXES
from ..readers.mkdocs.config import ConfigError, MkDocsSite, config_in, read_site
from .site import Site


class MkDocsSites:
    """Reads each ``mkdocs.yml`` once, when its folder is first met."""

    def __init__(self) -> None:
        self._has_config: dict[Path, bool] = {}
        self._sites: dict[Path, MkDocsSite] = {}
        #: By folder, why its ``mkdocs.yml`` cannot be used.
        self.errors: dict[Path, str] = {}

    def meet(self, folder: Path) -> bool:
        """Read the folder's ``mkdocs.yml``, and return whether it has one."""
        if folder not in self._has_config:
            config = config_in(folder)
            self._has_config[folder] = bool(config)
            try:
                if config:
                    self._sites[folder] = read_site(config)
            except ConfigError as error:
                self.errors[folder] = str(error)
        return self._has_config[folder]

    def of_folder(self, folder: Path) -> MkDocsSite | None:
        """Return the site of a folder that has been met."""
        return self._sites.get(folder)

    def has_page(self, file: Path, root: Path) -> bool:
        """Return whether a file of the project in ``root`` is a page of some site."""
        if file.suffix.lower() not in MARKDOWN_SUFFIXES:
            return False
        # MkDocs allows no page beside its mkdocs.yml, so the search starts one folder further up.
        for folder in file.parents[1:]:
            if folder.is_relative_to(root):
                self.meet(folder)
        return any(site.docs_dir in file.parents for site in self._sites.values())

    def added_to(self, site: Site) -> Site:
        """Return a site with the MkDocs sites that its files are pages of."""
        owners = (
            mkdocs
            for mkdocs in self._sites.values()
            if any(mkdocs.docs_dir in file.parents for file in site.files)
        )
        return replace(site, mkdocs=tuple(owners))

    def broken(self) -> list[Site]:
        """Return a site that cannot be checked for each ``mkdocs.yml`` that cannot be used."""
        return [Site(folder, folder, folder, error=error) for folder, error in self.errors.items()]
