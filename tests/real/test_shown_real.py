"""Other projects' sites, as they are. ``measurements.shown`` has the full runs."""

import random
import shutil
import sys

import pytest

from measurements import shown

from ..support import planting
from ..support.distributions import installed, source_tree
from ..support.project import function, offline
from ..support.real_sites import lay_out

pytestmark = pytest.mark.real


@pytest.mark.parametrize(
    "name", [pytest.param("attrs", marks=pytest.mark.sweep), "packaging", "cachetools"]
)
def test_we_fail_exactly_the_blocks_that_the_doctest_builder_fails(project, name):
    lay_out(project, name, check_examples=True)
    candidates = shown.candidates(project, name)
    planting.plant(random.Random(1).sample(candidates, len(candidates) // 4))
    result = shown.agreement(project)
    assert (result.missed, result.extra) == ([], [])
    assert 0 < result.failed_by_sphinx < result.blocks


@pytest.mark.parametrize("root", ["ext-doctest", "ext-doctest-skipif", "ext-doctest-with-autodoc"])
@pytest.mark.sweep
def test_the_roots_of_the_test_suite_of_sphinx(project, root):
    shutil.copytree(
        source_tree("sphinx==8.2.3") / f"tests/roots/test-{root}", project.root / "site"
    )
    # They call back into their test module, which would need pytest's fixtures.
    helpers = "def cleanup_call(): pass\ndef record(*a): return 'Recorded {} {} {}'.format(*a)\n"
    project.write("site/tests/test_extensions/test_ext_doctest.py", helpers)
    project.write("site/tests/__init__.py", "")
    with open(project.root / "site/conf.py", "a") as conf:
        conf.write("\nextensions.append('sphinx_copyfrom')\ncopyfrom_check_examples = True\n")
        conf.write("import os, sys\nsys.path.insert(0, os.getcwd())\n")
    project.prefix = offline()
    result = shown.agreement(project, "site")
    assert (result.missed, result.extra) == ([], [])
    assert result.blocks and result.failed_by_sphinx == (4 if "autodoc" in root else 0)


def test_the_docstrings_of_more_itertools_pass(project):
    lay_out(project, "more-itertools", check_examples=True)
    build = project.build(builder="copyfrom").passes()
    assert build.statuses().count("passed") > 300


@pytest.mark.sweep
def test_wrong_outputs_are_fixed_and_no_other_line_is_touched(project):
    lay_out(project, "cachetools", check_examples=True)
    result = shown.fixing(project, "cachetools", 10)
    assert (result.planted, result.findings_left, result.other_lines) == (10, [], [])
    assert result.passes_its_own_runner


@pytest.mark.sweep
def test_arrow_gets_to_a_green_build_and_stays_there(project):
    lay_out(project, "arrow", extension=False)
    assert project.cli("check", "docs", "--report", "doctrees/copyfrom-report").returncode == 1
    project.accept()
    settings = "copyfrom_check_examples = True\ncopyfrom_baseline = 'baseline.txt'\n"
    with open(project.root / "docs/conf.py", "a", encoding="utf-8") as conf:
        conf.write(f"extensions.append('sphinx_copyfrom')\n{settings}")
    guide, module = project.root / "docs/guide.rst", project.root / "arrow/arrow.py"
    guide.write_bytes(
        b">>> 1 + 1\n2\n\n"
        + guide.read_bytes().replace(b"    >>> arrow.now()", b"    >>> x = 1\n    >>> arrow.now()")
    )
    module.write_bytes(b"# A new line.\n" + module.read_bytes())
    build = project.build().passes()
    assert sum(finding["known"] for finding in build.findings) > 50


DT_CONFIG = """
import contextlib, numpy, random, warnings
from scipy_doctest.conftest import dt_config
@contextlib.contextmanager
def seeded(test):
    with warnings.catch_warnings():
        warnings.simplefilter("error", ResourceWarning)
        random.seed(1)
        yield
dt_config.user_context_mgr = seeded
dt_config.default_namespace["np"] = numpy
dt_config.rndm_markers.add("# anything")
"""


def test_what_scipy_doctest_passes_passes(project):
    project.env["PYTHONPATH"] = str(installed("scipy-doctest==2.2.0", dependencies=False))
    project.write("pyproject.toml", "")  # Only the conftest.py tells of doctests.
    project.write("k/conftest.py", DT_CONFIG)
    examples = {
        "names": ">>> np.float64(2)\n2.0",
        "seed": ">>> import random; random.randrange(1000)\n137",
        "marker": ">>> 1\n2  # anything",
        "wrong": ">>> np.float64(3)\n4.0",
    }
    project.write(
        "k/__init__.py",
        "".join(map(function, *zip(*examples.items(), strict=True))),
    )
    theirs = project.run([sys.executable, "-m", "pytest", "--doctest-modules", "k"]).stdout
    assert "1 failed, 3 passed" in theirs and "k.wrong" in theirs
    ours = project.cli("check", "k")
    assert "4 examples (3 passed, 1 failed)" in ours.stdout and "k.wrong" in ours.stdout
