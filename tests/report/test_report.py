"""The report's formats, previews, and GitHub Actions."""

import re
import shutil

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from junitparser import Failure, JUnitXml, Skipped
from markdown_it import MarkdownIt

from sphinx_copyfrom.report import html_diff

from ..support.project import function

HOSTILE = (
    "<script>alert(1)</script> ]]> ``` @team [x](y) \x1b[2J \x00\n"
    "::error::a\n  ::stop-commands::b\n##[error]c"
)
URL = "https://example.org/pr/7"


def test_report_json_has_its_documented_keys(project):
    project.examples(f=">>> 1\n2").page(
        "COPY-FROM: lib.f\n\n.. api-mapping:: lib.f lib.f\n\n"
        ".. api-conversion:: math cmath\n\n   # math\n   1\n   # cmath\n   1"
    )
    build = project.build()
    report = build.report
    assert (
        report["version"] == 1
        and report["changed_pages"] == []
        and list(report["pages"]) == ["index"]
    )
    for key, fields in {
        "libraries": "name version path python",
        "examples": "page line ref status reason cached seconds",
        "mappings": "page line source target category status",
        "conversions": "page line status reason",
        "findings": "kind page line ref message known suppressed fix",
    }.items():
        assert set(fields.split()) <= set(report[key][0])
    title = report["conversions"][0]["title"]
    assert title != "math -> cmath"
    junit = JUnitXml.fromfile(str(build.reports / "junit.xml"))
    assert f"conversion {title}" in [case.name for suite in junit for case in suite]


def test_junit_is_read_by_a_real_parser(project):
    project.examples(good=">>> 1", bad=">>> 1/0", off=">>> 1  # doctest: +SKIP", none="No example.")
    project.page("See COPY-FROM: lib.good.", "other.rst")
    xml = JUnitXml.fromfile(str(project.build().reports / "junit.xml"))
    cases = [case for suite in xml if suite.name != "coverage" for case in suite]
    results = [[type(result) for result in case.result] for case in cases]
    assert results == [[], [Failure], [Skipped], [Failure], [Failure]]
    assert "+SKIP" in cases[2].result[0].text
    assert (xml.tests, xml.failures) == (sum(suite.tests for suite in xml), 3)


def test_every_format_has_the_sections_the_coverage_and_what_was_left(project):
    project.conf(["sphinx_copyfrom", "sphinx.ext.autodoc"], check_all=True)
    project.library(function("f", "Does.\n\n:param gone: Nothing."))
    project.page(
        ">>> 1\n1\n\n.. code-block:: python\n\n   import lib\n   lib.f()\n\n"
        ">>> 2  # doctest: +SKIP('<b>slow</b>')\n\n>>> 3  # doctest: +SKIP('<b>slow</b>')\n\n"
        ".. autofunction:: lib.f\n\nSee :func:`lib.lost`."
    )
    build = project.build(builder="copyfrom")
    summary = (build.reports / "summary.md").read_text()
    page = BeautifulSoup((build.reports / "index.html").read_bytes(), "html.parser")
    suites = {suite.name: suite for suite in JUnitXml.fromfile(str(build.reports / "junit.xml"))}
    counts = {"shown": 4, "run": 1, "read": 1, "left": 2, "uses": 2, "confirmed": 2}
    assert build.report["coverage"] == counts
    assert {count.name: int(count.value) for count in suites["coverage"].properties()} == counts
    for text in (build.stdout, summary, page.header.get_text()):
        assert "4 Python blocks: 1 run, 1 only read, 2 left alone." in text
        assert "1 docstring" in text and "1 name" in text
    assert (suites["docstrings"].failures, suites["names"].failures) == (1, 1)

    [reason] = {block["reason"] for block in build.report["left"]}
    places = ["docs/index.rst:12", "docs/index.rst:14"]
    assert "<b>slow</b>" in reason and f"- 2: `{reason}`" in summary
    assert page.select_one("#left summary").get_text() == f"2 {reason}"
    assert [item.get_text() for item in page.select("#left li")] == places
    [case] = suites["coverage"]
    assert case.result[0].text.splitlines() == [f"2 Python blocks: {reason}", *places]


