"""``-b copyfrom``: check everything, and write only the report."""

from __future__ import annotations

from collections.abc import Set

from sphinx.builders.dummy import DummyBuilder


class CheckBuilder(DummyBuilder):
    """The builder of ``-b copyfrom``, which checks everything and writes only the report."""

    name = "copyfrom"
    epilog = ""

    def get_outdated_docs(self) -> set[str]:
        return set()

    def write_documents(self, docnames: Set[str]) -> None:
        pass
