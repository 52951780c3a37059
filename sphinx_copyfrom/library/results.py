"""A library's cached results, each valid while all that its jobs read stays the same."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from ..core.codec import decode, digest, encode
from ..worker.protocol.inputs import UNKNOWN
from .cache import CacheScope
from .fingerprints import Fingerprints

T = TypeVar("T")


class ResultStore:
    """Most results share one set of inputs, so each set is stored and checked once.

    Only the names of a set are stored. Its key is one digest of all that they stood for, from which
    no variable's value can be guessed by itself.
    """

    def __init__(self, scope: CacheScope, fingerprints: Fingerprints) -> None:
        self.scope = scope
        self._fingerprints = fingerprints
        self._stored: dict[frozenset[str], str] = {}
        self._unchanged: dict[str, frozenset[str] | None] = {}

    def recall(self, cls: type[T], key: str) -> tuple[T | None, frozenset[str]]:
        """The result, and the inputs that it rests on."""
        inputs_key, data = self.scope.get(key, ("", None))
        if inputs_key not in self._unchanged:
            self._unchanged[inputs_key] = self._inputs_if_unchanged(inputs_key)
        inputs = self._unchanged[inputs_key]
        return (None, frozenset()) if inputs is None else (decode(cls, data), inputs)

    def remember(self, key: str, value: object, inputs: Iterable[str]) -> None:
        names = frozenset(inputs)
        if names not in self._stored:
            portable = self._fingerprints.portable(names)
            self._stored[names] = self._key_now(portable)
            if self._stored[names]:
                self.scope.put(self._stored[names], portable)
        secrets = self._fingerprints.secrets
        is_kept = self._stored[names] and not (secrets and secrets.are_in(encode(value)))
        self.scope.put(key, (self._stored[names], value) if is_kept else ("", None))

    def drop_overtaken(self) -> None:
        """A file that was edited during the build may have been read before the edit or after."""
        self._fingerprints.look_again()
        for key in set(self._stored.values()):
            if key and self._inputs_if_unchanged(key) is None:
                self.scope.put(key, None)

    def _inputs_if_unchanged(self, key: str) -> frozenset[str] | None:
        names = self.scope.get(key)
        return frozenset(names) if names is not None and self._key_now(names) == key else None

    def _key_now(self, names: list[str]) -> str:
        """Nothing if no result that rests on these can be kept."""
        digests = self._fingerprints.of(names)
        return "" if UNKNOWN in digests else digest("inputs", names, digests)