def test_markup_and_workflow_commands_stay_text(project):
    job_summary = project.write("job.md", "")
    project.env.update(GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(job_summary))
    project.conf(preview_url=URL).examples(
        prints=f">>> print({HOSTILE!r})\n<b>wanted</b>",
        raises=f">>> raise ValueError({HOSTILE!r})",
        skips=">>> 1  # doctest: +SKIP('<script>alert(1)</script>')",
    )
    build = project.build()

    log = build.stdout + build.stderr
    commands = [line for line in re.split("[\r\n]", log) if line.lstrip().startswith("::")]
    assert [line.split("::")[1] for line in commands] == [
        "warning file=docs/index.rst,line=4,title=copyfrom.example-output",
        "warning file=docs/index.rst,line=6,title=copyfrom.example-error",
    ]
    assert "##[" not in log and "\x1b[2J" not in log

    summary = (build.reports / "summary.md").read_text()
    assert job_summary.read_text() == summary
    rendered = MarkdownIt("commonmark").render(summary)
    for html in (rendered, build.text("_copyfrom/index.html"), build.text("index.html")):
        soup = BeautifulSoup(html, "html.parser")
        assert "<script>alert(1)</script>" in soup.get_text()
        assert not soup.select("b, a[href=y]") and not soup.find("script", string="alert(1)")
    suite, *_ = JUnitXml.fromfile(str(build.reports / "junit.xml"))
    assert "<script>alert(1)</script> ]]>" in next(iter(suite)).result[0].text


@given(st.text("ab <&\n.-+", max_size=30), st.text("ab <&\n.-+", max_size=30))
def test_colour_changes_no_text(old, new):
    def parsed(html):
        return BeautifulSoup(f"<pre>{html}</pre>", "html.parser").pre

    sides = list(map(parsed, html_diff.sides(old, new)))
    assert [side.get_text() for side in sides] == [old, new]
    assert (
        parsed(html_diff.diff(old)).get_text() == parsed(html_diff.message(old)).get_text() == old
    )
    same = ["".join("".join(pre.find_all(string=True, recursive=False)).split()) for pre in sides]
    assert same[0] == same[1]


def test_the_summary_fits_a_comment_however_much_there_is_to_say(project):
    project.library("")
    project.page("\n\n".join(f"COPY-FROM: lib.{'名' * 50}{n}" for n in range(600)))
    summary = (project.build(builder="copyfrom").reports / "summary.md").read_bytes()
    assert 50_000 < len(summary) <= 65_536
    assert b"New findings (600)" in summary and b"more in the full report" in summary


def base_site(project):
    project.library("".join(function(name, f">>> '{name}'") for name in ("same", "moves")))
    project.page("COPY-FROM: lib.same")
    project.page("COPY-FROM: lib.moves", "api/by library.rst")
    project.page("Text.", "edited.rst")
    project.page(".. include:: part.txt", "includes.rst")
    project.write("docs/part.txt", "Part.")
    shutil.copy(project.build(doctrees="base").passes().reports / "report.json", project.root)


@pytest.mark.parametrize(("builder", "ending"), [("html", ".html"), ("dirhtml", "/")])
def test_a_preview_links_exactly_the_changed_pages(project, builder, ending):
    base_site(project)
    project.build(builder=builder).passes()
    project.edit("lib/lib/__init__.py", "'moves'", "'moved'")
    project.edit("lib/lib/__init__.py", "def same", "\n\ndef same")
    project.edit("docs/edited.rst", "Text.", "Other text.")
    project.edit("docs/part.txt", "Part.", "Other part.")
    project.page("New.", "new.rst")
    options = (f"-Dcopyfrom_preview_url={URL}", "-Dcopyfrom_compare_to=../report.json")
    build = project.build(*options, builder=builder).passes()

    expected = {
        "api/by library": "library",
        "edited": "source",
        "includes": "source",
        "new": "added",
    }
    assert build.report["changed_pages"] == [
        {"page": page, "url": f"{URL}/{page.replace(' ', '%20')}{ending}", "why": why}
        for page, why in expected.items()
    ]
    summary = MarkdownIt().render((build.reports / "summary.md").read_text())
    links = [link["href"] for link in BeautifulSoup(summary, "html.parser").select("li a")]
    assert links == [entry["url"] for entry in build.report["changed_pages"]]
    bannered = [f for f in build.out.rglob("*.html") if "copyfrom-banner" in f.read_text()]
    assert len(bannered) == len(expected)


