"""Report a page that is in another encoding than the site's, and go on with the other pages."""

from __future__ import annotations

import contextlib
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...readers.files import wrong_encoding
from .. import records
from ..read import sources


class Decoding:
    """Turns a page that cannot be decoded into a finding and an empty page."""

    def __init__(self, app: Sphinx) -> None:
        self._error: UnicodeDecodeError | None = None
        app.connect("env-purge-doc", self._choose_encoding)
        app.connect("source-read", self._report, priority=0)

    def _choose_encoding(self, app: Sphinx, env: BuildEnvironment, name: str) -> None:
        """Switch to Latin-1, which decodes any bytes, if the next page is in a wrong encoding."""
        file, self._error = Path(env.doc2path(name)), None
        encoding = env.config.source_encoding
        try:
            with contextlib.suppress(OSError):  # The page has been removed.
                file.read_bytes().decode(encoding)
        except UnicodeDecodeError as error:
            encoding, self._error = "latin-1", error
        env.settings["input_encoding"] = encoding

    def _report(self, app: Sphinx, name: str, source: list[str]) -> None:
        if error := self._error:
            records.ask(app.env, wrong_encoding(name, sources.page_path(app.env), error))
            source[0], self._error = "", None
