"""Messages for locating and fingerprinting packages without importing them."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Tracing


@dataclass(frozen=True)
class Survey:
    """The first request to a probe process, about the environment and the library."""

    path: tuple[str, ...] | None
    library: str
    tracing: Tracing
    #: By path, ``[digest of the time stamps, digest of the content]`` from earlier replies.
    hashes: dict[str, list[str]]
    #: A request that is answered right after the survey, without another round trip.
    then: Probe


@dataclass(frozen=True)
class Surveyed:
    """The state of the environment and of the library."""

    #: Identifies the interpreter, its start-up code, and files that shadow its standard modules.
    interpreter: tuple[str, ...]
    #: The interpreter's ``sys.prefix`` and ``sys.path``.
    prefix: str
    path: tuple[str, ...]
    #: Every distribution and every folder of stubs.
    installed: tuple[str, ...]
    #: The library's folder or file, if it has one.
    place: str
    #: If runs are traced, ``[digest of the content, time stamps]`` of each source file.
    sources: dict[str, list[str]]
    #: A digest of the library's other files and its dependencies, or None if it is not installed.
    rest: str | None


@dataclass(frozen=True)
class Probe:
    """A request for the digests of these inputs."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Probed:
    """The digest of each requested input, and new entries for ``Survey.hashes``."""

    #: The digest is None for a module that is not installed.
    digests: dict[str, str | None]
    hashes: dict[str, list[str]]
