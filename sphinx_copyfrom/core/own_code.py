"""A digest of this package, for all that must not outlive a change to it."""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path


@cache
def own_digest() -> str:
    root, content = Path(__file__).parent.parent, hashlib.sha256()
    for file in sorted(root.rglob("*.py")):
        content.update(file.relative_to(root).as_posix().encode() + b"\0" + file.read_bytes())
    return content.hexdigest()[:32]
