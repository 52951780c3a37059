"""Find the commands that are the project's, and give each the verdict of its parser."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path

from ...core.codec import digest
from ...core.names import top_level
from ...core.pyproject import metadata_above
from ...engine.check import Context
from ...library.description import Detail
from ...library.library import Library
from ...library.presence import is_library
from ...model import guesses
from ...model.findings import Problem, Status, Verdict, did_you_mean, shorten
from ...model.kinds import MISSING_OBJECT
from ...model.settings import EVERY_LIBRARY
from ...worker.protocol.commands import Answer, FindScripts, ParseCommand, Parsed, Scripts, unknown
from .model import COMMAND, Command

_FAULTS = {
    Answer.NO_MODULE: (MISSING_OBJECT, "'{ref}' cannot run, since there is no module {word}."),
    Answer.NO_OPTION: (MISSING_OBJECT, "{ref} has no option '{word}' at this place."),
    Answer.NO_SUBCOMMAND: (MISSING_OBJECT, "{ref} has no subcommand '{word}'."),
    Answer.NO_CHOICE: (COMMAND, "{ref} does not have '{word}' among the choices for this value."),
    Answer.SURPLUS: (COMMAND, "{ref} does not expect the argument '{word}' at this place."),
}


def check_commands(commands: Sequence[Command], context: Context) -> dict[Command, Verdict | None]:
    programs = _Programs(context)
    verdicts: dict[Command, Verdict | None] = dict.fromkeys(commands)
    reported = set()
    for command in commands:
        if not (target := programs.target_of(command)):
            continue
        place = command.place
        if command.skipped:
            verdict = command.skipped.verdict(Status.SKIPPED)
        elif reason := context.skips.why(place, command.program):
            verdict = Verdict(Status.SKIPPED, reason)
        else:
            verdict = _verdict(command, programs.parse(command, target))
        verdicts[command] = verdict
        # Many pages may show one file or docstring.
        if verdict.problem and (key := (place.path, place.line, verdict.problem)) not in reported:
            reported.add(key)
            context.reporter.add(place, command.ref, verdict.problem)
        elif verdict.status not in (Status.PASSED, Status.FAILED):
            context.coverage.skip(place, command.ref)
    return verdicts


def _verdict(command: Command, parsed: Parsed) -> Verdict:
    placeholder = guesses.COMMAND_HAS_PLACEHOLDER
    if parsed.answer is Answer.UNKNOWN:
        return Verdict(Status.UNVERIFIED, parsed.doubt)
    if parsed.answer is Answer.ACCEPTED:
        if command.is_whole:
            return Verdict(Status.PASSED)
        return placeholder.excuse("it was checked up to a placeholder").verdict(Status.PARTIAL)
    if command.excuse:
        return command.excuse.verdict(Status.UNVERIFIED)
    word = parsed.word.rpartition(".")[2] if parsed.answer is Answer.NO_MODULE else parsed.word
    # A placeholder such as OPTIONS may stand for no word or for many, which shifts the others.
    suspects = (word, *command.arguments) if parsed.answer is Answer.SURPLUS else (word,)
    if suspect := next(filter(placeholder.pattern.search, suspects), None):
        return placeholder.excuse(f"'{suspect}' may be a placeholder").verdict(Status.UNVERIFIED)
    kind, wording = _FAULTS[parsed.answer]
    fault = wording.format(ref=command.ref, word=parsed.word)
    known = f" It has: {shorten(', '.join(parsed.known), 300)}." if parsed.known else ""
    message = (
        f"{fault}{did_you_mean(parsed.word, parsed.known) or known}\n"
        "Correct the command. If it is wrong on purpose, put copyfrom-skip before its block."
    )
    word = "" if "/" in parsed.word else parsed.word  # A baseline's key holds no path.
    detail = f"{parsed.answer.value} {word}".strip()
    return Verdict(Status.FAILED, problem=Problem(kind, message, detail))


class _Programs:
    """The project's programs, and the answers of their parsers."""

    def __init__(self, context: Context) -> None:
        self._context, self._libraries = context, context.libraries
        self._project = metadata_above(Path(context.site.srcdir or context.settings.confdir))
        self._tops = {top_level(name) for name in context.site.documented}
        self._tops |= context.settings.libraries.keys() - {EVERY_LIBRARY}
        self._tops |= {self._project.name.lower().replace("-", "_")}
        self._tops |= set(map(_top_of, (self._project.scripts or {}).values()))
        self._answers: dict[ParseCommand, Parsed] = {}

    def target_of(self, command: Command) -> str:
        """Return the module or the ``module:function`` of a command of the project, or ""."""
        if command.is_module:
            top = top_level(command.program)
            return command.program if top in self._tops and is_library(top, self._libraries) else ""
        return self._scripts.get(command.program, "").partition("[")[0].replace(" ", "")

    @functools.cached_property
    def _scripts(self) -> Mapping[str, str]:
        if self._project.scripts is not None:
            return self._project.scripts
        scripts: dict[str, str] = {}
        for top in sorted(self._tops):
            if is_library(top, self._libraries) and (library := self._imported(top)):
                found = library.answer(FindScripts(), Scripts)
                scripts.update(found.targets if found else ())
        return scripts

    def _imported(self, top: str) -> Library | None:
        exists = (
            top.isidentifier() and self._libraries.describe([top], Detail.EXISTENCE)[top].exists
        )
        return self._libraries.of(top) if exists else None

    def parse(self, command: Command, target: str) -> Parsed:
        """Return what the program's parser makes of a command."""
        task = ParseCommand(program=command.program, target=target, arguments=command.arguments)
        if task not in self._answers:
            self._answers[task] = self._ask(task, command)
        return self._answers[task]

    def _ask(self, task: ParseCommand, command: Command) -> Parsed:
        top = _top_of(task.target)
        if not (library := self._imported(top)):
            return unknown(f"{top} cannot be imported")
        self._context.reporter.note_library(command.place, top)
        key = digest("command", task)
        if not (parsed := library.recall(Parsed, key)):
            outcome = library.run(task)
            if (parsed := outcome.first(Parsed)) and outcome.finished and not parsed.is_by_chance:
                library.remember(key, parsed, outcome.imports)
        return parsed or unknown("the program ends its process before it parses")


def _top_of(target: str) -> str:
    return top_level(target.partition(":")[0].strip())
