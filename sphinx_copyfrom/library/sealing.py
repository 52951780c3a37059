"""Encrypt what the cache stores, so that only somebody who has a run's inputs can read its output.

An example that passes may still have printed a secret, in any form, and a cache is often saved
where others can fetch it. The key is made from the variables and files that the run has read.
"""

from __future__ import annotations

import base64
import hashlib
import hmac

_TAG_BYTES = 16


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
