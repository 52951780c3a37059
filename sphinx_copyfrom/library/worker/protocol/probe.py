"""Finding and fingerprinting packages, which imports none of them."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Probe:
    path: tuple[str, ...] | None
    #: Modules, or absolute paths.
    names: tuple[str, ...]
    #: By place, ``[digest of the time stamps, digest of the content]`` from earlier answers.
    hashes: dict[str, list[str]]


@dataclass(frozen=True)
class Probed:
    version: tuple[int, ...]
    interpreter: tuple[str, ...]
    distributions: tuple[str, ...]
    #: For each name, its files and folders and their digest, or None if it is not there.
    places: dict[str, list[str] | None]
    digests: dict[str, str | None]
    hashes: dict[str, list[str]]
