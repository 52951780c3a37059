"""A digest of this package, for all that must not outlive a change to it."""

from __future__ import annotations

import hashlib
import os
from functools import cache
from pathlib import Path


@cache
def own_digest() -> str:
    root, content = str(Path(__file__).parent.parent), hashlib.sha256()
    # Not with pathlib, which takes three times as long, on every build.
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(root) for name in names)
    for path in sorted(each for each in paths if each.endswith(".py")):
        with open(path, "rb") as file:
            content.update(os.fsencode(path.removeprefix(root)) + b"\0" + file.read())
    return content.hexdigest()[:32]
