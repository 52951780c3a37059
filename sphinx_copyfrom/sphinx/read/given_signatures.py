"""Find the signatures that a page gives to autodoc, as in ``.. autofunction:: read(path)``."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ...model.findings import Place
from . import sources

#: ``.. autoclass:: Reader()`` is how a page hides a constructor, and says nothing of it.
_DIRECTIVE = re.compile(
    r"\s*(?:\.\. +|[`:~]{3,} *\{)auto(?!(?:class|exception)\W+[\w.]+ *\( *\))\w+(?: ?::|\})"
    r" *(([\w.]+) *(\(.*\)).*)"
)


@dataclass(frozen=True)
class GivenSignature:
    """A signature in the argument of an autodoc directive."""

    place: Place
    text: str
    name: str
    parameters: str

    def has_made(self, name: str, node: addnodes.desc_signature) -> bool:
        """Return whether a node was made from this signature.

        A line that only shows such a directive, as in a code block, has made no node.
        """
        is_shown = "".join(self.parameters.split()) in "".join(node.rawsource.split())
        return is_shown and f".{name}".endswith(f".{self.name}")


def given_signatures(env: BuildEnvironment) -> Iterator[GivenSignature]:
    """Yield the signatures from the page's text, since autodoc's nodes do not tell their origin."""
    texts = {sources.page_path(env): sources.source_text(env).split("\n")}
    texts |= {file: sources.lines_of(env, file) for file in sources.included_files(env)}
    for file, lines in texts.items():
        for number, line in enumerate(lines, 1):
            if match := _DIRECTIVE.match(line):
                place = Place(env.docname, file, number)
                yield GivenSignature(place, match[1].strip(), match[2], match[3])
