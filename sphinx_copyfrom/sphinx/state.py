"""What the events and transforms of one build share. None of it is pickled."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.environment import BuildEnvironment

from ..engine.check import SiteFacts
from ..engine.pages import Page
from ..engine.registry import Registry
from ..library.environment import Environment, Progress
from ..library.libraries import Libraries
from ..model.document import Part
from ..model.edits import TextFiles
from ..model.findings import Finding
from ..model.settings import Settings
from ..plugins import Plugin
from ..report.data import Report
from .output_record import OutputRecord


@dataclass(frozen=True)
class Box:
    """A finding as a preview draws it."""

    finding: Finding
    id: str
    #: "new", "known" or "suppressed".
    status: str
    #: The advice on the finding's fix, if it has one.
    advice: str


@dataclass(frozen=True)
class Build:
    """What the checks have found, for writing the pages."""

    builder: Builder
    report: Report
    #: Whether the build writes the HTML pages of a preview.
    is_preview: bool
    #: The boxes of each page. Empty unless this is a preview.
    boxes: dict[str, list[Box]]
    written: OutputRecord
    renderers: dict[type, Renderer]


class Renderer:
    """Draws the result of a request into the page whose placeholder carries that request."""

    request_types: tuple[type, ...] = ()

    def fill(self, node: nodes.Element, request: Any, result: Any, builder: Builder) -> None:
        """Complete the placeholder, just before its page is written."""

    def assets(self, request: Any) -> Iterable[str]:
        """Return the names of the style sheets and scripts that the request's page needs."""
        return ()


class Command(Protocol):
    """How the build of ``check`` or ``fix`` differs from one of ``sphinx-build``."""

    @property
    def progress(self) -> Progress: ...

    def environment(self) -> Environment: ...

    def check(
        self,
        pages: list[Page],
        libraries: Libraries,
        checks: Registry,
        site: SiteFacts,
        files: TextFiles,
    ) -> Report:
        """Check the site's pages, and keep the report for the command to print."""


@dataclass
class Extension:
    """The checks, renderers and plug-ins that are registered in one Sphinx application."""

    checks: Registry = field(default_factory=Registry)
    renderers: dict[type, Renderer] = field(default_factory=dict)
    plugins: list[Plugin] = field(default_factory=list)
    command: Command | None = None


@dataclass(frozen=True)
class Reading:
    """What decides how pages are read."""

    checks: Registry
    settings: Settings
    parts: set[Part]


_extensions: WeakKeyDictionary[Sphinx, Extension] = WeakKeyDictionary()
readings: WeakKeyDictionary[BuildEnvironment, Reading] = WeakKeyDictionary()
builds: WeakKeyDictionary[BuildEnvironment, Build] = WeakKeyDictionary()


def extension_of(app: Sphinx) -> Extension:
    return _extensions.setdefault(app, Extension())


def is_read(env: BuildEnvironment, part: Part) -> bool:
    """Return whether some check needs this part of each page."""
    return env in readings and part in readings[env].parts
