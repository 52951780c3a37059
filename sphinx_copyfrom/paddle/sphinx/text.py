"""Keep the text of a page as it is written, before any extension has changed it."""

from __future__ import annotations

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...core.text import LINE_END


def keep_text(app: Sphinx, docname: str, source: list[str]) -> None:
    app.env.current_document["copyfrom_as_written"] = source[0]


def lines_as_written(env: BuildEnvironment) -> list[str]:
    """Return the lines of the page being read."""
    text = str(env.current_document.get("copyfrom_as_written", ""))
    return LINE_END.split(text.removeprefix("\ufeff"))
