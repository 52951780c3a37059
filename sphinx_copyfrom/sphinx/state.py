"""What one build has found, for the transforms and events that write it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.environment import BuildEnvironment

from ..engine.baseline import Baseline
from ..engine.registry import Registry
from ..engine.step import Results
from ..model.edits import TextFiles
from ..model.findings import Finding
from ..model.settings import Settings
from ..report.changes import Base, PageChange
from ..report.data import Report
from ..report.quotes import Quotes
from .output_record import OutputRecord


@dataclass(frozen=True)
class Box:
    """A finding as a preview draws it."""

    finding: Finding
    id: str
    #: "new", "known" or "suppressed".
    status: str
    #: What is said of its fix, if it has one.
    advice: str


@dataclass(frozen=True)
class Build:
    builder: Builder
    settings: Settings
    baseline: Baseline
    results: Results
    #: Each page's digest, as in the report.
    digests: dict[str, str]
    quotes: Quotes
    #: The build that this one is compared with, if there is one, and the pages that differ.
    base: Base | None
    changes: dict[str, PageChange]
    #: Whether it writes the HTML pages of a preview.
    is_preview: bool
    #: By page. Empty unless this is a preview.
    boxes: dict[str, list[Box]]
    written: OutputRecord
    #: The files as the checks saw them when they made their fixes.
    files: TextFiles
    #: There once the build has finished.
    report: Report | None = None

    def with_results_of(self, other: Build) -> Build:
        """Return this build with what another has found on pages that ask nothing of this one."""
        ours, theirs = self.results, other.results
        ours.coverage.add(theirs.coverage, other.digests)
        new = self.baseline.mark(replace(each, known=False) for each in theirs.findings)
        results = replace(
            ours,
            of=ours.of | theirs.of,
            entries={key: own + theirs.entries.get(key, []) for key, own in ours.entries.items()},
            libraries=ours.libraries + theirs.libraries,
            findings=sorted(ours.findings + new, key=lambda finding: finding.place),
            remarks=list(dict.fromkeys(ours.remarks + theirs.remarks)),
        )
        digests, quotes = self.digests | other.digests, self.quotes | other.quotes
        return replace(self, results=results, digests=digests, quotes=quotes)


# Not on the environment itself, which is pickled.
builds: WeakKeyDictionary[BuildEnvironment, Build] = WeakKeyDictionary()
registries: WeakKeyDictionary[Sphinx, Registry] = WeakKeyDictionary()
#: For a command's build, ``Settings.import_roots``.
import_roots: WeakKeyDictionary[Sphinx, Mapping[str, str]] = WeakKeyDictionary()


def current_build(env: BuildEnvironment) -> Build | None:
    return builds.get(env)
