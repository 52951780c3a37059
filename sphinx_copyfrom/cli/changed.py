"""Ask git which files have changed, for ``--changed`` and for the hooks."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..core import git
from ..sites.site import UsageError

_SUBMODULE_MODE = "160000"
_DIFF = ("diff", "--no-relative", "--no-renames", "--no-ext-diff", "-z")


class GitError(UsageError):
    """Git has failed. The message has its own words."""


@dataclass(frozen=True)
class Repository:
    """A working tree of git's."""

    top: Path
    #: Whether it lies in another, to which the variables of a hook belong.
    is_nested: bool = False

    @classmethod
    def here(cls) -> Repository:
        """Return the repository of the working directory."""
        try:
            return cls(Path(cls(Path())._git("rev-parse", "--show-toplevel")))
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
        raise UsageError("--changed needs a git repository, and this folder is in none.")

    def changed_files(self, revision: str) -> list[Path]:
        """Return the files that differ since a revision or in a range, with the deleted ones."""
        if ".." in revision:
            for end in revision.replace("...", "..").split("..", 1):
                self._known_commit(end or "HEAD")
            return sorted(self._differing(revision))
        if revision == "HEAD":
            return sorted(self._since(self._commit(revision)))
        return sorted(self._since(self._merge_base(revision)))

    def deleted_files(self, *compared: str) -> list[Path]:
        """Return the files that ``git diff`` lists as deleted."""
        names = self._git(*_DIFF, "--name-only", "--diff-filter=D", *compared, "--")
        return [self.top / name for name in names.split("\0") if name]

    def _merge_base(self, revision: str) -> str:
        commit = self._known_commit(revision)
        try:
            return self._git("merge-base", commit, "HEAD")
        except GitError:  # A shallow clone may lack it.
            note = f"git finds no merge base, so the files are compared with {revision} itself."
            print(f"copyfrom: {note}", file=sys.stderr)
            return commit

    def _since(self, commit: str | None) -> set[Path]:
        """Return the untracked files and those that differ from a commit. With none, all differ."""
        files = set(self._differing(commit or self._git("hash-object", "-t", "tree", "--stdin")))
        for name in self._git("ls-files", "--others", "--exclude-standard", "-z").split("\0"):
            if name.endswith("/"):  # It is a repository of its own.
                files |= Repository(self.top / name, is_nested=True)._since(None)
            elif name:
                files.add(self.top / name)
        return files

    def _differing(self, compared: str) -> Iterator[Path]:
        """Yield the files that ``git diff`` lists, and for a submodule the files in it."""
        options = "--raw", "--no-abbrev", "--ignore-submodules=none", "--end-of-options"
        fields = self._git(*_DIFF, *options, compared, "--").split("\0")
        for facts, name in zip(fields[::2], fields[1::2], strict=False):
            _, mode, before, *_ = facts.split()
            if mode != _SUBMODULE_MODE:
                yield self.top / name
            elif (self.top / name / ".git").exists():
                submodule = Repository(self.top / name, is_nested=True)
                yield from submodule._since(submodule._commit(before))

    def _known_commit(self, revision: str) -> str:
        if commit := self._commit(revision):
            return commit
        raise UsageError(
            f"--changed: git knows no revision '{revision}'. Paths go before --changed."
        )

    def _commit(self, revision: str) -> str | None:
        try:
            return self._git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            return None

    def _git(self, *arguments: str) -> str:
        """Run git and return its output."""
        try:
            done = git.run(self.top, *arguments, is_of_the_hook=not self.is_nested, may_fetch=True)
        except FileNotFoundError:
            raise UsageError("--changed needs git, which is not installed.") from None
        if done.returncode:
            raise GitError(f"--changed: git says: {os.fsdecode(done.stderr).strip()}")
        return os.fsdecode(done.stdout).removesuffix("\n")


def deleted_by_the_commit() -> list[Path]:
    """Return the files that a hook's commit or push deletes, since no hook is given those."""
    first, last = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    compared = ("--end-of-options", f"{first}...{last}") if first and last else ("--cached",)
    try:
        deleted = Repository.here().deleted_files(*compared)
    except UsageError:  # The option is also of use without git.
        return []
    return [file for file in deleted if not file.exists()]
