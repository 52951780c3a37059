"""Read the exception of an import that has failed."""

from __future__ import annotations

import re

_RAISED = re.compile(r"^(?:\* )?((?:\w+\.)*\w*(?:Error|Exception|Exit|Skipped)\b(?::.*)?)$", re.M)
_ABSENT = re.compile(r"has no attribute|^AttributeError|^ValueError: not enough values|^KeyError")


def telling_line(name: str, text: str) -> str:
    """Return the exception in the text that explains why a name cannot be imported.

    Autosummary lists what each of its guesses raised. Most say only that it guessed wrong.
    """
    raised: list[str] = _RAISED.findall(text)[::-1] or [text.strip()]
    return next((line for line in raised if not blames_the_name(name, line)), min(raised))


def blames_the_name(name: str, raised: str) -> bool:
    """Return whether the name is wrong, and not something that its module needs."""
    module = absent_module(raised)
    # Autosummary also tries the name below the current module.
    is_guess = "." in module and module.rpartition(".")[2] in name.split(".")
    return bool(_ABSENT.search(raised)) or is_guess or f"{name}.".startswith(f"{module}.")


def absent_module(raised: str) -> str:
    """Return the module that a ``ModuleNotFoundError`` names."""
    found = re.search(r"(?i)no module named '?([\w.]*\w)", raised)
    return found[1] if found else ""
