"""Support what IPython adds to Python: magics, ``display``, and its way of showing a value."""

from __future__ import annotations

import ast
import builtins
import functools
import importlib
import importlib.util
import itertools
import keyword
import re
import sys
from typing import Any

_USES_THE_SHELL = re.compile(r"\b(?:display|get_ipython)\(")
_FIRST_WORD = re.compile(r"\s*([A-Za-z_]\w*)(?:\s+[^=,(\s].*)?\s*")
#: What is surely IPython's syntax, for an interpreter that has no IPython to ask.
_MAGIC = re.compile(
    r"^\s*(?:\w+ *= *)?[%!?]|\?$|\A(?:pwd|cd|ls|cat|pip|run|time|timeit|whos?)(?: [^=(].*)?\Z",
    re.MULTILINE,
)
#: In translated code: a shell command, or the name of a magic.
_CALL = re.compile(r"get_ipython\(\)\.(?:system|getoutput)\(|\.run_\w+_magic\('([^']+)'")
#: The magics that install packages or start other programs.
_STARTS_A_PROGRAM = re.compile(
    r"pip|conda|(?:micro)?mamba|uv|s[cx]|system|!|(?:ba)?sh|script|cmd|perl|ruby|python\d|pypy"
)
#: The values of the inputs so far, by their number. IPython calls this ``Out``.
_results: dict[int, object] = {}
_numbers = itertools.count(1)


class NotRunError(Exception):
    """Raised for a statement that must be skipped. The message says why."""


def as_python(source: str, names: dict[str, Any]) -> str:
    """Translate one input from IPython's syntax to Python, or raise ``NotRunError``.

    The code that is returned also keeps the input's value, in ``_`` and in ``Out``.
    """
    # Python's own prompt keeps `_` there too, where a variable of that name hides it.
    vars(builtins).update(Out=_results, _oh=_results)
    vars(builtins)["__keep_result__"] = functools.partial(_keep, next(_numbers))
    tree = _parsed(source)
    if not tree or _USES_THE_SHELL.search(source) or _may_be_automagic(source, names):
        source = _translated(source, names)
        tree = _parsed(source)
    if not (tree and tree.body and isinstance(tree.body[-1], ast.Expr)):
        return source
    return source if source.rstrip().endswith(";") else _keeping(source, tree.body[-1])


def _parsed(source: str) -> ast.Module | None:
    try:
        return ast.parse(source)
    except SyntaxError:
        return None


def _may_be_automagic(source: str, names: dict[str, Any]) -> bool:
    """Return whether an input of one line starts with an unknown word, as ``pwd`` does."""
    found = _FIRST_WORD.fullmatch(source)
    word = found[1] if found else "pass"
    return not (keyword.iskeyword(word) or word in names or word in vars(builtins))


def _translated(source: str, names: dict[str, Any]) -> str:
    if not importlib.util.find_spec("IPython"):
        if _MAGIC.search(source) or _USES_THE_SHELL.search(source):
            raise NotRunError("it needs IPython, which is not installed")
        return source
    shell = _shell()
    names.setdefault("get_ipython", _shell)
    translated = str(shell.transform_cell(source))
    for magic in _CALL.findall(translated):
        if not magic or _STARTS_A_PROGRAM.fullmatch(magic) or shell.alias_manager.is_alias(magic):
            raise NotRunError("it runs a shell command")
    return translated


@functools.cache
def _shell() -> Any:
    base = importlib.import_module("IPython.core.interactiveshell").InteractiveShell
    # Nobody looks at the figures, so `%gui` and `%matplotlib` need no front end to be installed.
    headless = {"enable_gui": lambda *_: None, "enable_matplotlib": lambda *_: (None, "agg")}
    shell: Any = type("Shell", (base,), headless)
    main = sys.modules["__main__"]
    before = dict(vars(main))
    instance = shell.instance(user_module=main)
    # The new shell's empty history would hide the results so far, and replace the page's names.
    for name in ("_", "__", "___", "Out", "_oh"):
        vars(main).pop(name, None)
    vars(main).update(before)
    return instance


def _keeping(source: str, last: ast.stmt) -> str:
    """Return the code with its last expression passed to ``_keep``, on the same lines."""
    lines = source.encode().splitlines(keepends=True)
    end_line, end = (last.end_lineno or 1) - 1, last.end_col_offset
    lines[end_line] = lines[end_line][:end] + b"))" + lines[end_line][end:]
    first, start = lines[last.lineno - 1], last.col_offset
    lines[last.lineno - 1] = first[:start] + b"__keep_result__((" + first[start:]
    return b"".join(lines).decode()


def _keep(number: int, value: object) -> object:
    if value is not None:
        _results[number] = vars(builtins)[f"_{number}"] = value
        vars(builtins).update(zip(("_", "__", "___"), reversed(_results.values()), strict=False))
    return value


def pretty() -> str:
    """Return the last displayed value as IPython would show it, or ""."""
    try:
        return f"{importlib.import_module('IPython.lib.pretty').pretty(vars(builtins)['_'])}\n"
    except Exception:  # There is no IPython, or the value cannot be shown.
        return ""
