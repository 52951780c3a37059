"""Tell, from the names that it uses, whether a piece of code may look at docstrings or lines."""

from __future__ import annotations

import opcode
import os
import re
import sys
from types import CodeType

#: ``__doc__``, and what a docstring is commonly kept under, such as ``_orig_doc``.
DOCSTRING_NAME = re.compile(r"(?<![a-z0-9])doc(s|string|strings)?(?![a-z0-9])", re.IGNORECASE)
_NAME = re.compile(r"[\w.]+")
_IN_A_FORMAT = re.compile(r"\.__doc__[^\s{}]*\}|%\(__doc__\)")
_LINE_NAMES = {
    *("lineno", "f_lineno", "tb_lineno", "co_firstlineno", "__firstlineno__"),
    *("co_lines", "co_positions", "co_lnotab", "co_linetable"),
}
#: There the line is one to match, and none that is asked for.
_OF_A_WARNING_FILTER = {"action", "message", "category", "module", "lineno"}
#: These only hand a docstring on as a docstring, and give line numbers only of text that they
#: were given, or together with the name of the file, which is looked for in the output.
_HARMLESS = {
    *("annotationlib", "ast", "collections", "contextlib", "dataclasses", "dis", "enum"),
    *("functools", "importlib", "json", "linecache", "re", "sre_constants", "tokenize"),
    *("traceback", "types", "typing", "warnings", "_py_warnings"),
}
#: These read docstrings and lines to find examples and to report on them.
_OF_A_RUNNER = re.compile(r"[/\\](_pytest|pluggy|sybil)[/\\]")
_STANDARD = os.path.dirname(os.__file__) + os.sep
_OURS = os.path.dirname(os.path.dirname(__file__)) + os.sep

#: Instructions that use the value of a name, and how far left their argument holds its index.
_LOADS = {
    number: {
        "LOAD_GLOBAL": sys.version_info >= (3, 11),
        "LOAD_ATTR": sys.version_info >= (3, 12),
        "LOAD_SUPER_ATTR": 2,
    }.get(name, 0)
    for name, number in opcode.opmap.items()
    if number in opcode.hasname and number < 256 and name.startswith(("LOAD_", "IMPORT_FROM"))
}


def is_ours(file: str) -> bool:
    return file.startswith(_OURS)


def standard_module(file: str) -> str:
    """The top-level module of the standard library that a file is of, or nothing."""
    rest = file.removeprefix(_STANDARD).removeprefix("<frozen ")
    name = re.split(r"[./\\>]", rest, maxsplit=1)[0] if rest != file else ""
    return name if name in sys.stdlib_module_names else ""


def is_harmless(file: str) -> bool:
    return is_ours(file) or standard_module(file) in _HARMLESS or bool(_OF_A_RUNNER.search(file))


def reads_docstrings(code: CodeType) -> bool:
    if "doc" in " ".join(code.co_names).lower():
        names = [name for name in code.co_names if DOCSTRING_NAME.search(name)]
        if _loads(code, names):
            return True
    return any(
        DOCSTRING_NAME.search(text) if _NAME.fullmatch(text) else _IN_A_FORMAT.search(text)
        for text in _strings(code)
        if "doc" in text or "DOC" in text
    )


def reads_lines(code: CodeType) -> bool:
    strings = set(_strings(code))
    if strings >= _OF_A_WARNING_FILTER:
        strings -= _OF_A_WARNING_FILTER
    return _loads(code, _LINE_NAMES.intersection(code.co_names)) or bool(strings & _LINE_NAMES)


def _strings(code: CodeType) -> list[str]:
    """Constants, any of which could be given to ``getattr``."""
    groups = [code.co_consts, *(c for c in code.co_consts if type(c) in (tuple, frozenset))]
    return [each for group in groups for each in group if type(each) is str]


def _loads(code: CodeType, names: list[str] | set[str]) -> bool:
    # Not with `dis`, which would take as long as the import of the module that it is asked about.
    if not names:
        return False
    instructions = set(zip(code.co_code[::2], code.co_code[1::2], strict=True))
    return any(
        (number, (code.co_names.index(name) << shift | flags) & 0xFF) in instructions
        for name in names
        for number, shift in _LOADS.items()
        for flags in range(1 << shift)
    )
