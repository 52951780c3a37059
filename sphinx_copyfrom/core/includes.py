"""Which pages include a file, and in which encoding. Sphinx keeps no record of the second."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from . import mirror

#: In reST or in MyST, with the options below it.
_DIRECTIVE = re.compile(
    r"include(?: ?::|\})[ \t]+(\S.*)((?:\n[ \t>]*(?:---|:?[\w-]+:.*))*)", re.IGNORECASE
)
_ENCODING = re.compile(r"""^[ \t>]*:?encoding: *["']?([\w.-]+)""", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Inclusion:
    page: str
    encoding: str


def inclusions(pages: Mapping[str, str], srcdir: str, encoding: str) -> dict[str, set[Inclusion]]:
    """By the real path of each file that these pages, given with their paths, include."""
    found: dict[str, set[Inclusion]] = {}
    for page, path in pages.items():
        waiting = [(path, encoding)]
        while waiting:
            for name, own in _directives(*waiting.pop()):
                # Also in an included file, a name is taken from the page's folder.
                folder = srcdir if name.startswith("/") else os.path.dirname(path)
                file = os.path.normpath(os.path.join(folder, name.lstrip("/")))
                known = found.setdefault(real_path(file), set())
                if (inclusion := Inclusion(page, own or encoding)) not in known:
                    known.add(inclusion)
                    waiting.append((file, inclusion.encoding))
    names = {os.path.basename(file) for file in found}
    for page, path in pages.items():  # A page that another one includes also shows itself.
        if os.path.basename(path) in names and real_path(path) in found:
            found[real_path(path)].add(Inclusion(page, encoding))
    return found


def real_path(path: str) -> str:
    return os.path.realpath(mirror.original(os.path.normpath(path)))


def _directives(path: str, encoding: str) -> Iterator[tuple[str, str]]:
    try:
        with open(path, encoding=encoding, errors="replace") as file:
            text = file.read()
    except (OSError, LookupError, ValueError):  # Sphinx says so itself.
        return
    for directive in _DIRECTIVE.finditer(text) if "include" in text.lower() else ():
        option = _ENCODING.search(directive[2])
        if "\0" not in directive[1]:
            yield directive[1].strip(), _codec(option[1]) if option else ""


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:  # Docutils refuses the directive.
        return ""
