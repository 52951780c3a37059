"""Cache a library's results, each valid while the inputs that its jobs read stay the same.

The results are encrypted ("sealed"), so that only somebody who has a run's inputs can read its
output. An example that passes may still have printed a secret, in any form, and a cache is often
saved where others can fetch it. The key is made from the variables and files that the run read.
"""

from __future__ import annotations

import base64
import hashlib
import hmac
import json
from collections.abc import Iterable
from typing import TypeVar

from ...core.codec import decode, digest, encode
from ...worker.protocol.inputs import UNKNOWN
from .database import CacheScope
from .fingerprints import Fingerprints

T = TypeVar("T")
_TAG_BYTES = 16


class ResultStore:
    """The cached results of one scope, each with the set of inputs that it depends on.

    Most results share one set of inputs, so each set is stored and checked once. A set's key is one
    digest of the values of all its inputs, from which no single variable's value can be guessed.
    The names of the inputs are sealed like the results, since code may have computed them.
    """

    def __init__(self, scope: CacheScope, fingerprints: Fingerprints) -> None:
        self.scope = scope
        self._fingerprints = fingerprints
        self._stored: dict[frozenset[str], tuple[str, bytes]] = {}
        self._unchanged: dict[str, tuple[frozenset[str], bytes] | None] = {}

    def recall(self, cls: type[T], key: str) -> tuple[T | None, frozenset[str]]:
        """Return a result and the inputs that it depends on, or None and no inputs."""
        inputs_key, stored = self.scope.get(key, ("", None))
        if inputs_key not in self._unchanged:
            self._unchanged[inputs_key] = self._inputs_if_unchanged(inputs_key)
        if (known := self._unchanged[inputs_key]) and (text := unsealed(stored, known[1])):
            return decode(cls, json.loads(text)), known[0]
        return None, frozenset()

    def remember(self, key: str, value: object, inputs: Iterable[str]) -> None:
        """Store a result, unless one of its inputs cannot be tracked."""
        names = frozenset(inputs)
        if names not in self._stored:
            self._stored[names] = self._store_inputs(self._fingerprints.portable(names))
        inputs_key, seal = self._stored[names]
        self.scope.put(key, (inputs_key, sealed(encode(value), seal) if inputs_key else None))

    def _store_inputs(self, names: list[str]) -> tuple[str, bytes]:
        """Store a set of inputs, and return its cache key and its encryption key.

        Both are empty if results that depend on these inputs cannot be cached.
        """
        if not (key := self._key_now(names)):
            return "", b""
        sources = self._fingerprints.sources_of_secrets(names)
        seal = self._fingerprints.seal(sources)
        self.scope.put(key, (sources, sealed(encode(names), seal)))
        return key, seal

    def invalidate_changed(self) -> None:
        """Invalidate the results whose inputs have changed during the build.

        A file that was edited meanwhile may have been read before the edit or after it.
        """
        self._fingerprints.refresh()
        for key in {key for key, _ in self._stored.values()}:
            if key and self._inputs_if_unchanged(key) is None:
                self.scope.put(key, None)

    def _inputs_if_unchanged(self, key: str) -> tuple[frozenset[str], bytes] | None:
        """Return a stored set of inputs and its encryption key, or None if an input has changed."""
        if not (entry := self.scope.get(key)):
            return None
        seal = self._fingerprints.seal(entry[0])
        text = unsealed(entry[1], seal)
        if text is None or self._key_now(names := json.loads(text)) != key:
            return None
        return frozenset(names), seal

    def _key_now(self, names: list[str]) -> str:
        """Return the cache key of the inputs as they are now, or "" if one cannot be tracked."""
        digests = self._fingerprints.of(names)
        return "" if UNKNOWN in digests else digest("inputs", names, digests)


def sealed(text: str, key: bytes) -> str:
    """Return the text encrypted. Its tag also picks the key stream, so no stream is used twice."""
    data = text.encode()
    tag = _tag(data, key)
    return base64.b64encode(tag + _masked(data, key + tag)).decode()


def unsealed(text: str, key: bytes) -> str | None:
    """Return the text decrypted, or None if it was sealed with another key."""
    stored = base64.b64decode(text)
    tag = stored[:_TAG_BYTES]
    data = _masked(stored[_TAG_BYTES:], key + tag)
    return data.decode() if _tag(data, key) == tag else None


def _tag(data: bytes, key: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")[:_TAG_BYTES]


def _masked(data: bytes, seed: bytes) -> bytes:
    stream = hashlib.shake_256(seed).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
