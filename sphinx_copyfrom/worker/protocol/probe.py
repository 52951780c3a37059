"""Finding and fingerprinting packages, which imports none of them."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Tracing


@dataclass(frozen=True)
class Survey:
    """The first question, about the environment and the library."""

    path: tuple[str, ...] | None
    library: str
    tracing: Tracing
    #: By place, ``[digest of the time stamps, digest of the content]`` from earlier answers.
    hashes: dict[str, list[str]]
    #: Answered next, without being asked again.
    then: Probe


@dataclass(frozen=True)
class Surveyed:
    #: The interpreter, the code that it runs as it starts, and what hides its own modules.
    interpreter: tuple[str, ...]
    #: Its ``sys.prefix`` and ``sys.path``.
    prefix: str
    path: tuple[str, ...]
    #: Every distribution and every folder of stubs.
    installed: tuple[str, ...]
    #: The library's folder or file, if it has one.
    place: str
    #: If its runs are traced, ``[digest of the content, time stamps]`` of each source file.
    sources: dict[str, list[str]]
    #: A digest of all else that it is made of, or None if it is not there.
    rest: str | None


@dataclass(frozen=True)
class Probe:
    names: tuple[str, ...]


@dataclass(frozen=True)
class Probed:
    #: None for one that is not there.
    digests: dict[str, str | None]
    hashes: dict[str, list[str]]
