"""A library's cached results, each valid while all that its jobs read stays the same."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TypeVar

from ..core.codec import decode, digest, encode
from ..worker.protocol.inputs import UNKNOWN
from .cache import CacheScope
from .fingerprints import Fingerprints
from .sealing import sealed, unsealed

T = TypeVar("T")


class ResultStore:
    """Most results share one set of inputs, so each set is stored and checked once.

    A set's key is one digest of all that its inputs stood for, from which no variable's value can
    be guessed by itself. Results are sealed, and so are the names, which code may have computed.
    """

    def __init__(self, scope: CacheScope, fingerprints: Fingerprints) -> None:
        self.scope = scope
        self._fingerprints = fingerprints
        self._stored: dict[frozenset[str], tuple[str, bytes]] = {}
        self._unchanged: dict[str, tuple[frozenset[str], bytes] | None] = {}

    def recall(self, cls: type[T], key: str) -> tuple[T | None, frozenset[str]]:
        """The result, and the inputs that it rests on."""
        inputs_key, stored = self.scope.get(key, ("", None))
        if inputs_key not in self._unchanged:
            self._unchanged[inputs_key] = self._inputs_if_unchanged(inputs_key)
        if (known := self._unchanged[inputs_key]) and (text := unsealed(stored, known[1])):
            return decode(cls, json.loads(text)), known[0]
        return None, frozenset()

    def remember(self, key: str, value: object, inputs: Iterable[str]) -> None:
        names = frozenset(inputs)
        if names not in self._stored:
            self._stored[names] = self._store_inputs(self._fingerprints.portable(names))
        inputs_key, seal = self._stored[names]
        self.scope.put(key, (inputs_key, sealed(encode(value), seal) if inputs_key else None))

    def _store_inputs(self, names: list[str]) -> tuple[str, bytes]:
        """Return their key and their seal, or nothing if no result that rests on them is kept."""
        if not (key := self._key_now(names)):
            return "", b""
        sources = self._fingerprints.sources_of_secrets(names)
        seal = self._fingerprints.seal(sources)
        self.scope.put(key, (sources, sealed(encode(names), seal)))
        return key, seal

    def drop_overtaken(self) -> None:
        """A file that was edited during the build may have been read before the edit or after."""
        self._fingerprints.look_again()
        for key in {key for key, _ in self._stored.values()}:
            if key and self._inputs_if_unchanged(key) is None:
                self.scope.put(key, None)

    def _inputs_if_unchanged(self, key: str) -> tuple[frozenset[str], bytes] | None:
        """Return the inputs and their seal, or None if one of them has changed."""
        if not (entry := self.scope.get(key)):
            return None
        seal = self._fingerprints.seal(entry[0])
        text = unsealed(entry[1], seal)
        if text is None or self._key_now(names := json.loads(text)) != key:
            return None
        return frozenset(names), seal

    def _key_now(self, names: list[str]) -> str:
        """Nothing if no result that rests on these can be kept."""
        digests = self._fingerprints.of(names)
        return "" if UNKNOWN in digests else digest("inputs", names, digests)
