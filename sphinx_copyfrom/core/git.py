"""Ask git which files it tracks or ignores, and what a file held when a line was written."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable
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


def is_ignored(file: Path) -> bool:
    """Return whether git would ignore a file, which need not exist."""
    folder = next(filter(os.path.isdir, file.parents), file.parent)
    return bool(_output(folder, "check-ignore", "--", str(file)))


class NoHistoryError(Exception):
    """Git cannot tell what a file held earlier. The message says why."""


def last_commit_of(file: Path, lines: Iterable[int]) -> str:
    """Return the latest commit that wrote one of these lines, or "" if one is not committed.

    Raises ``NoHistoryError``.
    """
    is_shallow = _output(file.parent, "rev-parse", "--is-shallow-repository")
    if is_shallow is None:
        raise NoHistoryError("the page is in no git repository")
    if is_shallow.strip() == b"true":
        raise NoHistoryError("the clone is shallow, and 'git fetch --unshallow' completes it")
    options = ("--porcelain", "-w", "--no-textconv", "--ignore-revs-file=")
    ranges = (f"-L{line},{line}" for line in lines)
    blamed = _output(file.parent, "blame", *options, *ranges, "--", file.name)
    commits = set(re.findall(r"(?m)^([0-9a-f]{40,64}) \d", (blamed or b"").decode("latin-1")))
    if not commits:
        raise NoHistoryError("git has no history of the page")
    if not all(commit.strip("0") for commit in commits):
        return ""
    if len(commits) == 1:
        return str(commits.pop())
    latest = _output(file.parent, "rev-list", "--date-order", "-1", *commits)
    return (latest or b"").decode().strip()


def content_at(commit: str, file: Path, folder: Path) -> bytes:
    """Return a file as a commit of the folder's repository has it. Raises ``NoHistoryError``."""
    name = Path(os.path.relpath(file, folder)).as_posix()
    content = _output(folder, "cat-file", "blob", f"{commit}:./{name}")
    if content is None:
        raise NoHistoryError(f"commit {commit[:8]} does not have the file")
    return content


def _listed(folder: Path, *options: str) -> set[Path]:
    names = _output(folder, "ls-files", "-z", *options) or b""
    return {folder / name for name in os.fsdecode(names).split("\0") if name}


def run(
    folder: Path, *arguments: str, is_of_the_hook: bool = False, may_fetch: bool = False
) -> subprocess.CompletedProcess[bytes]:
    """Run git in a folder. Raises ``OSError`` if git is absent or the folder cannot be entered.

    A hook's variables are passed on only if the folder ``is_of_the_hook``.
    """
    dropped = () if is_of_the_hook else HOOK_VARIABLES
    variables = {name: value for name, value in os.environ.items() if name not in dropped}
    variables["LC_ALL"] = "C"
    if not may_fetch:  # A partial clone would fetch what it lacks.
        variables["GIT_NO_LAZY_FETCH"] = "1"
    return subprocess.run(
        ["git", *arguments], cwd=folder, env=variables, input=b"", capture_output=True
    )


def _output(folder: Path, *arguments: str) -> bytes | None:
    """Return what a git command prints, or None if it fails."""
    try:
        done = run(folder, *arguments)
    except OSError:
        return None
    return None if done.returncode else done.stdout
