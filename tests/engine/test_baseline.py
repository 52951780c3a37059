"""A site with old faults fails on new ones only."""

import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sphinx_copyfrom.engine.baseline import Baseline, BaselineEntry, entries_of
from sphinx_copyfrom.engine.patches import Patch
from sphinx_copyfrom.model.edits import TextFiles
from sphinx_copyfrom.model.findings import Finding, Place, Problem
from sphinx_copyfrom.model.kinds import SYNTAX
from sphinx_copyfrom.plugins import all_checks

from ..support.project import ROOT, Project, function, listed_kinds

PAGE = """
COPY-FROM: lib.bad

COPY-FROM: lib.gone

COPY-FROM: absent.f

See COPY-FROM: lib.bad here.

.. py:function:: lib.bad(wrong)

.. api-mapping:: lib.bad lib.bad

   - wrong -> none
"""
HEADER = "sphinx-copyfrom baseline 1\n"
FAULTS = [("error", "1 / 0"), ("output", "1"), ("output", "2")]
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
    build = site.build(builder="html" if "here." in old else "copyfrom")  # Only HTML has leftovers.
    assert (build.status, build.warnings) == (1, [kind])
    assert ("baseline.txt:" in build.stderr) == (kind == "baseline")


def test_each_failing_statement_has_a_line_of_its_own(project):
    project.conf(baseline="baseline.txt").examples(f=">>> 1\n0\n>>> 2\n0\n>>> 3\n3\n>>> 1 / 0")
    lines = [f"example-{kind} | index | lib.f | {code} | 1\n" for kind, code in FAULTS]
    # As released, the file listed a block's first fault alone.
    file = project.write("docs/baseline.txt", f"{HEADER}# Why it waits.\n{lines[1]}")
    message = project.build(builder="copyfrom").finding["message"]
    assert message.endswith("knows all of this but:\n  | 2\n  | 1 / 0")
    project.accept()
    assert file.read_text() == "".join([HEADER, lines[0], "# Why it waits.\n", *lines[1:]])
    project.edit("lib/lib/__init__.py", ">>> 1\n    0\n    >>> 2\n    0\n    ", "")
    assert project.build(builder="copyfrom").warnings == ["baseline", "baseline"]


def test_a_run_of_one_page_keeps_the_entries_of_the_others(site):
    site.page(">>> 1\n2", "other.rst")
    assert listed_kinds(site.cli("check", "docs/other.rst", "--report", "one")) == [
        "example-output"
    ]
    assert "kept 6" in site.cli("accept", "one/report.json", "docs/baseline.txt").stdout
    assert "Fixed 1 finding" in site.cli("fix", "docs/other.rst", "--write").stdout
    assert (site.root / "docs/baseline.txt").read_text() == FORMAT_1


def failing(*statements, line=1, edits=()):
    first, *further = statements
    problem = Problem(SYNTAX, "", first, further=tuple((SYNTAX, detail) for detail in further))
    return Finding(Place("a/p", "", line), "f", problem, edits=edits)


def baseline_of(folder, *findings):
    (folder / "known").write_text(Baseline().rendered(sum(map(entries_of, findings), Counter())))
    return Baseline.read(str(folder / "known"), [SYNTAX])


@given(*[st.lists(st.sampled_from("abc"), min_size=1, max_size=4)] * 2)
def test_a_finding_is_known_only_if_all_its_statements_are(tmp_path, accepted, now):
    baseline = baseline_of(tmp_path, failing(*accepted))
    [marked] = baseline.mark([failing(*now)])
    assert marked.known == (Counter(now) <= Counter(accepted))
    stale = {finding.problem.detail for finding in baseline.stale([marked], lambda entry: True)}
    assert stale == (set(Counter(accepted) - Counter(now)) if marked.known else set())
    assert list(baseline.stale([marked], lambda entry: False)) == []


@pytest.mark.parametrize("is_written", [True, False])
def test_a_fix_takes_only_its_own_share_of_the_entries(tmp_path, is_written):
    baseline = baseline_of(tmp_path, failing("a", "a", "b"))
    (page := tmp_path / "p.rst").write_text("1\n")
    page.chmod(0o644 if is_written else 0o444)
    files = TextFiles()
    edits = files.get(str(page)).edit(1, 1, ["2"]), files.get(str(page)).move(f"{tmp_path}/b/q.rst")
    list(Patch.of(baseline.mark([failing("a", "b", "new", edits=edits)]), files, baseline).write())
    left = ["a/b/q | f | a | 1"] if is_written else ["a/p | f | a | 2", "a/p | f | b | 1"]
    assert (tmp_path / "known").read_text() == HEADER + "".join(f"syntax | {e}\n" for e in left)


def test_accept_leaves_a_read_only_file_and_says_so_in_one_line(project):
    file = project.write("known.txt", HEADER)
    file.chmod(0o444)
    done = project.cli("accept", ROOT / "tests/released/report.json", "known.txt")
    assert (done.returncode, file.read_text()) == (2, HEADER)
    assert done.stderr == "sphinx-copyfrom: known.txt: left alone, since it is read-only.\n"


def test_an_entry_whose_check_did_not_run_is_not_stale(site):
    site.build("-Dcopyfrom_run=0", "-Dcopyfrom_check_signatures=0", builder="text").passes()
    site.accept()
    assert (site.root / "docs/baseline.txt").read_text() == FORMAT_1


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
        Baseline.read(str(tmp_path / name), all_checks().kinds) for name in ("clean", "saved")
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
def test_a_file_that_is_no_baseline_is_refused_and_kept(project, content, says):
    file = project.conf(baseline="baseline.txt").write("docs/baseline.txt", content)
    refused = project.cli("accept", ROOT / "tests/released/report.json", file)
    assert (refused.returncode, file.read_bytes()) == (2, content) and says in refused.stderr
    project.page("")
    build = project.build(builder="copyfrom")
    assert build.status == 2 and says in build.stderr
