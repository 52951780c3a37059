"""The request that a marker makes, and its result."""

from __future__ import annotations

from dataclasses import dataclass

from ....examples.session import Result, SourceMap
from ....examples.sources.selection import Reference, parse_reference
from ....library.libraries import Libraries
from ....model.findings import MalformedError, Place


@dataclass(frozen=True, slots=True)
class ExampleRequest:
    """One marker in a page, with its options."""

    place: Place
    #: The reference as the page writes it.
    text: str
    source: bool = False
    no_run: str | None = None
    compare: str = ""
    #: The highest line that ``:emphasize-lines:`` names.
    emphasized: int = 0


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A request apart from its page. Equal excerpts have one result."""

    reference: Reference
    source: bool
    no_run: str | None
    compare: str

    @classmethod
    def of(cls, request: ExampleRequest, libraries: Libraries) -> Excerpt:
        """Return the excerpt that a request asks for, or raise ``MalformedError``."""
        reference = parse_reference(request.text)
        if request.source and reference.selector:
            raise MalformedError(f":source: shows all of {reference.name}. Remove the selector.")
        compare = request.compare or libraries.of(reference.name).settings.compare
        return cls(reference, request.source, request.no_run, compare)


@dataclass(frozen=True, slots=True)
class ExampleResult:
    """The code that a marker shows, and the verdict on it."""

    ref: str
    checked: Result
    #: None if there is nothing to show.
    code: str | None = None
    language: str = "python"
    #: For a numbered selector, the code of every example that the number counts.
    choices: tuple[str, ...] = ()
    #: Where the docstring is.
    file: str = ""
    line: int = 0
    qualname: str = ""
    #: What a fix needs of the docstring, with no path of this machine.
    origin: SourceMap | None = None
    #: The reference that a typo was certainly meant to be.
    meant: str = ""
