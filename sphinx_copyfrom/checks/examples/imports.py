"""What a page's code imports, read from its text, and so which library it belongs to."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec

from ...core.names import top_level
from ...model.settings import Settings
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
    for found in _IMPORT.finditer(text):
        for item in [found[1]] if found[1] else found[2].split(","):
            if (words := item.split()) and top_level(words[0]).isidentifier():
                yield words[0]


def packages(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(top_level(name) for text in texts for name in modules(text)))


def already_imported(names: Iterable[str]) -> str:
    """The first that autodoc or ``conf.py`` has imported, as it has under ``-b doctest``."""
    for name in names:
        spec = getattr(sys.modules.get(name), "__dict__", {}).get("__spec__")
        if (
            name not in sys.stdlib_module_names
            and isinstance(spec, ModuleSpec)
            and spec.has_location
        ):
            return name
    return ""


def leading(text: str) -> str:
    """A package that the text imports before it does anything else, and expects nothing of."""
    lines = [line.strip() for line in text.split("\n")]
    for line, after in zip(lines, [*lines[1:], ""], strict=True):
        if not _PLAIN_IMPORT.fullmatch(line) or (after and not after.startswith((">>>", "..."))):
            break
        for name in packages([line]):
            if name not in sys.stdlib_module_names:
                return name if _exists(name) else ""
    return ""


def _exists(name: str) -> bool:
    try:
        return find_spec(name) is not None  # For a top-level name it imports nothing.
    except (ImportError, ValueError):
        return False


def library_of(page: ShownPage, settings: Settings) -> str:
    """It gives the page its settings, and is imported once, before any process is forked."""
    listed = (name for name in page.imports if name in settings.libraries)
    return next(listed, page.early or NO_LIBRARY)


def any_from(folder: str, texts: Iterable[str]) -> bool:
    """A kernel looks there after the standard library, and before all that is installed."""
    names = set(packages(texts)) - sys.stdlib_module_names
    return any(PathFinder.find_spec(name, [folder]) for name in names)


def is_on_doctest_path(page: ShownPage, name: str) -> bool:
    """Then only the page's own process can import the right copy."""
    folders = list(page.doctest.path) if page.doctest else []
    return bool(folders) and PathFinder.find_spec(name, folders) is not None
