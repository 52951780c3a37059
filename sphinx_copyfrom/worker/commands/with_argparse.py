"""Have an argparse parser sort some words, without calling its types or its actions."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from ..protocol.commands import Answer, Parsed, unknown

#: The methods with which parsing begins.
METHODS = {"parse_args", "parse_known_args", "parse_intermixed_args", "parse_known_intermixed_args"}

#: The refusals that a plug-in may undo.
PLUGGABLE = {Answer.NO_OPTION, Answer.NO_SUBCOMMAND, Answer.NO_CHOICE}


class _Decided(BaseException):
    """Carries the answer out of the parser."""


def judge(parser: argparse.ArgumentParser, words: list[str], method: str) -> Parsed:
    """Return what a parser makes of the words. The parser cannot be used afterwards."""
    if any(word[:1] in (parser.fromfile_prefix_chars or "") for word in words if word):
        return unknown("it takes arguments from a file")
    used: list[argparse.ArgumentParser] = []
    _disarm(parser, used)
    parse = (
        parser.parse_known_intermixed_args if "intermixed" in method else parser.parse_known_args
    )
    try:
        answer = _of_the_rest(parse(words)[1], used)
    except _Decided as decided:
        answer = decided.args[0]
    if answer.word and "known" in method:
        return unknown(f"the program may pass '{answer.word}' on, or add it to its parser later")
    return answer


def _of_the_rest(rest: list[str], used: list[argparse.ArgumentParser]) -> Parsed:
    """Return the answer for the words that no argument has taken."""
    rest = [word for word in rest if word != "--"]
    if not rest:
        return Parsed(Answer.ACCEPTED)
    if option := next((word for word in rest if word.startswith("-") and word != "-"), None):
        known = (name for parser in used[-1:] for name in parser._option_string_actions)
        return Parsed(Answer.NO_OPTION, option.partition("=")[0], tuple(known))
    return Parsed(Answer.SURPLUS, rest[0])


def _disarm(parser: Any, used: list[argparse.ArgumentParser]) -> None:
    """Make a parser convert nothing and do nothing, and require nothing, as pages abridge."""
    used.append(parser)

    def refuse(message: str) -> NoReturn:
        raise _Decided(unknown(f"it may be abridged, as the parser says: {message}"))

    def check(action: argparse.Action, word: Any) -> None:
        _check_choice(action, word)
        if isinstance(action, argparse._SubParsersAction) and action.choices[word] not in used:
            _disarm(action.choices[word], used)

    parser.error, parser._check_value = refuse, check
    parser._get_value = lambda action, word: word
    parser.exit_on_error = True
    for group in parser._mutually_exclusive_groups:
        group.required = False
    for action in parser._actions:
        action.required = False
        if not isinstance(action, argparse._SubParsersAction):
            action.default = None
            action.__class__ = type("Inert", (type(action),), {"__call__": lambda *_: None})


def _check_choice(action: argparse.Action, word: object) -> None:
    choices = action.choices
    # Another type may turn the word into one of the choices, as ``str.lower`` does.
    is_plain = action.type in (None, str) and type(choices) in (list, tuple, set, frozenset, dict)
    if choices is None or not (is_plain and isinstance(word, str)) or word in choices:
        return
    is_subcommand = isinstance(action, argparse._SubParsersAction)
    answer = Answer.NO_SUBCOMMAND if is_subcommand else Answer.NO_CHOICE
    if word != argparse.SUPPRESS:
        raise _Decided(Parsed(answer, word, tuple(sorted(map(str, choices)))))
