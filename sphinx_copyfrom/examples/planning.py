"""What will run of a session, and the task that runs it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..core.findings import MalformedError
from ..core.settings import Settings
from ..library.library import Library
from ..worker.protocol.run import Code, Run
from .compare.tokens import Tolerance
from .flags import Flags, starting_flags
from .requirements import is_met
from .session import Example, Role, Session
from .statements import Statement

_FOR_THE_WORKER = frozenset({"IGNORE_WARNINGS", "SHOW_WARNINGS"})


@dataclass(frozen=True)
class Rules:
    """How a session's output is judged."""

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
    """One example, ready to run."""

    example: Example
    statements: tuple[Statement, ...] = ()
    #: Why shown statements do not run.
    skips: tuple[str, ...] = ()
    requirements: tuple[tuple[str, bool], ...] = ()
    #: Flags that the library has to register, and their lines.
    foreign: tuple[tuple[str, int], ...] = ()
    bad_flag: MalformedError | None = None

    @property
    def steps(self) -> int:
        """With nothing to run, one step still asks about its flags."""
        return len(self.statements) or bool(self.foreign)


@dataclass(frozen=True)
class Plan:
    session: Session
    rules: Rules
    parts: tuple[Part, ...]
    task: Run
    #: Whether it asks for a fresh interpreter, and for a time limit of its own.
    fresh: bool
    seconds: float | None


def plan_of(session: Session, settings: Settings) -> Plan:
    """Raises ``MalformedError`` if the library's ``flags`` cannot be read."""
    own = session.dialect.settings(session.library.settings)
    tolerance = Tolerance(own.rtol, own.atol, own.normalize)
    compare = session.compare or own.compare
    rules = Rules(compare, tolerance, bool(own.checker), session.library.name, session.module)
    start = starting_flags(own.flags, rules.exact)
    parts = tuple(
        _part(b, replace(start, foreign=()), rules, settings, session.library)
        for b in session.blocks
    )
    running = [part for part in parts if part.steps]
    in_module = own.namespace == "module"
    checker = own.checker if compare != "none" else ""
    preload = [
        checker.partition(":")[0],
        *(session.preload if in_module or not session.module else ()),
    ]
    task = Run(
        statements=tuple(
            code
            for part in running
            for code in _codes(part, rules, session.dialect.goes_on or part is not running[-1])
        ),
        binds_library=in_module,
        names_from=session.module if in_module else "",
        preload=tuple(filter(None, preload)),
        checker=checker,
        needs=tuple(name for name, _ in start.foreign),
    )
    flags = [statement.flags for part in parts for statement in part.statements]
    seconds = max((each.timeout for each in flags), default=0) or None
    return Plan(
        session,
        rules,
        parts,
        session.dialect.task(task),
        any("SOLO" in each.on for each in flags),
        seconds,
    )


def _part(
    example: Example, start: Flags, rules: Rules, settings: Settings, library: Library
) -> Part:
    if example.skip:
        return Part(example, skips=(example.skip,))
    try:
        statements = example.statements(start, rules.exact and example.role is not Role.QUESTION)
    except MalformedError as error:
        return Part(example, bad_flag=error)
    own = (statement for statement in statements if not statement.is_aside)
    foreign = tuple(dict.fromkeys(flag for statement in own for flag in statement.flags.foreign))
    if not settings.run:
        return Part(example, skips=("copyfrom_run is off",), foreign=foreign)
    asked = {item for statement in statements for item in statement.flags.requires}
    met = {item: is_met(item, settings, library) for item in sorted(asked)}
    running, skips = [], []
    for statement in statements:
        why = _why_skipped(statement.flags, met, settings)
        if not why:
            running.append(statement)
        elif not statement.unseen:
            skips.append(why)
    if all(statement.unseen or statement.is_comment for statement in running):
        running = []
    return Part(example, tuple(running), tuple(dict.fromkeys(skips)), tuple(met.items()), foreign)


def _why_skipped(flags: Flags, met: dict[str, bool], settings: Settings) -> str:
    if unmet := [item for item in flags.requires if not met[item]]:
        return f"requires {', '.join(unmet)}"
    if "SKIP" in flags.on:
        return "+SKIP" + (flags.why_skipped and f": {flags.why_skipped}")
    if "REMOTE_DATA" in flags.on and not settings.network:
        return "+REMOTE_DATA needs copyfrom_network"
    return ""


def _codes(part: Part, rules: Rules, goes_on: bool) -> list[Code]:
    needs, role = tuple(dict.fromkeys(name for name, _ in part.foreign)), part.example.role
    shows = (n for n, each in enumerate(part.statements) if each.want or each.more or each.verbatim)
    last_shown, codes = max(shows, default=-1), []
    for index, each in enumerate(part.statements):
        is_compared = bool(each.want) or (each.shows_all and rules.compares(each))
        asks = rules.has_checker and is_compared and rules.compares(each)
        error = each.expected_error
        codes.append(
            Code(
                each.code,
                observed=each.shows_all or index <= last_shown or role is Role.QUESTION,
                compared=is_compared,
                # As under doctest, a later block gets all the names that this one can still give.
                may_raise=role is not Role.SETUP
                and (error is not None or each.is_aside or goes_on),
                flags=tuple(sorted(each.flags.on if asks else each.flags.on & _FOR_THE_WORKER)),
                needs=needs,
                want=(each.verbatim or each.want) if asks else None,
                want_error=error if asks else None,
                is_script=each.is_script,
                file=each.file,
                resets=bool(each.file) and not index,
            )
        )
    return codes or [Code("pass", needs=needs)]
