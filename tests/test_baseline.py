"""A site with old faults fails on new ones only."""

import shutil

import pytest

from sphinx_copyfrom.checks import built_in
from sphinx_copyfrom.core.baseline import Baseline, BaselineEntry

from .project import Project, function

PAGE = """
COPY-FROM: lib.bad

COPY-FROM: lib.gone

COPY-FROM: absent.f

See COPY-FROM: lib.bad here.

.. py:function:: lib.bad(wrong)

.. api-mapping:: lib.bad lib.bad

   - wrong -> none
"""
FORMAT_1 = """\
sphinx-copyfrom baseline 1
example-error | index | lib.bad | 1 %7C None | 1
import | - | absent | - | 1
leftover | index | lib.bad | - | 1
mapping | index | lib.bad -> lib.bad | no:wrong | 1
missing-object | index | lib.gone | lib.gone | 1
signature | index | lib.bad | wrong | 1
"""


@pytest.fixture
def site(project):
    project.conf(baseline="baseline.txt", check_signatures=True).page(PAGE)
    project.library(function("bad", ">>> 1 | None"))
    project.write("docs/baseline.txt", FORMAT_1)
    return project


def test_accept_writes_the_released_format(site):
    (site.root / "docs/baseline.txt").unlink()
    assert len(site.build().warnings) == 6
    site.accept()
    assert (site.root / "docs/baseline.txt").read_text() == FORMAT_1
    assert [finding["known"] for finding in site.build().passes().findings] == [True] * 6


def test_it_holds_after_a_move_and_new_lines(site, tmp_path_factory):
    moved = Project(tmp_path_factory.mktemp("moved"))
    shutil.copytree(site.root, moved.root, dirs_exist_ok=True)
    moved.page("New lines.\n\n" + PAGE)
    moved.edit("lib/lib/__init__.py", "def bad", "\n\n__version__ = '9'\ndef bad")
    moved.build().passes()


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("docs/index.rst", "See", "COPY-FROM: lib.other\n\nSee", "missing-object"),
        ("docs/index.rst", "See", "COPY-FROM: lib.gone\n\nSee", "missing-object"),
        ("docs/index.rst", "bad(wrong)", "bad(wrong, worse)", "signature"),
        ("lib/lib/__init__.py", ">>> 1 |", ">>> 1 / 0\n    >>> 1 |", "example-error"),
        ("lib/lib/__init__.py", "1 | None", "1 | 1", "baseline"),
        ("docs/index.rst", "COPY-FROM: absent.f", "", "baseline"),
        ("docs/index.rst", "See COPY-FROM: lib.bad here.", "", "baseline"),
        ("docs/baseline.txt", "absent | - | 1", "absent | - | 1\nrubbish", "baseline"),
    ],
)
def test_one_change_gives_one_warning(site, path, old, new, kind):
    site.edit(path, old, new)
    build = site.build()
    assert (build.status, build.warnings) == (1, [kind])
    assert ("baseline.txt:" in build.stderr) == (kind == "baseline")


def test_an_entry_whose_check_did_not_run_is_not_stale(site):
    site.build("-Dcopyfrom_run=0", "-Dcopyfrom_check_signatures=0", builder="text").passes()


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# Known faults\n\n" + text.replace(" | ", "\t|\t").rstrip(),
        lambda text: text.replace(" | ", "｜").replace("import", "Import").replace("sph", "Sph"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, saved):
    (tmp_path / "clean").write_text(FORMAT_1)
    (tmp_path / "saved").write_bytes(saved(FORMAT_1).encode())
    clean, other = (
        Baseline.read(str(tmp_path / name), built_in().kinds) for name in ("clean", "saved")
    )
    assert (other.counts, other.faults) == (clean.counts, [])
    assert clean.counts[BaselineEntry.make("example-error", "index", "lib.bad", "1 | None")] == 1


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"sphinx-copyfrom baseline 2\n", "Upgrade"),
        (b"my notes\n", "baseline.txt:1: expected"),
        (FORMAT_1.encode("utf-16"), "UTF-8"),
    ],
    ids=["newer", "other", "utf-16"],
)
def test_a_file_that_is_no_baseline_is_refused_and_kept(site, content, says):
    site.build()
    file = site.write("docs/baseline.txt", content)
    refused = site.cli("accept", "doctrees/copyfrom-report/report.json", file)
    assert (refused.returncode, file.read_bytes()) == (2, content)
    build = site.build()
    assert build.status == 2 and says in build.stderr
