"""What will run of an example, and the job that runs it."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.settings import Settings
from ..library.description import Description
from ..library.library import Library
from ..library.outcome import Outcome
from ..library.worker.protocol.run import Code, Run
from .requirements import is_met
from .selection import Selection
from .statements import Statement, parse


@dataclass(frozen=True)
class Plan:
    description: Description
    statements: tuple[Statement, ...]
    is_script: bool
    #: Why shown statements do not run.
    skips: tuple[str, ...]
    #: Each requirement that was asked for, and whether it was met.
    requirements: tuple[tuple[str, bool], ...]

    @classmethod
    def of(
        cls, description: Description, selection: Selection, settings: Settings, library: Library
    ) -> Plan:
        statements = parse(selection)
        asked = {item for statement in statements for item in statement.flags.requires}
        met = {item: is_met(item, settings, library) for item in sorted(asked)}
        running, skips = [], []
        for statement in statements:
            unmet = [item for item in statement.flags.requires if not met[item]]
            if "SKIP" not in statement.flags.on and not unmet:
                running.append(statement)
            elif not statement.unseen:
                why = statement.flags.why_skipped
                skips.append(
                    f"requires {', '.join(unmet)}" if unmet else "+SKIP" + (why and f": {why}")
                )
        if all(statement.unseen for statement in running):
            running = []
        is_script = not selection.shown[0].has_prompts
        return cls(
            description, tuple(running), is_script, tuple(dict.fromkeys(skips)), tuple(met.items())
        )

    @property
    def timeout(self) -> float:
        return max(statement.flags.timeout for statement in self.statements)

    def run(self, library: Library) -> Outcome:
        last_want = max((n for n, s in enumerate(self.statements) if s.want or s.more), default=-1)
        in_module = library.settings.namespace == "module"
        task = Run(
            statements=tuple(
                Code(
                    each.code, index <= last_want, bool(each.want), each.expected_error is not None
                )
                for index, each in enumerate(self.statements)
            ),
            is_script=self.is_script,
            binds_library=in_module,
            names_from=self.description.module if in_module else "",
            preload=self.description.preload if in_module else (),
        )
        solo = any("SOLO" in statement.flags.on for statement in self.statements)
        return library.run(task, fresh=solo, seconds=self.timeout)
