"""The installed distributions, as far as a result can depend on them.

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
    """``packages_distributions`` would take seconds, since it looks for every installed file."""
    from importlib import metadata

    for namesake in metadata.distributions(name=module):
        return namesake
    for each in metadata.distributions():
        listed = each.read_text("top_level.txt") or each.read_text("RECORD") or ""
        if module in _top_levels(listed.encode()):
            return each
    return None


def _top_levels(listed: bytes) -> set[str]:
    return {top.decode() for top in set(re.findall(rb"\n(\w+)", b"\n" + listed))}


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _read(folder: str, *names: str) -> bytes:
    return b"".join(chunk for name in names for chunk in chunks(os.path.join(folder, name)))


class Installs:
    def __init__(self) -> None:
        readable = [each for each in sys.path if os.path.isdir(each) and os.access(each, os.R_OK)]
        entries = [(each, name) for each in readable for name in sorted(os.listdir(each))]
        self.stubs = [os.path.join(*entry) for entry in entries if entry[1].endswith("-stubs")]
        self._folders: dict[str, list[str]] = {}
        for parent, name in entries:
            if name.endswith((".dist-info", ".egg-info")):
                project = _normal(os.path.splitext(name)[0].partition("-")[0])
                self._folders.setdefault(project, []).append(os.path.join(parent, name))
        self._required = functools.cache(self._required_by)

    def _named(self, projects: set[str] | None = None) -> list[str]:
        chosen = sorted(self._folders if projects is None else projects)
        return [folder for project in chosen for folder in self._folders.get(project, ())]

    def versions(self, projects: set[str] | None = None) -> list[str]:
        return sorted(set(map(os.path.basename, self._named(projects))))

    def behind(self, module: str) -> list[str]:
        """The distribution of a module and all that it requires.

        It can use their shared libraries and programs without importing anything of them.
        """
        is_namesake = _normal(module) in self._folders
        projects = [_normal(module)] if is_namesake else list(self._owners.get(module, ()))
        for project in projects:
            projects.extend(self._required(project).difference(projects))
        return self.versions(set(projects))

    @functools.cached_property
    def _owners(self) -> dict[str, set[str]]:
        owners: dict[str, set[str]] = {}
        for project, folders in self._folders.items():
            listed = _read(folders[0], "top_level.txt") or _read(folders[0], "RECORD")
            for top in _top_levels(listed):
                owners.setdefault(top, set()).add(project)
        return owners

    def _required_by(self, project: str) -> set[str]:
        text = b"".join(_read(folder, "METADATA") for folder in self._named({project}))
        needs = re.findall(rb"\nRequires-Dist: *([\w.-]+)(.*)", text)
        return {_normal(name.decode()) for name, condition in needs if b"extra" not in condition}

    def metadata(self, project: str) -> str:
        if not project:
            return digest_of(ascii(self.versions()).encode())
        files = ("METADATA", "PKG-INFO", "entry_points.txt")
        folders = self._named({_normal(project)})
        told = [(os.path.basename(folder), _read(folder, *files)) for folder in folders]
        return digest_of(ascii(told).encode())

    def entry_points(self, group: str) -> str:
        """Of every distribution that has any in the group."""
        files = [(os.path.basename(f), _read(f, "entry_points.txt")) for f in self._named()]
        return digest_of(ascii([f for f in files if f[1] and group.encode() in f[1]]).encode())
