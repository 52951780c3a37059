"""What every fix shares: edits, the patch, writing, and the ``fix`` command."""

import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.engine.patches import Patch
from sphinx_copyfrom.model.edits import TextFiles
from sphinx_copyfrom.model.findings import NOWHERE, Finding, Problem
from sphinx_copyfrom.model.kinds import SYNTAX

from ..support.generated_site import fix_twice
from ..support.project import function, linux_only


def finding(*edits):
    return Finding(NOWHERE, "", Problem(SYNTAX, repr(edits)), edits=edits)


def git(folder, *arguments, **more):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True, **more)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    git(folder, "init")
    return folder


LINES = st.lists(st.text("ab -+\\\t中\x0c", min_size=1, max_size=3), max_size=4)


@given(
    st.tuples(LINES, LINES, LINES, LINES).filter(lambda parts: any(parts[:3])),
    st.sampled_from(["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-32-be"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
    st.sampled_from(["page.rst", "a page.md", 'o"dd\\中.rst']),
)
def test_writing_and_the_patch_change_only_the_edited_lines(
    repository, parts, encoding, ending, is_closed, name
):
    head, old, tail, new = parts
    is_closed |= len(head + old + tail) == 1  # Or nothing tells the file's line end.

    def content(lines):
        return (ending.join(lines) + ending * (is_closed and bool(lines))).encode(encoding)

    page, before, after = repository / name, content(head + old + tail), content(head + new + tail)
    page.write_bytes(before)
    files = TextFiles(encoding)
    fixing = Patch.of([finding(files.get(str(page)).edit(len(head) + 1, len(old), new))], files)
    assert page.read_bytes() == before
    list(fixing.write())
    assert page.read_bytes() == after
    if before != after:
        page.write_bytes(before)
        git(repository, "apply", input=fixing.diff())
        assert page.read_bytes() == after


def test_overlapping_edits_are_left_alone_and_equal_ones_count_once(tmp_path):
    (page := tmp_path / "page.rst").write_text("1\n2\n3\n4\n5\n6\n")
    files = TextFiles()
    edit = files.get(str(page)).edit
    clashing = [finding(edit(1, 3, ["x"]), edit(6, 1, ["six"])), finding(edit(3, 1, ["y"]))]
    clashing += [finding(edit(5, 0, ["a"])), finding(edit(5, 0, ["b"]))]
    fixing = Patch.of([*clashing, *2 * [finding(edit(4, 1, ["four"]))]], files)
    assert [each for each, _ in fixing.refused] == clashing
    list(fixing.write())
    assert page.read_text() == "1\n2\n3\nfour\n5\n6\n"


def test_a_file_that_changed_since_the_check_is_left_alone(tmp_path):
    (page := tmp_path / "page.rst").write_text("1\n2\n")
    files = TextFiles()
    found = [finding(files.get(str(page)).edit(1, 1, ["one"]))]
    fixing = Patch.of(found, files)
    page.write_text("1\n2\nsaved meanwhile\n")
    assert list(fixing.write()) == [(str(page), "it has changed since the check")]
    assert "has changed" in Patch.of(found, TextFiles()).refused[0][1]
    assert page.read_text() == "1\n2\nsaved meanwhile\n"


def test_text_that_the_encoding_cannot_hold_is_not_written(tmp_path):
    (page := tmp_path / "page.rst").write_text("1\n")
    files = TextFiles("latin-1")
    fixing = Patch.of([finding(files.get(str(page)).edit(1, 1, ["中"]))], files)
    assert not fixing.contents and "cannot hold" in fixing.refused[0][1]


def test_a_link_stays_a_link_and_a_file_keeps_its_mode(tmp_path):
    (page := tmp_path / "page.rst").write_text("1\n")
    page.chmod(0o750)
    (link := tmp_path / "link.rst").symlink_to(page)
    files = TextFiles()
    list(Patch.of([finding(files.get(str(link)).edit(1, 1, ["2"]))], files).write())
    assert link.is_symlink() and (page.read_text(), page.stat().st_mode & 0o777) == ("2\n", 0o750)
    assert sorted(os.listdir(tmp_path)) == ["link.rst", "page.rst"]


@pytest.mark.parametrize(
    ("encoding", "kept"),
    [("cp932", b"\x87\x90\n"), ("utf-16", b"\xfe\xff\0a\0\n"), ("UTF8", b"\xef\xbb\xbfa\r")],
)
def test_bytes_that_their_encoding_would_write_otherwise_stay(tmp_path, encoding, kept):
    wide = b"\0" * (encoding == "utf-16")
    (page := tmp_path / "page.rst").write_bytes(kept + wide + b"1")
    files = TextFiles(encoding)
    list(Patch.of([finding(files.get(str(page)).edit(2, 1, ["2"]))], files).write())
    assert page.read_bytes() == kept + wide + b"2"


def test_a_patch_names_files_that_lie_far_apart(tmp_path):
    """On Windows the temporary folder may be on another drive than this file."""
    (page := tmp_path / "page.rst").write_bytes(b"1\n")
    files, patch = TextFiles(), Patch()
    patch.add([files.get(path).edit(1, 1, ["2"]) for path in (str(page), __file__)], files)
    names = re.findall(rb"^--- a/(.*)", patch.diff(), re.MULTILINE)
    assert len(names) == 2 and not any(re.search(rb"^/|:|\\", name) for name in names)


def rewritten(*paths, text="2"):
    files = TextFiles()
    findings = [finding(files.get(str(path)).edit(1, 1, [text])) for path in paths]
    return [why for _, why in Patch.of(findings, files).write()]


@pytest.mark.parametrize("text", ["", "a longer line"])
def test_hard_links_stay_one_file(tmp_path, text):
    (page := tmp_path / "page.rst").write_text("1\nrest\n")
    (twin := tmp_path / "twin.rst").hardlink_to(page)
    assert rewritten(page, twin, text=text) == ["", ""]
    assert twin.samefile(page) and twin.read_text() == f"{text}\nrest\n"


@linux_only
def test_a_file_keeps_its_owner_and_gets_a_new_time(tmp_path):
    (page := tmp_path / "page.rst").write_text("1\n")
    # Only root can give a file away. Others can choose among their groups.
    owner = (1, 1) if os.getuid() == 0 else (os.getuid(), max([os.getgid(), *os.getgroups()]))
    os.chown(page, *owner)
    os.utime(page, (0, 0))
    assert rewritten(page) == [""]
    assert (page.stat().st_uid, page.stat().st_gid) == owner and page.stat().st_mtime > 0


def test_a_read_only_file_holds_back_all_the_edits_of_its_finding(tmp_path):
    pages = [tmp_path / name for name in "abc"]
    for page in pages:
        page.write_text("1\n")
    pages[1].chmod(0o444)
    files = TextFiles()
    a, b, c = (files.get(str(page)).edit(1, 1, ["2"]) for page in pages)
    reasons = [why for _, why in Patch.of([finding(a, b), finding(c)], files).write()]
    assert reasons == ["its change goes with that of b", "it is read-only", ""]
    assert [page.read_text() for page in pages] == ["1\n", "1\n", "2\n"]


#: The limit fails a write halfway, as a full disk does.
OUT_OF_ROOM = """
import resource, sys
from sphinx_copyfrom.cli.changes import print_written
from sphinx_copyfrom.model.edits import TextFiles
from sphinx_copyfrom.engine.patches import Patch
files, patch = TextFiles(), Patch()
patch.add([files.get(name).edit(1, 1, ["2" * int(name[1:])]) for name in sys.argv[1:]], files)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
print_written(patch, dict(patch.write()))
"""


@linux_only
def test_a_file_stays_whole_when_the_room_runs_out(tmp_path):
    before = {"a200": b"1\n", "b200": b"1\n", "c1": b"11\n" + b"rest\n" * 50}
    for name, data in before.items():
        (tmp_path / name).write_bytes(data)
    for name in ("b200", "c1"):
        (tmp_path / f"{name}.twin").hardlink_to(tmp_path / name)
    command = [sys.executable, "-c", OUT_OF_ROOM, *before]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    why = "left alone, since it would pass the limit on a file's size."
    assert said.splitlines() == [f"{name}: {why}" for name in before]
    assert {name: (tmp_path / name).read_bytes() for name in before} == before
    assert len(os.listdir(tmp_path)) == 5


@pytest.mark.parametrize("new", [["1"], ["2"]])
def test_a_file_moves_with_its_edits_and_over_no_other(tmp_path, new):
    git(tmp_path, "init")
    page, target = tmp_path / "a page.md", tmp_path / "new/a page.md"
    page.write_text("1\n")
    files = TextFiles()
    file = files.get(str(page))
    found = [finding(file.edit(1, 1, new), file.move(str(target)))]
    patch = Patch.of(found, files)
    for apply in (lambda: git(tmp_path, "apply", input=patch.diff()), lambda: list(patch.write())):
        target.unlink(missing_ok=True)
        page.write_text("1\n")
        apply()
        assert not page.exists() and target.read_text().split() == new
    assert "is in the way" in Patch.of(found, files).refused[0][1]


@pytest.fixture
def faulty(project):
    project.conf(check_signatures=True, baseline="baseline.txt")
    project.library(function("f", ">>> 6 * 7\n41", parameters="a, b=2") + function("g", ">>> x"))
    project.page(".. py:function:: lib.f(a, b=1)\n\nCOPY-FROM: lib.F\n\nCOPY-FROM: lib.g")
    return project


def test_fix_prints_a_diff_and_writes_only_when_told(faulty):
    before = faulty.files()
    dry = faulty.cli("fix", "docs")
    assert (dry.returncode, faulty.files()) == (1, before)
    assert "+.. py:function:: lib.f(a, b=2)" in dry.stdout
    assert "Left for a person: 1 finding (1 example-error)" in dry.stdout

    # The corrected name uncovers a wrong output, which is fixed too.
    done = faulty.cli("fix", "docs", "--write")
    assert done.returncode == 1 and "Fixed 3 findings" in done.stdout
    assert "regression" in done.stdout and "index.rst:8" in done.stdout
    assert "    42\n" in (faulty.root / "lib/lib/__init__.py").read_text()
    after = faulty.files()
    assert "Fixed 0 findings" in faulty.cli("fix", "docs", "--write").stdout
    assert faulty.files() == after


def test_only_takes_signatures_and_leaves_outputs(faulty):
    faulty.edit("docs/index.rst", "lib.F", "lib.f")
    done = faulty.cli("fix", "docs", "--write", "--only", "Signature，mapping")
    assert "Fixed 1 finding (1 signature)" in done.stdout and "regression" not in done.stdout
    assert "    41\n" in (faulty.root / "lib/lib/__init__.py").read_text()
    wrong = faulty.cli("fix", "docs", "--only", "signatures")
    assert wrong.returncode == 2 and "Did you mean 'signature'?" in wrong.stderr


def test_the_patch_fixes_known_findings_and_drops_their_entries(faulty):
    faulty.edit("docs/index.rst", "lib.F", "lib.f")
    git(faulty.root, "init")
    faulty.build(builder="copyfrom")
    faulty.accept()
    baseline = faulty.root / "docs/baseline.txt"
    baseline.write_text(baseline.read_text() + "# ours\nsignature | index | lib.gone | a | 1\n")
    build = faulty.build(builder="copyfrom")
    assert build.warnings == ["baseline"]
    git(faulty.root, "apply", build.reports / "fixes.patch")
    assert baseline.read_text().split("\n")[1:] == [
        "example-error | index | lib.g | x | 1",
        "# ours",
        "",
    ]
    faulty.build(builder="copyfrom").passes()


@pytest.mark.oldest
def test_fix_changes_only_what_it_names_and_only_once(project):
    counts, faulty = fix_twice(project, 16, "sample")
    assert faulty == {} and counts["fixed"] >= 30 and counts["left for prose"]


def test_nothing_installed_or_outside_the_project_is_written(project):
    project.write("project/pyproject.toml", "")
    project.write("site-packages/far.py", function("f", ">>> 1\n2", parameters="a"))
    project.write("elsewhere.rst", ".. py:function:: far.f(a, b=1)\n")
    project.write(
        "project/docs/conf.py",
        f"import sys\nsys.path.append({str(project.root / 'site-packages')!r})",
    )
    project.write(
        "project/docs/index.rst", "COPY-FROM: far.f\n\n.. include:: ../../elsewhere.rst\n"
    )
    done = project.cli("fix", "project/docs", "--write")
    assert "Fixed 0 findings" in done.stdout and "Left for a person: 2 findings" in done.stdout
