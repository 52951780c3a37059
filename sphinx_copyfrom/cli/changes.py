"""Print the changes that ``fix`` and ``migrate`` propose or have made."""

from __future__ import annotations

import sys
from collections.abc import Mapping

from ..core.folders import short_path
from ..core.text import printable
from ..engine.patches import Patch


def print_patch(patch: Patch) -> None:
    """Print a patch as a diff.

    A pipe gets the exact bytes, for ``git apply``. A terminal gets no control characters.
    """
    diff = patch.diff()
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):
        print(printable(diff.decode(errors="replace").replace("\r\n", "\n")), end="")
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(diff)
        sys.stdout.buffer.flush()


def print_written(patch: Patch, obstacles: Mapping[str, str]) -> None:
    """Say what has become of each file. ``obstacles`` is what ``Patch.write`` has yielded."""
    for path, obstacle in obstacles.items():
        if obstacle:
            print(printable(f"{short_path(path)}: left alone, since {obstacle}."))
        elif to := patch.moves.get(path):
            print(printable(f"Moved {short_path(path)} to {short_path(to)}"))
        else:
            print(printable(f"Changed {short_path(path)}"))
