"""How ``fix`` and ``migrate`` show their changes, and make them."""

from __future__ import annotations

import os
import sys

from ..core.patches import Patch
from ..core.text import printable


def short_path(path: str) -> str:
    return path.removeprefix(os.getcwd() + os.sep)


def print_patch(patch: Patch) -> None:
    """A pipe gets the very bytes, for ``git apply``. A terminal gets nothing to steer it."""
    diff = patch.diff()
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(printable(diff.decode(errors="replace").replace("\r\n", "\n")), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(diff)
        sys.stdout.buffer.flush()


def write_files(patch: Patch) -> set[str]:
    """Returns the paths that were left alone."""
    left_alone = set()
    for path, obstacle in patch.write():
        if obstacle:
            left_alone.add(path)
            print(printable(f"{short_path(path)}: left alone, since {obstacle}."))
        elif to := patch.moves.get(path):
            print(printable(f"Moved {short_path(path)} to {short_path(to)}"))
        else:
            print(printable(f"Changed {short_path(path)}"))
    return left_alone
