"""A digest of this package, for all that must not outlive a change to it."""

from __future__ import annotations

import hashlib
import os
from functools import cache
from pathlib import Path


@cache
def own_digest() -> str:
    """Return a digest of this package's code, for all that a change to the code invalidates."""
    root = str(Path(__file__).parent.parent)
    content = hashlib.sha256()
    # This runs on every build, and pathlib would take three times as long.
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    for path in sorted(path for path in paths if path.endswith(".py")):
        with open(path, "rb") as file:
            content.update(os.fsencode(path.removeprefix(root)) + b"\0" + file.read())
    return content.hexdigest()[:32]
