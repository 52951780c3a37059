"""After ``pip install .``, what is found in an installed file belongs to the checkout."""

import re
from xml.etree import ElementTree

import pytest

from sphinx_copyfrom.engine.installed import source_of

from ..support.project import function

INSTALLED = "env/lib/python3/site-packages"


@pytest.mark.parametrize(
    ("name", "equal", "others", "source"),
    [
        ("lib/a.py", ["."], [], "."),
        ("one.py", ["src"], [], "src"),
        ("space/lib/a.py", ["packages/lib/src"], [], "packages/lib/src"),
        ("lib/a.py", ["src", "build/lib", ".tox/lib", "other/site-packages"], [], "src"),
        ("lib/a.py", ["src"], ["tests/old/lib/a.py"], "src"),
        ("lib/a.py", ["build/lib"], ["src/lib/a.py"], INSTALLED),
        ("lib/a.py", ["src", "copy"], [], INSTALLED),
        ("six.py", ["lib/vendor"], ["lib/__init__.py"], INSTALLED),
        ("lib/a.py", [], [], INSTALLED),
    ],
)
def test_only_one_equal_file_that_could_be_imported_is_the_source(
    project, name, equal, others, source
):
    for folder in (INSTALLED, *equal):
        project.write(f"{folder}/{name}", "x = 1")
    for other in others:
        project.write(other, "x = 2")
    found = source_of(str(project.root / INSTALLED / name), project.root)
    assert found == str(project.root / source / name)


def test_annotations_junit_boxes_and_fixes_all_reach_the_checkout(project):
    source = function("shown", "Does.\n\n>>> 6 * 7\n41") + function("copied", ">>> 1 + 1\n3")
    installed, checkout, _ = (
        project.write(f"{folder}/mine/__init__.py", source)
        for folder in (INSTALLED, "src", "build/lib")
    )
    project.run(["git", "init", "--quiet"])
    project.env.update(GITHUB_ACTIONS="true", PYTHONPATH=str(project.root / INSTALLED))
    extensions = ["sphinx_copyfrom", "sphinx.ext.autodoc"]
    project.conf(extensions, check_examples=True, preview_url="https://example.org")
    project.page(".. autofunction:: mine.shown\n\nCOPY-FROM: mine.copied")
    build = project.build()

    places = ["docs/index.rst", "src/mine/__init__.py"]
    assert sorted(re.findall("::warning file=([^,]*)", build.stdout)) == places
    junit = ElementTree.parse(build.reports / "junit.xml")
    assert sorted(case.get("file") for case in junit.iter("testcase")) == places
    assert len(junit.findall(".//failure")) == 2
    assert "6 * 7" in build.html().select_one(".copyfrom-finding").find_previous("pre").get_text()

    assert project.run(["git", "apply", build.reports / "fixes.patch"]).returncode == 0
    assert checkout.read_text() == source.replace("41", "42").replace("3", "2")
    assert installed.read_text() == source
    stale = project.build()
    assert [each["fix"] for each in stale.findings] == [None, None]
    assert stale.stderr.count(f"differs from {checkout}. Install the project again.") == 2
    assert re.findall("::warning file=([^,]*)", stale.stdout) == ["docs/index.rst"]
