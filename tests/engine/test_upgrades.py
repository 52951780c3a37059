"""What a comparison with a base build shows of a change in the library."""

import json
import shutil
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from sphinx_copyfrom.engine.check import Quote
from sphinx_copyfrom.report import quotes

from ..support.distributions import installed
from ..support.project import function, offline

PLAIN = ">>> sorted([3, 1, 2])\n[1, 2, 3]"
KEYED = ">>> words = ['bb', 'a']\n>>> sorted(words, key=len)\n['a', 'bb']"
BACKWARDS = ">>> sorted(range(3), reverse=True)\n[2, 1, 0]"
LONGER = KEYED.replace("'bb', 'a'", "'bb', 'a', 'ccc'").replace("'bb']", "'bb', 'ccc']")


@pytest.mark.parametrize(
    ("before", "after", "note"),
    [
        ([PLAIN, KEYED], [PLAIN, BACKWARDS, KEYED], "now number 3"),
        ([PLAIN, KEYED], [PLAIN, BACKWARDS, LONGER], "now number 3"),
        ([PLAIN, KEYED], [KEYED, PLAIN], "now number 1"),
        ([PLAIN, KEYED, BACKWARDS], [PLAIN, BACKWARDS], "what was number 3"),
        ([PLAIN, KEYED, LONGER], [PLAIN, LONGER], "what was number 3"),
        ([PLAIN, KEYED, BACKWARDS], [PLAIN, ">>> max('ab')\n'b'"], "is gone"),
        ([PLAIN, KEYED], [PLAIN, LONGER], ""),
        ([PLAIN, KEYED], [PLAIN, LONGER, BACKWARDS], ""),
        ([PLAIN, KEYED], [PLAIN, BACKWARDS], ""),
        ([">>> f(1)\n1", ">>> f(1)\n2"], [">>> f(1)\n1", ">>> f(3)\n4"], ""),
    ],
)
def test_a_moved_example_is_told_from_an_edited_one(before, after, note):
    old, new = ([Quote("m.f:2", texts[1], True, tuple(texts))] for texts in (before, after))
    stored = json.loads(json.dumps(quotes.to_json({"page": old})))
    [difference] = quotes.differences(quotes.from_json(stored)["page"], new, is_edited=False)
    assert note in difference.note and bool(note) == bool(difference.note)


def library(project, numbered, edited, default, gone):
    project.library(
        function("numbered", "\n\nProse.\n\n".join(numbered))
        + function("edited", f"{PLAIN}\n\nProse.\n\n{edited}")
        + f"def source(x=0): ...\ndef target(x={default}): ...\n"
        + (function("gone", PLAIN) if gone else "")
    )


def test_a_change_in_the_library_is_shown_as_a_diff_in_each_place(project):
    library(project, [PLAIN, KEYED], KEYED, 0, gone=True)
    project.page("COPY-FROM: lib.numbered:1\n\nCOPY-FROM: lib.never")
    project.page("COPY-FROM: lib.numbered:2\n\nCOPY-FROM: lib.edited:2", "examples.rst")
    project.page(".. api-mapping:: lib.source lib.target", "table.rst")
    project.page("COPY-FROM: lib.gone", "breaks.rst")
    base = project.build(builder="copyfrom").report
    project.write("base.json", json.dumps(base))
    library(project, [PLAIN, BACKWARDS, KEYED], LONGER, 5, gone=False)
    compare = "-Dcopyfrom_compare_to=../base.json"
    build = project.build(compare, "-Dcopyfrom_preview_url=https://example.org/")

    found = {entry["label"]: entry for entry in build.report["differences"]}
    assert [entry["page"] for entry in found.values()] == [
        "breaks",
        "examples",
        "examples",
        "table",
    ]
    moved = "now picks another example. The one that it showed is now number 3."
    assert [entry["note"] for entry in found.values() if entry["note"]] == [
        f"lib.numbered:2 {moved}"
    ]
    assert moved in build.stdout
    report = BeautifulSoup(build.text("_copyfrom/index.html"), "html.parser")
    summary = (build.reports / "summary.md").read_text()
    banners = "".join(
        build.html(page).select_one(".copyfrom-banner").get_text() for page in ("examples", "table")
    )
    terminal = project.build(compare, builder="copyfrom").stdout
    for text in (report.select_one("#changed").get_text(), summary, banners, terminal):
        assert moved in text and "x=5" in text
        assert "->>> sorted(words, key=len)" in text and "+['a', 'bb', 'ccc']" in text
    broken = terminal.partition("1 page newly broken:")[2]
    assert "breaks.rst:4: lib.gone [missing-object]" in broken and "never" not in broken

    del base["quotes"]  # As the first release wrote it.
    project.write("base.json", json.dumps(base))
    build = project.build(compare, builder="copyfrom")
    assert len(build.report["changed_pages"]) == 3 and build.report["differences"] == []
    assert "there are no diffs" in build.stdout and "1 page newly broken" in build.stdout


@pytest.mark.real
def test_an_upgrade_of_more_itertools_is_seen_before_it_is_made(project):
    project.prefix = offline()
    pythons = []
    for pin in ("more-itertools==8.14.0", "more-itertools==11.2.1"):
        home = project.root / pin
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
        [packages] = home.glob("lib/*/site-packages")
        shutil.copytree(installed(pin), packages, dirs_exist_ok=True)
        pythons.append(home / "bin/python")
    project.conf(extensions=()).page("COPY-FROM: more_itertools.pairwise:1")
    project.page("COPY-FROM: more_itertools.flatten", "same.rst")
    project.page("COPY-FROM: more_itertools.sample:2", "sampling.rst")
    project.page(".. py:function:: more_itertools.sample(iterable, k, weights=None)", "api.rst")

    before = project.cli("check", "docs", "--python", pythons[0], "--report", "base")
    assert before.returncode == 0, before.stderr
    after = project.cli("check", "docs", "--python", pythons[1], "--compare-to", "base/report.json")
    changed, _, broken = after.stdout.partition("newly broken")
    assert after.returncode == 1 and "api.rst:4: more_itertools.sample [signature]" in broken
    assert "more_itertools.sample:2 now picks another example" in changed
    assert "now number 3" in changed and "counts=counts" in changed
    assert "  same " not in changed
