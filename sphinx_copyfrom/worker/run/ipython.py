"""Support what IPython adds to Python: magics, ``display``, and its way of showing a value."""

from __future__ import annotations

import ast
import builtins
import functools
import importlib
import importlib.util
import re
import sys
from typing import Any

#: Shell commands and installers, which the network limits and the scratch folder would not contain.
_SHELL_COMMAND = re.compile(
    r"^\s*(?:\w+ *= *)?(?:!|%%?(?:pip|conda|mamba|uv|sx|system|bash|sh|script)\b)", re.MULTILINE
)


class NotRunError(Exception):
    """Raised for a statement that must be skipped. The message says why."""


def as_python(source: str, names: dict[str, Any]) -> str:
    """Translate IPython's syntax to Python, or raise ``NotRunError``."""
    try:
        ast.parse(source)
        if not re.search(r"\b(?:display|get_ipython)\(", source):
            return source
    except SyntaxError:
        if not re.search(r"^\s*(?:\w+ *= *)?[%!?]|\?$", source, re.MULTILINE):
            return source
    if _SHELL_COMMAND.search(source):
        raise NotRunError("it runs a shell command")
    if not importlib.util.find_spec("IPython"):
        raise NotRunError("it needs IPython, which is not installed")
    names.setdefault("get_ipython", _shell)
    return str(_shell().transform_cell(source))


@functools.cache
def _shell() -> Any:
    base = importlib.import_module("IPython.core.interactiveshell").InteractiveShell
    shell: Any = type("Shell", (base,), {"enable_gui": lambda *_: None})  # For %matplotlib.
    return shell.instance(user_module=sys.modules["__main__"])


def pretty() -> str:
    """Return the last displayed value as IPython would show it, or ""."""
    try:
        return f"{importlib.import_module('IPython.lib.pretty').pretty(vars(builtins)['_'])}\n"
    except Exception:  # There is no IPython, or the value cannot be shown.
        return ""
