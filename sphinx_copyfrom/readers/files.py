"""Read a page that belongs to no Sphinx site, with the reader that its suffix asks for."""

from __future__ import annotations

from pathlib import Path

from ..model.document import Document
from ..model.findings import Finding, Place, Problem
from ..model.kinds import SYNTAX
from .markdown.reader import Dialect, read_markdown
from .notebooks import read_notebook

MARKDOWN_SUFFIXES = (".md", ".markdown")
#: Only Sphinx can read these.
REST_SUFFIXES = (".rst", ".rest", ".txt")
SUFFIXES = (*REST_SUFFIXES, *MARKDOWN_SUFFIXES, ".py", ".ipynb")


def read_page(name: str, file: Path, dialect: Dialect, encoding: str = "utf-8-sig") -> Document:
    """Return the document of a Markdown page or a notebook. Raises ``OSError``."""
    try:
        text = file.read_bytes().decode(encoding)
    except UnicodeDecodeError as error:
        return Document(name, str(file), requests=(wrong_encoding(name, str(file), error),))
    if file.suffix.lower() == ".ipynb":
        return read_notebook(name, str(file), text)
    return read_markdown(name, str(file), text, dialect)


def wrong_encoding(name: str, path: str, error: UnicodeDecodeError) -> Finding:
    """Return the finding for a page that cannot be decoded."""
    line = error.object.count(b"\n", 0, error.start) + 1
    message = f"This page is not in {error.encoding}, so it was not checked. Convert it."
    return Finding(Place(name, path, line), name, Problem(SYNTAX, message, "encoding"))
