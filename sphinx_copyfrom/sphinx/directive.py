"""The base of our directives, which turns every mistake in one into a finding.

Docutils would report a bad option or argument while reading, and so only on the first build.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective

from ..core.names import is_dotted_name, plain, without_label
from ..model.document import Directive
from ..model.findings import Finding, MalformedError, Place, Problem, did_you_mean, shorten
from ..model.kinds import SYNTAX
from . import records
from .read import sources


class _AnyOption(dict[str, Callable[[str], Any]]):
    """An ``option_spec`` that accepts every option as text, so that docutils rejects none."""

    def __missing__(self, name: str) -> Callable[[str], Any]:
        return lambda text: text

    def __contains__(self, name: object) -> bool:
        return True

    def __bool__(self) -> bool:
        return True


def choice(*values: str) -> Callable[[str], str]:
    """Return a reader for an option that takes one of these values, in any case."""

    def read(text: str) -> str:
        if text.lower() not in values:
            raise ValueError(f"expected one of {', '.join(values)}")
        return text.lower()

    return read


def no_such_option(directive: str, name: str, options: Collection[str]) -> str:
    """Return the message for an option that a directive does not have."""
    known = ", ".join(f":{option}:" for option in options)
    return f"{directive} has no option :{name}:.{did_you_mean(name, options)}\nExpected {known}."


class BaseDirective(SphinxDirective):
    """A directive that reads its own options, and reports mistakes as findings."""

    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar[Any] = _AnyOption()
    #: How to read each option's text. A reader raises ``ValueError``.
    readers: ClassVar[dict[str, Callable[[str], Any]]] = {}

    def build(self) -> list[nodes.Node]:
        """Return the directive's nodes. Raise ``MalformedError`` if it is written wrongly."""
        raise NotImplementedError

    def run(self) -> list[nodes.Node]:
        self._faults: list[nodes.Node] = []
        written, self.options = self.options, {}
        for name, text in written.items():
            self._read_option(name.lower(), str(text or "").strip())
        try:
            built = self.build()
        except MalformedError as error:
            self.fault(str(error), self.name)
            built = []
        return [*built, *self._faults]

    @property
    def argument(self) -> str:
        return " ".join(" ".join(self.arguments).split())

    @property
    def place(self) -> Place:
        source, line = self.get_source_info()
        last = self.content_place(len(self.content) - 1).line if self.content else 0
        return sources.place_of(self.env, source, line, last)

    def dotted_names(self, counts: range, expected: str) -> list[str]:
        """Return the dotted names in the argument, whose number must be in ``counts``.

        A name may have the label of a release, as ``numpy@1.in1d`` has.
        """
        names = [name for name in re.split(r"[\s,]+|->|→", plain(self.argument)) if name]
        bare = (without_label(name).removesuffix(".") for name in names)
        if len(names) not in counts or not all(map(is_dotted_name, bare)):
            raise MalformedError(
                f"'{shorten(self.argument)}' cannot follow {self.name}.\n"
                f"Expected {expected}, and a blank line before any content."
            )
        return names

    def content_place(self, index: int) -> Place:
        """Return the place of a line of the content."""
        if isinstance(self.state, RSTState):
            source, line = self.state_machine.get_source_and_line(self.content_offset + index + 1)
            return sources.place_of(self.env, source, line)
        # MyST counts the offset from the directive's own line.
        source, line = self.get_source_info()
        return sources.place_of(self.env, source, (line or 1) + self.content_offset + index + 1)

    def fault(self, message: str, detail: str, place: Place | None = None) -> None:
        """Report a mistake in the directive as a finding."""
        carrier = nodes.comment()
        problem = Problem(SYNTAX, message, shorten(detail, 120))
        carrier[records.REQUEST] = Finding(place or self.place, shorten(self.argument), problem)
        self.set_source_info(carrier)
        self._faults.append(carrier)

    def _read_option(self, name: str, text: str) -> None:
        if name not in self.readers:
            self.fault(no_such_option(self.name, name, self.readers), name)
            return
        try:
            self.options[name] = self.readers[name](text)
        except ValueError as error:
            self.fault(f"':{name}: {shorten(text, 80)}' cannot be used: {error}", name)


class NotedDirective(BaseDirective):
    """A directive that a check has asked for by name. The page shows only its content."""

    def run(self) -> list[nodes.Node]:
        mark = nodes.comment()
        self.set_source_info(mark)
        options = {name.lower(): str(text or "").strip() for name, text in self.options.items()}
        directive = Directive(
            self.place, self.name.lower(), self.argument, options, "\n".join(self.content)
        )
        noted_directives(self.env).append((directive, mark))
        return [mark, *self.parse_content_to_nodes()]


def noted_directives(env: BuildEnvironment) -> list[tuple[Directive, nodes.Element]]:
    """Return each such directive of the page being read, with the node that stands for it."""
    return records.while_reading(env, "directives", list)
