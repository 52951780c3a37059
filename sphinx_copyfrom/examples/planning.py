"""What will run of a session, and the task that runs it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..library.library import Library
from ..model.findings import MalformedError
from ..model.settings import Settings
from ..worker.protocol.run import Code, Run
from .compare.tokens import Tolerance
from .dialects.default import Dialect
from .dialects.pytest import dialect_for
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
    #: The code of the statements that do not run, and how many of the others precede the first.
    left_out: tuple[str, ...] = ()
    before_skip: int | None = None

    @property
    def steps(self) -> int:
        """With nothing to run, one step still asks about its flags."""
        return len(self.statements) or bool(self.foreign)


@dataclass(frozen=True)
class Plan:
    session: Session
    dialect: Dialect
    rules: Rules
    parts: tuple[Part, ...]
    task: Run
    #: Whether it asks for a fresh interpreter, and for a time limit of its own.
    fresh: bool
    seconds: float | None


def dialect_of(session: Session, settings: Settings) -> Dialect:
    return session.dialect or dialect_for(settings, session.page, session.module)


def plan_of(session: Session, settings: Settings) -> Plan:
    """Raises ``MalformedError`` if the library's ``flags`` cannot be read."""
    dialect = dialect_of(session, settings)
    own = dialect.settings(session.library.settings)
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
        statements=tuple(code for part in running for code in _codes(part, rules, dialect)),
        binds_library=in_module,
        names_from=session.module if in_module else "",
        preload=tuple(filter(None, preload)),
        checker=checker,
        reports_deprecations=settings.check_deprecations,
        needs=tuple(name for name, _ in start.foreign),
    )
    task = dialect.task(task, [code for part in parts for code in part.left_out])
    flags = [statement.flags for part in parts for statement in part.statements]
    seconds = max((each.timeout for each in flags), default=0) or None
    return Plan(
        session,
        dialect,
        rules,
        parts,
        task,
        any("SOLO" in each.on for each in flags),
        seconds,
    )


def _part(
    example: Example, start: Flags, rules: Rules, settings: Settings, library: Library
) -> Part:
    try:
        statements = example.statements(start, rules.exact and example.role is not Role.QUESTION)
    except MalformedError as error:
        return Part(
            example, skips=(example.skip,), bad_flag=None if example.skip else error, before_skip=0
        )
    if example.skip:
        left_out = tuple(each.code for each in statements)
        return Part(example, skips=(example.skip,), left_out=left_out, before_skip=0)
    own = (statement for statement in statements if not statement.is_aside)
    foreign = tuple(dict.fromkeys(flag for statement in own for flag in statement.flags.foreign))
    if not settings.run:
        return Part(example, skips=("copyfrom_run is off",), foreign=foreign)
    asked = {item for statement in statements for item in statement.flags.requires}
    met = {item: is_met(item, settings, library) for item in sorted(asked)}
    whys = [each.why_skipped or _why_skipped(each.flags, met, settings) for each in statements]
    pairs = list(zip(statements, whys, strict=True))
    running = [each for each, why in pairs if not why]
    if all(statement.unseen or statement.is_comment for statement in running):
        running = []
    return Part(
        example,
        tuple(running),
        tuple(dict.fromkeys(why for each, why in pairs if why and not each.unseen)),
        tuple(met.items()),
        foreign,
        left_out=tuple(each.code for each, why in pairs if why),
        before_skip=next((n for n, why in enumerate(whys) if why), None),
    )


def _why_skipped(flags: Flags, met: dict[str, bool], settings: Settings) -> str:
    if unmet := [item for item in flags.requires if not met[item]]:
        return f"requires {', '.join(unmet)}"
    if "SKIP" in flags.on:
        return "+SKIP" + (flags.why_skipped and f": {flags.why_skipped}")
    if "REMOTE_DATA" in flags.on and settings.network is not True:
        return "+REMOTE_DATA needs copyfrom_network"
    return ""


def _codes(part: Part, rules: Rules, dialect: Dialect) -> list[Code]:
    needs, role = tuple(dict.fromkeys(name for name, _ in part.foreign)), part.example.role
    shows = (n for n, each in enumerate(part.statements) if each.want or each.more or each.verbatim)
    last_shown, codes = max(shows, default=-1), []
    for index, each in enumerate(part.statements):
        is_compared = bool(each.want) or (each.shows_all and rules.compares(each))
        asks = (
            (rules.has_checker or dialect.asks_a_checker) and is_compared and rules.compares(each)
        )
        error = each.expected_error
        codes.append(
            Code(
                each.code,
                observed=each.shows_all or index <= last_shown or role is Role.QUESTION,
                compared=is_compared,
                # A fault must not hide the next, which a baseline may not know.
                may_raise=role is not Role.SETUP,
                flags=tuple(sorted(each.flags.on if asks else each.flags.on & _FOR_THE_WORKER)),
                needs=needs,
                want=(each.verbatim or each.want) if asks else None,
                want_error=error if asks else None,
                is_script=each.is_script,
                is_ipython=each.is_ipython,
                only_if_collected=role is Role.OFFERED,
                file=each.file,
                resets=bool(each.file) and not index,
            )
        )
    return codes or [Code("pass", needs=needs)]
