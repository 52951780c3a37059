"""Gather a page's blocks into groups, by the rules of Sphinx's doctest builder."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...worker.protocol.doctests import Part
from .model import GLOBAL_CLEANUP, GLOBAL_SETUP, Role, Rules, Shown

_EVERY_GROUP = "*"


@dataclass(frozen=True)
class Member:
    """What one part of a group's task was made from."""

    part: Part
    #: None for the code of a setting.
    block: Shown | None = None
    output: Shown | None = None
    setting: str = ""
    #: If not, its ``testoutput`` is left out, and it runs only for the sake of later blocks.
    is_judged: bool = True

    @property
    def role(self) -> Role:
        if self.block:
            return self.block.role
        return Role.SETUP if self.setting == GLOBAL_SETUP else Role.CLEANUP


@dataclass
class Gathered:
    name: str
    setups: list[Member] = field(default_factory=list)
    tests: list[Member] = field(default_factory=list)
    cleanups: list[Member] = field(default_factory=list)

    @property
    def members(self) -> tuple[Member, ...]:
        return (*self.setups, *self.tests, *self.cleanups)

    def add(self, block: Shown) -> None:
        if block.role is Role.SETUP:
            self.setups.append(Member(Part(block.text, ""), block))
        elif block.role is Role.CLEANUP:
            self.cleanups.append(Member(Part(block.text, ""), block))
        elif block.role is Role.SESSION:
            self.tests.append(Member(Part(block.text, None, block.options), block))
        elif block.role is Role.CODE:
            self.tests.append(Member(Part(block.text, ""), block))
        elif self.tests and (code := self.tests[-1].block) and code.role is Role.CODE:
            self.tests[-1] = Member(Part(code.text, block.text, block.options), code, block)


def gather(blocks: Iterable[Shown], rules: Rules) -> list[Gathered]:
    """Blocks for every group come after each group's own, wherever they stand on the page."""
    groups: dict[str, Gathered] = {}
    for_all = []
    for block in blocks:
        if _EVERY_GROUP in block.groups:
            for_all.append(block)
            continue
        for name in block.groups:
            groups.setdefault(name, Gathered(name)).add(block)
    for group in groups.values():
        for block in for_all:
            group.add(block)
        if rules.setup:
            group.setups.insert(0, Member(Part(rules.setup, ""), setting=GLOBAL_SETUP))
        if rules.cleanup:
            group.cleanups.append(Member(Part(rules.cleanup, ""), setting=GLOBAL_CLEANUP))
    return list(groups.values())
