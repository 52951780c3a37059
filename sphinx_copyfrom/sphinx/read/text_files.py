"""A site's files as fixes need them: each in the encoding in which Sphinx has read it."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path
from typing import cast

from sphinx.environment import BuildEnvironment

from ...core.includes import Inclusion, inclusions, real_path
from ...model.edits import TextFiles


def text_files(env: BuildEnvironment, checked: Collection[str]) -> TextFiles:
    """``checked`` are the pages that this run checks."""
    encoding, srcdir = env.config.source_encoding, str(env.srcdir)
    unread = env.found_docs.difference(checked)
    # A page that was read, and depends on no file, includes none.
    names = (name for name in env.found_docs if name in unread or env.dependencies.get(name))
    pages = {name: str(env.doc2path(name)) for name in names}
    return TextFiles(encoding, srcdir, pages, unread)


def included_files(env: BuildEnvironment) -> dict[str, set[Inclusion]]:
    """Of the page being read. Sphinx notes them only once all transforms have run."""
    if "copyfrom_included" not in env.current_document:
        page = {env.docname: str(env.doc2path(env.docname))}
        found = inclusions(page, str(env.srcdir), env.config.source_encoding)
        env.current_document["copyfrom_included"] = found
    return cast("dict[str, set[Inclusion]]", env.current_document["copyfrom_included"])


def read_source(env: BuildEnvironment, path: Path) -> str:
    """The page being read, or a file that it includes. Raises ``OSError`` or ``ValueError``."""
    encoding = env.config.source_encoding
    if path != env.doc2path(env.docname):
        named = (each.encoding for each in included_files(env).get(real_path(str(path)), ()))
        encoding = min(named, default=encoding)
    return path.read_bytes().decode(encoding, "replace")
