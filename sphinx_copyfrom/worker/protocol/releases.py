"""Messages for comparing names: those of two releases, and two names in one release."""

from __future__ import annotations

from dataclasses import dataclass

from .jobs import Task


@dataclass(frozen=True, kw_only=True)
class CompareObjects(Task):
    """Emit a ``SameObjects`` with the pairs of dotted names that lead to one object."""

    performer = "releases.identity"
    runs_code = False

    pairs: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class SameObjects:
    """The indices of the pairs whose names lead to one object."""

    indices: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ListPublicApi(Task):
    """Emit the ``PublicApi`` of a module or a class."""

    performer = "releases.public_api"
    runs_code = False

    owner: str


@dataclass(frozen=True)
class PublicApi:
    """The dotted names of each public object."""

    names: tuple[tuple[str, ...], ...]
