"""The checks that one build or command knows."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..core.codec import digest, package_digest
from ..model import kinds
from ..model.document import Part
from ..model.kinds import Kind
from ..model.settings import Settings
from .check import Check


class UnknownRequestError(TypeError):
    """A page has asked for something that no check would look at."""


class Registry:
    """The checks in their running order, and the check for each type of request."""

    def __init__(self, checks: Iterable[Check[Any, Any]] = ()) -> None:
        self._checks: list[Check[Any, Any]] = []
        self._by_type: dict[type, Check[Any, Any]] = {}
        for check in checks:
            self.add(check)

    def add(self, check: Check[Any, Any]) -> None:
        self._checks = sorted([*self._checks, check], key=lambda known: known.order)
        self._by_type.update(dict.fromkeys(check.request_types, check))

    def __iter__(self) -> Iterator[Check[Any, Any]]:
        return iter(self._checks)

    def get(self, request: object) -> Check[Any, Any] | None:
        """Return the check that takes a request, or None."""
        return self._by_type.get(type(request))

    def of(self, request: object) -> Check[Any, Any]:
        """Return the check that takes a request. Raise ``UnknownRequestError`` if none does."""
        if check := self.get(request):
            return check
        raise UnknownRequestError(
            f"No check takes a {type(request).__name__}. List it in a check's request_types."
        )

    def digest(self) -> str:
        """Return a digest of the checks and their source, for use in cache keys."""
        modules = (sys.modules.get(type(check).__module__) for check in self)
        paths = filter(None, (getattr(module, "__file__", None) for module in modules))
        sources = (Path(path).read_bytes() for path in paths if os.path.isfile(path))
        names = [type(check).__qualname__ for check in self]
        return digest(
            package_digest(), names, [hashlib.sha256(data).hexdigest() for data in sources]
        )

    def parts_read(self, settings: Settings) -> set[Part]:
        """Return the costly parts of a document that some check needs under these settings."""
        return {part for check in self if check.is_on(settings) for part in check.reads}

    @property
    def kinds(self) -> list[Kind]:
        """Every kind of finding that these checks can give."""
        return list(dict.fromkeys([*(k for check in self for k in check.kinds), *kinds.SHARED]))
