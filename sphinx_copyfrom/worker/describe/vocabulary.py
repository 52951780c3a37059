"""Collect the words of the library's code, read as text from all its files, imported or not.

A name that no object has may still be a parameter, a hook, a key or another library's class. Such a
name occurs in the code, and a name that was removed does not. Parsing would take far longer.
"""

from __future__ import annotations

import functools
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator

#: Matches docstrings and comments. It also captures strings, in which ``#`` starts no comment.
_PROSE = re.compile(
    rb'"""[^"]*(?:"(?!"")[^"]*)*"""|'
    rb"'''[^']*(?:'(?!'')[^']*)*'''|#.*|"
    rb"""("[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*')"""
)
_WORD = re.compile(r"\w+")
_DEFINED = re.compile(r"\n(?:class|def|async def) +(\w+)")
_METHOD = re.compile(r" def +(\w+)")
_STORED = re.compile(r"\.(\w+) *(?::[^=\n]*)?=(?!=)")
_STORED_ELSEWHERE = re.compile(r"(?<!\bself)\.(\w+) *=(?!=)")
_METHOD_PASSED = re.compile(r"[(,]\s*(\w+)=self\._\w+[,)\n]")
_QUOTED = re.compile(r"""["']([\w.]+)["']""")
_NOT_THE_LIBRARY = {"tests", "test", "__pycache__"}


def code_of(path: str) -> str:
    """Return a file's text without docstrings and comments, or "" if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return "\n" + _PROSE.sub(rb"\1", file.read()).decode(errors="replace")
    except OSError:
        return ""


class Vocabulary:
    """The words that occur in a library's code, grouped by how they are used."""

    def __init__(self, library: str) -> None:
        self.words: set[str] = set()
        #: The modules that define each function and class.
        self.homes: dict[str, list[str]] = defaultdict(list)
        self.methods: set[str] = set()
        #: Attributes that are assigned to, and whole strings that could be names.
        self.stored: set[str] = set()
        self.quoted: set[str] = set()
        #: Attributes that are assigned from outside their object, and the strings of the files that
        #: call ``setattr``.
        self.stored_elsewhere: set[str] = set()
        self.set_by_name: set[str] = set()
        #: The keywords under which an object hands one of its private members to another.
        self.functions_passed: set[str] = set()
        for module, path in _files(library):
            code = code_of(path)
            self.words.update(_WORD.findall(code), module.split("."))
            self.methods.update(_METHOD.findall(code))
            self.stored.update(_STORED.findall(code))
            self.functions_passed.update(_METHOD_PASSED.findall(code))
            self.stored_elsewhere.update(_STORED_ELSEWHERE.findall(code))
            self.quoted.update(quoted := _QUOTED.findall(code))
            self.set_by_name.update(quoted if "setattr(" in code else ())
            for name in _DEFINED.findall(code):
                self.homes[name].append(module)


@functools.cache
def vocabulary_of(library: str) -> Vocabulary:
    """Return a library's vocabulary. Its files are read once in each job."""
    return Vocabulary(library)


def _files(library: str) -> Iterator[tuple[str, str]]:
    """Yield the module name and the path of each source file and stub, except tests."""
    names = vars(sys.modules[library])
    if "__path__" not in names and names.get("__file__"):
        yield library, names["__file__"]
    for root in names.get("__path__", ()):
        for folder, subfolders, files in os.walk(root):
            subfolders[:] = sorted(set(filter(str.isidentifier, subfolders)) - _NOT_THE_LIBRARY)
            package = library + folder.removeprefix(root).replace(os.sep, ".")
            for stem, suffix in map(os.path.splitext, sorted(files)):
                if suffix in (".py", ".pyi"):
                    module = f"{package}.{stem}".removesuffix(".__init__")
                    yield module, os.path.join(folder, stem + suffix)
