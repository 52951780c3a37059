"""Find which pages include a file, and in which encoding, which Sphinx does not record."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from . import mirror

#: An include directive in reST or in MyST, with the options below it.
_DIRECTIVE = re.compile(
    r"include(?: ?::|\})[ \t]+(\S.*)((?:\n[ \t>]*(?:---|:?[\w-]+:.*))*)", re.IGNORECASE
)
_ENCODING = re.compile(r"""^[ \t>]*:?encoding: *["']?([\w.-]+)""", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Inclusion:
    """A page that includes a file, and the encoding in which the page reads the file."""

    page: str
    encoding: str


def inclusions(pages: Mapping[str, str], srcdir: str, encoding: str) -> dict[str, set[Inclusion]]:
    """Return the inclusions of each included file, by the file's real path.

    ``pages`` maps the name of each page to its path.
    """
    found: dict[str, set[Inclusion]] = {}
    for page, path in pages.items():
        waiting = [(path, encoding)]
        while waiting:
            for name, stated_encoding in _directives(*waiting.pop()):
                # A name is relative to the page's folder, even inside an included file.
                folder = srcdir if name.startswith("/") else os.path.dirname(path)
                file = os.path.normpath(os.path.join(folder, name.lstrip("/")))
                known = found.setdefault(real_path(file), set())
                if (inclusion := Inclusion(page, stated_encoding or encoding)) not in known:
                    known.add(inclusion)
                    waiting.append((file, inclusion.encoding))
    names = {os.path.basename(file) for file in found}
    for page, path in pages.items():  # A page that another one includes also shows itself.
        if os.path.basename(path) in names and real_path(path) in found:
            found[real_path(path)].add(Inclusion(page, encoding))
    return found


def real_path(path: str) -> str:
    """Return the path with links resolved, and outside the mirror if it has an original."""
    return os.path.realpath(mirror.original(os.path.normpath(path)))


def _directives(path: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Yield the file name and the stated encoding, if any, of each include in a file."""
    try:
        with open(path, encoding=encoding, errors="replace") as file:
            text = file.read()
    except (OSError, LookupError, ValueError):  # Sphinx reports the unreadable file itself.
        return
    if "include" not in text.lower():
        return
    for directive in _DIRECTIVE.finditer(text):
        option = _ENCODING.search(directive[2])
        if "\0" not in directive[1]:
            yield directive[1].strip(), _codec(option[1]) if option else ""


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:  # Docutils refuses the directive.
        return ""
