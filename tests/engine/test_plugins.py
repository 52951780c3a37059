"""A check of the user's own, exactly as the manual writes it."""

import re
from xml.etree import ElementTree

import pytest

from docs import transcripts

from ..support.project import ROOT

PAGE = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
PLUGIN = re.search(r"```python\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)[1]
MESSAGE = "lib is version 2.0, not 1.0."


@pytest.fixture
def project(project):
    """A project in whose environment the plug-in is installed."""
    group, point = re.search(r'\[project.entry-points."(.*)"\]\n(.*)', PAGE).groups()
    project.write("site/docs_versions.py", PLUGIN)
    project.write("site/docs_versions-1.dist-info/METADATA", "Name: docs-versions\nVersion: 1\n")
    project.write(
        "site/docs_versions-1.dist-info/entry_points.txt", f"[{group}]\n" + point.replace('"', "")
    )
    project.env["PYTHONPATH"] = str(project.root / "site")
    project.conf(baseline="baseline.txt").library("__version__ = '2.0'")
    project.page(".. library-version:: lib 2.0\n\n.. library-version:: lib 1.0")
    return project


def test_it_reaches_the_warnings_the_baseline_and_every_format(project):
    build = project.build()
    assert (
        build.warnings == ["library-version"] and f"index.rst:6: WARNING: {MESSAGE}" in build.stderr
    )
    assert "2 stated versions (1 verified, 1 failed)" in build.stdout
    assert build.statuses("library_versions") == ["verified", "failed"]
    [suite] = ElementTree.parse(build.reports / "junit.xml").getroot()
    assert [suite.get(key) for key in ("name", "tests", "failures")] == [
        "library_versions",
        "2",
        "1",
    ]
    for name in ("index.html", "summary.md"):
        text = (build.reports / name).read_text(encoding="utf-8")
        assert "2 stated versions" in text and MESSAGE in text

    project.accept()
    assert (
        "library-version | index | lib | 1.0 | 1"
        in (project.root / "docs/baseline.txt").read_text()
    )
    assert project.build().passes().finding["known"]
    project.edit("docs/index.rst", "1.0", "2.0")
    assert project.build().warnings == ["baseline"]


def test_it_checks_a_readme_too(project):
    project.write("README.md", "```{library-version} lib 1.0\n```\n")
    done = project.cli("check", "README.md")
    assert done.returncode == 1 and f"README.md:1:1: library-version {MESSAGE}" in done.stdout


def test_a_skip_covers_its_directive_and_a_change_to_it_has_the_pages_read_again(project):
    project.page(".. copyfrom-skip:: old\n\n.. library-version:: lib 1.0")
    assert project.build().passes().statuses("library_versions") == ["skipped"]
    project.edit(
        "site/docs_versions.py", "if directive.context.skip:", "if not directive.context.skip:"
    )
    assert project.build().warnings == ["library-version"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("request_types = (Claim,)", "request_types = ()", "No check takes a Claim"),
        (
            "PLUGIN = ",
            "PLUGIN = 1 / 0 and ",
            "The plug-in versions (docs_versions:PLUGIN) cannot be loaded",
        ),
        ("PLUGIN = ", "PLUGIN = 1 or ", "is no sphinx_copyfrom.api.Plugin"),
    ],
)
def test_a_broken_plug_in_is_an_error(project, old, new, message):
    project.edit("site/docs_versions.py", old, new)
    build = project.build()
    assert build.status == 2 and message in build.stderr


def test_a_program_checks_a_text_and_prints_what_the_manual_shows():
    assert MESSAGE.replace("lib", "shop") in PAGE and transcripts.current(PAGE) == PAGE
