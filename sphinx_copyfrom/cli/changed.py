"""Ask git which files differ from a revision, for ``--changed``."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ..sites.site import UsageError


def changed_files(revision: str, below: Sequence[Path]) -> list[Path]:
    """Return the changed and the untracked files, without deleted ones.

    If ``below`` has paths, only the files below them are returned.
    """
    top = _git(
        "--changed needs a git repository, and this folder is in none.",
        "rev-parse",
        "--show-toplevel",
    )
    unknown = f"--changed: git knows no revision '{revision}'. Paths go before --changed."
    commit = _git(unknown, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if missing := [path for path in below if not path.exists()]:
        raise UsageError(f"{missing[0]} does not exist.")
    paths = ["--", *([str(path) for path in below] or [top])]
    names = _git("", "diff", "--name-only", "--no-relative", "-z", commit, *paths)
    names += _git("", "ls-files", "--others", "--exclude-standard", "--full-name", "-z", *paths)
    files = (Path(top, name) for name in sorted(filter(None, names.split("\0"))))
    return [file for file in files if file.is_file()]


def _git(failure: str, *arguments: str) -> str:
    """Run git and return its output. On an error, raise ``failure`` or else git's own message."""
    try:
        done = subprocess.run(["git", "--literal-pathspecs", *arguments], capture_output=True)
    except FileNotFoundError:
        raise UsageError("--changed needs git, which is not installed.") from None
    if done.returncode:
        raise UsageError(failure or f"--changed: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).removesuffix("\n")
