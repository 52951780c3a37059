"""Read the imports of a page's code from its text, to decide which library it belongs to."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder

from ...core.names import top_level
from ...library.libraries import Libraries
from .model import ShownPage

#: The library of code that belongs to none. Importing it does nothing, and its settings are "*".
NO_LIBRARY = "builtins"

_IMPORT = re.compile(
    r"(?:^[ \t]*(?:>>>|\.\.\.)?|;)[ \t]*"
    r"(?:from[ \t]+(\w[\w.]*)[ \t]+import\b|import[ \t]+([^#;\n]+))",
    re.MULTILINE,
)
_PLAIN_IMPORT = re.compile(r">>> (?:import|from) [\w., ()*]+")


def modules(text: str) -> Iterator[str]:
    """Yield the name of each module that a text imports."""
    for found in _IMPORT.finditer(text):
        for item in [found[1]] if found[1] else found[2].split(","):
            if (words := item.split()) and top_level(words[0]).isidentifier():
                yield words[0]


def packages(texts: Iterable[str]) -> tuple[str, ...]:
    """Return the top-level packages that the texts import, in order."""
    return tuple(dict.fromkeys(top_level(name) for text in texts for name in modules(text)))


def leading(text: str) -> str:
    """Return the first third-party package that a text imports before doing anything else.

    An import with expected output ends the search.
    """
    lines = [line.strip() for line in text.split("\n")]
    for line, after in zip(lines, [*lines[1:], ""], strict=True):
        if not _PLAIN_IMPORT.fullmatch(line) or (after and not after.startswith((">>>", "..."))):
            break
        for name in packages([line]):
            if name not in sys.stdlib_module_names:
                return name
    return ""


def library_of(page: ShownPage, libraries: Libraries) -> str:
    """Return the library that gives a page its settings, and is imported before the page's fork."""
    if listed := next((name for name in page.imports if name in libraries.settings.libraries), ""):
        return listed
    return page.early if page.early and libraries.environment.has_module(page.early) else NO_LIBRARY


def any_from(folder: str, texts: Iterable[str]) -> bool:
    """Return whether the texts import a module that lies in the folder.

    A kernel looks there after the standard library, and before the installed packages.
    """
    names = set(packages(texts)) - sys.stdlib_module_names
    return any(PathFinder.find_spec(name, [folder]) for name in names)


def is_on_doctest_path(page: ShownPage, name: str) -> bool:
    """Return whether a package is on ``doctest_path``.

    If it is, only the page's own process can import the right copy.
    """
    folders = list(page.doctest.path) if page.doctest else []
    return bool(folders) and PathFinder.find_spec(name, folders) is not None
