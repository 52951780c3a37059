"""The project's shell commands, against the parsers of their programs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ...engine.check import Check, Context, Entry
from ...model.document import Document
from ...model.findings import Verdict
from ...model.settings import Settings
from .model import COMMAND, Command


class CommandCheck(Check[Command, Verdict | None]):
    """A command has no verdict if its program turns out not to be the project's."""

    request_types = (Command,)
    order = 470
    section = "commands"
    nouns = ("command", "commands")
    kinds = (COMMAND,)

    def collect(self, document: Document, settings: Settings) -> Iterable[Command]:
        if not document.blocks:
            return ()
        from .reading import commands_in

        return commands_in(document, settings.history)

    def is_on(self, settings: Settings) -> bool:
        return settings.check_commands

    def judge(
        self, requests: Sequence[Command], context: Context
    ) -> Mapping[Command, Verdict | None]:
        if not requests:
            return {}
        from .judge import check_commands

        return check_commands(requests, context)

    def entry(self, request: Command, result: Verdict | None) -> Entry | None:
        return Entry.of(request.place, request.ref, result) if result else None
