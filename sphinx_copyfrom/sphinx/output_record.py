"""Record what each page held when it was last written to one output folder.

Builders share a doctree folder, so the environment cannot remember this for them.
"""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sphinx.builders import Builder

from ..core import files, folders
from ..core.codec import digest


def state_file(builder: Builder, name: str) -> Path:
    """Return the path of a file that is kept between builds and is never published."""
    home = folders.unpublished_folder(
        builder.srcdir, builder.confdir, builder.outdir, builder.doctreedir
    )
    return home / "copyfrom-written" / name


def _is_entry(entry: Any) -> bool:
    match entry:
        case [str(), list(texts)]:
            return all(isinstance(text, str) for text in texts)
    return False


class OutputRecord:
    """Compares the digests that pages should have with those that were last written."""

    def __init__(self, builder: Builder, wanted: Mapping[str, str]) -> None:
        self._file = state_file(builder, f"{digest(builder.name, str(builder.outdir))}.json")
        self._wanted = wanted
        # Damaged entries are dropped, so their pages are written again.
        try:
            before = json.loads(self._file.read_bytes()).items()
        except (OSError, ValueError, AttributeError, RecursionError):
            before = ()
        #: By page: the digest of its content, and the leftover markers in its HTML.
        self._pages: dict[str, Any] = {
            page: entry
            for page, entry in before
            if _is_entry(entry) and entry[0] == wanted.get(page)
        }
        self.outdated = [page for page in wanted if page not in self._pages]
        #: The pages written in this build.
        self.fresh: set[str] = set()
        if len(self._pages) < len(before):
            # Forget the outdated pages now, since an interrupted build leaves them unknown.
            self._write()

    def note(self, page: str) -> None:
        """Record that a page is written in this build."""
        self.fresh.add(page)

    def save(self, leftovers: Mapping[str, list[str]]) -> None:
        """Store the digests and the leftover markers of the pages that were written."""
        for page in self.fresh & self._wanted.keys():
            self._pages[page] = (self._wanted[page], leftovers.get(page, []))
        if self.fresh:
            self._write()

    def _write(self) -> None:
        with contextlib.suppress(OSError):  # Then the next build only writes these pages again.
            files.write(self._file, json.dumps(self._pages))

    @property
    def leftovers(self) -> dict[str, list[str]]:
        return {page: texts for page, (_, texts) in self._pages.items() if texts}
