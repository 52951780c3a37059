"""What the run of a block has already told, so that reading it tells nothing twice."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from ...engine.check import Context
from ...model.findings import Finding, Place
from .model import Use


@dataclass(frozen=True)
class Run:
    """The run of one block."""

    #: The line of its first failure, or 0 if it has none.
    failed_at: int = 0
    #: The text of the exceptions that it has raised.
    raised: str = ""

    def has_judged(self, use: Use) -> bool:
        """Return whether the run has reached a use with all the values that it needs."""
        return not use.is_unreached and not 0 < self.failed_at < use.line

    def has_told(self, *names: str) -> bool:
        """Return whether one of its exceptions speaks of one of these names."""
        return not set(names).isdisjoint(re.findall(r"\w+", self.raised))


class Runs:
    """The blocks that the checks before this one have run."""

    def __init__(self, context: Context) -> None:
        self._places: dict[tuple[str, str], list[Place]] = defaultdict(list)
        for place, done in context.coverage.blocks.items():
            if done.use == "run":
                self._places[place.page, place.path].append(place)
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in context.reporter.findings:
            self._findings[finding.place.path].append(finding)

    def of(self, block: Place) -> Run | None:
        """Return the run of a block, or None if it was not run."""
        if not any(_overlap(block, place) for place in self._places[block.page, block.path]):
            return None
        own = [each for each in self._findings[block.path] if _overlap(block, each.place)]
        raised = (error.text for finding in own for error in finding.problem.raised)
        return Run(min((finding.place.line for finding in own), default=0), " ".join(raised))


def _overlap(one: Place, other: Place) -> bool:
    return max(one.line, other.line) <= min(one.last or one.line, other.last or other.line)
