"""Have a command of click or typer sort some words, without calling any of its callbacks."""

from __future__ import annotations

from typing import Any

from ..protocol.commands import Answer, Parsed, unknown

PACKAGES = {"click", "typer", "rich_click", "cloup"}
#: The refusals that a plug-in may undo. It brings commands, and leaves the others as they are.
PLUGGABLE = {Answer.NO_SUBCOMMAND}
#: A class that has its own version of one of these may take words that it does not declare.
_READS_WORDS = ("main", "parse_args")
_FINDS_SUBCOMMANDS = ("get_command", "resolve_command")


def is_own(module: str) -> bool:
    """Return whether a module belongs to click or to a package that is built on it."""
    parts = module.split(".")
    # These packages also have programs, which are judged as any other is.
    return parts[0] in PACKAGES and parts[-1] not in ("cli", "__main__")


def is_command(value: object) -> bool:
    """Return whether an object is a command of click, or an application of typer."""
    return any(is_own(cls.__module__) for cls in type(value).__mro__)


def judge(command: Any, words: list[str], method: str) -> Parsed:
    """Return what a command and its subcommands make of the words."""
    return _parse(command, words, None)[0]


def _overrides(command: Any, methods: tuple[str, ...]) -> bool:
    found = (getattr(command, name, None) for name in methods)
    return not all(is_own(method.__module__) for method in found if method)


def _parse(command: Any, words: list[str], parent: Any) -> tuple[Parsed, list[str]]:
    """Return a command's answer, and the words that it leaves to the next one of a chain."""
    is_chained = parent is not None and getattr(parent.command, "chain", False)
    settings = dict(command.context_settings)
    if is_chained:
        settings |= {"allow_extra_args": True, "allow_interspersed_args": False}
    context = command.context_class(command, parent=parent, info_name=command.name, **settings)
    answer, rest = _own_words(command, words, context)
    if rest and hasattr(command, "get_command"):
        return _subcommands(command, rest, context), []
    if rest and not context.allow_extra_args:
        answer = Parsed(Answer.SURPLUS, rest[0])
    if answer.word and _overrides(command, _READS_WORDS):
        answer = unknown(f"the program's own class may take '{answer.word}'")
    return answer, rest if is_chained else []


def _own_words(command: Any, words: list[str], context: Any) -> tuple[Parsed, list[str]]:
    """Return the answer for a command's options and arguments, and the words after them."""
    parameters = command.get_params(context)
    try:
        values, rest, _ = command.make_parser(context).parse_args(list(words))
    except Exception as error:
        if type(error).__name__ != "NoSuchOption":
            return unknown(f"it may be abridged, as the parser says: {error}"), []
        names = (name for each in parameters for name in (*each.opts, *each.secondary_opts))
        option = vars(error)["option_name"]
        return Parsed(Answer.NO_OPTION, option, tuple(n for n in names if n[0] == "-")), []
    for each in parameters:
        value, kind = values.get(each.name), each.type
        if isinstance(value, str) and hasattr(kind, "choices") and is_own(type(kind).__module__):
            try:
                kind.convert(value, each, context)
            except Exception:
                choices = (str(getattr(choice, "name", choice)) for choice in kind.choices)
                return Parsed(Answer.NO_CHOICE, value, tuple(choices)), []
    return Parsed(Answer.ACCEPTED), rest


def _subcommands(group: Any, words: list[str], context: Any) -> Parsed:
    """Return the answer of the subcommand that the words start with, or of a chain of them."""
    answer, commands = Parsed(Answer.ACCEPTED), getattr(group, "commands", {})
    while words:
        name = (context.token_normalize_func or str)(words[0])
        if name in commands:
            answer, words = _parse(commands[name], words[1:], context)
        elif _may_find_more(group):
            return unknown(f"the program finds subcommands as it runs, and may have '{name}'")
        else:
            return Parsed(Answer.NO_SUBCOMMAND, words[0], tuple(commands))
    return answer


def _may_find_more(group: Any) -> bool:
    """Return whether a group may have subcommands besides those that it lists."""
    has_aliases = hasattr(group, "alias2name") or getattr(group, "_alias_mapping", None)
    is_collection = hasattr(group, "sources")
    return (
        bool(has_aliases)
        or is_collection
        or _overrides(group, (*_FINDS_SUBCOMMANDS, *_READS_WORDS))
    )
