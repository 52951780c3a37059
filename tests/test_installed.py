"""After ``pip install .``, what is found in an installed file belongs to the checkout."""

import pytest

from sphinx_copyfrom.core.installed import source_of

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
