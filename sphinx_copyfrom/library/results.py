"""A library's cached results, each valid while the packages that it imported stay the same."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from ..core.codec import decode, digest
from ..worker.protocol.probe import UNKNOWN
from .cache import CacheScope
from .fingerprints import Fingerprints

T = TypeVar("T")


class ResultStore:
    def __init__(self, scope: CacheScope, fingerprints: Fingerprints) -> None:
        self.scope = scope
        self._fingerprints = fingerprints
        # Most results share one set of imports, so each set is stored and checked once.
        self._keys: dict[frozenset[str], str] = {}
        self._valid: dict[str, bool] = {}
        #: All that the results recalled so far depend on.
        self.imports: set[str] = set()

    def recall(self, cls: type[T], key: str) -> T | None:
        imports, data = self.scope.get(key, ("", None))
        if imports and imports not in self._valid:
            then = self.scope.get(imports)
            self._valid[imports] = then is not None and then == self._fingerprints.of(then)
            self.imports.update(then or ())
        return decode(cls, data) if imports and self._valid[imports] else None

    def remember(self, key: str, value: object, imports: Iterable[str]) -> None:
        names = frozenset(imports)
        if UNKNOWN in names:
            self.scope.put(key, ("", None))
            return
        if names not in self._keys:
            now = self._fingerprints.of(names)
            self._keys[names] = digest("imports", now)
            self.scope.put(self._keys[names], now)
        self.scope.put(key, (self._keys[names], value))
