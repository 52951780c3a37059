"""Decide which statements of a session will run, and build the worker's task for them."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..library.library import Library
from ..model.findings import MalformedError
from ..model.settings import Settings
from ..worker.protocol.run import Code, Run
from .compare.tokens import Tolerance
from .compare.warnings import WARNING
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

    @property
    def is_lenient(self) -> bool:
        """Whether an output may be read in more ways than doctest or a checker would read it."""
        return not (self.exact or self.has_checker)

    def compares(self, statement: Statement) -> bool:
        """Return whether the statement's output is compared."""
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
    #: The code of the skipped statements, and how many statements run before the first of them.
    left_out: tuple[str, ...] = ()
    before_skip: int | None = None

    @property
    def steps(self) -> int:
        """The number of steps in the task. With nothing to run, one still checks unknown flags."""
        if self.statements:
            return len(self.statements)
        return 1 if self.foreign else 0


@dataclass(frozen=True)
class Plan:
    """A session that is ready to run: its parts, its task, and the rules for judging it."""

    session: Session
    dialect: Dialect
    rules: Rules
    parts: tuple[Part, ...]
    task: Run
    #: Whether the session needs a fresh interpreter, and its time limit if a flag sets one.
    fresh: bool
    seconds: float | None


def dialect_of(session: Session, settings: Settings) -> Dialect:
    """Return the dialect that the session names, or else that of the project's test runner."""
    return session.dialect or dialect_for(settings, session.page, session.module)


def plan_of(session: Session, settings: Settings) -> Plan:
    """Plan a session. Raise ``MalformedError`` if the library's ``flags`` cannot be read."""
    dialect = dialect_of(session, settings)
    configured = dialect.settings(session.library.settings)
    tolerance = Tolerance(configured.rtol, configured.atol, configured.normalize)
    compare = session.compare or configured.compare
    rules = Rules(
        compare, tolerance, bool(configured.checker), session.library.name, session.module
    )
    start = starting_flags(configured.flags, rules.exact)
    parts = tuple(
        _part(block, replace(start, foreign=()), rules, settings, session.library)
        for block in session.blocks
    )
    running = [part for part in parts if part.steps]
    in_module = configured.namespace == "module"
    checker = configured.checker if compare != "none" else ""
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
    all_flags = [statement.flags for part in parts for statement in part.statements]
    seconds = max((flags.timeout for flags in all_flags), default=0) or None
    fresh = any("SOLO" in flags.on for flags in all_flags)
    return Plan(session, dialect, rules, parts, task, fresh, seconds)


def _part(
    example: Example, start: Flags, rules: Rules, settings: Settings, library: Library
) -> Part:
    """Split an example into statements, and decide which of them run."""
    if example.requires:
        modules = (f"module:{name}" for name in example.requires)
        start = replace(start, requires=(*start.requires, *modules))
    try:
        statements = example.statements(start, rules.exact and example.role is not Role.QUESTION)
    except MalformedError as error:
        return Part(
            example, skips=(example.skip,), bad_flag=None if example.skip else error, before_skip=0
        )
    if example.skip:
        left_out = tuple(statement.code for statement in statements)
        return Part(example, skips=(example.skip,), left_out=left_out, before_skip=0)
    of_example = (statement for statement in statements if not statement.is_aside)
    foreign = tuple(
        dict.fromkeys(flag for statement in of_example for flag in statement.flags.foreign)
    )
    if not settings.run:
        return Part(example, skips=("copyfrom_run is off",), foreign=foreign)
    asked = {item for statement in statements for item in statement.flags.requires}
    met = {item: is_met(item, settings, library) for item in sorted(asked)}
    reasons = [
        statement.why_skipped or _why_skipped(statement.flags, met, settings)
        for statement in statements
    ]
    pairs = list(zip(statements, reasons, strict=True))
    running = [statement for statement, why in pairs if not why]
    if all(statement.unseen or statement.is_comment for statement in running):
        running = []
    return Part(
        example,
        tuple(running),
        tuple(dict.fromkeys(why for statement, why in pairs if why and not statement.unseen)),
        tuple(met.items()),
        foreign,
        left_out=tuple(statement.code for statement, why in pairs if why),
        before_skip=next((n for n, why in enumerate(reasons) if why), None),
    )


def _why_skipped(flags: Flags, met: dict[str, bool], settings: Settings) -> str:
    if unmet := [item for item in flags.requires if not met[item]]:
        return f"requires {', '.join(unmet)}"
    if "SKIP" in flags.on:
        return f"+SKIP: {flags.why_skipped}" if flags.why_skipped else "+SKIP"
    if "REMOTE_DATA" in flags.on and settings.network is not True:
        return "+REMOTE_DATA needs copyfrom_network"
    return ""


def _codes(part: Part, rules: Rules, dialect: Dialect) -> list[Code]:
    """Return the part's statements in the form that the worker runs."""
    needs = tuple(dict.fromkeys(name for name, _ in part.foreign))
    role = part.example.role
    with_output = (
        n
        for n, statement in enumerate(part.statements)
        if statement.want or statement.more or statement.verbatim
    )
    last_shown, codes = max(with_output, default=-1), []
    for index, statement in enumerate(part.statements):
        is_compared = bool(statement.want) or (statement.shows_all and rules.compares(statement))
        uses_checker = (
            (rules.has_checker or dialect.asks_a_checker)
            and is_compared
            and rules.compares(statement)
        )
        error = statement.expected_error
        codes.append(
            Code(
                "pass" if statement.printed_at else statement.code,
                observed=statement.shows_all or index <= last_shown or role is Role.QUESTION,
                compared=is_compared,
                # Go on after an exception, so that a known failure does not hide a new one.
                may_raise=role is not Role.SETUP,
                flags=tuple(
                    sorted(
                        statement.flags.on if uses_checker else statement.flags.on & _FOR_THE_WORKER
                    )
                ),
                needs=needs,
                want=(statement.verbatim or statement.want) if uses_checker else None,
                want_error=error if uses_checker else None,
                is_script=statement.is_script,
                is_ipython=statement.is_ipython,
                only_if_collected=role is Role.IF_COLLECTED,
                file=statement.file,
                resets=bool(statement.file) and not index,
                starts_block=not index,
                is_alone=statement.is_alone,
                printed_at=_printed_at(part.statements, index),
                may_show_str=bool(statement.output_prefix),
                reports_warnings=bool(WARNING.search(statement.want)),
            )
        )
    return codes or [Code("pass", needs=needs)]


def _printed_at(statements: tuple[Statement, ...], index: int) -> tuple[int, ...]:
    """Return the lines whose output a statement shows, counted from its block's first line."""
    statement, line = statements[index], 0
    for other in statements[:index] if statement.printed_at else ():
        count = other.code.count("\n") + 1
        if statement.printed_at and other.line <= statement.line < other.line + count:
            return tuple(line + each for each in statement.printed_at)
        line += count
    return ()
