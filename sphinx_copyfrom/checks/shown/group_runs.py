"""Turn a page's groups into tasks, and run those that the cache cannot answer."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ...core.names import top_level
from ...core.settings import LibrarySettings
from ...library.libraries import Libraries
from ...library.library import Library
from ...library.outcome import Outcome
from ...worker.protocol.doctests import Conditions, Group
from ...worker.protocol.jobs import Task
from . import data_files, imports
from .groups import Member, gather
from .model import Page, Role, Rules, Shown

OWN_PYTHON = "{}.{}.{}".format(*sys.version_info)


@dataclass(frozen=True, eq=False)
class GroupRun:
    page: str
    library: Library
    task: Group
    #: One for each part of the task.
    members: tuple[Member, ...]


@dataclass(frozen=True, eq=False)
class DoctestPage:
    page: Page
    rules: Rules
    blocks: Sequence[Shown]
    library: Library

    @classmethod
    def of(cls, page: Page, blocks: Sequence[Shown], libraries: Libraries) -> DoctestPage:
        assert page.rules
        name = imports.library_of(page, libraries.settings)
        if imports.is_on_doctest_path(page, name):
            name = imports.NO_LIBRARY
        return cls(page, page.rules, blocks, libraries.of(name))

    @property
    def conditions(self) -> Conditions | None:
        """What must be asked of the library's interpreter before the groups are known."""
        live = [each for each in self.blocks if not (each.skip or each.is_refused)]
        expressions = tuple(dict.fromkeys(each.skipif for each in live if each.skipif))
        if not expressions and not (
            self.library.settings.python and any(b.pyversion for b in live)
        ):
            return None
        rules = self.rules
        return Conditions(
            expressions=expressions, setup=rules.setup, cleanup=rules.cleanup, path=rules.path
        )

    def runs(self, holds: Mapping[str, bool], python: str = OWN_PYTHON) -> list[GroupRun]:
        """``holds`` has the value of each ``:skipif:`` that could be evaluated."""

        def is_out(block: Shown) -> bool:
            return bool(
                block.skip or block.is_refused or (block.skipif and block.skipif not in holds)
            )

        runs = []
        for group in gather((b for b in self.blocks if not holds.get(b.skipif)), self.rules):
            if any(m.block and is_out(m.block) and not m.block.skip for m in group.setups):
                continue  # The fault of its setup is reported, and the rest would only echo it.
            members = tuple(
                replace(each, part=replace(each.part, options=_options(each, python)))
                for each in group.members
                if not (each.block and is_out(each.block))
            )
            members = tuple(
                replace(each, is_judged=False) if each.output and is_out(each.output) else each
                for each in members
            )
            if any(each.block for each in members):
                task = self._task(group.name, members, self.library.settings)
                runs.append(GroupRun(self.page.place.page, self.library, task, members))
        return runs

    def _task(self, name: str, members: Sequence[Member], own: LibrarySettings) -> Group:
        parts = tuple(each.part for each in members)
        # Under -b doctest, autodoc has imported the modules whose docstrings the group shows.
        modules = {each.block.module for each in members if each.block and each.block.module}
        return Group(
            preload=tuple(sorted(m for m in modules if top_level(m) == self.library.name)),
            name=name,
            parts=parts,
            setups=sum(each.role is Role.SETUP for each in members),
            flags=tuple(dict.fromkeys((*self.rules.flags, *_switched_on(own.flags)))),
            registered=self.rules.registered,
            path=self.rules.path,
            checker=own.checker,
            files=data_files.named_in((part.text for part in parts), self.rules.conf),
        )


def _switched_on(flags: Iterable[str]) -> list[str]:
    return [flag.removeprefix("+") for flag in flags]


def is_for(block: Shown, python: str) -> bool:
    if not block.pyversion:
        return True
    from packaging.specifiers import SpecifierSet

    return python in SpecifierSet(block.pyversion)


def _options(member: Member, python: str) -> tuple[tuple[str, bool], ...]:
    is_skipped = member.block and not is_for(member.block, python)
    return (*member.part.options, ("SKIP", True)) if is_skipped else member.part.options


Job = tuple[Library, Task]


def perform(
    jobs: Mapping[Job, str], libraries: Libraries, fresh: bool = False
) -> dict[Job, Outcome]:
    """Run each, and keep its outcome. The values name them on the progress line."""

    def work(job: Job) -> Outcome:
        return job[0].run(job[1], fresh=fresh)

    outcomes = {}
    for job, outcome in libraries.each(work, list(jobs), "running examples", jobs.__getitem__):
        job[0].keep_run(job[1], outcome, fresh=fresh)
        outcomes[job] = outcome
    return outcomes


def obtain(
    jobs: Mapping[Job, str], libraries: Libraries, fresh: bool = False
) -> dict[Job, Outcome]:
    """Their outcomes, from the cache where it has them."""
    kept = {job: found for job in jobs if (found := job[0].recall_run(job[1], fresh=fresh))}
    return kept | perform({j: name for j, name in jobs.items() if j not in kept}, libraries, fresh)
