"""Signatures that a page gives to autodoc, as in ``.. autofunction:: read(path)``."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...model.findings import Place
from .. import records
from .text_files import included_files, read_source

#: ``.. autoclass:: Reader()`` is how a page hides a constructor, and says nothing of it.
_DIRECTIVE = re.compile(
    r"\s*(?:\.\. +|[`:~]{3,} *\{)auto(?!(?:class|exception)\W+[\w.]+ *\( *\))\w+(?: ?::|\})"
    r" *(([\w.]+) *(\(.*\)).*)"
)


@dataclass(frozen=True)
class GivenSignature:
    place: Place
    text: str
    name: str
    parameters: str

    def has_made(self, name: str, node: addnodes.desc_signature) -> bool:
        """A line that only shows such a directive, as in a code block, has made no node."""
        is_shown = "".join(self.parameters.split()) in "".join(node.rawsource.split())
        return is_shown and f".{name}".endswith(f".{self.name}")


def given_signatures(env: BuildEnvironment) -> Iterator[GivenSignature]:
    """Autodoc's nodes do not tell where a signature came from, so the page's text is read."""
    texts = {str(env.doc2path(env.docname)): records.source_text(env)}
    for file in included_files(env):
        with contextlib.suppress(OSError, ValueError):
            texts[file] = read_source(env, Path(file))
    for file, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            if match := _DIRECTIVE.match(line):
                place = Place(env.docname, file, number)
                yield GivenSignature(place, match[1].strip(), match[2], match[3])
