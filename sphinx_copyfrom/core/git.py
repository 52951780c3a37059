"""Ask git which files of a folder it tracks, and which it ignores."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

#: Git sets these variables for a hook. With them, git would take any folder for the top of the
#: hook's repository.
HOOK_VARIABLES = (
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)


def tracked(folder: Path) -> set[Path]:
    """Return the files that git tracks, or none if the folder is not in a repository."""
    return _listed(folder, "--cached")


def ignored(folder: Path) -> set[Path]:
    """Return the files that git ignores. A folder stands for all that is in it."""
    return _listed(folder, "--others", "--ignored", "--exclude-standard", "--directory")


def _listed(folder: Path, *options: str) -> set[Path]:
    variables = {name: value for name, value in os.environ.items() if name not in HOOK_VARIABLES}
    try:
        command = ["git", "ls-files", "-z", *options]
        names = subprocess.run(command, cwd=folder, env=variables, capture_output=True).stdout
    except OSError:  # Git is not installed, or the folder cannot be entered.
        return set()
    return {folder / name for name in os.fsdecode(names).split("\0") if name}
