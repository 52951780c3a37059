"""Read the metadata of the installed distributions that a result can depend on.

``importlib.metadata`` would take longer to import, and to parse every file, than all the rest of
a probe.
"""

from __future__ import annotations

import functools
import os
import re
import sys
from typing import TYPE_CHECKING

from .hashing import chunks, digest_of

if TYPE_CHECKING:
    from importlib.metadata import Distribution


def distribution_of(module: str) -> Distribution | None:
    """Return the distribution that provides a top-level module, or None.

    ``packages_distributions`` would take seconds, since it looks for every installed file.
    """
    from importlib import metadata

    for same_name in metadata.distributions(name=module):
        return same_name
    for distribution in metadata.distributions():
        listed = distribution.read_text("top_level.txt") or distribution.read_text("RECORD") or ""
        if module in _top_levels(listed.encode()):
            return distribution
    return None


def _top_levels(listed: bytes) -> set[str]:
    """Return the top-level names in the text of a ``top_level.txt`` or a ``RECORD``."""
    return {top.decode() for top in set(re.findall(rb"\n(\w+)", b"\n" + listed))}


def _normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _read(folder: str, *names: str) -> bytes:
    return b"".join(chunk for name in names for chunk in chunks(os.path.join(folder, name)))


class Installs:
    """An index of the distributions and stub packages on ``sys.path``."""

    def __init__(self) -> None:
        readable = [
            folder for folder in sys.path if os.path.isdir(folder) and os.access(folder, os.R_OK)
        ]
        entries = [(folder, name) for folder in readable for name in sorted(os.listdir(folder))]
        self.stubs = [os.path.join(*entry) for entry in entries if entry[1].endswith("-stubs")]
        self._folders: dict[str, list[str]] = {}
        for parent, name in entries:
            if name.endswith((".dist-info", ".egg-info")):
                project = _normalize(os.path.splitext(name)[0].partition("-")[0])
                self._folders.setdefault(project, []).append(os.path.join(parent, name))
        self._required = functools.cache(self._required_by)

    def _metadata_folders(self, projects: set[str] | None = None) -> list[str]:
        """Return the metadata folders of these projects, or of all projects."""
        chosen = sorted(self._folders if projects is None else projects)
        return [folder for project in chosen for folder in self._folders.get(project, ())]

    def versions(self, projects: set[str] | None = None) -> list[str]:
        """Return the names of the projects' metadata folders, which include their versions."""
        return sorted(set(map(os.path.basename, self._metadata_folders(projects))))

    def dependency_versions(self, module: str) -> list[str]:
        """Return the versions of a module's distribution and of all its dependencies.

        A module can use the shared libraries and programs of a dependency without importing it.
        """
        has_same_name = _normalize(module) in self._folders
        projects = [_normalize(module)] if has_same_name else list(self._owners.get(module, ()))
        for project in projects:
            projects.extend(self._required(project).difference(projects))
        return self.versions(set(projects))

    @functools.cached_property
    def _owners(self) -> dict[str, set[str]]:
        """The projects that provide each top-level module."""
        owners: dict[str, set[str]] = {}
        for project, folders in self._folders.items():
            listed = _read(folders[0], "top_level.txt") or _read(folders[0], "RECORD")
            for top in _top_levels(listed):
                owners.setdefault(top, set()).add(project)
        return owners

    def _required_by(self, project: str) -> set[str]:
        text = b"".join(_read(folder, "METADATA") for folder in self._metadata_folders({project}))
        needs = re.findall(rb"\nRequires-Dist: *([\w.-]+)(.*)", text)
        return {_normalize(name.decode()) for name, condition in needs if b"extra" not in condition}

    def metadata(self, project: str) -> str:
        """Return a digest of a project's metadata, or of all versions if no project is named."""
        if not project:
            return digest_of(ascii(self.versions()).encode())
        files = ("METADATA", "PKG-INFO", "entry_points.txt")
        folders = self._metadata_folders({_normalize(project)})
        contents = [(os.path.basename(folder), _read(folder, *files)) for folder in folders]
        return digest_of(ascii(contents).encode())

    def entry_points(self, group: str) -> str:
        """Return a digest of the entry points of every distribution that mentions the group."""
        files = [
            (os.path.basename(folder), _read(folder, "entry_points.txt"))
            for folder in self._metadata_folders()
        ]
        relevant = [(name, text) for name, text in files if text and group.encode() in text]
        return digest_of(ascii(relevant).encode())
