"""What only Windows has. `dev.py windows` runs these, with the product in Wine."""

import os
import time
from pathlib import Path

import pytest

from ..support.project import function

WRONG = function("f", ">>> 1 + 1\n3")


@pytest.fixture
def other_drive(tmp_path):
    """The folder that Wine shows as Q:."""
    drive = Path(os.environ["WINEPREFIX"], "dosdevices/q:")
    (folder := tmp_path.with_name(f"{tmp_path.name}-q")).mkdir()
    drive.unlink(missing_ok=True)
    drive.symlink_to(folder)
    yield folder
    drive.unlink()


def test_a_time_out_ends_the_example_and_all_that_it_started(project):
    beat = project.root / "beat"
    child = (
        f"import time\nfor _ in range(1200): open({str(beat)!r}, 'a').write('x'); time.sleep(.1)"
    )
    start = f">>> import subprocess, sys, time\n>>> _ = subprocess.Popen([sys.executable, '-c', {child!r}])"
    project.conf(timeout=10).examples(f=f"{start}\n>>> time.sleep(120)")
    assert project.build(builder="copyfrom").warnings == ["example-timeout"]
    beats = beat.read_text()
    time.sleep(1)
    assert beats and beat.read_text() == beats


def test_a_patch_names_files_from_the_project(project):
    project.library(WRONG)
    project.page("COPY-FROM: lib.f")
    project.run(["git", "init", "-q"])
    patch = (project.build(builder="copyfrom").reports / "fixes.patch").read_text()
    assert "--- a/lib/lib/__init__.py\n" in patch and ":" not in patch.partition("@@")[0]
    assert project.run(["git", "apply", "doctrees/copyfrom-report/fixes.patch"]).returncode == 0
    project.build(builder="copyfrom").passes()


def test_a_library_on_another_drive_is_fixed_with_the_page(project, other_drive):
    (other_drive / "far.py").write_text(WRONG)
    project.conf(extra=r"sys.path.insert(0, 'Q:\\')")
    page = project.page("COPY-FROM: far.f\n\n>>> 2 + 2\n5")
    done = project.cli("fix", "docs", "--write")
    assert "Traceback" not in done.stderr and ">>> 2 + 2\n4\n" in page.read_text(), done.stderr
    assert (other_drive / "far.py").read_text() == WRONG.replace("3", "2")