@pytest.mark.parametrize("builder", ["html", "singlehtml"])
def test_boxes_are_drawn_in_place_and_only_in_a_preview(project, builder):
    project.conf(check_signatures=True).examples(f=">>> 1/0")
    project.page(
        "One.\n\nCOPY-FROM: lib.gone\n\nTwo.\n\nCOPY-FROM: lib.f\n\nThree.\n\n"
        ".. py:function:: lib.f(x)\n\nFour."
    )
    preview = project.build(f"-Dcopyfrom_preview_url={URL}", builder=builder)
    markers = [box.code.get_text() for box in preview.html().select(".copyfrom-finding:has(code)")]
    assert markers == ["COPY-FROM: lib.gone", "COPY-FROM: lib.f"]
    order = re.findall(r"One|Two|Three|Four|copyfrom\.[\w-]+", preview.html().get_text())
    assert order == [
        *("One", "copyfrom.missing-object", "Two", "copyfrom.example-error"),
        *("Three", "copyfrom.signature", "Four"),
    ]
    assert 'href="../index.html#copyfrom-' in preview.text("_copyfrom/index.html")
    assert (
        f"[fixes.patch]({URL}/_copyfrom/fixes.patch)"
        in (preview.reports / "summary.md").read_text()
    )
    assert "+.. py:function:: lib.f()" in preview.text("_copyfrom/fixes.patch")

    normal = project.build(builder=builder)
    assert not (normal.out / "_copyfrom").exists()
    for file in filter(lambda path: path.is_file(), normal.out.rglob("*")):
        assert b"copyfrom-finding" not in file.read_bytes()
        assert str(project.root).encode() not in file.read_bytes()


def test_a_base_report_may_be_absent_but_not_rubbish(project):
    project.conf(preview_url=URL, compare_to="base.json").page("")
    assert "no base report" in (project.build().passes().reports / "summary.md").read_text()
    project.write("docs/base.json", "[]")
    build = project.build()
    assert build.status == 2 and "is not a report" in build.stderr


def test_what_differed_in_an_explained_mapping_is_in_the_report(project):
    project.library(
        function("up", ">>> up(1.5)\n2", "return int(x) + 1", "x")
        + function("down", ">>> down(1.5)\n1", "return int(x)", "x")
    )
    project.page(".. api-mapping:: lib.up lib.down\n   :category: usage-differs\n\n   Add one.")
    build = project.build(builder="copyfrom").passes()
    [mapping] = build.report["mappings"]
    page = BeautifulSoup((build.reports / "index.html").read_bytes(), "html.parser")
    assert "2 (int) against 1 (int)" in mapping["remark"]
    assert page.select_one("#remarks pre").get_text() == mapping["remark"]


@pytest.mark.parametrize("builder", ["dirhtml", "singlehtml"])
def test_each_link_of_the_report_reaches_the_box_below_its_block(project, builder):
    project.conf(["sphinx_copyfrom", "sphinx.ext.autodoc"], check_examples=True, preview_url=URL)
    project.library(
        function("f", "Does.\n\n>>> 'fine'\n'fine'\n\nThen.\n\n>>> 1\n1\n>>> 'inner'\n2")
    )
    project.page(">>> 1\n1\n>>> 'outer'\n2\n>>> 3\n3\n\nText.\n\n.. toctree::\n\n   api/f")
    project.write("docs/api/f.rst", "F\n=\n\n.. autofunction:: lib.f\n\nText.")
    build = project.build(builder=builder)
    report = BeautifulSoup(build.text("_copyfrom/index.html"), "html.parser")
    above = []
    for link in report.select("#findings .item a"):
        path, _, box = link["href"].removeprefix("../").partition("#")
        page = build.text(path if path.endswith(".html") else f"{path}index.html")
        above.append(
            BeautifulSoup(page, "html.parser").find(id=box).find_previous("pre").get_text()
        )
    assert sorted(re.findall("inner|outer", " ".join(above))) == ["inner", "outer"]


def test_deleted_and_newly_broken_pages_are_among_the_changed_ones(project):
    project.library("def f(): ...")
    project.conf(extra="language = 'zh_CN'", check_names=True, preview_url=URL).page("Text.")
    project.page("Call :func:`lib.f`.\n\n.. py:module:: lib", "calls.rst")
    old = project.page("Text.", "old.rst")
    base = project.build().passes().reports / "report.json"
    project.write("docs/base.json", base.read_bytes())
    old.unlink()
    project.library("def g(): ...")
    build = project.build("-Dcopyfrom_compare_to=base.json")
    assert build.warnings == ["missing-object"], build.stderr
    changed = {entry["page"]: entry["why"] for entry in build.report["changed_pages"]}
    assert changed == {"calls": "broken", "old": "removed"}
    assert "出现了新的问题" in build.html("calls").get_text()
    bar = build.html().select_one(".copyfrom-preview").get_text()
    assert "old（已删除）" in bar and not re.search(
        "[a-z]", bar.replace("old", "").replace("calls", "")
    )
    assert "\\u4e2a\\u95ee\\u9898" in build.text("_copyfrom/preview.js")  # 个问题
    assert "`old`: deleted" in (build.reports / "summary.md").read_text(encoding="utf-8")
