"""Decide from the names in a code object whether it may read docstrings or line numbers."""

from __future__ import annotations

import opcode
import os
import re
import sys
from types import CodeType

from ..paths import STDLIB_FOLDER, WORKER_FOLDER

#: Matches ``__doc__``, and names that commonly hold a docstring, such as ``_orig_doc``.
DOCSTRING_NAME = re.compile(r"(?<![a-z0-9])doc(s|string|strings)?(?![a-z0-9])", re.IGNORECASE)
_NAME = re.compile(r"[\w.]+")
_DOC_IN_FORMAT_STRING = re.compile(r"\.__doc__[^\s{}]*\}|%\(__doc__\)")
_LINE_NAMES = {
    *("lineno", "f_lineno", "tb_lineno", "co_firstlineno", "__firstlineno__"),
    *("co_lines", "co_positions", "co_lnotab", "co_linetable"),
}
#: The fields of a warning filter. Its ``lineno`` is a line to match, and not one that is read.
_WARNING_FILTER_FIELDS = {"action", "message", "category", "module", "lineno"}
#: Standard modules that only copy docstrings. They give line numbers only for text that was passed
#: to them, or together with the file's name, which is searched for in the output.
_HARMLESS = {
    *("annotationlib", "ast", "collections", "contextlib", "dataclasses", "dis", "enum"),
    *("functools", "importlib", "json", "linecache", "re", "sre_constants", "tokenize"),
    *("traceback", "types", "typing", "warnings", "_py_warnings"),
}
#: Test runners, which read docstrings and lines only to find examples and to report on them.
_TEST_RUNNER_PATH = re.compile(r"[/\\](_pytest|pluggy|sybil)[/\\]")

#: The opcodes that load a name, each with the left shift of the name's index in its argument.
_LOAD_OPCODES = {
    number: {
        "LOAD_GLOBAL": 1 if sys.version_info >= (3, 11) else 0,
        "LOAD_ATTR": 1 if sys.version_info >= (3, 12) else 0,
        "LOAD_SUPER_ATTR": 2,
    }.get(name, 0)
    for name, number in opcode.opmap.items()
    if number in opcode.hasname and number < 256 and name.startswith(("LOAD_", "IMPORT_FROM"))
}


def is_worker_file(file: str) -> bool:
    return file.startswith(WORKER_FOLDER + os.sep)


def standard_module(file: str) -> str:
    """Return the top-level standard module that a file belongs to, or ""."""
    rest = file.removeprefix(STDLIB_FOLDER).removeprefix("<frozen ")
    name = re.split(r"[./\\>]", rest, maxsplit=1)[0] if rest != file else ""
    return name if name in sys.stdlib_module_names else ""


def is_harmless(file: str) -> bool:
    """Return whether the way this file reads docstrings and lines cannot affect a result."""
    return (
        is_worker_file(file)
        or standard_module(file) in _HARMLESS
        or bool(_TEST_RUNNER_PATH.search(file))
    )


def reads_docstrings(code: CodeType) -> bool:
    """Return whether the code may read a docstring, by name or through a format string."""
    if "doc" in " ".join(code.co_names).lower():
        names = [name for name in code.co_names if DOCSTRING_NAME.search(name)]
        if _loads(code, names):
            return True
    return any(
        DOCSTRING_NAME.search(text) if _NAME.fullmatch(text) else _DOC_IN_FORMAT_STRING.search(text)
        for text in _strings(code)
        if "doc" in text or "DOC" in text
    )


def reads_lines(code: CodeType) -> bool:
    """Return whether the code may read a line number."""
    strings = set(_strings(code))
    if strings >= _WARNING_FILTER_FIELDS:
        strings -= _WARNING_FILTER_FIELDS
    return _loads(code, _LINE_NAMES.intersection(code.co_names)) or bool(strings & _LINE_NAMES)


def _strings(code: CodeType) -> list[str]:
    """Return the code's string constants, any of which could be passed to ``getattr``."""
    groups = [code.co_consts, *(c for c in code.co_consts if type(c) in (tuple, frozenset))]
    return [constant for group in groups for constant in group if type(constant) is str]


def _loads(code: CodeType, names: list[str] | set[str]) -> bool:
    """Return whether the code has an instruction that loads one of these names."""
    # `dis` would take as long as importing the module that is being examined.
    if not names:
        return False
    instructions = set(zip(code.co_code[::2], code.co_code[1::2], strict=True))
    return any(
        (number, (code.co_names.index(name) << shift | flags) & 0xFF) in instructions
        for name in names
        for number, shift in _LOAD_OPCODES.items()
        for flags in range(1 << shift)
    )
