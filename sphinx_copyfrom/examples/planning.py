"""What will run of a unit, and the task that runs it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.findings import MalformedError
from ..core.settings import Settings
from ..worker.protocol.run import Code, Run
from .compare.tokens import Tolerance
from .flags import Flags, starting_flags
from .requirements import is_met
from .session import Example, Session
from .statements import Statement, parse

_FOR_THE_WORKER = frozenset({"IGNORE_WARNINGS", "SHOW_WARNINGS"})


@dataclass(frozen=True)
class Rules:
    """How a unit's output is judged."""

    compare: str
    tolerance: Tolerance
    has_checker: bool
    library: str
    module: str

    @property
    def exact(self) -> bool:
        return self.compare == "exact"

    def compares(self, statement: Statement) -> bool:
        ignored = statement.uncompared or statement.flags.ignores_output
        return self.compare != "none" and not ignored


@dataclass(frozen=True)
class Part:
    """One block, ready to run."""

    block: Example
    statements: tuple[Statement, ...] = ()
    #: Why shown statements do not run.
    skips: tuple[str, ...] = ()
    requirements: tuple[tuple[str, bool], ...] = ()
    #: Flags that the library has to register, and their lines.
    foreign: tuple[tuple[str, int], ...] = ()
    bad_flag: MalformedError | None = None

    @property
    def is_script(self) -> bool:
        return not self.block.selection.shown[0].has_prompts

    @property
    def steps(self) -> int:
        """With nothing to run, one step still asks about its flags."""
        return len(self.statements) or bool(self.foreign)


@dataclass(frozen=True)
class Plan:
    unit: Session
    rules: Rules
    parts: tuple[Part, ...]
    task: Run
    #: Whether it asks for a fresh interpreter, and for a time limit of its own.
    fresh: bool
    seconds: float | None


def plan_of(unit: Session, settings: Settings) -> Plan:
    """Raises ``MalformedError`` if the library's ``flags`` cannot be read."""
    own = unit.library.settings
    tolerance = Tolerance(own.rtol, own.atol, own.normalize)
    compare = unit.compare or own.compare
    rules = Rules(compare, tolerance, bool(own.checker), unit.library.name, unit.module)
    start = starting_flags(own.flags, rules.exact)
    parts = tuple(_part(b, unit, replace(start, foreign=()), rules, settings) for b in unit.blocks)
    running = [part for part in parts if part.steps]
    in_module = own.namespace == "module"
    checker = own.checker if compare != "none" else ""
    preload = [checker.partition(":")[0], *(unit.preload if in_module or not unit.module else ())]
    task = Run(
        statements=tuple(
            code for part in running for code in _codes(part, rules, part is running[-1])
        ),
        binds_library=in_module,
        names_from=unit.module if in_module else "",
        preload=tuple(filter(None, preload)),
        checker=checker,
        needs=tuple(name for name, _ in start.foreign),
    )
    flags = [statement.flags for part in parts for statement in part.statements]
    seconds = max((each.timeout for each in flags), default=0) or None
    return Plan(unit, rules, parts, task, any("SOLO" in each.on for each in flags), seconds)


def _part(block: Example, unit: Session, start: Flags, rules: Rules, settings: Settings) -> Part:
    try:
        statements = parse(block.selection, start, rules.exact)
    except MalformedError as error:
        return Part(block, bad_flag=error)
    own = (statement for statement in statements if not statement.is_aside)
    foreign = tuple(dict.fromkeys(flag for statement in own for flag in statement.flags.foreign))
    if not settings.run:
        return Part(block, skips=("copyfrom_run is off",), foreign=foreign)
    asked = {item for statement in statements for item in statement.flags.requires}
    met = {item: is_met(item, settings, unit.library) for item in sorted(asked)}
    running, skips = [], []
    for statement in statements:
        why = _why_skipped(statement.flags, met, settings)
        if not why:
            running.append(statement)
        elif not statement.unseen:
            skips.append(why)
    if all(statement.unseen or statement.is_comment for statement in running):
        running = []
    return Part(block, tuple(running), tuple(dict.fromkeys(skips)), tuple(met.items()), foreign)


def _why_skipped(flags: Flags, met: dict[str, bool], settings: Settings) -> str:
    if unmet := [item for item in flags.requires if not met[item]]:
        return f"requires {', '.join(unmet)}"
    if "SKIP" in flags.on:
        return "+SKIP" + (flags.why_skipped and f": {flags.why_skipped}")
    if "REMOTE_DATA" in flags.on and not settings.network:
        return "+REMOTE_DATA needs copyfrom_network"
    return ""


def _codes(part: Part, rules: Rules, is_last: bool) -> list[Code]:
    needs, is_script = tuple(dict.fromkeys(name for name, _ in part.foreign)), part.is_script
    shows = (n for n, each in enumerate(part.statements) if each.want or each.more or each.verbatim)
    last_shown, sees_all = max(shows, default=-1), rules.exact and not is_script
    codes = []
    for index, each in enumerate(part.statements):
        is_compared = bool(each.want) or (sees_all and rules.compares(each))
        asks = rules.has_checker and is_compared and rules.compares(each)
        error = each.expected_error
        codes.append(
            Code(
                each.code,
                observed=sees_all or index <= last_shown,
                compared=is_compared,
                # As under doctest, a later block gets all the names that this one can still give.
                may_raise=error is not None or each.is_aside or not is_last,
                flags=tuple(sorted(each.flags.on if asks else each.flags.on & _FOR_THE_WORKER)),
                needs=needs,
                want=(each.verbatim or each.want) if asks else None,
                want_error=error if asks else None,
                is_script=is_script,
            )
        )
    return codes or [Code("pass", needs=needs)]
