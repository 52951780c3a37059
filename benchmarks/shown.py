"""How fast the examples that real sites show are checked, against ``sphinx.ext.doctest``."""

import shutil

from tests.support.project import Project
from tests.support.real_sites import lay_out

from .measure import Row, timed

_SITES = ("attrs", "packaging", "cachetools")


def _cold(project, *builders):
    """Later builders use the doctrees of the first."""
    for folder in ("doctrees", "out"):
        shutil.rmtree(project.root / folder, ignore_errors=True)
    builds = []
    seconds = timed(lambda: builds.extend(project.build(builder=each) for each in builders))
    for build, builder in zip(builds, builders, strict=True):
        assert build.status < 2, build.stderr[-3000:]
        assert builder != "doctest" or "Doctest summary" in build.stdout
        assert build.report is None or "passed" in build.statuses()
    return seconds


def against_the_doctest_builder(folder, repeat):
    best = []
    for name in _SITES:
        ours = lay_out(Project(folder / f"{name}-ours"), name, check_examples=True)
        theirs = lay_out(Project(folder / f"{name}-theirs"), name, extension=False)
        sides = [
            (ours, "copyfrom"),
            (theirs, "doctest"),
            (ours, "html"),
            (theirs, "html", "doctest"),
        ]
        for side in sides[:2]:  # The library's bytecode is written by whichever comes first.
            _cold(*side)
        rounds = [[_cold(*side) for side in sides] for _ in range(repeat)]
        best.append([min(times) for times in zip(*rounds, strict=True)])
    check, doctest, html, both = map(sum, zip(*best, strict=True))
    sites = "attrs, packaging and cachetools"
    yield Row(f"`-b copyfrom` on {sites}, cold", check, doctest, "`-b doctest`", at_most=1.1)
    work = "their HTML build with all examples, cold"
    yield Row(work, html, both, "HTML, then doctest on its doctrees", at_most=0.95)
